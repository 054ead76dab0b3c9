//! The live source in this process, on a real API server, with a fault put between the two.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::Duration,
};

use capi_status::{
    domain::{answer::KindCoverage, providers::ProviderTable},
    fleet::{ReadLimits, Settings, Visible},
    source::{Source, kubernetes},
};
use futures::{FutureExt, future::BoxFuture};
use http::{Request, Response};
use kube::client::Body;
use serde_json::json;
use tokio::time::{sleep, timeout};
use tower::BoxError;

use crate::support::*;

/// What to do in place of a request.
type Fault = BoxFuture<'static, Result<Response<Body>, BoxError>>;

/// `fault` gets each request's path and query, and gives `None` to let it through.
async fn start(fault: impl Fn(&str) -> Option<Fault> + Send + 'static) -> Source {
    // Its blockers rest on absences, so the task that confirms those runs and ends.
    let recording = Recording::named("foreground-deletion");
    let kubeconfig = recording.shared_server().await.kubeconfig();
    let mut connection = kubernetes::connect(Some(kubeconfig.as_ref()), None).await.unwrap();
    let client = connection.client.clone();
    let service = tower::service_fn(move |request: Request<Body>| {
        let client = client.clone();
        fault(&request.uri().to_string())
            .unwrap_or_else(|| async move { Ok(client.send(request).await?) }.boxed())
    });
    connection.client = kube::Client::new(service, "");
    let namespaces = vec![recording.namespace().into()];
    let options = kubernetes::Options {
        limits: ReadLimits {
            only_cluster: None,
            namespaces,
            shared: false,
            secrets: false,
            logs: false,
            table: ProviderTable::built_in(),
        },
        kinds: kubernetes::Kinds::FromDiscovery,
        inspect_workloads: false,
        awaits_logs: false,
        skips_neighbours: false,
    };
    let source = kubernetes::start(connection, options, Settings::default()).unwrap();
    eventually("the source to be ready", async || source.fleet.ready().await).await;
    source
}

fn reply(response: http::response::Builder, body: String) -> Fault {
    std::future::ready(Ok(response.body(Body::from(body.into_bytes())).unwrap())).boxed()
}

fn coverage(source: &Source, kind: &str) -> KindCoverage {
    source.fleet.view().coverage(&Visible::All).into_iter().find(|it| it.kind == kind).unwrap()
}

#[tokio::test]
async fn open_watches_go_stale_when_new_connections_fail_or_only_a_gateway_answers() {
    let times_out = || sleep(Duration::from_secs(5)).map(|()| Err("connect timed out".into())).boxed();
    let bad_gateway = || reply(Response::builder().status(502), String::new());
    let check = async |fault: fn() -> Fault| {
        let is_down = Arc::new(AtomicBool::new(false));
        let flag = is_down.clone();
        // Watches open and stay open, so only the heartbeat can notice.
        let source = start(move |uri| (flag.load(SeqCst) && !uri.contains("watch=true")).then(fault)).await;
        is_down.store(true, SeqCst);
        let mut stream =
            std::pin::pin!(source.fleet.clone().watch_deletions(Default::default(), Visible::All));
        let stale = async {
            while futures::TryStreamExt::try_next(&mut stream).await.unwrap().unwrap().status.is_none()
                || coverage(&source, "Machine").current
            {}
        };
        timeout(PATIENCE / 2, stale).await.expect("Machines go stale");
        is_down.store(false, SeqCst);
        eventually_eq(true, async || coverage(&source, "Machine").current).await;
    };
    tokio::join!(check(times_out), check(bad_gateway));
}

#[tokio::test]
async fn a_task_that_panics_after_another_has_ended_stops_the_source() {
    let panics = Arc::new(AtomicBool::new(false));
    let flag = panics.clone();
    let source = start(move |uri| {
        (flag.load(SeqCst) && uri == "/version").then(|| async { panic!("a planted panic") }.boxed())
    })
    .await;
    // By now the task that confirms absences has ended, and no change of plan will wake the supervisor.
    sleep(Duration::from_secs(1)).await;
    panics.store(true, SeqCst);
    let failure = timeout(PATIENCE / 2, source.failure).await.expect("the source stops");
    assert!(failure.to_string().contains("a planted panic"), "{failure}");
}

#[tokio::test]
async fn an_expired_watch_of_events_is_a_gap_only_if_the_relist_hangs() {
    for relist_hangs in [false, true] {
        let (expire_tx, expire_rx) = tokio::sync::watch::channel(false);
        let requests = Arc::new(Mutex::new(0));
        let counter = requests.clone();
        let source = start(move |uri| {
            let mut number = counter.lock().unwrap();
            if !uri.contains("/events?") {
                return None;
            }
            *number += 1;
            let status = json!({"status": "Failure", "reason": "Expired", "code": 410, "message": "too old"});
            let expired =
                reply(Response::builder(), format!("{}\n", json!({"type": "ERROR", "object": status})));
            let mut expire_rx = expire_rx.clone();
            match *number {
                2 => Some(async move { expire_rx.changed().then(|_| expired).await }.boxed()),
                3 if relist_hangs => Some(std::future::pending().boxed()),
                _ => None,
            }
        })
        .await;
        let before = coverage(&source, "Event");
        assert!(before.current);
        expire_tx.send_replace(true);
        if relist_hangs {
            eventually_eq(false, async || coverage(&source, "Event").current).await;
        } else {
            // The fourth request is the new watch. Any gap in between would have moved `since`.
            eventually_eq(true, async || *requests.lock().unwrap() >= 4).await;
            assert_eq!(coverage(&source, "Event"), before);
        }
    }
}
