//! The memory of an idle subscription.

use super::delivery::Writer;
use crate::measure::steady_memory;
use crate::report::{Figure::Bytes, Report, Target};
use crate::stand::{Stand, serve};
use crate::subscriber::{Subscriber, Transport};

pub async fn measure(stand: &Stand, report: &mut Report) {
    let (written, count) = (stand.fleet.written(), stand.fleet.size.scaled(10_000));
    let neighbours: Vec<_> = stand.fleet.healthy().filter(|it| it.namespace == written.namespace).collect();
    for transport in Transport::ALL {
        // A new service has no freed memory to use again, and with one namespace it starts quickly.
        let (service, _) = serve(&stand.server, &["--namespace", &written.namespace]).await;
        let _warm_up = Subscriber::following(&service, transport, written).await;
        let before = steady_memory(&service.process).await;
        let wanted = neighbours.iter().cycle().map(|&cluster| (transport, cluster));
        let subscribers = Subscriber::many(&service, wanted.take(count)).await;
        let each = steady_memory(&service.process).await.saturating_sub(before) / count as u64;

        // A subscription that had ended would be cheap.
        let mut of_written: Vec<_> = subscribers.into_iter().step_by(neighbours.len()).collect();
        Writer::new(stand).await.write(1, &mut of_written).await;
        let what = format!("Memory of an idle subscription, {count} open ({})", transport.name());
        report.row_alone(&what, Bytes(each), Target::AtMost(Bytes(20_000)));
    }
}
