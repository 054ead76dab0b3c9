//! The queries. Their comments are what GraphiQL shows.

use std::sync::Arc;

use async_graphql::{ComplexObject, Context, Object, OutputType};

use super::{Result, charge, session};
use crate::{
    domain::{
        answer::{
            Cluster, CommonCause, Deletion, DeletionState, Leftovers, Member, ObjectStatus, Provider, Verdict,
        },
        diagnosis::members,
        object::Text,
        store::Role,
    },
    fleet::{ClusterFilter, DeletionFilter, KindCoverage, Page, Paging, Summary},
};

pub struct Query;

pub fn text(argument: Option<String>) -> Option<Text> {
    argument.map(Text::from)
}

fn charged<T: OutputType>(context: &Context, page: Page<T>) -> Result<Page<T>> {
    charge(context, page.items.len()).map(|()| page)
}

/// Questions about Cluster API clusters and their deletions. An error's extensions.code says why there is no answer.
#[Object]
impl Query {
    /// Null if it does not exist; an error if we cannot tell. What is given must pick out one Cluster among those the caller may read, else the error lists candidates.
    async fn cluster(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Its name.")] name: Option<String>,
        #[graphql(desc = "Its namespace.")] namespace: Option<String>,
    ) -> Result<Option<Arc<Cluster>>> {
        let published = session(context).cluster(text(name).as_ref(), text(namespace).as_ref()).await?;
        Ok(published.and_then(|published| published.report.cluster.clone()))
    }

    /// The Clusters in the namespaces where the caller may list them.
    #[expect(clippy::too_many_arguments, reason = "each is a GraphQL argument")]
    async fn clusters(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only this namespace.")] namespace: Option<String>,
        #[graphql(desc = "As kubectl's --selector, on the Clusters' labels.")] label_selector: Option<String>,
        #[graphql(desc = "Only those that are being deleted, or only those that are not.")] deleting: Option<
            bool,
        >,
        #[graphql(desc = "Only those with this health.")] health: Option<Verdict>,
        #[graphql(desc = "The page size: 100 if left out, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The endCursor of the previous page.")] after: Option<String>,
    ) -> Result<Page<Cluster>> {
        let filter = ClusterFilter { namespace: text(namespace), label_selector, deleting, health };
        charged(context, session(context).clusters(&filter, &Paging { first, after }).await?)
    }

    /// Every deletion under way: Clusters, members of live clusters, and leftovers whose owner is gone.
    async fn deletions(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only this namespace.")] namespace: Option<String>,
        #[graphql(desc = "Only those of Clusters with this name, and of their members.")] cluster: Option<
            String,
        >,
        #[graphql(desc = "Only those in this state.")] state: Option<DeletionState>,
        #[graphql(desc = "The page size: 100 if left out, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The endCursor of the previous page.")] after: Option<String>,
    ) -> Result<Page<Deletion>> {
        let filter = DeletionFilter { namespace: text(namespace), cluster, state };
        charged(context, session(context).deletions(&filter, &Paging { first, after }).await?)
    }

    /// Any member of a cluster. Null if it does not exist; an error if we cannot tell.
    async fn object(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "As kubectl takes it: Machine, machines or machine.cluster.x-k8s.io.")] kind: String,
        #[graphql(desc = "Its name.")] name: String,
        #[graphql(desc = "Its namespace. Without it, the name must be in only one.")] namespace: Option<
            String,
        >,
    ) -> Result<Option<ObjectStatus>> {
        Ok(session(context).object(&kind, &name.into(), text(namespace).as_ref()).await?)
    }

    /// What still exists of Clusters that are gone, deleting or not.
    async fn leftovers(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only this namespace.")] namespace: Option<String>,
        #[graphql(desc = "Only what Clusters with this name have left.")] cluster: Option<String>,
        #[graphql(desc = "The page size: 100 if left out, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The endCursor of the previous page.")] after: Option<String>,
    ) -> Result<Page<Leftovers>> {
        charged(
            context,
            session(context)
                .leftovers(text(namespace).as_ref(), cluster.as_deref(), &Paging { first, after })
                .await?,
        )
    }

    /// The blockers grouped by the controller, reference, finalizer, hook or error that they share. Those that hold up the most deletions come first.
    async fn common_causes(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only this namespace.")] namespace: Option<String>,
    ) -> Result<Vec<CommonCause>> {
        let causes = session(context).common_causes(text(namespace).as_ref()).await?;
        charge(context, causes.len()).map(|()| causes)
    }

    /// Clusters by health and deletions by state.
    async fn summary(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only this namespace.")] namespace: Option<String>,
    ) -> Result<Summary> {
        Ok(session(context).summary(text(namespace).as_ref()).await?)
    }

    /// Null, with an error, for a caller who may not read providers.
    async fn providers(&self, context: &Context<'_>) -> Option<Result<Vec<Provider>>> {
        Some(session(context).providers().await.map_err(Into::into))
    }

    /// Each kind that we read: whether it is current, since when, and why not.
    async fn coverage(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only what concerns this namespace.")] namespace: Option<String>,
    ) -> Result<Vec<KindCoverage>> {
        Ok(session(context).coverage(text(namespace).as_ref()).await?)
    }
}

#[ComplexObject]
impl Cluster {
    /// Its Machines, those of the control plane first.
    async fn machines(&self, context: &Context<'_>) -> Result<Vec<Member>> {
        charge(context, self.machine_count)?;
        Ok(self.tree.as_ref().map(|tree| members(tree, Some(Role::Machine))).unwrap_or_default())
    }

    /// The whole object tree as a list: the Cluster first, and each member after its parent.
    async fn tree(&self, context: &Context<'_>) -> Result<Vec<Member>> {
        charge(context, self.tree.as_ref().map_or(0, |tree| tree.entries.len()))?;
        Ok(self.tree.as_ref().map(|tree| members(tree, None)).unwrap_or_default())
    }
}
