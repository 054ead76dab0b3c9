//! The pages in headless Chromium. `web/tests/scenarios.js` is the reader, and these tests are the world around it.

use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{
    support::*,
    workload::{WorkloadCluster, secret},
};

const HELD: &str = "control-plane-infra-finalizer";
const CDN: &str = "https://cdn.jsdelivr.net/npm/";

/// One scenario, in a browser of its own.
struct Reader {
    process: Process,
    _turn: SemaphorePermit<'static>,
}

impl Reader {
    async fn start(scenario: &str, service: &Service, mut arguments: Value) -> Self {
        static BROWSERS: Semaphore = Semaphore::const_new(2);
        let _turn = BROWSERS.acquire().await.unwrap();
        arguments["url"] = json!(service.url());
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/web/tests/scenarios.js");
        let process = Process::spawn(Command::new("node").args([script, scenario, &arguments.to_string()]));
        Self { process, _turn }
    }

    async fn reaches(&mut self, cue: &str) {
        eventually_within(3 * PATIENCE, cue, async || {
            self.process.assert_running();
            self.process.stdout().contains(&format!("cue: {cue}\n")).then_some(()).ok_or("no such cue")
        })
        .await;
    }

    async fn finishes(mut self) {
        print!("{}", self.process.finish().await.success());
    }
}

async fn in_the_demo(scenario: &str) {
    let service = Service::start(&["--demo"]).await;
    Reader::start(scenario, &service, json!({})).await.finishes().await;
}

async fn serving(objects: &[Value], args: &[&str]) -> (Service, tempfile::NamedTempFile) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()).unwrap();
    (Service::start(&[&["--from-file", file.path().to_str().unwrap()], args].concat()).await, file)
}

#[tokio::test]
async fn each_graphiql_example_runs() {
    in_the_demo("graphiql").await;
}

#[tokio::test]
async fn graphiql_works_from_the_cdn() {
    in_the_demo("graphiqlFromCdn").await;
}

#[tokio::test]
async fn the_rest_reference_sends_a_request() {
    in_the_demo("reference").await;
}

#[tokio::test]
async fn every_view_works_behind_a_prefix_by_keyboard_and_on_a_phone() {
    in_the_demo("tour").await;
}

#[tokio::test]
async fn the_cdn_hashes_are_those_of_the_installed_files() {
    let service = Service::start(&["--demo"]).await;
    let remote = include_str!("../../web/pages/graphiql.html").lines().filter(|line| line.contains("://"));
    let mut checked = 0;
    for tag in remote {
        let name = tag.split('"').find_map(|text| text.strip_prefix(CDN)).unwrap();
        let file = service.get(&format!("/assets/npm/{name}")).await;
        assert_eq!(
            file.status, 200,
            "{name} is not embedded: run `cargo clean -p capi-status` if npm was missing"
        );
        let hash = BASE64_STANDARD.encode(ring::digest::digest(&ring::digest::SHA384, file.text.as_bytes()));
        assert!(tag.contains(&format!("integrity=\"sha384-{hash}\"")), "{name} has sha384-{hash}");
        checked += 1;
    }
    assert_eq!(checked, 5);

    for path in ["/", "/graphiql", "/docs", "/docs/troubleshooting.md"] {
        let page = service.get(path).await;
        let policy = page.header("content-security-policy");
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("http"), "{path}: {policy}");
        let scripts = policy.split(';').map(str::trim).find(|rule| rule.starts_with("script-src"));
        assert_eq!(scripts, Some("script-src 'self'"), "{path}");
    }
    for path in ["/assets/status/api.d.ts", "/assets/swagger/index.html", "/assets/absent.js"] {
        assert_eq!(service.get(path).await.status, 404, "{path}");
    }
}

#[tokio::test]
async fn a_teardown_goes_from_stuck_to_gone_without_a_reload() {
    let namespace = "browser-teardown";
    let recording = Recording::named(HELD).moved_to(namespace);
    let server = recording.shared_server().await;
    server.replay(recording.trace_until(Mark::Snapshot)).await;
    let service = Service::watching(server, &["-n", namespace, "--stuck-after", "0s"]).await;
    let mut reader = Reader::start("teardown", &service, json!({"namespace": namespace})).await;
    reader.reaches("stuck").await;
    server.replay(recording.trace_from(Mark::Snapshot)).await;
    reader.reaches("gone").await;
    server.load(Recording::named(HELD).moved_to(namespace).objects()).await;
    reader.finishes().await;
}

#[tokio::test]
async fn the_page_reconnects_after_a_restart_and_drops_what_went_meanwhile() {
    let recordings =
        ["browser-stays", "browser-goes"].map(|to| Recording::named("cluster-finalizer").moved_to(to));
    let server = recordings[0].shared_server().await;
    server.load(recordings.iter().flat_map(Recording::objects)).await;
    let mut service = Service::watching(server, &["-n", "browser-stays", "-n", "browser-goes"]).await;
    let mut reader = Reader::start("restart", &service, json!({})).await;
    reader.reaches("connected").await;
    service.terminate().await;
    reader.reaches("disconnected").await;
    server.remove([recordings[1].object("Cluster", "prod")]).await;
    service.restart().await;
    reader.finishes().await;
}

#[tokio::test]
async fn a_silent_connection_counts_as_lost() {
    let (service, _file) = serving(Recording::named(HELD).objects(), &[]).await;
    let mut reader = Reader::start("silence", &service, json!({})).await;
    reader.reaches("connected").await;
    service.process.signal("STOP");
    reader.reaches("disconnected").await;
    service.process.signal("CONT");
    reader.finishes().await;
}

