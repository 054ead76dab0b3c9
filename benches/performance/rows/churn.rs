//! Whether creating and deleting clusters leaves memory behind.

use crate::fleet::{Cluster, Step, namespace_objects, teardown};
use crate::measure::steady_memory;
use crate::report::{Figure::Bytes, Report, Target};
use crate::stand::Stand;
use crate::support::eventually_eq;

const CLUSTERS_AT_ONCE: usize = 10;
/// A busy CI system: one cluster every 30 seconds.
const BATCHES_AN_HOUR: usize = 12;
const WARM_UP_BATCHES: usize = 4;
/// Resident memory is never quite still.
const NO_GROWTH: f64 = 1.02;

pub async fn measure(stand: &Stand, report: &mut Report) {
    let [warm_up, hour] = [WARM_UP_BATCHES, BATCHES_AN_HOUR].map(|batches| stand.fleet.size.scaled(batches));
    let mut sizes = Vec::new();
    for batches in [0..warm_up, warm_up..warm_up + hour] {
        for batch in batches {
            create_and_delete(stand, batch).await;
        }
        sizes.push(steady_memory(&stand.service.process).await);
    }
    let what = format!("Memory after creating and deleting {} clusters", hour * CLUSTERS_AT_ONCE);
    report.row(&what, Bytes(sizes[1]), ("after warm-up", Bytes(sizes[0])), Target::RatioAtMost(NO_GROWTH));
}

/// No name comes twice, so whatever is kept by name shows as growth.
async fn create_and_delete(stand: &Stand, batch: usize) {
    let namespace = format!("ci-{batch}");
    let numbers = (0..CLUSTERS_AT_ONCE).map(|number| 5000 + batch * CLUSTERS_AT_ONCE + number);
    let shared = namespace_objects(&namespace);
    let objects: Vec<_> =
        numbers.flat_map(|number| Cluster::healthy(namespace.clone(), number).objects()).collect();
    let query = format!(
        r#"{{ summary(namespace: "{namespace}") {{ clusters {{ total }} deletions {{ total }} leftovers }} }}"#
    );
    let counts = async || {
        let data = stand.service.query(&query).await;
        ["clusters/total", "deletions/total", "leftovers"].map(|field| {
            data.pointer(&format!("/summary/{field}")).and_then(|it| it.as_u64()).expect("a count") as usize
        })
    };

    let steps = teardown(&objects);
    Step::Write(shared.clone()).apply(&stand.server).await;
    Step::Write(objects).apply(&stand.server).await;
    eventually_eq([CLUSTERS_AT_ONCE, 0, 0], counts).await;
    steps[0].apply(&stand.server).await;
    eventually_eq([CLUSTERS_AT_ONCE, CLUSTERS_AT_ONCE, 0], counts).await;
    for step in &steps[1..] {
        step.apply(&stand.server).await;
    }
    Step::Remove(shared).apply(&stand.server).await;
    eventually_eq([0, 0, 0], counts).await;
}
