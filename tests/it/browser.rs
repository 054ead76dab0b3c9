//! The pages in headless Chromium. `web/tests/scenarios` is the reader, and these tests are the world around it.

mod access;
mod changes;

use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{
    load::blocked_machines,
    support::*,
    workload::{WorkloadCluster, secret},
};

const HELD: &str = "control-plane-infra-finalizer";
const CDN: &str = "https://cdn.jsdelivr.net/npm/";

/// A browser that runs scenarios, whose names are separated by spaces.
struct Reader {
    process: Process,
    _turn: SemaphorePermit<'static>,
}

impl Reader {
    async fn start(scenarios: &str, service: &Service, mut arguments: Value) -> Self {
        static BROWSERS: Semaphore = Semaphore::const_new(2);
        let _turn = BROWSERS.acquire().await.unwrap();
        arguments["url"] = json!(service.url());
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/web/tests/scenarios.js");
        let process = Process::spawn(Command::new("node").args([script, scenarios, &arguments.to_string()]));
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

async fn in_the_demo(scenarios: &str) {
    let service = Service::start(&["--demo"]).await;
    Reader::start(scenarios, &service, json!({})).await.finishes().await;
}

async fn serving(objects: &[Value], args: &[&str]) -> (Service, tempfile::NamedTempFile) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()).unwrap();
    (Service::start(&[&["--from-file", file.path().to_str().unwrap()], args].concat()).await, file)
}

#[tokio::test]
async fn graphiql_the_rest_reference_and_the_manual_work() {
    in_the_demo("graphiql graphiqlFromCdn twoOperationsOnOneLine reference referenceStream manual").await;
}

#[tokio::test]
async fn every_view_works_behind_a_prefix_by_keyboard_on_a_phone_and_after_back() {
    in_the_demo("tour backAndReload copyWithoutClipboard").await;
}

#[tokio::test]
async fn changes_and_leftovers_are_explained_and_members_are_found() {
    in_the_demo("changes search leftoverThatStays").await;
}

#[tokio::test]
async fn a_recording_has_its_own_time_and_works_over_tls() {
    let recording = Recording::named("pre-drain-hook");
    let machine = recording.object("Machine", &recording.expected.deleted.name);
    let deleted: jiff::Timestamp = text(machine, "/metadata/deletionTimestamp").parse().unwrap();
    let now = (deleted + jiff::SignedDuration::from_secs(7)).to_string();
    let (tls, folder) = (Certificate::generate(), tempfile::tempdir().unwrap());
    let [certificate, key] = [("crt", &tls.certificate), ("key", &tls.key)].map(|(name, pem)| {
        let path = folder.path().join(name);
        std::fs::write(&path, pem).unwrap();
        path.display().to_string()
    });
    let file = recording.file("snapshot.yaml.gz");
    let args = ["-f", file.to_str().unwrap(), "--now", &now, "--tls-cert", &certificate, "--tls-key", &key];
    let service = Service::options().args(&args).trusting(&tls.authority).start().await;
    Reader::start("secure recording", &service, json!({})).await.finishes().await;
}

#[tokio::test]
async fn a_blocker_has_its_remedies_on_its_own_page_and_in_its_common_cause() {
    let names = ["machine-that-nobody-deletes", "workers-never-join", "drain-blocked-by-pdb"];
    let paused = ["a", "b", "c"].map(|to| Recording::named("paused-cluster").moved_to(to));
    let recordings = names.map(Recording::named).into_iter().chain(&paused);
    let objects: Vec<_> = recordings.flat_map(Recording::objects).cloned().collect();
    let (service, _file) = serving(&objects, &["--now=2027-01-03T00:00:00Z"]).await;
    Reader::start("blockerThatStays commonCauses", &service, json!({})).await.finishes().await;
}

#[tokio::test]
async fn every_cluster_that_left_something_has_a_row_and_a_card() {
    let recording = Recording::named("pre-drain-hook");
    let machine = recording.object("Machine", &recording.expected.blockers[0].name);
    let mut objects: Vec<_> = recording.installation().into_iter().cloned().collect();
    for number in 0..120 {
        let mut left = machine.clone();
        relocate([&mut left], "pre-drain-hook", &format!("team-{number}"));
        left["metadata"]["deletionTimestamp"].take();
        objects.push(left);
    }
    let (service, _file) = serving(&objects, &[]).await;
    Reader::start("manyLeftovers", &service, json!({"count": 120})).await.finishes().await;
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
    Reader::start("markup", &service, json!({"namespace": namespace, "html": html})).await.finishes().await;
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
    let own_links = links.filter(|link| !link.contains("://")).map(String::from);
    for link in causes.map(|cause| format!("#{}", text(cause, "/name").to_lowercase())).chain(own_links) {
        let (name, anchor) = link.split_once('#').unwrap_or((&link, ""));
        let target = if name.is_empty() { &page } else { &service.get(&format!("/docs/{name}")).await.text };
        assert!(target.contains(&format!(" id=\"{anchor}")), "{link}");
    }
}

/// Run it with `--nocapture` for the timings in docs/web.md.
#[tokio::test]
async fn the_page_stays_small_with_2000_clusters_and_500_blocked_machines() {
    let mut objects = blocked_machines(500);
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
