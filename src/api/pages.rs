//! The status page, GraphiQL, the REST reference and the manual. They hold nothing from a
//! cluster, so they need no token.

use std::sync::Arc;

use axum::{
    Router,
    extract::Path,
    http::header,
    response::{Html, IntoResponse, Redirect, Response},
    routing::{MethodRouter, get},
};
use include_dir::{Dir, include_dir};

use super::{Api, Problem};
use crate::fleet::Code;

static OWN_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/web/assets");
static NPM_FILES: Dir = include_dir!("$OUT_DIR/npm");
static MANUAL: Dir = include_dir!("$OUT_DIR/manual");

const EVERY_PAGE: &str = "default-src 'none'; connect-src 'self'; img-src 'self' data:; base-uri 'none'; \
                          form-action 'none'; frame-ancestors 'none'";
/// With Trusted Types, the browser refuses to parse any string as HTML.
const OWN_PAGE: &str = "script-src 'self'; style-src 'self'; require-trusted-types-for 'script'";
/// There are remote files only if the build had no npm. GraphiQL's dialogs write style elements.
const GRAPHIQL: &str = concat!(
    "font-src data:; script-src 'self' ",
    env!("GRAPHIQL_REMOTE_FILES"),
    "; style-src 'self' 'unsafe-inline' ",
    env!("GRAPHIQL_REMOTE_FILES"),
);
const REFERENCE: &str = "script-src 'self'; style-src 'self'";

pub(super) fn routes() -> Router<Arc<Api>> {
    let manual = MANUAL.files().fold(Router::new(), |router, file| {
        let html = file.contents_utf8().expect("build.rs writes text");
        router.route(&format!("/docs/{}", file.path().display()), page(html, OWN_PAGE))
    });
    manual
        .route("/", page(include_str!("../../web/pages/status.html"), OWN_PAGE))
        .route("/graphiql", page(include_str!(concat!(env!("OUT_DIR"), "/graphiql.html")), GRAPHIQL))
        .route("/graphiql/", get(Redirect::permanent("../graphiql")))
        .route("/docs", page(include_str!("../../web/pages/reference.html"), REFERENCE))
        .route("/docs/", get(Redirect::permanent("../docs")))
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
    let embedded = |folder: &'static Dir, path| folder.get_file(path).map(|file| file.contents().into());
    // Only npm's files have a version in their name, so only they can be cached for good.
    let (bytes, caching) = match name.split_once('/') {
        Some(("npm", path)) => (embedded(&NPM_FILES, path), "max-age=31536000, immutable"),
        Some(("swagger", path)) => {
            let file = utoipa_swagger_ui::serve(path, Arc::default()).ok().flatten();
            (file.map(|file| file.bytes), "no-cache")
        }
        // Browsers ask for a page's icon again whenever its address changes, as it does with each key in a search.
        None if name == "logo.svg" => (embedded(&OWN_FILES, &name), "max-age=86400"),
        _ => (embedded(&OWN_FILES, &name), "no-cache"),
    };
    let bytes = bytes.ok_or_else(missing)?;
    Ok(([(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, caching)], bytes).into_response())
}
