//! Every stream, from connecting until its current state has come.

use std::time::{Duration, Instant};

use crate::fleet::Fleet;
use crate::measure::median;
use crate::report::{Report, Timing};
use crate::stand::Stand;
use crate::subscriber::{Subscriber, Transport};
use crate::support::{Client, text};

const ROUNDS: usize = 5;

struct Case {
    feature: String,
    rest: Option<String>,
    subscription: String,
    /// Comes only near the end of the current state.
    last_words: String,
}

pub async fn measure(stand: &Stand, guarded: &Client, report: &mut Report) {
    let baseline = ("API server GET", plain_get(stand).await);
    for Case { feature, rest, subscription, last_words } in cases(&stand.fleet) {
        let subscription = format!("subscription {{ {subscription} }}");
        for transport in Transport::ALL {
            let target = if let Transport::RestSse = transport { rest.as_ref() } else { Some(&subscription) };
            let Some(target) = target else { continue };
            let mut times = [Vec::new(), Vec::new()];
            for _ in 0..stand.fleet.size.scaled(ROUNDS) {
                for (client, times) in [&*stand.service, guarded].into_iter().zip(&mut times) {
                    let started = Instant::now();
                    times.push(
                        Subscriber::open(client, transport, target).await.until(&last_words).await - started,
                    );
                }
            }
            let [open, guarded] = times.map(|times| median(&times));
            let (feature, interface) = (feature.clone(), transport.name());
            report.timing(Timing { feature, interface, open, guarded: Some(guarded), baseline });
        }
    }
}

/// Reading one Cluster from the API server, on an open connection.
async fn plain_get(stand: &Stand) -> Duration {
    let (kubernetes, path) = (stand.kubernetes(), stand.server.path_of(&stand.fleet.written().objects()[0]));
    let mut times = Vec::new();
    for _ in 0..21 {
        let started = Instant::now();
        kubernetes.get(&path, &[]).await.bytes().await.expect("read a Cluster");
        times.push(started.elapsed());
    }
    median(&times)
}

fn cases(fleet: &Fleet) -> Vec<Case> {
    let case = |feature: &str, rest: Option<String>, subscription: &str, last_words: &str| Case {
        feature: feature.into(),
        rest: rest.map(|query| format!("/api/v1/watch?{query}")),
        subscription: subscription.into(),
        last_words: last_words.into(),
    };
    // Lists are in the order of namespaces, and the big cluster's comes first.
    let ordinary = || fleet.clusters.iter().rev().skip(1);
    let last = &ordinary().next().expect("a fleet has clusters").name;
    let last_deleting = &ordinary().find(|it| it.fault.is_some()).expect("some are deleting").name;
    let mut cases = vec![
        case(
            "Stream of clusters",
            Some("feed=clusters".into()),
            "clusters { changed { health { verdict } name } }",
            last,
        ),
        case(
            "Stream of deletions",
            Some("feed=deletions".into()),
            "deletions { changed { message cluster } }",
            last_deleting,
        ),
        case(
            "Stream of providers",
            Some("feed=providers".into()),
            "providers { name healthy }",
            r#""healthy":true"#,
        ),
    ];
    for cluster in [fleet.stuck_whole(), fleet.big()] {
        let (namespace, name, objects) = (&cluster.namespace, &cluster.name, cluster.objects());
        let of_size = |feature: &str| format!("{feature}, {} Machines", cluster.machines());
        let machines = objects.iter().filter(|it| it["kind"] == "Machine");
        let last_machine = machines.map(|it| text(it, "/metadata/name")).max().expect("it has Machines");
        let state = format!(
            "{} {{ cluster {{ deleting {{ blockers {{ name message }} state }} }} }}",
            cluster.field()
        );
        let changes = format!(
            r#"conditionChanges(namespace: "{namespace}", cluster: "{name}", kind: "Machine") {{ object {{ name }} type current {{ status }} }}"#
        );
        let changes_query = format!("namespace={namespace}&cluster={name}&kind=Machine");
        let wait = format!(
            r#"wait(name: "{name}", namespace: "{namespace}", failWhenStuck: true) {{ blockers {{ name }} outcome }}"#
        );
        cases.extend([
            case(&of_size("Stream of a Cluster"), None, &state, r#""state":"STUCK""#),
            case(&of_size("Stream of Machines' conditions"), Some(changes_query), &changes, last_machine),
            case(&of_size("Wait that ends as stuck"), None, &wait, r#""outcome":"STUCK""#),
        ]);
    }
    cases
}
