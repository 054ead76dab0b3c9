//! How far a subscriber falls behind when the big cluster is torn down as fast as etcd takes the writes.

use std::time::{Duration, Instant};

use crate::fleet::{Cluster, Step, teardown};
use crate::raw_watch::RawWatch;
use crate::report::{Figure::Time, Report, Target};
use crate::stand::Stand;
use crate::support::GraphqlSocket;

pub async fn measure(stand: &Stand, report: &mut Report) {
    // The fleet's own big cluster is stuck, and other rows need it.
    let big = stand.fleet.big();
    let cluster = Cluster { name: "twin".into(), fault: None, ..big.clone() };
    let (objects, machines) = (cluster.objects(), cluster.machines());
    Step::Write(objects.clone()).apply(&stand.server).await;
    stand.shows(&cluster, Some(machines)).await;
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
        step.apply(&stand.server).await;
    }
    let (sent, shown) =
        (sent.await.expect("the raw watch ends"), shown.await.expect("the subscription ends"));
    let lags = shown.iter().zip(&sent).map(|(shown, sent)| shown.saturating_duration_since(*sent));
    let what = format!("Teardown of {machines} Machines");
    let [ours, raw] = [&shown, &sent].map(|times| Time(times[machines - 1] - started));
    report.row(&what, ours, ("raw watch", raw), Target::None);
    let limit = Target::AtMost(Time(Duration::from_millis(100)));
    report.row_alone(
        &format!("{what}, furthest behind the raw watch"),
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
