//! The queries. Their comments are what GraphiQL shows.

use std::sync::Arc;

use async_graphql::{Context, Object, OutputType};
use jiff::Timestamp;

use super::{Result, Size, charge, in_turn, session};
use crate::{
    domain::{
        answer::{
            Cluster, ClusterStatus, CommonCause, Deletion, DeletionState, KindCoverage, Leftovers,
            ObjectStatus, Order, Page, Provider, SearchMatch, Summary, Verdict,
        },
        object::{Selector, Text},
    },
    fleet::Code,
    service::{
        ClustersRequest, DeletionsRequest, Explanation, LeftoversRequest, NamespaceRequest, ObjectRequest,
        Selection,
    },
};

pub struct Query;

pub fn text(argument: Option<String>) -> Option<Text> {
    argument.map(Text::from)
}

pub fn selector(argument: Option<String>) -> Result<Selector> {
    let selector = argument.unwrap_or_default().parse();
    Ok(selector.map_err(|error| Code::BadRequest.because(format!("labelSelector: {error}")))?)
}

pub fn selection(namespace: Option<String>, label_selector: Option<String>) -> Result<Selection> {
    Ok(Selection { namespace: text(namespace), label_selector: selector(label_selector)? })
}

async fn charged<T: OutputType + Size>(context: &Context<'_>, page: Page<T>) -> Result<Page<T>> {
    charge(context, page.items.len())?;
    in_turn(context, page).await
}

/// Questions about Cluster API clusters, their changes and their deletions. An error's extensions.code says why there is no answer.
#[Object]
impl Query {
    /// One Cluster. Null if it does not exist; an error if we cannot tell. You may leave out the name or the namespace if only one Cluster matches; otherwise the error lists the matches.
    async fn cluster(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Its NAME or NAMESPACE/NAME.")] name: Option<String>,
        #[graphql(desc = "Its namespace.")] namespace: Option<String>,
    ) -> Result<Option<Arc<Cluster>>> {
        let published = session(context).cluster(text(name).as_ref(), text(namespace).as_ref()).await?;
        in_turn(context, published.and_then(|published| published.report.cluster.clone())).await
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
        #[graphql(desc = "Only those with one of these statuses.")] status: Option<Vec<ClusterStatus>>,
        #[graphql(desc = "Only those that are known to be ready, or only the others.")] ready: Option<bool>,
        #[graphql(desc = "Only those with a change under way, or only those without.")] reconciling: Option<
            bool,
        >,
        #[graphql(default, desc = "By namespace and name, or the worst first.")] order_by: Order,
        #[graphql(desc = "The page size: 100 if left out, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The endCursor of the previous page.")] after: Option<String>,
    ) -> Result<Page<Cluster>> {
        let request = ClustersRequest {
            namespace: text(namespace),
            label_selector: selector(label_selector)?,
            deleting,
            health,
            status,
            ready,
            reconciling,
            order_by,
            first,
            after,
        };
        charged(context, session(context).clusters(request).await?).await
    }

