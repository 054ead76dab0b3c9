//! Prometheus metrics. Here every label has a bounded set of values, and none names a namespace or a cluster.

mod clusters;

use std::{collections::BTreeMap, fmt, sync::Arc, time::Instant};

use async_graphql::resolver_utils::EnumType;
use axum::{
    extract::{MatchedPath, Request},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
pub use clusters::ClusterMetrics;
use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeLabelSet, EncodeMetric, text},
    metrics::{
        MetricType,
        family::Family,
        gauge::{ConstGauge, Gauge},
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use crate::{
    domain::answer::{Cause, ClusterStatus, DeletionState, ReconciliationState, Verdict},
    fleet::{Fleet, Visible},
    service::Service,
};

const PREFIX: &str = "capi_status";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// Whoever can label a Deployment can add a provider.
const PROVIDERS: usize = 100;

pub struct Metrics {
    registry: Registry,
    requests: Family<RequestLabels, Histogram, fn() -> Histogram>,
    streams: Gauge,
    service: Arc<Service>,
}

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct RequestLabels {
    /// The route's pattern, never the path that was asked for.
    route: String,
    status: u16,
}

impl Metrics {
    pub fn new(service: Arc<Service>) -> Self {
        let requests = Family::new_with_constructor(
            (|| Histogram::new(exponential_buckets(0.0005, 4.0, 8))) as fn() -> Histogram,
        );
        let (mut registry, streams) = (Registry::with_prefix(PREFIX), Gauge::default());
        registry.register(
            "http_request_duration_seconds",
            "Time until a response's headers",
            requests.clone(),
        );
        registry.register("streams", "Open subscriptions, watches and waits", streams.clone());
        registry.register_collector(Box::new(FleetCollector(service.fleet.clone())));
        Self { registry, requests, streams, service }
    }

    pub fn start(&self, request: &Request) -> (String, Instant) {
        (
            request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str).into(),
            Instant::now(),
        )
    }

    pub fn finish(&self, (route, start): (String, Instant), status: StatusCode) {
        tracing::debug!(route, status = status.as_u16(), "answered");
        self.requests
            .get_or_create(&RequestLabels { route, status: status.as_u16() })
            .observe(start.elapsed().as_secs_f64());
    }

    pub fn scrape(&self, clusters: Option<&ClusterMetrics>) -> Response {
        self.streams.set(self.service.open_stream_count() as i64);
        let clusters = clusters.map(|it| it.registry(self.service.fleet.view())).unwrap_or_default();
        let mut body = String::new();
        text::encode_registry(&mut body, &self.registry)
            .and_then(|()| text::encode(&mut body, &clusters))
            .expect("writing to a String cannot fail");
        ([(header::CONTENT_TYPE, OPEN_METRICS)], body).into_response()
    }
}

/// Reads the fleet when it is scraped, so these figures are the ones that the APIs give.
struct FleetCollector(Arc<Fleet>);

impl fmt::Debug for FleetCollector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("FleetCollector")
    }
}

type Series<'a> = (Vec<(&'a str, String)>, i64);

fn encode_gauge<'a>(
    encoder: &mut DescriptorEncoder,
    name: &str,
    help: &str,
    series: impl IntoIterator<Item = Series<'a>>,
) -> fmt::Result {
    let mut family = encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
    series
        .into_iter()
        .try_for_each(|(labels, value)| ConstGauge::new(value).encode(family.encode_family(&labels)?))
}