#[tokio::test]
async fn the_page_says_when_the_service_has_lost_its_api_server() {
    let mut server = ApiServer::start().await;
    server.load(Recording::named(HELD).objects()).await;
    let service = Service::watching(&server, &[]).await;
    let mut reader = Reader::start("stale", &service, json!({})).await;
    reader.reaches("current").await;
    server.kill();
    reader.finishes().await;
}

#[tokio::test]
async fn a_condition_message_full_of_html_stays_text() {
    let html = r#"<img src=x onerror="injected=1"><script>injected=1</script></p><b>&amp;</b>"#;
    let namespace = "browser-html";
    let recording = Recording::named("infra-cluster-error").moved_to(namespace);
    let mut infrastructure = recording.object("AWSCluster", "prod").clone();
    for condition in infrastructure["status"]["conditions"].as_array_mut().unwrap() {
        if condition["reason"] == "DeletingFailed" {
            condition["message"] = json!(html);
        }
    }
    let server = recording.shared_server().await;
    server.load(recording.objects().iter().filter(|object| object["kind"] != "Event")).await;
    server.load([infrastructure]).await;
    let service = Service::watching(server, &["-n", namespace, "--stuck-after", "0s"]).await;
    Reader::start("html", &service, json!({"namespace": namespace, "html": html})).await.finishes().await;
}

#[tokio::test]
async fn a_token_is_asked_for_and_decides_what_is_shown() {
    let namespace = "browser-access";
    let recording = Recording::named("drain-blocked-by-pdb").moved_to(namespace);
    let server = recording.shared_server().await;
    server.load(recording.objects().iter().filter(|object| object["kind"] != "Secret")).await;
    let tenant = server.service_account(namespace, "tenant").await;
    let guest = server.service_account(namespace, "guest").await;
    let may = |verb| rule(&["cluster.x-k8s.io"], &["clusters"], &[verb]);
    server.grant(&tenant, Some(namespace), &[may("list")]).await;
    let mut one_cluster = may("get");
    one_cluster["resourceNames"] = json!(["prod"]);
    let grant = server.grant(&guest, Some(namespace), &[one_cluster]).await;

    let args = ["-n", namespace, "-n", HELD, "--auth=kubernetes", "--inspect-workloads", "--stuck-after=0s"];
    let service = Service::watching(server, &args).await;
    let arguments = json!({"namespace": namespace, "tenant": tenant.token, "guest": guest.token});
    let mut reader = Reader::start("access", &service, arguments).await;
    reader.reaches("reading").await;
    server.revoke(grant).await;
    reader.finishes().await;
}

#[tokio::test]
async fn findings_from_the_workload_cluster_appear_under_their_blocker() {
    let workload = WorkloadCluster::shared().await;
    for (name, namespace, findings) in [
        ("drain-blocked-by-pdb", "browser-drain", ["payments/ledger-4", "Allows 0 evictions"]),
        ("volumes-not-detached", "browser-volumes", ["db/data-postgres-7", "volume is busy"]),
    ] {
        let recording = Recording::named(name).moved_to(namespace);
        let server = recording.shared_server().await;
        server.load(recording.objects()).await;
        server.load([secret(namespace, &workload.kubeconfig())]).await;
        let _turn = workload.holding(name).await;
        let service = Service::watching(server, &["-n", namespace, "--inspect-workloads"]).await;
        let arguments = json!({"namespace": namespace, "findings": findings});
        Reader::start("workload", &service, arguments).await.finishes().await;
    }
}

#[tokio::test]
async fn every_cause_and_every_link_has_its_anchor_in_the_served_manual() {
    let service = Service::start(&["--demo"]).await;
    let page = service.get("/docs/troubleshooting.md").await.text;
    let causes = service.query(r#"{ __type(name: "Cause") { enumValues { name } } }"#).await;
    let causes = causes["__type"]["enumValues"].as_array().unwrap().iter();
    let links = page.split("<a href=\"").skip(1).filter_map(|rest| rest.split('"').next());
    let anchors = links.filter(|link| !link.contains("://")).map(|link| link.replacen('#', "", 1));
    for anchor in causes.map(|cause| text(cause, "/name").to_lowercase()).chain(anchors) {
        assert!(page.contains(&format!(" id=\"{anchor}\"")), "{anchor}");
    }
}

/// Run it with `--nocapture` for the timings in docs/web.md.
#[tokio::test]
async fn the_page_stays_small_with_2000_clusters_and_500_blocked_machines() {
    let recording = Recording::named("pre-terminate-hook");
    let large = recording.moved_to("large");
    let mut objects: Vec<_> = recording.installation().into_iter().chain(large.objects()).cloned().collect();
    let blocked = &large.expected.blockers[0].name;
    let machine: Vec<_> = large.objects().iter().filter(|it| it["metadata"]["name"] == **blocked).collect();
    let uids: Vec<_> = machine.iter().map(|object| text(object, "/metadata/uid")).collect();
    for number in 1..500 {
        let copy = json!(machine).to_string().replace(blocked, &format!("{blocked}-{number}"));
        let copy = uids.iter().fold(copy, |copy, uid| copy.replace(uid, &format!("{uid}-{number}")));
        objects.extend(serde_json::from_str::<Vec<Value>>(&copy).unwrap());
    }
    for number in 1..2000 {
        let mut cluster = Recording::named("cluster-finalizer").object("Cluster", "prod").clone();
        relocate([&mut cluster], "cluster-finalizer", &format!("team-{number}"));
        if number % 4 != 0 {
            cluster["metadata"]["deletionTimestamp"].take();
        }
        objects.push(cluster);
    }
    let (service, _file) = serving(&objects, &["--stuck-after=0s"]).await;
    Reader::start("scale", &service, json!({"clusters": 2000, "machines": 500})).await.finishes().await;
}