    /// Every deletion under way: Clusters, members of live clusters, and leftovers whose owner is gone.
    #[expect(clippy::too_many_arguments, reason = "each is a GraphQL argument")]
    async fn deletions(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only this namespace.")] namespace: Option<String>,
        #[graphql(
            desc = "As kubectl's --selector, on the Cluster's labels. Once it is gone, on those of the objects that are left."
        )]
        label_selector: Option<String>,
        #[graphql(desc = "Only those of Clusters with this NAME or NAMESPACE/NAME, and of their members.")]
        cluster: Option<String>,
        #[graphql(desc = "Only those in this state.")] state: Option<DeletionState>,
        #[graphql(default, desc = "By namespace and name, or the worst first.")] order_by: Order,
        #[graphql(desc = "The page size: 100 if left out, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The endCursor of the previous page.")] after: Option<String>,
    ) -> Result<Page<Deletion>> {
        let request = DeletionsRequest {
            namespace: text(namespace),
            label_selector: selector(label_selector)?,
            cluster,
            state,
            order_by,
            first,
            after,
        };
        charged(context, session(context).deletions(request).await?).await
    }

    /// Any member of a cluster. Null if it does not exist; an error if we cannot tell.
    async fn object(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "As kubectl takes it: Machine, machines or machine.cluster.x-k8s.io.")] kind: String,
        #[graphql(desc = "Its NAME or NAMESPACE/NAME.")] name: String,
        #[graphql(desc = "Its namespace. Without it, the name must be in only one.")] namespace: Option<
            String,
        >,
    ) -> Result<Option<ObjectStatus>> {
        let request = ObjectRequest { kind, name: name.into(), namespace: text(namespace) };
        in_turn(context, session(context).object(&request).await?).await
    }

    /// What a name refers to: a Cluster, a member, or the leftovers of a Cluster that is gone. All fields are null if there is no such thing; it is an error if we cannot tell.
    async fn explain(
        &self,
        context: &Context<'_>,
        #[graphql(default = "Cluster", desc = "As kubectl takes it.")] kind: String,
        #[graphql(desc = "Its NAME or NAMESPACE/NAME.")] name: String,
        #[graphql(desc = "Its namespace. Without it, the name must be in only one.")] namespace: Option<
            String,
        >,
    ) -> Result<Explanation> {
        let request = ObjectRequest { kind, name: name.into(), namespace: text(namespace) };
        in_turn(context, session(context).explain(&request).await?).await
    }

    /// The clusters that have a member with this text in its name, each once. Leftovers count too.
    async fn search(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "A part of a name, in any case.")] text: String,
        #[graphql(desc = "Only this namespace.")] namespace: Option<String>,
        #[graphql(
            desc = "As kubectl's --selector, on the Cluster's labels. Once it is gone, on those of the objects that are left."
        )]
        label_selector: Option<String>,
    ) -> Result<Vec<SearchMatch>> {
        let matches = session(context).search(&text, &selection(namespace, label_selector)?).await?;
        charge(context, matches.len()).map(|()| matches)
    }

    /// What still exists of Clusters that are gone, deleting or not.
    async fn leftovers(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only this namespace.")] namespace: Option<String>,
        #[graphql(desc = "As kubectl's --selector, on the labels of the objects that are left.")]
        label_selector: Option<String>,
        #[graphql(desc = "Only what Clusters with this NAME or NAMESPACE/NAME have left.")] cluster: Option<
            String,
        >,
        #[graphql(desc = "The page size: 100 if left out, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The endCursor of the previous page.")] after: Option<String>,
    ) -> Result<Page<Leftovers>> {
        let request = LeftoversRequest {
            namespace: text(namespace),
            label_selector: selector(label_selector)?,
            cluster,
            first,
            after,
        };
        charged(context, session(context).leftovers(request).await?).await
    }

    /// The blockers of deletions and changes, grouped by what they share. Those that hold up the most come first.
    async fn common_causes(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only this namespace.")] namespace: Option<String>,
        #[graphql(
            desc = "As kubectl's --selector, on the Cluster's labels. Once it is gone, on those of the objects that are left."
        )]
        label_selector: Option<String>,
    ) -> Result<Vec<CommonCause>> {
        let causes = session(context).common_causes(selection(namespace, label_selector)?).await?;
        charge(context, causes.len())?;
        in_turn(context, causes).await
    }

    /// Clusters by health and by status, and deletions and changes by state.
    async fn summary(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only this namespace.")] namespace: Option<String>,
        #[graphql(
            desc = "As kubectl's --selector, on the Cluster's labels. Once it is gone, on those of the objects that are left."
        )]
        label_selector: Option<String>,
    ) -> Result<Summary> {
        Ok(session(context).summary(selection(namespace, label_selector)?).await?)
    }

    /// The installed providers, with their health. Null, with an error, if you may not list Deployments.
    async fn providers(&self, context: &Context<'_>) -> Option<Result<Vec<Provider>>> {
        Some(session(context).providers().await.map_err(Into::into))
    }

    /// The time that every answer is as of, if this service reads files. Null if it follows a live source.
    async fn recorded_at(&self, context: &Context<'_>) -> Option<Timestamp> {
        session(context).recorded_at()
    }

    /// Each kind that we read: whether it is current, since when, and why not.
    async fn coverage(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only what concerns this namespace.")] namespace: Option<String>,
    ) -> Result<Vec<KindCoverage>> {
        Ok(session(context).coverage(NamespaceRequest { namespace: text(namespace) }).await?)
    }
}
