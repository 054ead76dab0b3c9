//! The status page, GraphiQL, the REST reference and the troubleshooting page. They hold nothing from a
//! cluster, so they need no token.

use std::sync::Arc;

use axum::{
    Router,
    extract::Path,
    http::header,
    response::{Html, IntoResponse, Redirect, Response},
    routing::{MethodRouter, get},
};

use super::{Api, Problem};
use crate::fleet::Code;

/// Written by `build.rs`.
macro_rules! built {
    ($name:literal) => {
        concat!(env!("OUT_DIR"), "/", $name)
    };
}

static ASSETS: &[(&str, &[u8])] = include!(built!("assets.rs"));

const EVERY_PAGE: &str = "default-src 'none'; connect-src 'self'; img-src 'self' data:; base-uri 'none'; \
                          form-action 'none'; frame-ancestors 'none'";
/// With Trusted Types, the browser refuses to parse any string as HTML.
const OWN_PAGE: &str = "script-src 'self'; style-src 'self'; require-trusted-types-for 'script'";
/// The remote files are none, unless the build had no npm. GraphiQL's dialogs write style elements.
const GRAPHIQL: &str = concat!(
    "font-src data:; script-src 'self' ",
    env!("GRAPHIQL_REMOTE_FILES"),
    "; style-src 'self' 'unsafe-inline' ",
    env!("GRAPHIQL_REMOTE_FILES"),
);
const REFERENCE: &str = "script-src 'self'; style-src 'self'";

pub(super) fn routes() -> Router<Arc<Api>> {
    Router::new()
        .route("/", page(include_str!("../../web/pages/status.html"), OWN_PAGE))
        .route("/graphiql", page(include_str!(built!("graphiql.html")), GRAPHIQL))
        .route("/graphiql/", get(Redirect::permanent("../graphiql")))
        .route("/docs", page(include_str!("../../web/pages/reference.html"), REFERENCE))
        .route("/docs/", get(Redirect::permanent("../docs")))
        .route("/docs/troubleshooting.md", page(include_str!(built!("troubleshooting.html")), OWN_PAGE))
        .route("/assets/{*name}", get(asset))
}

fn page(html: &'static str, policy: &str) -> MethodRouter<Arc<Api>> {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, format!("{EVERY_PAGE}; {}", policy.trim_end())),
        (header::REFERRER_POLICY, "same-origin".to_owned()),
    ];
    get((headers, Html(html)))
}

async fn asset(Path(name): Path<String>) -> Result<Response, Problem> {
    let missing = || Code::NotFound.because("no such file");
    let content_type = match name.rsplit_once('.').ok_or_else(missing)?.1 {
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => return Err(missing().into()),
    };
    let bytes = match name.strip_prefix("swagger/") {
        Some(name) => {
            let file = utoipa_swagger_ui::serve(name, Arc::default()).ok().flatten();
            file.ok_or_else(missing)?.bytes
        }
        None => ASSETS.iter().find(|(known, _)| *known == name).ok_or_else(missing)?.1.into(),
    };
    // Only npm's files have a version in their name.
    let caching = if name.starts_with("npm/") { "max-age=31536000, immutable" } else { "no-cache" };
    Ok(([(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, caching)], bytes).into_response())
}
