//! The subscriptions. Their comments are what GraphiQL shows.

use std::sync::Arc;

use async_graphql::{Context, ErrorExtensions, ID, Subscription};
use async_stream::try_stream;
use futures::{Stream, TryStreamExt};

use super::{
    RequestHash, Result, Size,
    cluster::MEMBER_FIELDS,
    operation,
    query::{selection, selector, text},
    repeats::without_repeats,
    session,
    shared::SharedAnswers,
};
use crate::{
    domain::answer::{ClusterUpdate, ClustersUpdate, ConditionChange, DeletionsUpdate, Provider, WaitUpdate},
    fleet::{Code, ConditionFilter},
    service::{NamespacedObject, Updates, WaitOptions, split_name},
};

pub struct Subscription;

fn resolved<T: Size + Send + Sync>(
    context: &Context,
    updates: Updates<T>,
) -> Result<impl Stream<Item = async_graphql::Result<T>> + use<T>> {
    let (operation, mut updates) = (operation(context).clone(), updates?);
    Ok(try_stream! {
        while let Some(update) = updates.try_next().await.map_err(|error| error.extend())? {
            operation.make_room(&update).await;
            yield update;
        }
    })
}

/// As [`resolved`], but large updates come in rounds, and those who ask the same share them.
fn resolved_in_rounds(
    context: &Context,
    updates: Updates<ClusterUpdate>,
) -> Result<impl Stream<Item = async_graphql::Result<ClusterUpdate>> + use<>> {
    let (operation, mut updates) = (operation(context).clone(), updates?);
    let answers = context.data_unchecked::<Arc<SharedAnswers>>().clone();
    let request_hash = context.data_opt().map(|RequestHash(hash)| *hash);
    Ok(try_stream! {
        while let Some(update) = updates.try_next().await.map_err(|error| error.extend())? {
            if !operation.is_large(&update) {
                yield update;
                continue;
            }
            let shared = request_hash.zip(update.cluster.as_ref()).map(|(hash, cluster)| answers.join(hash, cluster));
            operation.share(shared.clone());
            operation.make_room(&update).await;
            // If another has built it, it has been sent already.
            if shared.is_none_or(|shared| shared.json.get().is_none()) {
                yield update;
            }
            Box::pin(answers.next_round()).await;
        }
    })
}

/// Each stream starts with the current state, so after a break, or an error with the code RESUBSCRIBE, just subscribe again.
#[Subscription]
impl Subscription {
    /// The Cluster now, then after each change, until it is gone.
    async fn cluster(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Its NAME or NAMESPACE/NAME.")] name: String,
        #[graphql(desc = "Its namespace. Without it, the name must be in exactly one.")] namespace: Option<
            String,
        >,
    ) -> Result<impl Stream<Item = async_graphql::Result<ClusterUpdate>>> {
        resolved_in_rounds(
            context,
            session(context).watch_cluster(&name.into(), text(namespace).as_ref()).await,
        )
    }

    /// The matching conditions now (initial: true), then each change of status, reason or message, in order.
    async fn condition_changes(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only this namespace.")] namespace: Option<String>,
        #[graphql(
            desc = "As kubectl's --selector, on the Cluster's labels. Once it is gone, on those of the objects that are left."
        )]
        label_selector: Option<String>,
        #[graphql(desc = "Only Clusters with this NAME or NAMESPACE/NAME, and their members.")]
        cluster: Option<String>,
        #[graphql(desc = "Only this kind, as kubectl takes it.")] kind: Option<String>,
        #[graphql(desc = "Only conditions of this type.")] r#type: Option<String>,
    ) -> Result<impl Stream<Item = async_graphql::Result<Arc<ConditionChange>>>> {
        let label_selector = selector(label_selector)?;
        let filter = ConditionFilter {
            namespace: text(namespace),
            label_selector,
            cluster: text(cluster),
            kind,
            r#type,
        };
        resolved(context, session(context).condition_changes(filter).await)
    }

    /// All Clusters now, then those in which something that you select has changed.
    async fn clusters(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only this namespace.")] namespace: Option<String>,
        #[graphql(
            desc = "As kubectl's --selector, on the Cluster's labels. Once it is gone, on those of the objects that are left."
        )]
        label_selector: Option<String>,
    ) -> Result<impl Stream<Item = async_graphql::Result<ClustersUpdate>>> {
        let rows = context.look_ahead().field("changed");
        let with_members = MEMBER_FIELDS.iter().any(|name| rows.field(name).exists());
        let deltas =
            session(context).watch_clusters(selection(namespace, label_selector)?, with_members).await;
        resolved(context, deltas.map(|deltas| without_repeats(context, deltas)))
    }

    /// All deletions now, then those that start, end, or change in something that you select.
    async fn deletions(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only this namespace.")] namespace: Option<String>,
        #[graphql(
            desc = "As kubectl's --selector, on the Cluster's labels. Once it is gone, on those of the objects that are left."
        )]
        label_selector: Option<String>,
    ) -> Result<impl Stream<Item = async_graphql::Result<DeletionsUpdate>>> {
        let deltas = session(context).watch_deletions(selection(namespace, label_selector)?).await;
        resolved(context, deltas.map(|deltas| without_repeats(context, deltas)))
    }

    /// All providers now, and again whenever one changes.
    async fn providers(
        &self,
        context: &Context<'_>,
    ) -> Result<impl Stream<Item = async_graphql::Result<Vec<Provider>>>> {
        resolved(context, session(context).watch_providers().await)
    }

    /// Waits for a Cluster to be ready, or for it or any member to be gone or to have a condition. The last message has the outcome.
    #[expect(clippy::too_many_arguments, reason = "each is a GraphQL argument")]
    async fn wait(
        &self,
        context: &Context<'_>,
        #[graphql(default = "Cluster", desc = "As kubectl takes it.")] kind: String,
        #[graphql(desc = "Its NAME or NAMESPACE/NAME.")] name: String,
        #[graphql(desc = "Its namespace, unless the name has it.")] namespace: Option<String>,
        #[graphql(name = "for", desc = "deleted (the default), ready, or condition=TYPE[=STATUS].")]
        goal: Option<String>,
        #[graphql(desc = "From 0s to 24h; 30m if left out.")] timeout: Option<String>,
        #[graphql(default, desc = "End the wait once a blocker has been stuck for 30 seconds.")]
        fail_when_stuck: bool,
        #[graphql(default, desc = "Fail with NOT_FOUND if the object does not exist when the wait begins.")]
        must_exist: bool,
        #[graphql(default, desc = "After a Cluster is gone, also wait for what has outlived it.")] leftovers: bool,
        #[graphql(
            desc = "The uid from an earlier attempt, so that a new object of the same name does not count."
        )]
        uid: Option<ID>,
    ) -> Result<impl Stream<Item = async_graphql::Result<WaitUpdate>>> {
        let defaults = WaitOptions::default();
        let options = WaitOptions {
            goal: goal.unwrap_or(defaults.goal),
            timeout: timeout.unwrap_or(defaults.timeout),
            fail_when_stuck,
            must_exist,
            leftovers,
            uid: uid.map(|uid| uid.0.into()),
        };
        let (namespace, name) = split_name(text(namespace).as_ref(), &name)?;
        let namespace = namespace.ok_or_else(|| {
            Code::BadRequest.because("give the namespace, or write the name as NAMESPACE/NAME")
        })?;
        let object = NamespacedObject { namespace, kind, name };
        resolved(context, session(context).wait(object, options).await)
    }
}
