//! The status page while the fleet, the service or the API server changes under it.

use serde_json::json;

use super::{HELD, Reader, serving};
use crate::support::*;

#[tokio::test]
async fn a_teardown_goes_from_stuck_to_gone_without_a_reload() {
    let namespace = "browser-teardown";
    let recording = Recording::named(HELD).moved_to(namespace);
    let server = recording.shared_server().await;
    server.replay(recording.trace_until(Mark::Snapshot)).await;
    let service = Service::watching(server, &["-n", namespace, "--stuck-after", "0s"]).await;
    let mut reader = Reader::start("teardown", &service, json!({"namespace": namespace})).await;
    reader.reaches("stuck").await;
    server.replay(recording.trace_from(Mark::Snapshot)).await;
    reader.reaches("gone").await;
    server.load(Recording::named(HELD).moved_to(namespace).objects()).await;
    reader.finishes().await;
}

#[tokio::test]
async fn the_page_reconnects_after_a_restart_and_drops_what_went_meanwhile() {
    let recordings =
        ["browser-stays", "browser-goes"].map(|to| Recording::named("cluster-finalizer").moved_to(to));
    let server = recordings[0].shared_server().await;
    server.load(recordings.iter().flat_map(Recording::objects)).await;
    let mut service = Service::watching(server, &["-n", "browser-stays", "-n", "browser-goes"]).await;
    let mut reader = Reader::start("restart", &service, json!({})).await;
    reader.reaches("connected").await;
    service.terminate().await;
    reader.reaches("disconnected").await;
    server
        .remove(recordings[1].objects().iter().filter(|it| it["metadata"]["namespace"] == "browser-goes"))
        .await;
    service.restart().await;
    reader.finishes().await;
}

#[tokio::test]
async fn a_silent_connection_counts_as_lost() {
    let (service, _file) = serving(Recording::named(HELD).objects(), &[]).await;
    let mut reader = Reader::start("silence", &service, json!({})).await;
    reader.reaches("connected").await;
    service.process.signal("STOP");
    reader.reaches("disconnected").await;
    service.process.signal("CONT");
    reader.finishes().await;
}

#[tokio::test]
async fn the_page_says_when_the_service_has_lost_its_api_server() {
    let mut server = ApiServer::start().await;
    server.load(Recording::named(HELD).objects()).await;
    let (open, guarded) =
        tokio::join!(Service::watching(&server, &[]), Service::watching(&server, &["--auth=kubernetes"]));
    let arguments = json!({"admin": server.admin_token(), "guardedUrl": guarded.url()});
    let mut reader = Reader::start("outage", &open, arguments).await;
    reader.reaches("current").await;
    server.kill();
    reader.finishes().await;
}

#[tokio::test]
async fn a_forced_removal_never_reads_as_nothing_left() {
    let namespace = "browser-forced";
    let recording = Recording::named("paused-cluster").moved_to(namespace);
    let server = recording.shared_server().await;
    server.load(recording.objects()).await;
    let service = Service::watching(server, &["-n", namespace]).await;
    let mut reader = Reader::start("forcedRemoval", &service, json!({"namespace": namespace})).await;
    reader.reaches("watching").await;
    server.remove([recording.object("Cluster", "prod")]).await;
    reader.finishes().await;
}

#[tokio::test]
async fn the_menu_and_the_focus_hold_while_rows_go_and_move() {
    let namespaces = ["browser-row-a", "browser-row-b", "browser-row-c"];
    let recordings = namespaces.map(|to| Recording::named("cluster-finalizer").moved_to(to));
    let server = recordings[0].shared_server().await;
    let clusters = recordings.each_ref().map(|recording| recording.object("Cluster", "prod"));
    server.load(clusters).await;
    let args = [namespaces.map(|it| ["-n", it]).as_flattened(), &["--stuck-after=0s"]].concat();
    let service = Service::watching(server, &args).await;
    let mut reader = Reader::start("changingFleet", &service, json!({"namespaces": namespaces})).await;
    reader.reaches("in the menu").await;
    server.remove([clusters[0]]).await;
    reader.reaches("on a row").await;
    // The oldest deletion is the top row.
    let mut older = clusters[2].clone();
    older["metadata"]["deletionTimestamp"] = json!("2020-01-01T00:00:00Z");
    server.load([older]).await;
    reader.finishes().await;
}