/// One series for each value of an enum, named as in the APIs.
fn per_value<E: EnumType>(label: &'static str, measure: impl Fn(E) -> i64) -> Vec<Series<'static>> {
    E::items().iter().map(|item| (vec![(label, item.name.to_string())], measure(item.value))).collect()
}

impl Collector for FleetCollector {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let (view, now) = (self.0.view(), self.0.now());
        let age = |since: jiff::Timestamp| now.duration_since(since).as_secs().max(0);
        let mut gauge = |name, help, series: Vec<Series>| encode_gauge(&mut encoder, name, help, series);

        // A kind that is watched in several namespaces counts as its worst.
        let mut watches: BTreeMap<_, (i64, i64, i64)> = BTreeMap::new();
        for watch in view.coverage(&Visible::All) {
            let (current, stale, malformed) =
                watches.entry(vec![("group", watch.api_group), ("kind", watch.kind)]).or_insert((1, 0, 0));
            *current = i64::from(watch.current).min(*current);
            *stale = if watch.current { *stale } else { age(watch.since).max(*stale) };
            *malformed += watch.malformed.len() as i64;
        }
        let per_kind = |pick: fn(&(i64, i64, i64)) -> i64| {
            watches.iter().map(|(labels, values)| (labels.clone(), pick(values))).collect()
        };
        gauge(
            "watch_current",
            "Whether a kind is fully listed and changes reach us.",
            per_kind(|values| values.0),
        )?;
        gauge(
            "watch_stale_seconds",
            "For how long a kind has not been current.",
            per_kind(|values| values.1),
        )?;
        gauge(
            "malformed_objects",
            "Objects that could be decoded only in part.",
            per_kind(|values| values.2),
        )?;

        // Zeros would read as good news while we cannot tell.
        let Ok(summary) = view.summary(None, &Visible::All) else { return Ok(()) };
        let clusters = |health| match health {
            Verdict::Fine => summary.clusters.fine,
            Verdict::Busy => summary.clusters.busy,
            Verdict::Unknown => summary.clusters.unknown,
            Verdict::Problem => summary.clusters.problem,
        };
        let in_state =
            |state: DeletionState| view.all_deletions().filter(move |deletion| deletion.state == state);
        let causes: Vec<_> = view.blocked(None, &Visible::All).map(|it| it.blocker.cause).collect();
        let blockers = |cause: Cause| causes.iter().filter(|&&it| it == cause).count() as i64;
        let with_status =
            |status: ClusterStatus| view.all_clusters().filter(|it| it.status == status).count() as i64;
        let changes = |state: ReconciliationState| {
            view.all_clusters().filter_map(|it| it.reconciling.as_ref()).filter(move |it| it.state == state)
        };
        let oldest_change = |state| changes(state).map(|change| age(change.since)).max().unwrap_or(0);
        gauge("clusters_by_status", "Clusters by status.", per_value("status", with_status))?;
        gauge(
            "reconciliations",
            "Clusters that are being created or changed, by state.",
            per_value("state", |state| changes(state).count() as i64),
        )?;
        gauge(
            "oldest_reconciliation_age_seconds",
            "The age of the oldest change in each state.",
            per_value("state", oldest_change),
        )?;
        gauge("clusters", "Clusters by health.", per_value("health", |health| clusters(health) as i64))?;
        gauge(
            "deletions",
            "Deletions by state.",
            per_value("state", |state| in_state(state).count() as i64),
        )?;
        gauge("blockers", "Blockers of deletions and changes, by cause.", per_value("cause", blockers))?;
        let oldest = |state| in_state(state).map(|deletion| age(deletion.since)).max().unwrap_or(0);
        gauge(
            "oldest_deletion_age_seconds",
            "The age of the oldest deletion in each state.",
            per_value("state", oldest),
        )?;
        gauge(
            "clusters_with_leftovers",
            "Clusters that are gone and have left objects behind.",
            vec![(vec![], summary.leftovers as i64)],
        )?;

        let mut providers: BTreeMap<_, i64> = BTreeMap::new();
        for provider in view.providers(&Visible::Only([].into())).unwrap_or_default() {
            if let Some(healthy) = provider.healthy {
                *providers.entry(vec![("provider", provider.name)]).or_insert(1) &= i64::from(healthy);
            }
        }
        gauge(
            "provider_healthy",
            "Whether all Deployments of a provider are healthy. Absent if we cannot see them.",
            providers.into_iter().take(PROVIDERS).collect(),
        )
    }
}
