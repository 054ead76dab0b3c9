//! A loaded API server, and the service that watches it.

use std::time::{Duration, Instant};

use kube::core::{ApiResource, GroupVersionKind};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::fleet::{Cluster, Fleet, Size};
use crate::support::{ApiServer, Client, Service, eventually_eq, rule, text};

/// For what takes minutes on the large fleet.
pub const LONG_PATIENCE: Duration = Duration::from_secs(900);

pub struct Stand {
    pub service: Service,
    /// How long `service` took from its start until it was ready.
    pub ready_in: Duration,
    pub fleet: Fleet,
    pub server: ApiServer,
}

/// One of the lists that the service reads.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    api_group: String,
    version: String,
    kind: String,
    pub namespace: Option<String>,
}

impl Listing {
    pub fn resource(&self) -> ApiResource {
        ApiResource::from_gvk(&GroupVersionKind::gvk(&self.api_group, &self.version, &self.kind))
    }
}

impl Stand {
    pub async fn start(size: Size) -> Self {
        let (fleet, server) = Fleet::load(size).await;
        let (service, ready_in) = serve(&server, &[]).await;
        check_deletions(&fleet, &service).await;
        Self { service, ready_in, fleet, server }
    }

    pub async fn restart_service(&mut self) {
        self.service.kill();
        (self.service, self.ready_in) = serve(&self.server, &[]).await;
        check_deletions(&self.fleet, &self.service).await;
    }

    pub async fn listings(&self) -> Vec<Listing> {
        let mut data = self.service.query("{ coverage { apiGroup version kind namespace } }").await;
        serde_json::from_value(data["coverage"].take()).expect("every kind has a version")
    }

    /// Asserts that a baseline has read all of the fleet.
    pub fn check_whole_fleet(&self, objects: usize) {
        assert!(objects >= self.fleet.objects, "a baseline read only {objects} objects");
    }

    /// Waits until the service shows this many Machines in the cluster, or no such cluster.
    pub async fn shows(&self, cluster: &Cluster, machines: Option<usize>) {
        let query = format!("{{ {} {{ machineCount }} }}", cluster.field());
        eventually_eq(machines, async || {
            self.service.query(&query).await["cluster"]["machineCount"].as_u64().map(|count| count as usize)
        })
        .await;
    }

    /// A client of the API server that keeps its connection, and asks for no compression.
    pub fn kubernetes(&self) -> Kubernetes {
        let authority = std::fs::read_to_string(self.server.authority_file()).expect("read the authority");
        Kubernetes {
            http: Client::builder(Some(&authority)).build().expect("build an HTTP client"),
            url: self.server.url().into(),
            token: self.server.admin_token().into(),
        }
    }
}

#[derive(Clone)]
pub struct Kubernetes {
    http: reqwest::Client,
    url: String,
    token: String,
}

impl Kubernetes {
    pub async fn get(&self, path: &str, query: &[(&str, &str)]) -> reqwest::Response {
        let request = self.http.get(format!("{}{path}", self.url)).query(query).bearer_auth(&self.token);
        request.send().await.and_then(reqwest::Response::error_for_status).expect("ask the API server")
    }
}

/// Starts a service, and times it until it is ready.
pub async fn serve(server: &ApiServer, args: &[&str]) -> (Service, Duration) {
    let started = Instant::now();
    let mut service = Service::options().kubeconfig(server.kubeconfig()).args(args).start_unready().await;
    while !service.answers("/readyz").await {
        service.process.assert_running();
        assert!(started.elapsed() < LONG_PATIENCE, "the service does not get ready");
        tokio::time::sleep((started.elapsed() / 200).max(Duration::from_millis(5))).await;
    }
    (service, started.elapsed())
}

/// A service, with access control, and the client of a ServiceAccount that may read everything.
pub async fn serve_guarded(server: &ApiServer, args: &[&str]) -> (Service, Client) {
    let account = server.service_account("default", "reader").await;
    server.grant(&account, None, &[rule(&["*"], &["*"], &["get", "list", "watch"])]).await;
    let (service, _) = serve(server, &[&["--auth", "kubernetes"], args].concat()).await;
    let client = service.with_token(&account.token);
    (service, client)
}

/// Asserts that the service knows every cluster, and diagnoses every deletion rightly.
async fn check_deletions(fleet: &Fleet, service: &Service) {
    let query = "{ clusters { totalCount gaps } deletions(first: 1000) { nodes { cluster blockers { kind name cause } } } }";
    let data = service.query(query).await;
    assert_eq!(data["clusters"], serde_json::json!({ "totalCount": fleet.clusters.len(), "gaps": [] }));
    let deletions: &Vec<Value> = data["deletions"]["nodes"].as_array().expect("a list");
    assert_eq!(deletions.len(), fleet.deleting().count());
    for cluster in fleet.deleting() {
        let deletion = deletions.iter().find(|deletion| text(deletion, "/cluster") == cluster.name);
        cluster.check_deletion(deletion.expect("each deletion is listed"));
    }
}
