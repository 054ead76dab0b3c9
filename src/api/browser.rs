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

    /// `Host` stops a page whose own name has been made to resolve to us. `Origin` stops a page's
    /// WebSocket, which CORS does not govern.
    pub(super) fn check(&self, headers: &HeaderMap) -> Result<()> {
        let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or("localhost");
        if !host.parse::<Authority>().is_ok_and(|authority| self.is_our_name(authority.host())) {
            return Err(Code::Forbidden.because("without access control, the Host must be localhost, an IP address, or given with --allow-host"));
        }
        let is_ours = |origin: &HeaderValue| {
            origin
                .to_str()
                .ok()
                .and_then(|origin| origin.split_once("://"))
                .is_some_and(|(_, rest)| rest == host)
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
