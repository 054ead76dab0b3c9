//! The `workload` field. It is an `Option<Result>`, so that a refusal nulls this field and not its parent.

use std::sync::Arc;

use async_graphql::{ComplexObject, Context, ErrorExtensions};

use super::{charge, session};
use crate::domain::{
    answer::{Blocker, Member, Workload},
    object::GroupKind,
};

type Field = Option<async_graphql::Result<Arc<Workload>>>;

async fn resolve(context: &Context<'_>, group: &str, kind: &str, namespace: &str, name: &str) -> Field {
    let id = GroupKind::new(group, kind).named(Some(namespace.into()), name.into());
    let workload = session(context).workload_of(&id).await.transpose()?;
    Some(workload.map_err(|error| error.extend()).and_then(|workload| {
        charge(context, workload.pods.len() + workload.nodes.as_ref().map_or(0, Vec::len))?;
        Ok(workload)
    }))
}

#[ComplexObject]
impl Blocker {
    /// What the workload cluster shows. Null unless the service runs with --inspect-workloads and this is a Machine in a drain or a volume wait, or a Machine or MachinePool that is blocked by NODE_NOT_JOINED. It needs the permission to get the cluster's kubeconfig Secret.
    async fn workload(&self, context: &Context<'_>) -> Option<async_graphql::Result<Arc<Workload>>> {
        resolve(context, &self.api_group, &self.kind, self.namespace.as_deref()?, &self.name).await
    }
}

#[ComplexObject]
impl Member {
    /// What the workload cluster shows. Null unless the service runs with --inspect-workloads and this is a Machine in a drain or a volume wait, or a Machine or MachinePool that is blocked by NODE_NOT_JOINED. It needs the permission to get the cluster's kubeconfig Secret.
    async fn workload(&self, context: &Context<'_>) -> Option<async_graphql::Result<Arc<Workload>>> {
        resolve(context, &self.api_group, &self.kind, &self.namespace, &self.name).await
    }
}
