//! GraphQL and REST over HTTP. The transports only translate; [`Session`] decides who sees what.

mod access;
mod browser;
pub mod graphql;
pub mod limits;
mod metrics;
mod pages;
mod probes;
mod problem;
pub mod rest;
mod server;
mod session;
mod socket;
mod streams;
mod tls;

use std::sync::Arc;

pub use access::Reviewer;
use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderValue, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
pub use browser::BrowserPolicy;
pub use problem::Problem;
pub use server::serve;
pub use session::Session;
pub use tls::Tls;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower_http::compression::{
    CompressionLayer, CompressionLevel, DefaultPredicate,
    predicate::{Predicate, SizeAbove},
};

use crate::fleet::{Code, Fleet};

pub struct Options {
    /// `None` lets every caller see everything.
    pub reviewer: Option<Reviewer>,
    pub browser: BrowserPolicy,
    pub max_streams_per_caller: usize,
}

/// What all requests share.
pub struct Api {
    fleet: Arc<Fleet>,
    options: Options,
    graphql: graphql::Executor,
    metrics: metrics::Metrics,
    open_streams: streams::OpenStreams,
    /// Cancel it to end every stream and stop the server.
    pub shutdown: CancellationToken,
    /// Connections and WebSockets, which a shutdown waits for.
    tasks: TaskTracker,
}

impl Api {
    pub fn new(fleet: Arc<Fleet>, options: Options) -> Arc<Self> {
        Arc::new(Self {
            metrics: metrics::Metrics::new(fleet.clone()),
            fleet,
            options,
            graphql: graphql::Executor::default(),
            open_streams: streams::OpenStreams::default(),
            shutdown: CancellationToken::new(),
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
            .fallback(async || Problem::from(Code::NotFound.because("no such path; /docs lists them")))
            .method_not_allowed_fallback(async || Problem::method_not_allowed())
            .layer(compression.compress_when(DefaultPredicate::new().and(SizeAbove::new(8192))))
            .layer(middleware::from_fn_with_state(self.clone(), admit));
        let router = match self.options.browser.cors() {
            Some(cors) => router.layer(cors),
            None => router,
        };
        router.with_state(self.clone())
    }
}

/// What applies to every request.
async fn admit(State(api): State<Arc<Api>>, request: Request, next: Next) -> Response {
    let timing = api.metrics.start(&request);
    // A token is not sent by the browser on its own accord, so with one there is nothing for a page to abuse.
    let (browser, headers) = (&api.options.browser, request.headers());
    let refusal = match api.options.reviewer {
        Some(_) => None,
        None => browser.check_host(headers).and_then(|()| browser.check_origin(headers)).err(),
    };
    let mut response = match refusal {
        Some(error) => Problem::from(error).into_response(),
        None => next.run(request).await,
    };
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    api.metrics.finish(timing, response.status());
    response
}
