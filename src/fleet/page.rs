//! Pages of a list, with keys as cursors, so that a change between two pages skips nothing.

use std::{ops::Bound, sync::Arc};

use async_graphql::{
    OutputType,
    connection::{CursorType, OpaqueCursor},
};
use imbl::OrdMap;
use serde::{Serialize, de::DeserializeOwned};

use super::{Code, Result, View, Visible};
use crate::domain::{
    answer::{Page, PageInfo},
    object::{ObjectRef, Text},
    store::TreeId,
};

const DEFAULT_PAGE_SIZE: usize = 100;
pub const MAX_PAGE_SIZE: usize = 1000;

/// Which page of a list, in which order.
pub(super) struct Paging<'a, T> {
    pub first: Option<i32>,
    pub after: Option<&'a str>,
    /// Sorts by this before the keys.
    pub rank: Option<fn(&T) -> u8>,
}

/// A key that sorts by namespace first.
pub(super) trait Key: Ord + Clone {
    fn namespace(&self) -> Option<&Text>;
    fn tree(&self) -> TreeId;
    /// What a stream's reader is told has left the list.
    fn object(&self) -> Option<ObjectRef>;
    fn parts(&self) -> Vec<Text>;
    /// Missing parts are empty, which gives the first key of a namespace.
    fn from_parts(parts: &[Text]) -> Self;
}

impl Key for TreeId {
    fn namespace(&self) -> Option<&Text> {
        Some(&self.namespace)
    }

    fn tree(&self) -> TreeId {
        self.clone()
    }

    fn object(&self) -> Option<ObjectRef> {
        self.cluster_ref()
    }

    fn parts(&self) -> Vec<Text> {
        vec![self.namespace.clone(), self.cluster.clone().unwrap_or_default()]
    }

    fn from_parts(parts: &[Text]) -> Self {
        Self { namespace: parts.first().cloned().unwrap_or_default(), cluster: parts.get(1).cloned() }
    }
}

impl Key for (ObjectRef, Text) {
    fn namespace(&self) -> Option<&Text> {
        self.0.namespace.as_ref()
    }

    fn tree(&self) -> TreeId {
        let (target, cluster) = self.clone();
        TreeId {
            namespace: target.namespace.unwrap_or_default(),
            cluster: (!cluster.is_empty()).then_some(cluster),
        }
    }

    fn object(&self) -> Option<ObjectRef> {
        Some(self.0.clone())
    }

    fn parts(&self) -> Vec<Text> {
        let (ObjectRef { namespace, kind, name, api_group }, cluster) = self.clone();
        vec![namespace.unwrap_or_default(), kind, name, api_group, cluster]
    }

    fn from_parts(parts: &[Text]) -> Self {
        let part = |at: usize| parts.get(at).cloned().unwrap_or_default();
        (ObjectRef { namespace: Some(part(0)), kind: part(1), name: part(2), api_group: part(3) }, part(4))
    }
}

impl View {
    pub(super) fn within<'a, K: Key, V>(
        map: &'a OrdMap<K, V>,
        namespace: Option<&'a Text>,
        visible: &'a Visible,
    ) -> impl Iterator<Item = (&'a K, &'a V)> {
        Self::after(map, None, namespace, visible)
    }

    fn after<'a, K: Key, V>(
        map: &'a OrdMap<K, V>,
        cursor: Option<K>,
        namespace: Option<&'a Text>,
        visible: &'a Visible,
    ) -> impl Iterator<Item = (&'a K, &'a V)> {
        let first = namespace.map(|namespace| K::from_parts(std::slice::from_ref(namespace)));
        let start = match cursor.filter(|cursor| Some(cursor) >= first.as_ref()) {
            Some(cursor) => Bound::Excluded(cursor),
            None => first.map_or(Bound::Unbounded, Bound::Included),
        };
        let entries = map
            .range((start, Bound::Unbounded))
            .take_while(move |(key, _)| namespace.is_none() || key.namespace() == namespace);
        entries.filter(|(key, _)| key.namespace().is_some_and(|namespace| visible.includes(namespace)))
    }

    pub(super) fn page<K: Key, T: OutputType>(
        &self,
        map: &OrdMap<K, Arc<T>>,
        namespace: Option<&Text>,
        visible: &Visible,
        filter: Option<impl Fn(&K, &T) -> bool>,
        Paging { first, after, rank }: Paging<T>,
    ) -> Result<Page<T>> {
        let size = first.map_or(Some(DEFAULT_PAGE_SIZE), |first| {
            usize::try_from(first).ok().filter(|&size| size <= MAX_PAGE_SIZE)
        });
        let size =
            size.ok_or_else(|| Code::BadRequest.because(format!("first must be from 0 to {MAX_PAGE_SIZE}")))?;
        let matches = |(key, value): &(&K, &Arc<T>)| filter.as_ref().is_none_or(|filter| filter(key, value));
        let mut entries: Vec<_> = match rank {
            None => {
                let cursor = decode::<Vec<Text>>(after)?.map(|parts| K::from_parts(&parts));
                Self::after(map, cursor, namespace, visible).filter(matches).take(size + 1).collect()
            }
            Some(rank) => {
                let cursor =
                    decode::<(u8, Vec<Text>)>(after)?.map(|(rank, parts)| (rank, K::from_parts(&parts)));
                let follows = |(key, value): &(&K, &Arc<T>)| {
                    cursor
                        .as_ref()
                        .is_none_or(|(last_rank, last_key)| (rank(value), *key) > (*last_rank, last_key))
                };
                let mut rest: Vec<_> =
                    Self::within(map, namespace, visible).filter(follows).filter(matches).collect();
                rest.sort_by_key(|(_, value)| rank(value));
                rest
            }
        };
        let has_next_page = entries.len() > size;
        entries.truncate(size);
        let is_whole_map = filter.is_none() && namespace.is_none() && *visible == Visible::All;
        Ok(Page {
            items: entries.iter().map(|(_, value)| Arc::clone(value)).collect(),
            total_count: if is_whole_map {
                map.len()
            } else {
                Self::within(map, namespace, visible).filter(matches).count()
            },
            stale_since: self.stale_since(namespace, visible),
            gaps: self.gaps(namespace, visible),
            page_info: PageInfo {
                has_next_page,
                end_cursor: entries.last().map(|(key, value)| match rank {
                    None => encode(key.parts()),
                    Some(rank) => encode((rank(value), key.parts())),
                }),
            },
        })
    }
}

fn encode(cursor: impl Serialize + DeserializeOwned) -> String {
    OpaqueCursor(cursor).encode_cursor()
}

fn decode<C: Serialize + DeserializeOwned>(after: Option<&str>) -> Result<Option<C>> {
    let cursor = after.map(OpaqueCursor::decode_cursor).transpose();
    let refusal =
        |_| Code::BadRequest.because("after must be the endCursor of an earlier page in the same order");
    Ok(cursor.map_err(refusal)?.map(|cursor| cursor.0))
}
