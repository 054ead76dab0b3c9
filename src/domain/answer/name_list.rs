//! Names from a Cluster API message.

use async_graphql::SimpleObject;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Names from a Cluster API message, which cuts long lists short.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct NameList {
    /// The names that the message gives.
    pub names: Vec<String>,
    /// How many more it cut off.
    pub omitted: u32,
}

impl NameList {
    /// Reads `a, b, ... (3 more)`.
    pub fn parse(text: &str) -> Self {
        let overflow = text
            .rsplit_once(", ... (")
            .and_then(|(names, rest)| Some((names, rest.strip_suffix(" more)")?.parse().ok()?)));
        let (names, omitted) = overflow.unwrap_or((text, 0));
        Self { names: names.split(", ").filter(|name| !name.is_empty()).map(String::from).collect(), omitted }
    }
}
