//! Chooses a proxy by kubectl's rules, and opens TCP connections through it.

use std::net::IpAddr;

use anyhow::{Context, Result, ensure};
use http::Uri;
use hyper_rustls::{HttpsConnectorBuilder, MaybeHttpsStream};
use hyper_util::{
    client::{
        legacy::connect::{
            HttpConnector,
            proxy::{SocksV5, Tunnel},
        },
        proxy::matcher::{Intercept, Matcher},
    },
    rt::TokioIo,
};
use tokio::net::TcpStream;
use tower::{BoxError, ServiceExt, util::BoxCloneSyncService};

/// A connection to the server, inside TLS if it goes through an https proxy.
pub type Stream = MaybeHttpsStream<TokioIo<TcpStream>>;
pub type Dialer = BoxCloneSyncService<Uri, Stream, BoxError>;

pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.is_loopback())
}

/// A kubeconfig's `proxy-url` always applies. The environment's does not to loopback, or to what `NO_PROXY` names.
pub fn choose(
    server: &Uri,
    proxy_url: Option<&str>,
    environment: impl Fn(&str) -> Option<String>,
) -> Result<Option<Intercept>> {
    let variable = |name: &str| {
        [name, &name.to_lowercase()].into_iter().filter_map(&environment).find(|value| !value.is_empty())
    };
    let (name, default_port) =
        if server.scheme_str() == Some("http") { ("HTTP_PROXY", 80) } else { ("HTTPS_PROXY", 443) };
    let (setting, url, exceptions) = match (proxy_url, variable(name)) {
        (Some(url), _) => ("proxy-url", url.to_owned(), String::new()),
        (None, Some(url)) if !server.host().is_some_and(is_loopback) => {
            let list = variable("NO_PROXY").unwrap_or_default();
            (name, url, exceptions(&list, server.port_u16().unwrap_or(default_port)))
        }
        _ => return Ok(None),
    };
    // The value is not quoted, since it can hold a password.
    let unusable = || format!("{setting} is not the address of an http, https or socks5 proxy");
    let matcher = Matcher::builder().all(url).no(exceptions).build_strict().ok().with_context(unusable)?;
    let proxy = matcher.intercept(server);
    ensure!(proxy.as_ref().is_none_or(|it| !it.uri().to_string().starts_with("socks4")), unusable());
    Ok(proxy)
}

/// `NO_PROXY` in the matcher's syntax, which lacks Go's `*.example.com` and `example.com:6443`.
fn exceptions(list: &str, port: u16) -> String {
    let port = format!(":{port}");
    let entries = list.split(',').map(str::trim).map(|entry| {
        let host = entry.strip_suffix(&port).unwrap_or(entry).trim_matches(['[', ']']);
        host.strip_prefix('*').filter(|rest| rest.starts_with('.')).unwrap_or(host)
    });
    entries.collect::<Vec<_>>().join(",")
}

/// As for kubectl, an https proxy is checked against the cluster's certificate authority.
pub fn dialer(proxy: Option<&Intercept>, tls: &rustls::ClientConfig) -> Dialer {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let Some(proxy) = proxy else {
        return Dialer::new(tcp.map_response(Stream::Http).map_err(BoxError::from));
    };
    if matches!(proxy.uri().scheme_str(), Some("socks5" | "socks5h")) {
        let mut socks = SocksV5::new(proxy.uri().clone(), tcp);
        if let Some((user, password)) = proxy.raw_auth() {
            socks = socks.with_auth(user.into(), password.into());
        }
        return Dialer::new(socks.map_response(Stream::Http).map_err(BoxError::from));
    }
    let to_proxy = HttpsConnectorBuilder::new().with_tls_config(tls.clone()).https_or_http().enable_http1();
    let mut tunnel = Tunnel::new(proxy.uri().clone(), to_proxy.wrap_connector(tcp));
    if let Some(authorization) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(authorization.clone());
    }
    Dialer::new(tunnel.map_err(BoxError::from))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_has_the_meaning_that_it_has_for_kubectl() {
        let is_proxied = |server: &str, no_proxy: &str| {
            let environment = |name: &str| match name {
                "HTTPS_PROXY" => Some(String::new()),
                "https_proxy" => Some("proxy.invalid:3128".into()),
                "no_proxy" => Some(no_proxy.into()),
                _ => None,
            };
            choose(&server.parse().unwrap(), None, environment).unwrap().is_some()
        };
        let name = "https://api.corp.invalid:6443";
        for no_proxy in ["*", "corp.invalid", ".corp.invalid,", "a, *.corp.invalid", "API.corp.invalid:6443"]
        {
            assert!(!is_proxied(name, no_proxy), "{no_proxy}");
        }
        for no_proxy in ["", ",", "orp.invalid", "api.corp.invalid:443", "<local>"] {
            assert!(is_proxied(name, no_proxy), "{no_proxy}");
        }
        for (server, no_proxy) in [
            ("https://192.0.2.7", "192.0.2.0/24"),
            ("https://192.0.2.7", "192.0.2.7:443"),
            ("https://[2001:db8::7]:6443", "[2001:db8::7]:6443"),
            ("https://[::1]:6443", ""),
            ("http://api.corp.invalid", ""),
        ] {
            assert!(!is_proxied(server, no_proxy), "{server}");
        }
    }
}
