//! Pages of a list, with keys as cursors, so that a change between two pages skips nothing.

use std::{ops::Bound, sync::Arc};

use async_graphql::{
    OutputType,
    connection::{CursorType, OpaqueCursor},
};
use imbl::OrdMap;

use super::{Code, Result, View, Visible};
use crate::domain::{
    answer::{Page, PageInfo},
    object::{ObjectRef, Text},
    store::TreeId,
};

const DEFAULT_PAGE_SIZE: usize = 100;
pub const MAX_PAGE_SIZE: usize = 1000;

/// A key that sorts by namespace first.
pub(super) trait Key: Ord + Clone {
    fn namespace(&self) -> Option<&Text>;
    fn parts(&self) -> Vec<Text>;
    /// Missing parts are empty, which gives the first key of a namespace.
    fn from_parts(parts: &[Text]) -> Self;
}

impl Key for TreeId {
    fn namespace(&self) -> Option<&Text> {
        Some(&self.namespace)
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
        filter: Option<impl Fn(&T) -> bool>,
        first: Option<i32>,
        after: Option<&String>,
    ) -> Result<Page<T>> {
        let size = first.map_or(Some(DEFAULT_PAGE_SIZE), |first| {
            usize::try_from(first).ok().filter(|&size| size <= MAX_PAGE_SIZE)
        });
        let size =
            size.ok_or_else(|| Code::BadRequest.because(format!("first must be from 0 to {MAX_PAGE_SIZE}")))?;
        let decode = |cursor: &String| {
            OpaqueCursor::<Vec<Text>>::decode_cursor(cursor)
                .map(|parts| K::from_parts(&parts))
                .map_err(|_| Code::BadRequest.because("after must be the endCursor of an earlier page"))
        };
        let matches = |(_, value): &(&K, &Arc<T>)| filter.as_ref().is_none_or(|filter| filter(value));
        let mut rest = Self::after(map, after.map(decode).transpose()?, namespace, visible).filter(matches);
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
                end_cursor: entries.last().map(|(key, _)| OpaqueCursor(key.parts()).encode_cursor()),
            },
        })
    }
}
