//! Which web pages may read this service.

use std::{net::IpAddr, time::Duration};

use axum::http::{HeaderMap, HeaderValue, Method, header, uri::Authority};
use tower_http::cors::CorsLayer;

use crate::fleet::{Code, Result};

#[derive(Clone, Debug, Default)]
pub struct BrowserPolicy {
    /// Web UIs on other origins, such as `https://portal.example.com`.
    pub origins: Vec<HeaderValue>,
    /// Names that this service is reached by, beyond `localhost` and IP addresses.
    pub hosts: Vec<String>,
}

impl BrowserPolicy {
    pub(super) fn cors(&self) -> Option<CorsLayer> {
        (!self.origins.is_empty()).then(|| {
            CorsLayer::new()
                .allow_origin(self.origins.clone())
                .allow_methods([Method::GET, Method::POST])
                .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE])
                .max_age(Duration::from_secs(600))
        })
    }

    pub(super) fn check(&self, headers: &HeaderMap) -> Result<()> {
        self.check_host(headers)?;
        self.check_origin(headers)
    }

    /// Stops DNS rebinding, in which another site's name is made to resolve to our address.
    fn check_host(&self, headers: &HeaderMap) -> Result<()> {
        let is_ours = host(headers).parse::<Authority>().is_ok_and(|it| self.is_our_name(it.host()));
        let fix =
            "without access control, the Host must be localhost, an IP address, or given with --allow-host";
        if is_ours { Ok(()) } else { Err(Code::Forbidden.because(fix)) }
    }

    /// Stops another page's WebSocket, which CORS does not govern.
    pub(super) fn check_origin(&self, headers: &HeaderMap) -> Result<()> {
        let is_ours = |origin: &HeaderValue| {
            origin
                .to_str()
                .ok()
                .and_then(|origin| origin.split_once("://"))
                .is_some_and(|(_, rest)| rest == host(headers))
        };
        match headers.get(header::ORIGIN) {
            Some(origin) if !is_ours(origin) && !self.origins.contains(origin) => Err(Code::Forbidden
                .because("pages of this Origin may not read this service; allow it with --cors-origin")),
            _ => Ok(()),
        }
    }

    fn is_our_name(&self, name: &str) -> bool {
        name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || name.eq_ignore_ascii_case("localhost")
            || self.hosts.iter().any(|host| host.eq_ignore_ascii_case(name))
    }
}

/// Browsers always send it; an HTTP/1.0 health check may not.
fn host(headers: &HeaderMap) -> &str {
    headers.get(header::HOST).map_or("localhost", |host| host.to_str().unwrap_or_default())
}
