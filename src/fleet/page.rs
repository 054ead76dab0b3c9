//! Pages of a list, with keys as cursors, so that a change between two pages skips nothing.

use std::{ops::Bound, sync::Arc};

use async_graphql::{OutputType, SimpleObject};
use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD};
use imbl::OrdMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Code, Result, View, Visible};
use crate::domain::{
    answer::{Cluster, Deletion, Leftovers},
    object::{ObjectRef, Text},
    store::TreeId,
};

const DEFAULT_PAGE_SIZE: usize = 100;
pub const MAX_PAGE_SIZE: usize = 1000;

#[derive(Clone, Debug, Default)]
pub struct Paging {
    pub first: Option<i32>,
    pub after: Option<String>,
}

/// One page of a list, in the order of namespace and name.
#[derive(Clone, Debug, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
#[graphql(concrete(name = "ClusterConnection", params(Cluster)))]
#[graphql(concrete(name = "DeletionConnection", params(Deletion)))]
#[graphql(concrete(name = "LeftoversConnection", params(Leftovers)))]
pub struct Page<T: OutputType> {
    /// The entries on this page.
    #[graphql(name = "nodes")]
    pub items: Vec<Arc<T>>,
    /// How many match, on all pages.
    pub total_count: usize,
    /// Null while our view is current; else when we lost sight of something this list rests on.
    pub stale_since: Option<Timestamp>,
    /// The kinds that we cannot read, and why. Unless this is empty, the list may lack entries.
    pub gaps: Vec<String>,
    /// How to get the next page.
    pub page_info: PageInfo,
}

/// Where a page ends.
#[derive(Clone, Debug, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PageInfo {
    /// More entries follow.
    pub has_next_page: bool,
    /// Pass it as after to get them. Null on an empty page.
    pub end_cursor: Option<String>,
}

/// A key that sorts by namespace first.
pub(super) trait Key: Ord + Clone {
    fn namespace(&self) -> Option<&Text>;
    fn parts(&self) -> Vec<&str>;
    /// Missing parts are empty, which gives the first key of a namespace.
    fn from_parts(parts: &mut dyn Iterator<Item = &str>) -> Self;
}

impl Key for TreeId {
    fn namespace(&self) -> Option<&Text> {
        Some(&self.namespace)
    }

    fn parts(&self) -> Vec<&str> {
        vec![&self.namespace, self.cluster.as_deref().unwrap_or_default()]
    }

    fn from_parts(parts: &mut dyn Iterator<Item = &str>) -> Self {
        Self { namespace: parts.next().unwrap_or_default().into(), cluster: parts.next().map(Text::from) }
    }
}

impl Key for (ObjectRef, Text) {
    fn namespace(&self) -> Option<&Text> {
        self.0.namespace.as_ref()
    }

    fn parts(&self) -> Vec<&str> {
        let (target, cluster) = self;
        vec![
            target.namespace.as_deref().unwrap_or_default(),
            &target.kind,
            &target.name,
            &target.api_group,
            cluster,
        ]
    }

    fn from_parts(parts: &mut dyn Iterator<Item = &str>) -> Self {
        let mut next = || Text::from(parts.next().unwrap_or_default());
        (ObjectRef { namespace: Some(next()), kind: next(), name: next(), api_group: next() }, next())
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
        let first = namespace.map(|namespace| K::from_parts(&mut [&**namespace].into_iter()));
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
        filter: Option<impl Fn(&T) -> bool>,
        paging: &Paging,
    ) -> Result<Page<T>> {
        let size = paging.first.map_or(Some(DEFAULT_PAGE_SIZE), |first| {
            usize::try_from(first).ok().filter(|&size| size <= MAX_PAGE_SIZE)
        });
        let size =
            size.ok_or_else(|| Code::BadRequest.because(format!("first must be from 0 to {MAX_PAGE_SIZE}")))?;
        let decode = |cursor: &String| {
            let text = BASE64_URL_SAFE_NO_PAD
                .decode(cursor)
                .ok()
                .and_then(|bytes| String::from_utf8(bytes).ok())
                .filter(|text| text.contains('/'));
            text.map(|text| K::from_parts(&mut text.split('/')))
                .ok_or_else(|| Code::BadRequest.because("after must be the endCursor of an earlier page"))
        };
        let matches = |(_, value): &(&K, &Arc<T>)| filter.as_ref().is_none_or(|filter| filter(value));
        let mut rest = Self::after(map, paging.after.as_ref().map(decode).transpose()?, namespace, visible)
            .filter(matches);
        let entries: Vec<_> = rest.by_ref().take(size).collect();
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
                has_next_page: rest.next().is_some(),
                end_cursor: entries
                    .last()
                    .map(|(key, _)| BASE64_URL_SAFE_NO_PAD.encode(key.parts().join("/"))),
            },
        })
    }
}
