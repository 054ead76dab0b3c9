//! How many connections we open, and what happens when one is lost.

use serde_json::json;

use super::{NAMESPACE, server, we_take, with_cluster};
use crate::{
    live::{cluster_path, coverage},
    support::*,
};

/// A kubeconfig for the API server behind a load balancer.
async fn balanced() -> (Tunnel, String) {
    let tunnel = Tunnel::to(server().await.url(), None).await;
    let kubeconfig = with_cluster(json!({"server": format!("https://{}", tunnel.address)})).await;
    (tunnel, kubeconfig)
}

/// Loads the paused Cluster into a namespace, and gives a check that a service sees it go.
async fn deletion_in(namespace: &str) -> impl AsyncFnOnce(&Service) {
    let (server, recording) = (server().await, Recording::named(NAMESPACE).moved_to(namespace));
    server.load(recording.objects()).await;
    async move |service: &Service| {
        let path = cluster_path(&recording);
        assert_eq!(service.get(&path).await.status, 200);
        server.remove([recording.object("Cluster", "prod")]).await;
        eventually_eq(404, async || service.get(&path).await.status).await;
        let wait = async || service.get(&format!("{path}/wait?timeout=5s")).await.json["outcome"].take();
        eventually_eq(json!("MET"), wait).await;
    }
}

#[tokio::test]
async fn watches_share_connections_up_to_the_servers_limit() {
    let ((tunnel, kubeconfig), sees_it_go) = (balanced().await, deletion_in("kubeconfigs-shared").await);
    let namespaces = ["-n", "kubeconfigs-a", "-n", "kubeconfigs-b", "-n", "kubeconfigs-shared"];
    let service = Service::options().kubeconfig(&kubeconfig).args(&namespaces).start().await;
    sees_it_go(&service).await;
    let watches = service.get("/api/v1/coverage").await.json["items"].as_array().unwrap().len();
    let connections = tunnel.take_traffic().connections;
    assert!(watches > 75 && (4..=watches / 25 + 2).contains(&connections), "{watches} on {connections}");
}

#[tokio::test]
async fn connections_that_are_silently_lost_are_noticed_and_replaced() {
    let ((tunnel, kubeconfig), sees_it_go) = (balanced().await, deletion_in("kubeconfigs-lost").await);
    let service = Service::options().kubeconfig(&kubeconfig).args(&["-n", "kubeconfigs-lost"]).start().await;
    tunnel.lose_connections();
    eventually_eq(json!(false), async || coverage(&service, "Cluster").await["current"].take()).await;
    sees_it_go(&service).await;
}

#[tokio::test]
async fn a_gateway_can_speak_only_http_1() {
    let (proxy, tls) = (Proxy::before(server().await).await, Certificate::generate());
    let gateway = Tunnel::to(&proxy.url, Some(&tls)).await;
    let authority = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&authority, &tls.authority).unwrap();
    let cluster =
        json!({"server": format!("https://{}", gateway.address), "certificate-authority": authority.path()});
    let (kubeconfig, sees_it_go) = (with_cluster(cluster).await, deletion_in("kubeconfigs-http1").await);
    sees_it_go(&Service::options().kubeconfig(&kubeconfig).args(&["-n", "kubeconfigs-http1"]).start().await)
        .await;

    let (tunnel, kubeconfig) = balanced().await;
    we_take(&kubeconfig, &[("DISABLE_HTTP2", "1")]).await;
    let without = tunnel.take_traffic().connections;
    we_take(&kubeconfig, &[]).await;
    let with = tunnel.take_traffic().connections;
    assert!(with <= 2 && without > 2, "{with} and {without}");
}

/// The API server closes an HTTP/2 connection after a 401, and drops the requests that it has not begun.
#[tokio::test]
async fn many_requests_with_a_refused_token_each_get_their_401() {
    let kubeconfig = super::with_user(serde_json::json!({"token": "refused"})).await;
    let connection = capi_status::source::kubernetes::connect(Some(kubeconfig.as_ref()), None).await.unwrap();
    let ask = |number| {
        let client = connection.client.clone();
        async move {
            tokio::time::sleep(std::time::Duration::from_micros(300) * number).await;
            client.apiserver_version().await
        }
    };
    for answer in futures::future::join_all((0..200).map(ask)).await {
        assert!(matches!(&answer, Err(kube::Error::Api(status)) if status.code == 401), "{answer:?}");
    }
}
