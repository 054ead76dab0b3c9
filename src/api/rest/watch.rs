//! Streams as server-sent events, for `curl -N` and `EventSource`.

use async_stream::stream;
use axum::response::{Response, sse::Event};
use futures::{FutureExt, StreamExt, TryStreamExt, stream::BoxStream};
use serde::{Deserialize, Serialize};
use utoipa::{
    IntoParams, PartialSchema, ToSchema,
    openapi::{Ref, RefOr, Schema, schema::AnyOfBuilder},
};

use super::{List, QueryString};
use crate::{
    api::{Problem, events::event_stream, json},
    domain::{
        answer::{ClustersUpdate, DeletionsUpdate},
        object::{Selector, Text},
    },
    fleet::{Code, ConditionFilter, Result, selector},
    service::{Patience, Selection, Session},
};

#[derive(Clone, Copy, Default, Deserialize, PartialEq, ToSchema)]
#[serde(rename_all = "lowercase")]
enum FeedName {
    #[default]
    Conditions,
    Deletions,
    Clusters,
    Providers,
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct WatchParameters {
    /// What to follow. Each event is then a ConditionChange, a DeletionsUpdate, a ClustersUpdate or a ProviderList.
    #[serde(default)]
    #[param(inline)]
    feed: FeedName,
    /// Only this namespace. Not for providers.
    #[param(value_type = Option<String>)]
    namespace: Option<Text>,
    /// As kubectl's --selector, on the Cluster's labels. Not for providers.
    #[serde(default, deserialize_with = "selector")]
    #[param(value_type = Option<String>)]
    label_selector: Selector,
    /// Only the conditions of this Cluster and its members: its NAME or NAMESPACE/NAME.
    #[param(value_type = Option<String>)]
    cluster: Option<Text>,
    /// Only the conditions of this kind.
    kind: Option<String>,
    /// Only conditions of this type.
    r#type: Option<String>,
}

/// Stands for the data of one event in the OpenAPI document.
struct WatchEvent;

impl ToSchema for WatchEvent {}

impl PartialSchema for WatchEvent {
    fn schema() -> RefOr<Schema> {
        // Not oneOf, because an update with no rows can fit more than one.
        let names = ["ConditionChange", "DeletionsUpdate", "ClustersUpdate", "ProviderList"];
        let any = names.into_iter().map(Ref::from_schema_name).fold(AnyOfBuilder::new(), AnyOfBuilder::item);
        Schema::AnyOf(any.description(Some("The data of one event. The feed decides which type.")).build())
            .into()
    }
}

/// Follow changes
///
/// The stream starts with the current state. If it ends early, its last event is named error and holds a Problem; open it again.
#[utoipa::path(get, path = "/api/v1/watch", tag = "Streams", params(WatchParameters),
    responses((status = 200, description = "Unnamed events with JSON data.", content_type = "text/event-stream", body = WatchEvent)))]
pub async fn watch(
    session: Session,
    QueryString(query): QueryString<WatchParameters>,
) -> Result<Response, Problem> {
    let WatchParameters { feed, namespace, label_selector, cluster, kind, r#type } = query;
    let narrows_conditions = cluster.is_some() || kind.is_some() || r#type.is_some();
    match feed {
        FeedName::Conditions => {
            let filter = ConditionFilter { namespace, label_selector, cluster, kind, r#type };
            as_events(session.clone(), session.condition_changes(filter).await?).await
        }
        _ if narrows_conditions => {
            Err(Code::BadRequest.because("cluster, kind and type apply only to feed=conditions").into())
        }
        FeedName::Deletions => {
            let deltas = session.watch_deletions(Selection { namespace, label_selector }).await?;
            as_events(session, deltas.map_ok(DeletionsUpdate::from).boxed()).await
        }
        FeedName::Clusters => {
            let deltas = session.watch_clusters(Selection { namespace, label_selector }, false).await?;
            as_events(session, deltas.map_ok(ClustersUpdate::from).boxed()).await
        }
        FeedName::Providers if namespace.is_some() || !label_selector.is_empty() => {
            Err(Code::BadRequest.because("feed=providers takes no namespace and no labelSelector").into())
        }
        FeedName::Providers => {
            as_events(
                session.clone(),
                session.watch_providers().await?.map_ok(|items| List { items }).boxed(),
            )
            .await
        }
    }
}

/// If the stream fails at once, the response has that error's HTTP status, and no events.
pub async fn as_events<T: Serialize + Send + 'static>(
    session: Session,
    mut updates: BoxStream<'static, Result<T>>,
) -> Result<Response, Problem> {
    let first = updates.next().now_or_never().flatten().transpose()?;
    let mut updates = futures::stream::iter(first.map(Ok)).chain(updates);
    let with_json = |event: Event, json: &[u8]| event.data(str::from_utf8(json).expect("JSON is text"));
    Ok(event_stream(stream! {
        while let Some(update) = updates.next().await {
            // Boxed, because an idle stream would otherwise carry room for the writing.
            match Box::pin(async { json::write(&session, update?, Patience::Endless).await }).await {
                // The bytes count as unsent until the connection asks for more.
                Ok(json) => yield with_json(Event::default(), &json),
                Err(error) => yield with_json(Event::default().event("error"), &json::to_json(&Problem::from(error))),
            }
        }
    }))
}
