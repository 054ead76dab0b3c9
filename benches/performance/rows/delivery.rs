//! From a write in etcd to subscribers.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use futures::future::join_all;
use serde_json::Value;

use crate::fleet::set_condition;
use crate::measure::{cpu_time, median, quantile};
use crate::raw_watch::RawWatch;
use crate::report::{Figure::Time, Report, Target};
use crate::stand::Stand;
use crate::subscriber::{CONDITION, Subscriber, Transport};

/// Lets everything come to rest, so that no write waits behind the one before.
const PAUSE: Duration = Duration::from_millis(2);

/// Changes one condition of one Cluster, and sees when each change arrives.
pub struct Writer<'a> {
    stand: &'a Stand,
    cluster: Value,
    raw: RawWatch,
}

/// The time from the start of each write.
#[derive(Default)]
pub struct Delays {
    raw: Vec<Duration>,
    pub first_subscriber: Vec<Duration>,
    all_subscribers: Vec<Duration>,
}

impl Delays {
    /// Against the subscriber without the load, and against a raw watch under it, which shows the API server's share.
    pub fn report_p99(&self, what: &str, alone: &[Duration], target: Target, report: &mut Report) {
        let [ours, alone, raw] =
            [&self.first_subscriber, alone, &self.raw].map(|it| Time(quantile(it, 0.99)));
        report.row(what, ours, ("alone", alone), target);
        report.row(what, ours, ("raw watch", raw), Target::LaterAtMost(Duration::from_millis(10)));
    }
}

impl<'a> Writer<'a> {
    pub async fn new(stand: &'a Stand) -> Self {
        let written = stand.fleet.written();
        let cluster = stand.server.get(&stand.server.path_of(&written.objects()[0])).await;
        let raw = RawWatch::open(stand, &cluster, format!("metadata.name={}", written.name)).await;
        Self { stand, cluster, raw }
    }

    /// Each subscriber must get each of the changes.
    pub async fn write(&mut self, count: usize, subscribers: &mut [Subscriber]) -> Delays {
        static WRITTEN: AtomicUsize = AtomicUsize::new(0);
        let mut delays = Delays::default();
        for _ in 0..self.stand.fleet.size.scaled(count) {
            tokio::time::sleep(PAUSE).await;
            let message = format!("write {};", WRITTEN.fetch_add(1, Ordering::Relaxed));
            set_condition(&mut self.cluster, CONDITION, "True", "ProbeSucceeded", &message);
            let mut arrivals = std::pin::pin!(join_all(subscribers.iter_mut().map(|it| it.until(&message))));
            // Setting up the readers is no part of the delay.
            assert!(futures::poll!(&mut arrivals).is_pending());
            let started = Instant::now();
            let ((), raw, arrivals) =
                tokio::join!(self.stand.server.load([&self.cluster]), self.raw.until(&message), arrivals);
            delays.raw.push(raw - started);
            delays.first_subscriber.push(arrivals[0] - started);
            delays.all_subscribers.push(quantile(&arrivals, 1.0) - started);
        }
        delays
    }
}

pub async fn against_raw_watch(stand: &Stand, report: &mut Report) {
    let (mut writer, cluster) = (Writer::new(stand).await, stand.fleet.written());
    for transport in Transport::ALL {
        let subscriber = Subscriber::following(&stand.service, transport, cluster).await;
        let delays = writer.write(400, &mut [subscriber]).await;
        for (name, share, more) in [("median", 0.5, 1), ("p99", 0.99, 10)] {
            let [ours, raw] =
                [&delays.first_subscriber, &delays.raw].map(|delays| Time(quantile(delays, share)));
            let what = format!("Write to subscriber, {name} ({})", transport.name());
            report.row(&what, ours, ("raw watch", raw), Target::LaterAtMost(Duration::from_millis(more)));
        }

        let count = stand.fleet.size.scaled(1000);
        let mut subscribers =
            Subscriber::many(&stand.service, (0..count).map(|_| (transport, cluster))).await;
        let delays = writer.write(20, &mut subscribers).await;
        let [ours, raw] = [&delays.all_subscribers, &delays.raw].map(|delays| Time(quantile(delays, 1.0)));
        let what = format!("Write to the last of {count} subscribers, worst ({})", transport.name());
        report.row(&what, ours, ("raw watch", raw), Target::AtMost(Time(Duration::from_millis(100))));
    }
}

/// The crowd follows the other clusters, by every transport. The one that never reads follows the whole fleet.
pub async fn in_a_crowd(stand: &Stand, report: &mut Report) {
    let (service, fleet) = (&stand.service, &stand.fleet);
    let mut writer = Writer::new(stand).await;
    let mut subscriber = [Subscriber::following(service, Transport::WebSocket, fleet.written()).await];
    let mut alone = writer.write(300, &mut subscriber).await.first_subscriber;

    let others = Transport::ALL.into_iter().cycle().zip(fleet.healthy().skip(1).cycle());
    let crowd = Subscriber::many(service, others.take(fleet.size.scaled(5000))).await;
    let mut deaf = Subscriber::open(service, Transport::RestSse, "/api/v1/watch").await;
    deaf.until("data:").await;
    let crowded = writer.write(600, &mut subscriber).await;
    let what = format!("Write to subscriber, p99, beside {} others and one that never reads", crowd.len());
    drop((crowd, deaf));

    // Closing that many streams is work too.
    tokio::time::sleep(Duration::from_secs(1)).await;
    alone.extend(writer.write(300, &mut subscriber).await.first_subscriber);
    crowded.report_p99(&what, &alone, Target::RatioAtMost(2.0), report);
}

/// The service's CPU time for one event, from the watch to a subscriber.
pub async fn cost_against(smaller: &Stand, stand: &Stand, report: &mut Report) {
    let mut costs = [Vec::new(), Vec::new()];
    for _ in 0..3 {
        for (stand, costs) in [stand, smaller].into_iter().zip(&mut costs) {
            let subscriber =
                Subscriber::following(&stand.service, Transport::WebSocket, stand.fleet.written()).await;
            let (mut writer, before) = (Writer::new(stand).await, cpu_time(&stand.service.process));
            let count = writer.write(600, &mut [subscriber]).await.raw.len();
            costs.push((cpu_time(&stand.service.process) - before) / count as u32);
        }
    }
    let [cost, baseline] = costs.map(|costs| Time(median(&costs)));
    report.row("CPU time of one event", cost, ("the smaller fleet", baseline), Target::RatioAtMost(1.5));
}
