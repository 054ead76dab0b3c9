//! "Explain this name": a Cluster, a member, or what a Cluster that is gone has left behind.

use std::sync::Arc;

use async_graphql::SimpleObject;
use serde::{Deserialize, Serialize};
use utoipa::{
    ToSchema,
    openapi::{
        Ref,
        schema::{ObjectBuilder, OneOfBuilder, Type},
    },
};

use super::{LeftoversRequest, ObjectRequest, Session};
use crate::{
    domain::{
        answer::{Cluster, Leftovers, ObjectStatus, Page},
        object::{CLUSTER, Text},
    },
    fleet::{Code, POSSIBLE_LEFTOVERS, Result},
};

/// What a name refers to. At most one field is set.
#[derive(Debug, Default, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    /// Set if the name is a Cluster's.
    pub cluster: Option<Arc<Cluster>>,
    /// Set if the name is that of another kind of object.
    pub member: Option<ObjectStatus>,
    /// Set, with one entry, if a Cluster of this name is gone and has left objects behind.
    #[schema(schema_with = leftovers_schema)]
    pub leftovers: Option<Page<Leftovers>>,
    /// Set if there is no such Cluster, and we cannot tell whether one left objects behind. It says why.
    pub doubt: Option<String>,
    /// The doubt is about objects that are there, and will be settled in seconds.
    #[serde(skip)]
    #[graphql(skip)]
    is_unsettled: bool,
}

/// Refers to the schema that the list of leftovers has. The library would generate a second one.
fn leftovers_schema() -> OneOfBuilder {
    OneOfBuilder::new()
        .item(ObjectBuilder::new().schema_type(Type::Null))
        .item(Ref::from_schema_name("LeftoversPage"))
        .description(Some(
            "Set, with one entry, if a Cluster of this name is gone and has left objects behind.",
        ))
}

impl Explanation {
    /// For a transport that reports an absent object as an error.
    pub fn or_not_found(self, request: &ObjectRequest) -> Result<Self> {
        if self.cluster.is_some() || self.member.is_some() || self.leftovers.is_some() {
            return Ok(self);
        }
        if let Some(doubt) = self.doubt.as_ref().filter(|_| self.is_unsettled) {
            return Err(Code::CannotTell.because(format!("{doubt}; try again in a few seconds")));
        }
        let mut error = request.not_found();
        if let Some(doubt) = self.doubt {
            error.message += &format!(", but we cannot tell whether one left something behind ({doubt})");
        }
        Err(error)
    }
}

impl Session {
    pub async fn explain(&self, request: &ObjectRequest) -> Result<Explanation> {
        let request = &request.split()?;
        // A refusal then names the permission on this one Cluster, which is all that the caller needs.
        if request.kind == "Cluster" && request.namespace.is_some() {
            return self.explain_cluster(&request.name, request.namespace.as_ref()).await;
        }
        match self.resolve(request).await? {
            Some(id) if id.is(&CLUSTER) => self.explain_cluster(&id.name, id.namespace.as_ref()).await,
            Some(id) => Ok(Explanation { member: self.service.fleet.object(&id)?, ..Explanation::default() }),
            None => Ok(Explanation::default()),
        }
    }

    async fn explain_cluster(&self, name: &Text, namespace: Option<&Text>) -> Result<Explanation> {
        let mut explanation = Explanation::default();
        if let Some(published) = self.cluster(Some(name), namespace).await? {
            explanation.cluster = published.report.cluster.clone();
            return Ok(explanation);
        }
        let request = LeftoversRequest {
            namespace: namespace.cloned(),
            cluster: Some(name.to_string()),
            ..LeftoversRequest::default()
        };
        match self.leftovers(request).await {
            Ok(page) if page.items.is_empty() => {
                let stale = page.stale_since.map(|since| format!("the data stopped updating at {since:.0}"));
                let unsettled = page.gaps.iter().find(|gap| gap.ends_with(POSSIBLE_LEFTOVERS));
                explanation.is_unsettled = unsettled.is_some();
                explanation.doubt = unsettled.or(page.gaps.first()).cloned().or(stale);
            }
            Ok(page) => explanation.leftovers = Some(page),
            Err(error) => explanation.doubt = Some(error.message),
        }
        Ok(explanation)
    }
}
