//! What tenants cost the API server in access reviews, in a fleet of one Cluster for each of many namespaces.

use std::time::{Duration, Instant};

use futures::future::join_all;

use crate::fleet::{Cluster, Size};
use crate::report::{
    Figure::{Count, PerSecond, Time},
    Report, Target,
};
use crate::stand::serve;
use crate::support::{ApiServer, Client, Recording, relocate, rule};

const TENANTS: usize = 20;
const IDLE: Duration = Duration::from_secs(20);

pub async fn measure(size: Size, report: &mut Report) {
    let (server, count) = (ApiServer::options().audit().start().await, size.scaled(2000).max(100));
    let cluster = Cluster::healthy("team".into(), 0).objects().swap_remove(0);
    let copies = (0..count).map(|number| {
        let mut copy = cluster.clone();
        relocate([&mut copy], "team", &format!("team-{number}"));
        copy
    });
    server.load(Recording::named("clean-teardown").installation().into_iter().cloned().chain(copies)).await;
    let (service, _) = serve(&server, &["--auth", "kubernetes"]).await;
    let mut tenants = Vec::new();
    for namespace in (0..=TENANTS).map(|number| format!("team-{number}")) {
        server.create_namespace(&namespace).await;
        let account = server.service_account(&namespace, "tenant").await;
        server
            .grant(&account, Some(&namespace), &[rule(&["cluster.x-k8s.io"], &["clusters"], &["list"])])
            .await;
        tenants.push(service.with_token(&account.token));
    }
    let reviews = async || {
        // The audit log is written a moment later.
        tokio::time::sleep(Duration::from_millis(500)).await;
        server.requests().iter().filter(|request| request.resource.ends_with("reviews")).count()
    };
    let list =
        async |tenant: &Client| assert_eq!(tenant.get("/api/v1/clusters").await.success()["totalCount"], 1);

    list(&tenants[0]).await;
    let what = format!("Reviews for a tenant's first list among {count} namespaces");
    report.row_alone(&what, Count(reviews().await), Target::AtMost(Count(100)));
    let started = Instant::now();
    join_all(tenants[1..].iter().map(&list)).await;
    let what = format!("First lists of {TENANTS} tenants at once");
    report.row_alone(&what, Time(started.elapsed()), Target::AtMost(Time(Duration::from_secs(2))));

    let mut stream = tenants[0].sse("/api/v1/watch?feed=clusters").await;
    stream.next_json().await;
    let before = reviews().await;
    tokio::time::sleep(IDLE).await;
    let rate = (reviews().await - before) as f64 / IDLE.as_secs_f64();
    report.row_alone(
        "Reviews for an idle tenant's stream",
        PerSecond(rate.ceil()),
        Target::AtMost(PerSecond(10.0)),
    );
}
