//! Which proxy is used, and how. Only a tunnel knows the server's name, so no name is ever resolved.

use serde_json::json;

use super::{both_take, kubectl_takes, server, we_refuse, we_take, with_cluster};
use crate::support::*;

const REMOTE: &str = "https://api.corp.invalid:6443";

/// Asserts that kubectl and we both go through the tunnel, and tell it these words.
async fn both_use(tunnel: &Tunnel, kubeconfig: &str, environment: &[(&str, &str)], words: &str) {
    let check = |who: &str| {
        let greetings = tunnel.take_traffic().greetings;
        assert!(
            greetings.first().is_some_and(|it| it.contains(words)),
            "{who}, {environment:?}: {greetings:?}"
        );
    };
    kubectl_takes(kubeconfig, environment).await;
    check("kubectl");
    we_take(kubeconfig, environment).await;
    check("capi-status");
}

#[tokio::test]
async fn the_environments_proxy_is_not_used_for_loopback() {
    let server = server().await;
    let tunnel = Tunnel::to(server.url(), None).await;
    let by_name = with_cluster(json!({"server": server.url().replace("127.0.0.1", "localhost")})).await;
    for kubeconfig in [server.kubeconfig(), &by_name] {
        both_take(kubeconfig, &[("HTTPS_PROXY", &format!("http://{}", tunnel.address))]).await;
    }
    assert_eq!(tunnel.take_traffic().connections, 0);
}

#[tokio::test]
async fn the_environments_proxy_can_lack_a_scheme_and_no_proxy_can_end_in_a_comma() {
    let tunnel = Tunnel::to(server().await.url(), None).await;
    let kubeconfig = with_cluster(json!({"server": REMOTE, "tls-server-name": "localhost"})).await;
    let url = format!("http://{}", tunnel.address);
    for environment in
        [&[("https_proxy", &*tunnel.address)][..], &[("HTTPS_PROXY", &url), ("NO_PROXY", "other.invalid,")]]
    {
        both_use(&tunnel, &kubeconfig, environment, "CONNECT api.corp.invalid:6443").await;
    }
}

#[tokio::test]
async fn a_proxy_url_is_used_whatever_no_proxy_says() {
    let tunnel = Tunnel::to(server().await.url(), None).await;
    let kubeconfig = with_cluster(json!({"proxy-url": format!("http://{}", tunnel.address)})).await;
    both_use(&tunnel, &kubeconfig, &[("NO_PROXY", "127.0.0.1")], "CONNECT 127.0.0.1").await;
}

#[tokio::test]
async fn a_proxy_can_be_http_https_or_socks_with_a_password() {
    let (server, tls) = (server().await, Certificate::generate());
    let authorities = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&authorities, std::fs::read_to_string(server.authority_file()).unwrap() + &tls.authority)
        .unwrap();
    for (scheme, words) in
        [("http", "Basic bWU6cEBzcw=="), ("https", "Basic bWU6cEBzcw=="), ("socks5", "p@ss")]
    {
        let tunnel = Tunnel::to(server.url(), (scheme == "https").then_some(&tls)).await;
        let cluster = json!({"server": REMOTE, "tls-server-name": "localhost", "certificate-authority": authorities.path(),
            "proxy-url": format!("{scheme}://me:p%40ss@{}", tunnel.address)});
        both_use(&tunnel, &with_cluster(cluster).await, &[], words).await;
    }
    let unknown = with_cluster(json!({"proxy-url": "ftp://me:secret@127.0.0.1:1"})).await;
    assert!(!we_refuse(&unknown, &["proxy-url is not"]).await.stderr.contains("secret"));
}
