//! The big cluster is torn down step by step: how far a subscriber falls behind, and what pages cost.

use std::time::{Duration, Instant};

use futures::future::try_join_all;
use serde_json::Value;

use crate::fleet::{Cluster, Step, teardown};
use crate::measure::cpu_time;
use crate::raw_watch::RawWatch;
use crate::report::{Figure::Time, Report, Target};
use crate::stand::Stand;
use crate::subscriber::{Subscriber, Transport};
use crate::support::GraphqlSocket;

/// The parts of the status page's subscription that grow with the cluster.
const PAGE: &str = "status machineCount memberCount health { verdict messageParts { headline reasons { subject text } } } \
    conditions { type status reason message lastTransitionTime stale verdict deprecated } \
    deleting { state phase remaining { kind count } waitingOn { apiGroup kind namespace name } blockers { kind name message } } \
    tree(first: 3000) { apiGroup kind namespace name depth deletingSince paused }";

pub async fn measure(stand: &Stand, report: &mut Report) {
    lag(stand, "as fast as etcd takes it", Duration::ZERO, report).await;
    lag(stand, "ten objects every 50 ms", Duration::from_millis(50), report).await;
    let (one, fifty) = (cpu_with_pages(stand, 1).await, cpu_with_pages(stand, 50).await);
    report.row(
        "CPU time of a teardown with 50 status pages",
        Time(fifty),
        ("with one", Time(one)),
        Target::RatioAtMost(2.0),
    );
}

/// A healthy copy of the fleet's big cluster, which is stuck and which other rows need.
async fn twin(stand: &Stand) -> (Cluster, Vec<Value>) {
    let cluster = Cluster { name: "twin".into(), fault: None, ..stand.fleet.big().clone() };
    let objects = cluster.objects();
    Step::Write(objects.clone()).apply(&stand.server).await;
    stand.shows(&cluster, Some(cluster.machines())).await;
    (cluster, objects)
}

async fn cpu_with_pages(stand: &Stand, count: usize) -> Duration {
    let (cluster, objects) = twin(stand).await;
    let subscription = format!("subscription {{ {} {{ gone cluster {{ {PAGE} }} }} }}", cluster.field());
    let mut pages = Vec::new();
    for _ in 0..count {
        let mut page = Subscriber::open(&stand.service, Transport::WebSocket, &subscription).await;
        page.until("memberCount").await;
        pages.push(tokio::spawn(async move { page.until(r#""gone":true"#).await }));
    }
    let (steps, before) = (teardown(&objects), cpu_time(&stand.service.process));
    for step in &steps {
        step.apply(&stand.server).await;
    }
    try_join_all(pages).await.expect("each page sees the end");
    cpu_time(&stand.service.process) - before
}

/// Without a pause, the API server needs both cores and serves its watches unevenly.
async fn lag(stand: &Stand, pace: &str, pause: Duration, report: &mut Report) {
    let (cluster, objects) = twin(stand).await;
    let machines = cluster.machines();
    let steps = teardown(&objects);

    let mut socket = stand.service.graphql_socket().await;
    let fields = "gone cluster { machineCount deleting { state message remaining { kind count } } }";
    socket.subscribe("1", &format!("subscription {{ {} {{ {fields} }} }}", cluster.field())).await;
    assert_eq!(socket.next_data().await["cluster"]["cluster"]["machineCount"], machines);
    let machine = objects.iter().find(|object| object["kind"] == "Machine").expect("it has Machines");
    let raw = RawWatch::open(stand, machine, String::new()).await;
    // Other kinds of the new cluster may still be on their way.
    tokio::time::sleep(Duration::from_secs(1)).await;

    let (sent, shown) = (tokio::spawn(sent(raw, machines)), tokio::spawn(shown(socket, machines)));
    let started = Instant::now();
    for step in &steps {
        tokio::join!(step.apply(&stand.server), tokio::time::sleep(pause));
    }
    let (sent, shown) =
        (sent.await.expect("the raw watch ends"), shown.await.expect("the subscription ends"));
    let lags = shown.iter().zip(&sent).map(|(shown, sent)| shown.saturating_duration_since(*sent));
    let what = format!("Teardown of {machines} Machines, {pace}");
    let [ours, raw] = [&shown, &sent].map(|times| Time(times[machines - 1] - started));
    report.row(&what, ours, ("raw watch", raw), Target::None);
    let limit = Target::AtMost(Time(Duration::from_millis(100)));
    report.row_alone(
        &format!("{what}: furthest behind the raw watch"),
        Time(lags.max().expect("Machines went")),
        limit,
    );
}

/// When the API server told of each Machine's removal.
async fn sent(mut raw: RawWatch, machines: usize) -> Vec<Instant> {
    let mut times = Vec::new();
    for _ in 0..machines {
        times.push(raw.until(r#"{"type":"DELETED""#).await);
    }
    times
}

/// When the subscription first showed one Machine fewer, two fewer, and so on. It must end with "gone".
async fn shown(mut socket: GraphqlSocket, machines: usize) -> Vec<Instant> {
    let mut times = Vec::new();
    loop {
        let update = socket.next_data().await["cluster"].take();
        let removed = machines - update["cluster"]["machineCount"].as_u64().unwrap_or(0) as usize;
        assert!(removed >= times.len(), "a Machine came back: {update}");
        times.resize(removed, Instant::now());
        if update["gone"] == true {
            return times;
        }
    }
}
