//! Liveness and readiness. They need no token, and name no tenant.

use std::sync::Arc;

use axum::{Router, extract::State, http::StatusCode, routing::get};

use super::Api;

pub fn routes() -> Router<Arc<Api>> {
    Router::new().route("/healthz", get("ok\n")).route("/readyz", get(readiness))
}

/// Once ready, a replica stays so through an outage: its last known state is still worth having.
async fn readiness(State(api): State<Arc<Api>>) -> (StatusCode, String) {
    match api.service.fleet.view().require_ready() {
        Ok(()) if api.service.shutdown.is_cancelled() => {
            (StatusCode::SERVICE_UNAVAILABLE, "shutting down\n".into())
        }
        Ok(()) => (StatusCode::OK, "ok\n".into()),
        Err(error) => (StatusCode::SERVICE_UNAVAILABLE, format!("{error}\n")),
    }
}
