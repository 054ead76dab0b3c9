//! GraphQL and REST over HTTP. The transports only translate; the [`Service`] answers, and decides who sees what.

mod admin;
mod authentication;
mod browser;
mod events;
pub mod graphql;
mod json;
pub mod limits;
mod metrics;
mod pages;
mod probes;
mod problem;
pub mod rest;
mod server;
mod socket;
mod tls;

use std::sync::Arc;

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderValue, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::get,
};
pub use browser::BrowserPolicy;
pub use metrics::ClusterMetrics;
pub use problem::Problem;
pub use server::{incoming, serve, serve_admin};
pub use tls::Tls;
use tokio_util::task::TaskTracker;
use tower_http::compression::{
    CompressionLayer, CompressionLevel, DefaultPredicate,
    predicate::{Predicate, SizeAbove},
};

use crate::{fleet::Code, service::Service};

pub const NO_SUCH_PATH: &str = "no such path; /docs lists them";

/// What all requests share.
pub struct Api {
    service: Arc<Service>,
    browser: BrowserPolicy,
    graphql: graphql::Executor,
    metrics: metrics::Metrics,
    /// Connections and WebSockets, which a shutdown waits for.
    tasks: TaskTracker,
}

impl Api {
    pub fn new(service: Arc<Service>, browser: BrowserPolicy) -> Arc<Self> {
        Arc::new(Self {
            metrics: metrics::Metrics::new(service.clone()),
            service,
            browser,
            graphql: graphql::Executor::default(),
            tasks: TaskTracker::new(),
        })
    }

    pub fn router(self: &Arc<Self>) -> Router {
        let compression = CompressionLayer::new().quality(CompressionLevel::Fastest);
        let router = Router::new()
            .merge(rest::routes())
            .merge(graphql::routes())
            .merge(pages::routes())
            .merge(probes::routes())
            .route("/metrics", get(async |State(api): State<Arc<Api>>| api.metrics.scrape(None)))
            .fallback(async || Problem::from(Code::NotFound.because(NO_SUCH_PATH)))
            .method_not_allowed_fallback(async || Problem::method_not_allowed())
            .layer(compression.compress_when(DefaultPredicate::new().and(SizeAbove::new(8192))))
            .layer(middleware::from_fn_with_state(self.clone(), admit));
        let router = match self.browser.cors() {
            Some(cors) => router.layer(cors),
            None => router,
        };
        router.with_state(self.clone())
    }
}

/// What applies to every request.
async fn admit(State(api): State<Arc<Api>>, request: Request, next: Next) -> Response {
    let timing = api.metrics.start(&request);
    // A browser never sends a token by itself, so with access control another site's page can read nothing.
    let admitted = if api.service.checks_access() { Ok(()) } else { api.browser.check(request.headers()) };
    let mut response = match admitted {
        Err(error) => Problem::from(error).into_response(),
        Ok(()) => next.run(request).await,
    };
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    api.metrics.finish(timing, response.status());
    response
}
