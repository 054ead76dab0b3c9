//! Reads of a stuck Cluster at full load.

use std::time::Duration;

use crate::baselines::bare;
use crate::load::{Exchange, Request};
use crate::measure::{cpu_time, median};
use crate::report::{Figure, Report, Target};
use crate::stand::Stand;

const ROUNDS: usize = 9;
const ROUND: Duration = Duration::from_millis(300);

struct Read {
    what: &'static str,
    share_of_bare: f64,
    request: Request,
    exchange: Exchange,
}

/// Both reads, with their answers checked.
async fn reads(stand: &Stand) -> [Read; 2] {
    let cluster = stand.fleet.stuck();
    let request = Request::Rest(cluster.rest_path());
    let exchange = request.prepare(&stand.service).await;
    cluster.check_deletion(&exchange.reply.json["deleting"]);
    let deletion = exchange.reply.json["deleting"].clone();
    let rest = Read { what: "REST read of a stuck Cluster", share_of_bare: 0.75, request, exchange };

    let query =
        format!("{{ {} {{ deleting {{ message blockers {{ kind name reason }} }} }} }}", cluster.field());
    let request = Request::Graphql(query);
    let exchange = request.prepare(&stand.service).await;
    for field in ["/message", "/blockers/0/kind", "/blockers/0/name", "/blockers/0/reason", "/blockers/1"] {
        assert_eq!(
            exchange.reply.json["data"]["cluster"]["deleting"].pointer(field),
            deletion.pointer(field)
        );
    }
    [rest, Read { what: "GraphQL blockers query", share_of_bare: 0.55, request, exchange }]
}

pub async fn against_bare(stand: &Stand, report: &mut Report) {
    for Read { what, share_of_bare, request, exchange } in reads(stand).await {
        let (_process, client) = bare(&exchange.reply.text).await;
        let exchanges = [exchange, request.prepare(&client).await];
        let mut rates = [Vec::new(), Vec::new()];
        for _ in 0..stand.fleet.size.scaled(ROUNDS) {
            for (exchange, rates) in exchanges.iter().zip(&mut rates) {
                rates.push(exchange.rate(ROUND).await);
            }
        }
        let [ours, baseline] = rates.map(|rates| Figure::PerSecond(median(&rates)));
        let what = format!("{what} ({})", Figure::Bytes(exchanges[0].reply.text.len() as u64));
        report.row(&what, ours, ("bare axum", baseline), Target::RatioAtLeast(share_of_bare));
    }
}

/// The service's CPU time for one read.
pub async fn cost_against(smaller: &Stand, stand: &Stand, report: &mut Report) {
    for (ours, theirs) in reads(stand).await.iter().zip(&reads(smaller).await) {
        let mut costs = [Vec::new(), Vec::new()];
        for _ in 0..stand.fleet.size.scaled(5) {
            for ((stand, read), costs) in [(stand, ours), (smaller, theirs)].into_iter().zip(&mut costs) {
                let before = cpu_time(&stand.service.process);
                let count = read.exchange.count(2 * ROUND).await;
                costs.push((cpu_time(&stand.service.process) - before) / count as u32);
            }
        }
        let [cost, baseline] = costs.map(|costs| Figure::Time(median(&costs)));
        let what = format!("CPU time of one {}", ours.what);
        report.row(&what, cost, ("the smaller fleet", baseline), Target::RatioAtMost(1.5));
    }
}
