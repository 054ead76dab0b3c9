//! The largest answers that are allowed, and what they cost the service and other callers.

use std::time::Duration;

use futures::future::join_all;
use serde_json::json;

use crate::load::{Exchange, Request};
use crate::measure::{peak_memory, peak_of_run, quantile, steady_memory};
use crate::programs::Programs;
use crate::report::{
    Figure::{Bytes, Time},
    Report, Target,
};
use crate::stand::Stand;

const ROUND: Duration = Duration::from_secs(6);
const PACE: Duration = Duration::from_millis(10);
const CONDITION: &str = "{ type status reason message lastTransitionTime stale verdict deprecated }";

pub async fn measure(stand: &Stand, report: &mut Report) {
    let (service, big) = (&stand.service, stand.fleet.big());
    let small =
        Request::Graphql(format!("{{ {} {{ deleting {{ message }} }} }}", stand.fleet.stuck().field()));
    let small = small.prepare(service).await;
    let alone = ("alone", Time(quantile(&paced_times(&small).await, 0.99)));
    let tree =
        format!("tree {{ kind name uid finalizers conditions {CONDITION} legacyConditions {CONDITION} }}");
    let trees: String = (0..6).map(|number| format!("a{number}: {} {{ {tree} }} ", big.field())).collect();
    let (trees, rest_tree) = (format!("{{ {trees} }}"), format!("{}/tree", big.rest_path()));
    let ask_for_the_largest = async |number: usize| {
        loop {
            let request = match number % 5 {
                3 => service.request(http::Method::GET, &rest_tree),
                4 => service.request(http::Method::GET, "/api/v1/snapshot"),
                _ => service.request(http::Method::POST, "/graphql").json(&json!({ "query": trees })),
            };
            let reply = request.send().await.expect("ask");
            let status = reply.status();
            let bytes = reply.bytes().await.expect("read the reply").len();
            assert!(status == 429 || status == 200 && bytes > 100_000, "{status} with {bytes} bytes");
        }
    };

    let (at_rest, mut peak) = (steady_memory(&service.process).await, 0);
    for callers in [1, 5, 20] {
        let mut times = Vec::new();
        let round = async {
            tokio::select! {
                _ = join_all((0..callers).map(&ask_for_the_largest)) => unreachable!("they never stop"),
                measured = paced_times(&small) => times = measured,
            }
        };
        peak = peak.max(peak_memory(&service.process, round).await);
        let what = format!("A small query beside {callers} of the largest, p99");
        report.row(
            &what,
            Time(quantile(&times, 0.99)),
            alone,
            Target::AtMost(Time(Duration::from_millis(50))),
        );
    }
    let what = "Peak memory above rest, with 20 of the largest requests at once";
    report.row_alone(what, Bytes(peak.saturating_sub(at_rest)), Target::AtMost(Bytes(400 << 20)));
    snapshot(stand, report).await;
}

/// Each counts from when it was due. A caller who asks again only after an answer would meet a long stall just once.
async fn paced_times(exchange: &Exchange) -> Vec<Duration> {
    let (mut ticks, mut times) = (tokio::time::interval(PACE), Vec::new());
    for _ in 0..ROUND.div_duration_f64(PACE) as usize {
        let due = ticks.tick().await;
        exchange.times(Duration::ZERO).await;
        times.push(due.elapsed());
    }
    times
}

async fn snapshot(stand: &Stand, report: &mut Report) {
    let (service, programs) = (&stand.service, Programs::new(&stand.server));
    let line = format!("snapshot -A --url {}", service.url());
    let mut command = programs.ours(&line, vec![stand.fleet.big().name.clone()]);
    let at_rest = steady_memory(&service.process).await;
    let peak = peak_memory(&service.process, async { _ = command.time() }).await;
    let limit = Target::AtMost(Bytes(50 << 20));
    report.row_alone(
        "`snapshot -A --url`, the service's memory above rest",
        Bytes(peak.saturating_sub(at_rest)),
        limit,
    );
    report.row_alone(
        "`snapshot -A --url`, the command's memory",
        Bytes(peak_of_run(&mut command.command)),
        limit,
    );
}
