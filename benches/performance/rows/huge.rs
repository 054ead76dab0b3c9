//! A cluster of 5,000 Machines whose conditions keep changing, beside the rest of the fleet.

use std::time::{Duration, Instant};

use futures::{StreamExt, stream};

use super::delivery::Writer;
use crate::fleet::{Cluster, Step, set_condition};
use crate::measure::cpu_time;
use crate::report::{Figure::Time, Report, Target};
use crate::stand::Stand;
use crate::subscriber::{Subscriber, Transport};

const WRITES_PER_SECOND: u32 = 200;
const ROUND: Duration = Duration::from_secs(10);

pub async fn measure(stand: &Stand, report: &mut Report) {
    let (service, server) = (&stand.service, &stand.server);
    let huge = Cluster {
        name: "huge".into(),
        fault: None,
        workers: stand.fleet.size.scaled(4997),
        ..stand.fleet.big().clone()
    };
    let (objects, count) = (huge.objects(), huge.machines());
    Step::Write(objects.clone()).apply(server).await;
    stand.shows(&huge, Some(count)).await;
    let machines: Vec<_> = objects.iter().filter(|object| object["kind"] == "Machine").collect();
    let (kept, removed) = machines.split_at(count - 10);

    let keep_writing = async || {
        let started = tokio::time::Instant::now();
        let write = async |(number, &machine): (u32, &&serde_json::Value)| {
            tokio::time::sleep_until(started + Duration::from_secs(1) * number / WRITES_PER_SECOND).await;
            let mut machine = machine.clone();
            set_condition(&mut machine, "Ready", "True", "Ready", &format!("write {number}"));
            server.load([machine]).await;
        };
        stream::iter((0..).zip(kept.iter().cycle())).for_each_concurrent(10, &write).await;
    };
    let mut neighbour = [Subscriber::following(service, Transport::WebSocket, stand.fleet.written()).await];
    let mut writer = Writer::new(stand).await;
    let alone = writer.write(300, &mut neighbour).await.first_subscriber;
    let subscription = format!("subscription {{ {} {{ cluster {{ machineCount }} }} }}", huge.field());
    let mut follower = Subscriber::open(service, Transport::WebSocket, &subscription).await;
    let measuring = async {
        let before = cpu_time(&service.process);
        tokio::time::sleep(ROUND).await;
        let cpu = (cpu_time(&service.process) - before) / ROUND.as_secs() as u32;
        let beside = writer.write(1000, &mut neighbour).await;
        let mut delay = Duration::ZERO;
        for (number, &machine) in removed.iter().enumerate() {
            let started = Instant::now();
            server.remove([machine]).await;
            delay = delay
                .max(follower.until(&format!(r#""machineCount":{}}}"#, count - number - 1)).await - started);
        }
        (cpu, beside, delay)
    };
    let (cpu, beside, delay) = tokio::select! {
        () = keep_writing() => unreachable!("it never stops"),
        measured = measuring => measured,
    };

    let what = format!("{WRITES_PER_SECOND} writes a second to {count} Machines");
    report.row_alone(
        &format!("{what}: CPU time a second"),
        Time(cpu),
        Target::AtMost(Time(Duration::from_millis(250))),
    );
    report.row_alone(
        &format!("{what}: longest until one shows"),
        Time(delay),
        Target::AtMost(Time(Duration::from_secs(1))),
    );
    let target = Target::LaterAtMost(Duration::from_millis(10));
    beside.report_p99(&format!("{what}: another cluster's p99"), &alone, target, report);
    Step::Remove(objects).apply(server).await;
    stand.shows(&huge, None).await;
}
