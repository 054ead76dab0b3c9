//! Resident memory, at rest and during a full relist.

use crate::baselines::reflectors;
use crate::fleet::{Cluster, Size, Step};
use crate::measure::{peak_memory, steady_memory};
use crate::report::{Figure::Bytes, Report, Target};
use crate::stand::{LONG_PATIENCE, Stand, serve};
use crate::support::{ApiServer, Service, eventually_within};

pub async fn measure(stand: &mut Stand, report: &mut Report) {
    let fleet = &stand.fleet;
    // In a smaller fleet, the size of the program itself outweighs the objects.
    let on_large = |target| if fleet.size == Size::Large { target } else { Target::None };
    let (objects, json) = (fleet.objects as u64, fleet.json_bytes as u64);

    let (empty, _) = serve(&stand.server, &["--namespace", "default"]).await;
    let (plain, count) = reflectors(stand.server.kubeconfig(), &stand.listings().await).await;
    stand.check_whole_fleet(count);
    let (ours, empty_size, plain_size) = tokio::join!(
        steady_memory(&stand.service.process),
        steady_memory(&empty.process),
        steady_memory(&plain)
    );
    drop((empty, plain));

    let what = "Resident memory";
    report.row(what, Bytes(ours), ("the JSON", Bytes(json)), on_large(Target::RatioAtMost(0.25)));
    report.row(
        what,
        Bytes(ours),
        ("plain reflectors", Bytes(plain_size)),
        on_large(Target::RatioAtMost(0.1)),
    );
    report.row(what, Bytes(ours), ("with no clusters", Bytes(empty_size)), Target::None);
    let (per_object, limit) = (("its JSON", Bytes(json / objects)), Target::AtMost(Bytes(1400)));
    report.row("Resident memory per object", Bytes(ours / objects), per_object, on_large(limit));

    let newcomer = Cluster::healthy(fleet.written().namespace.clone(), fleet.clusters.len());
    let peak =
        peak_memory(&stand.service.process, relist(&mut stand.server, &stand.service, &newcomer)).await;
    report.row(
        "Peak memory in a full relist",
        Bytes(peak),
        ("at rest", Bytes(ours)),
        Target::RatioAtMost(2.0),
    );
    Step::Remove(newcomer.objects()).apply(&stand.server).await;
    stand.shows(&newcomer, None).await;
}

/// A restarted API server has no history, so only new lists can show a cluster that was made while it was down.
async fn relist(server: &mut ApiServer, service: &Service, newcomer: &Cluster) {
    server.kill();
    server.load(newcomer.objects()).await;
    server.restart().await;
    let query = format!("{{ coverage {{ current }} {} {{ machineCount }} }}", newcomer.field());
    eventually_within(LONG_PATIENCE, "the relist", async || {
        let data = service.graphql(&query, serde_json::json!({})).await.json["data"].take();
        let is_current =
            data["coverage"].as_array().is_some_and(|kinds| kinds.iter().all(|it| it["current"] == true));
        if is_current && data["cluster"]["machineCount"] == newcomer.machines() { Ok(()) } else { Err(data) }
    })
    .await;
}
