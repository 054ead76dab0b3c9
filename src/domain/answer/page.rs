//! One page of a list.

use std::sync::Arc;

use async_graphql::{Enum, OutputType, SimpleObject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{cluster::Cluster, deletion::Deletion, leftovers::Leftovers};

/// One page of a list.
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
    /// When this data stopped updating. Null if it is current.
    pub stale_since: Option<Timestamp>,
    /// The kinds that we cannot read and, for leftovers, what we cannot tell yet. Unless this is empty, the list may lack entries.
    pub gaps: Vec<String>,
    /// How to get the next page.
    pub page_info: PageInfo,
}

/// The order of a list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Order {
    /// By namespace, then by name.
    #[default]
    Name,
    /// The worst first, then by namespace and name. An entry whose status changes between two pages can be missed or come twice; no other can.
    Status,
}

/// Where a page ends.
#[derive(Clone, Debug, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PageInfo {
    /// True if more entries follow.
    pub has_next_page: bool,
    /// Pass this as the after argument to get the next page. Null on an empty page.
    pub end_cursor: Option<String>,
}
