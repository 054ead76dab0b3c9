//! The admin port: probes and metrics, and nothing else. It is the only place where metrics can name a cluster.

use std::sync::Arc;

use axum::{Router, http::HeaderMap, routing::get};

use super::{Api, ClusterMetrics, Problem, probes};
use crate::fleet::Code;

const NO_SUCH_PATH: &str = "this is the admin port, which has only /healthz, /readyz and /metrics";

pub fn router(api: &Arc<Api>, clusters: Option<ClusterMetrics>) -> Router {
    let shared = api.clone();
    let metrics = async move |headers: HeaderMap| {
        // No token guards the clusters' names here, so another site's page must not be able to read them.
        if clusters.is_some() {
            shared.browser.check(&headers)?;
        }
        Ok::<_, Problem>(shared.metrics.scrape(clusters.as_ref()))
    };
    probes::routes()
        .route("/metrics", get(metrics))
        .fallback(async || Problem::from(Code::NotFound.because(NO_SUCH_PATH)))
        .with_state(api.clone())
}
