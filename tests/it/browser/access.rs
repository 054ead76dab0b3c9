//! The pages with `--auth kubernetes`.

use serde_json::json;

use super::{HELD, Reader};
use crate::support::*;

#[tokio::test]
async fn a_token_is_asked_for_and_decides_what_is_shown() {
    let namespace = "browser-access";
    let recording = Recording::named("drain-blocked-by-pdb").moved_to(namespace);
    let server = recording.shared_server().await;
    server.load(recording.objects().iter().filter(|object| object["kind"] != "Secret")).await;
    let tenant = server.service_account(namespace, "tenant").await;
    let guest = server.service_account(namespace, "guest").await;
    server.create_namespace("browser-empty").await;
    let newcomer = server.service_account("browser-empty", "newcomer").await;
    let may = |verb| rule(&["cluster.x-k8s.io"], &["clusters"], &[verb]);
    server.grant(&tenant, Some(namespace), &[may("list")]).await;
    server.grant(&newcomer, Some("browser-empty"), &[may("list")]).await;
    let mut one_cluster = may("get");
    one_cluster["resourceNames"] = json!(["prod"]);
    let grant = server.grant(&guest, Some(namespace), &[one_cluster]).await;

    let namespaces = ["-n", namespace, "-n", HELD, "-n", "browser-empty"];
    let args = ["--auth=kubernetes", "--inspect-workloads", "--stuck-after=0s"];
    let service = Service::watching(server, &[&namespaces[..], &args].concat()).await;
    let arguments = json!({"namespace": namespace, "tenant": tenant.token, "guest": guest.token,
"admin": server.admin_token(), "newcomer": newcomer.token});
    let scenarios = "nextReader emptyNamespace graphiqlAfterSignIn subscriptionTokens access";
    let mut reader = Reader::start(scenarios, &service, arguments).await;
    reader.reaches("reading").await;
    server.revoke(grant).await;
    reader.finishes().await;
}

#[tokio::test]
async fn a_tenant_without_clusters_gets_an_empty_list_from_a_service_for_all_namespaces() {
    let (server, namespace) = (Flavour::Current.server().await, "browser-unused");
    server.create_namespace(namespace).await;
    let account = server.service_account(namespace, "newcomer").await;
    server.grant(&account, Some(namespace), &[rule(&["cluster.x-k8s.io"], &["clusters"], &["list"])]).await;
    let service = Service::watching(server, &["--auth=kubernetes"]).await;
    let answer = service.with_token(&account.token).query("{ clusters { totalCount } }").await;
    assert_eq!(answer["clusters"]["totalCount"], 0);
}
