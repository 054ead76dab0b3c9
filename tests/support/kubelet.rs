//! A stand-in for the kubelet, from which a real API server relays the core controller's log.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::{ApiServer, HttpsServer, Recording};

pub const CONTROLLERS: &str = "capi-system";
pub const LEADER: &str = "capi-controller-manager-b";

/// Creates its Node, and two Pods of the recording's core controller on it. `answer` is as for [`HttpsServer::start`].
pub async fn start_kubelet(
    server: &ApiServer,
    recording: &Recording,
    answer: impl Fn(&str) -> Option<(String, Vec<u8>)> + Send + Sync + 'static,
) -> HttpsServer {
    let kubelet = HttpsServer::start(answer).await;
    server.create_namespace(CONTROLLERS).await;
    let status = json!({
        "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": kubelet.port}},
    });
    server
        .create(&json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "node"}, "status": status}))
        .await;
    let labels =
        &recording.object("Deployment", "capi-controller-manager")["spec"]["selector"]["matchLabels"];
    for name in ["capi-controller-manager-a", LEADER] {
        let containers = ["proxy", "manager"].map(|name| json!({"name": name, "image": "image"}));
        let metadata = json!({"name": name, "namespace": CONTROLLERS, "labels": labels});
        let spec = json!({"nodeName": "node", "containers": containers});
        server.create(&json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})).await;
    }
    kubelet
}

/// With the kubelet's times, the last of which is the present.
pub fn as_of_now(log: &str) -> String {
    let (now, count) = (Timestamp::now(), log.lines().count());
    let time = |number: usize| now - SignedDuration::from_millis(10 * (count - number) as i64);
    log.lines().enumerate().map(|(number, line)| format!("{:.9} {line}\n", time(number))).collect()
}
