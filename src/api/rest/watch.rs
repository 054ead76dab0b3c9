//! Streams as server-sent events, for `curl -N` and `EventSource`.

use axum::response::{Response, sse::Event};
use futures::{FutureExt, StreamExt, TryStreamExt, stream::BoxStream};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{List, Query};
use crate::{
    api::{Problem, Session, streams::event_stream},
    domain::object::Text,
    fleet::{Code, ConditionFilter, Result},
};

#[derive(Clone, Copy, Default, Deserialize, PartialEq, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Feed {
    #[default]
    Conditions,
    Deletions,
    Clusters,
    Providers,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct WatchQuery {
    /// What to follow. Each event is a ConditionChange, a DeletionsUpdate, a ClustersUpdate or the list of providers.
    #[serde(default)]
    #[param(inline)]
    feed: Feed,
    /// Only this namespace. Not for providers.
    #[param(value_type = Option<String>)]
    namespace: Option<Text>,
    /// Only the conditions of this Cluster and its members.
    #[param(value_type = Option<String>)]
    cluster: Option<Text>,
    /// Only the conditions of this kind.
    kind: Option<String>,
    /// Only conditions of this type.
    r#type: Option<String>,
}

/// Follow changes
///
/// The stream starts with the current state. If it ends early, its last event is named error and holds a Problem; open it again.
#[utoipa::path(get, path = "/api/v1/watch", tag = "Streams", params(WatchQuery),
    responses((status = 200, description = "Unnamed events with JSON data.", content_type = "text/event-stream", body = String)))]
pub async fn watch(session: Session, Query(query): Query<WatchQuery>) -> Result<Response, Problem> {
    let WatchQuery { feed, namespace, cluster, kind, r#type } = query;
    let narrows_conditions = cluster.is_some() || kind.is_some() || r#type.is_some();
    match feed {
        Feed::Conditions => {
            as_events(session.condition_changes(ConditionFilter { namespace, cluster, kind, r#type }).await?)
                .await
        }
        _ if narrows_conditions => {
            Err(Code::BadRequest.because("cluster, kind and type apply only to feed=conditions").into())
        }
        Feed::Deletions => as_events(session.watch_deletions(namespace).await?).await,
        Feed::Clusters => as_events(session.watch_clusters(namespace).await?).await,
        Feed::Providers if namespace.is_some() => {
            Err(Code::BadRequest.because("feed=providers takes no namespace").into())
        }
        Feed::Providers => {
            as_events(session.watch_providers().await?.map_ok(|items| List { items }).boxed()).await
        }
    }
}

/// A stream that fails before it has said anything is refused with an HTTP status, as a read would be.
pub async fn as_events<T: Serialize + Send + 'static>(
    mut updates: BoxStream<'static, Result<T>>,
) -> Result<Response, Problem> {
    let first = updates.next().now_or_never().flatten().transpose()?;
    let events = futures::stream::iter(first.map(Ok)).chain(updates).map(|update| match update {
        Ok(update) => Event::default().json_data(update),
        Err(error) => Event::default().event("error").json_data(Problem::from(error)),
    });
    Ok(event_stream(events.map(|event| event.expect("our answers have only text keys"))))
}
