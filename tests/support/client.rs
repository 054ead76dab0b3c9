//! One HTTP client for the service, the API server and etcd.

use http::{HeaderMap, Method};
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::eventually::PATIENCE;

/// A base URL and, optionally, a bearer token.
///
/// It keeps no connection between requests, so it is bound to no runtime and survives a restart of the server.
#[derive(Clone)]
pub struct Client {
    pub(super) url: String,
    pub token: Option<String>,
    http: reqwest::Client,
}

/// A whole response.
#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null if the body is not JSON.
    pub json: Value,
}

impl Client {
    /// `authority` is the PEM certificate to trust, for HTTPS.
    pub fn new(url: &str, authority: Option<&str>) -> Self {
        let http = Self::builder(authority).pool_max_idle_per_host(0).build().expect("build an HTTP client");
        Self { url: url.to_owned(), token: None, http }
    }

    /// The start of a plain reqwest client, for a benchmark that wants to keep its connections.
    pub fn builder(authority: Option<&str>) -> reqwest::ClientBuilder {
        // Fails only if it is installed already.
        #[expect(deprecated, reason = "kube uses ring, and a second provider would be ambiguous")]
        rustls::crypto::ring::default_provider().install_default().ok();
        let trusted =
            authority.map(|pem| reqwest::Certificate::from_pem(pem.as_bytes()).expect("a PEM certificate"));
        reqwest::Client::builder().no_proxy().tls_certs_only(trusted)
    }

    /// Such as `http://127.0.0.1:12345`.
    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn with_token(&self, token: &str) -> Self {
        Self { token: Some(token.to_owned()), ..self.clone() }
    }

    /// For what the other methods cannot say. Finish with [`Reply::to`] or [`super::Sse::open`].
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: &Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(body)).await
    }

    /// Whether `path` answers with success now. An unreachable server is no error.
    pub async fn answers(&self, path: &str) -> bool {
        let response = self.request(Method::GET, path).timeout(PATIENCE / 4).send().await;
        response.is_ok_and(|response| response.status().is_success())
    }

    /// The whole reply to a GraphQL request, errors included.
    pub async fn graphql(&self, query: &str, variables: Value) -> Reply {
        self.post("/graphql", &json!({ "query": query, "variables": variables })).await
    }

    /// The `data` of a GraphQL query that must succeed.
    pub async fn query(&self, query: &str) -> Value {
        let mut body = self.graphql(query, json!({})).await.success();
        assert!(body["errors"].is_null(), "{query} failed: {body:#}");
        body["data"].take()
    }
}

impl Reply {
    /// Sends the request and reads all of the response.
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.timeout(2 * PATIENCE).send().await.expect("send a request");
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = response.text().await.expect("read a response");
        Self { status, headers, json: serde_json::from_str(&text).unwrap_or_default(), text }
    }

    /// Asserts a 2xx status and gives the JSON.
    #[track_caller]
    pub fn success(self) -> Value {
        assert!((200..300).contains(&self.status), "status {}: {}", self.status, self.text);
        self.json
    }

    /// A header's value, or "" if there is none.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }
}
