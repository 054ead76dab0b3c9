//! The command line, as the real binary.

mod access;
mod changes;
mod files;
mod manual;
mod waits;
mod why;

use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::support::{ApiServer, Cli, Flavour, Output, Process, Recording, Service, eventually};

/// A way to ask: a service, or else the kubeconfig.
#[derive(Clone, Debug)]
struct Mode {
    url: Option<String>,
    kubeconfig: String,
}

impl Mode {
    fn direct(kubeconfig: &str) -> Self {
        Self { url: None, kubeconfig: kubeconfig.into() }
    }

    fn service(url: &str) -> Self {
        Self { url: Some(url.into()), kubeconfig: "/nonexistent/kubeconfig".into() }
    }

    /// Straight from the shared API server, and through a service that watches it.
    async fn both() -> [Self; 2] {
        static SERVICE: OnceCell<Service> = OnceCell::const_new();
        let server = Flavour::Current.server().await;
        let service = SERVICE.get_or_init(|| Service::watching(server, &[])).await;
        [Self::direct(server.kubeconfig()), Self::service(service.url())]
    }

    fn url(&self) -> &str {
        self.url.as_ref().unwrap()
    }

    fn command(&self, line: &str) -> Cli {
        let url = self.url.iter().flat_map(|url| ["--url", url]);
        Cli::new(line.split(' ').chain(url)).kubeconfig(&self.kubeconfig)
    }

    async fn run(&self, line: &str) -> Output {
        self.command(line).run().await
    }

    /// Returns once a service's cache has the namespace's Cluster.
    async fn sees(&self, namespace: &str) {
        eventually("the Cluster", async || {
            let output = self.run(&format!("why prod -n {namespace} -o json")).await;
            if output.code == Some(0) && output.json()["uid"].is_string() {
                Ok(())
            } else {
                Err(output.stderr)
            }
        })
        .await;
    }
}

/// Loads a copy of a recording on the shared server, for a test to change.
async fn load(recording: &str, namespace: &str) -> (&'static ApiServer, Recording) {
    let copy = Recording::named(recording).moved_to(namespace);
    let server = copy.shared_server().await;
    server.load(copy.objects()).await;
    (server, copy)
}

/// A Cluster alone, held by a third party's finalizer.
async fn load_held_cluster(namespace: &str) -> (&'static ApiServer, Value) {
    let (server, copy) = load("cluster-finalizer", namespace).await;
    (server, copy.object("Cluster", "prod").clone())
}

/// All that a finished teardown has removed.
fn members(copy: &Recording) -> impl Iterator<Item = &Value> {
    copy.objects().iter().filter(|object| object["metadata"]["namespace"] == copy.namespace())
}

fn kubeconfig_in(server: &ApiServer, namespace: &str) -> String {
    server.kubeconfig_with(|config| config["contexts"][0]["context"]["namespace"] = json!(namespace))
}

/// Waits for a running command to write these words to standard error.
async fn until_it_says(process: &mut Process, words: &str) {
    eventually(words, async || {
        process.assert_running();
        if process.stderr().contains(words) { Ok(()) } else { Err(process.stderr()) }
    })
    .await;
}

#[track_caller]
fn assert_mentions(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}");
    }
}

/// The command has failed with this code and these words, and has printed no answer.
#[track_caller]
fn assert_fails(output: &Output, code: i32, phrases: &[&str]) {
    assert_eq!((output.code, output.stdout.as_str()), (Some(code), ""), "{output:?}");
    assert_mentions(&output.stderr, phrases);
}
