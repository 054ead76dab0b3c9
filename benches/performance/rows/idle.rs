//! The memory of an idle subscription, and of an idle wait.

use tokio::io::AsyncWriteExt;

use super::delivery::Writer;
use crate::load::{Request, connect};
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
    waits(stand, report).await;
}

/// Long polls for the big cluster, whose every worker is a blocker.
async fn waits(stand: &Stand, report: &mut Report) {
    let (big, count) = (stand.fleet.big(), stand.fleet.size.scaled(500));
    let (service, _) = serve(&stand.server, &["--namespace", &big.namespace]).await;
    let before = steady_memory(&service.process).await;
    let (request, mut connections) =
        (Request::Rest(format!("{}/wait", big.rest_path())).text(&service, ""), Vec::new());
    for _ in 0..count {
        let mut connection = connect(&service).await;
        connection.write_all(request.as_bytes()).await.expect("send a request");
        connections.push(connection);
    }
    let each = steady_memory(&service.process).await.saturating_sub(before) / count as u64;
    assert!(service.get("/metrics").await.text.contains(&format!("streams {count}\n")), "the waits are open");
    let what = format!("Memory of an idle wait for {} Machines, {count} open", big.machines());
    report.row_alone(&what, Bytes(each), Target::AtMost(Bytes(50_000)));
}
