//! Baselines that need a process of their own, for which the benchmark starts itself again.

use std::io::Read;
use std::path::PathBuf;

use axum::{Router, http::header, serve::ListenerExt};
use bytes::Bytes;
use clap::Subcommand;
use futures::{StreamExt, future::join_all};
use kube::api::{Api, DynamicObject};
use kube::runtime::{WatchStreamExt, reflector, reflector::store::Writer, watcher};
use tokio::net::TcpListener;

use crate::stand::{LONG_PATIENCE, Listing};
use crate::support::{Client, Process, eventually_within, isolated};

/// Each reads its input from standard input, and prints one line when it is ready.
#[derive(Subcommand)]
pub enum Baseline {
    /// Answers every request with the input, and prints its URL
    #[command(hide = true)]
    Bare,
    /// Keeps the lists that the input names, and prints the number of objects
    #[command(hide = true)]
    Reflectors { kubeconfig: PathBuf },
}

impl Baseline {
    pub async fn run(self) {
        let mut input = Vec::new();
        std::io::stdin().read_to_end(&mut input).expect("read standard input");
        match self {
            Self::Bare => serve_bare(input.leak()).await,
            Self::Reflectors { kubeconfig } => {
                reflect(kubeconfig, serde_json::from_slice(&input).expect("a list of listings")).await
            }
        }
    }
}

/// A bare axum handler that returns `body`, and its client.
pub async fn bare(body: &str) -> (Process, Client) {
    let (process, url) = start(&["bare"], body.into()).await;
    (process, Client::new(&url, None))
}

/// Plain reflectors that have listed everything, and how many objects they hold.
pub async fn reflectors(kubeconfig: &str, listings: &[Listing]) -> (Process, usize) {
    let input = serde_json::to_vec(listings).expect("JSON serialises");
    let (process, count) = start(&["reflectors", kubeconfig], input).await;
    (process, count.parse().expect("a count"))
}

async fn start(args: &[&str], input: Vec<u8>) -> (Process, String) {
    let this = std::env::current_exe().expect("find the benchmark's binary");
    let mut process = Process::spawn_with_stdin(isolated(this).args(args), input);
    let line = eventually_within(LONG_PATIENCE, "a baseline", async || {
        process.assert_running();
        process.stdout().strip_suffix('\n').map(str::to_owned).ok_or("not ready")
    });
    let line = line.await;
    (process, line)
}

async fn serve_bare(body: &'static [u8]) {
    let listener = TcpListener::bind("127.0.0.1:0").await.expect("listen on loopback");
    println!("http://{}", listener.local_addr().expect("a listener has an address"));
    // A body left unread would cost the connection.
    let handler = move |_request: Bytes| async move { ([(header::CONTENT_TYPE, "application/json")], body) };
    let listener = listener.tap_io(|stream| stream.set_nodelay(true).expect("set TCP_NODELAY"));
    axum::serve(listener, Router::new().fallback(handler).into_make_service()).await.expect("serve");
}

async fn reflect(kubeconfig: PathBuf, listings: Vec<Listing>) {
    // This installs the TLS provider.
    drop(Client::builder(None));
    let connection = capi_status::source::kubernetes::connect(Some(&kubeconfig), None).await;
    let client = connection.expect("use the kubeconfig").client;
    let stores = listings.iter().map(|listing| {
        let resource = listing.resource();
        let api = match &listing.namespace {
            Some(namespace) => Api::<DynamicObject>::namespaced_with(client.clone(), namespace, &resource),
            None => Api::all_with(client.clone(), &resource),
        };
        let writer = Writer::new(resource);
        let store = writer.as_reader();
        let events = reflector(writer, watcher(api, watcher::Config::default()).default_backoff());
        tokio::spawn(events.for_each(async |_| ()));
        async move {
            store.wait_until_ready().await.expect("the reflector is running");
            store.len()
        }
    });
    println!("{}", join_all(stores).await.iter().sum::<usize>());
    std::future::pending().await
}
