//! Every other read, by REST and by GraphQL, one request at a time.

use std::time::Duration;

use serde_json::{Value, json};

use crate::baselines::bare;
use crate::fleet::{Fleet, Size};
use crate::load::Request;
use crate::measure::median;
use crate::report::{Figure, Report, Timing};
use crate::stand::Stand;
use crate::support::{Client, text};

const ROUNDS: usize = 3;
const ROUND: Duration = Duration::from_millis(25);

const CLUSTERS: &str =
    "{ items: nodes { name namespace health { verdict message } machineCount deleting { state } } }";
pub const BLOCKERS: &str =
    "{ state message blockers { kind name cause message remedies { description command } } }";
const MEMBERS: &str = "{ kind name depth finalizers conditions { type status reason message } }";

/// One question, in the interfaces that have it.
pub struct Case {
    feature: String,
    rest: String,
    /// Its one field is shaped like the REST answer, as far as `pointer` goes.
    graphql: Option<String>,
    pointer: String,
    /// The value there, or the length of a list.
    expected: Value,
}

pub fn case(feature: &str, rest: &str, graphql: &str, pointer: &str, expected: impl Into<Value>) -> Case {
    let graphql = (!graphql.is_empty()).then(|| format!("{{ answer: {graphql} }}"));
    Case {
        feature: feature.into(),
        rest: rest.into(),
        graphql,
        pointer: pointer.into(),
        expected: expected.into(),
    }
}

pub async fn measure(stand: &Stand, guarded: &Client, report: &mut Report) {
    for case in fleet_cases(stand).await.into_iter().chain(cluster_cases(&stand.fleet)) {
        case.measure([&stand.service, guarded], stand.fleet.size, report).await;
    }
}

impl Case {
    /// Against a service without access control, and one with it.
    pub async fn measure(&self, [open, guarded]: [&Client; 2], size: Size, report: &mut Report) {
        let graphql = self.graphql.clone().map(Request::Graphql);
        for request in [Request::Rest(self.rest.clone())].into_iter().chain(graphql) {
            let (open, guarded) = (request.prepare(open).await, request.prepare(guarded).await);
            self.check(&open.reply.json);
            self.check(&guarded.reply.json);
            let feature = format!("{} ({})", self.feature, Figure::Bytes(open.reply.text.len() as u64));
            let (_process, client) = bare(&open.reply.text).await;
            let exchanges = [open, guarded, request.prepare(&client).await];
            let mut times = [Vec::new(), Vec::new(), Vec::new()];
            for _ in 0..size.scaled(ROUNDS) {
                for (exchange, times) in exchanges.iter().zip(&mut times) {
                    times.extend(exchange.times(ROUND).await);
                }
            }
            let [open, guarded, baseline] = times.map(|times| median(&times));
            let (interface, baseline) = (request.interface(), ("bare axum", baseline));
            report.timing(Timing { feature, interface, open, guarded: Some(guarded), baseline });
        }
    }

    fn check(&self, reply: &Value) {
        let answer = match reply.pointer("/data/answer") {
            Some(list @ Value::Array(_)) => &json!({ "items": list }),
            answer => answer.unwrap_or(reply),
        };
        let found = answer
            .pointer(&self.pointer)
            .map(|it| it.as_array().map_or(it.clone(), |list| list.len().into()));
        assert_eq!(found.as_ref(), Some(&self.expected), "{}: {:.2000}", self.feature, reply.to_string());
    }
}

async fn fleet_cases(stand: &Stand) -> Vec<Case> {
    let fleet = &stand.fleet;
    let (total, deleting, namespace) =
        (fleet.clusters.len(), fleet.deleting().count(), &fleet.stuck().namespace);
    let in_namespace = fleet.clusters.iter().filter(|it| it.namespace == *namespace);
    let deleting_in_namespace = in_namespace.clone().filter(|it| it.fault.is_some()).count();
    let first_page = stand
        .service
        .query(&format!("{{ clusters(first: {}) {{ pageInfo {{ endCursor }} }} }}", (total - 10).min(1000)))
        .await;
    let cursor = text(&first_page, "/clusters/pageInfo/endCursor");
    let selector = format!("cluster.x-k8s.io/cluster-name={}", fleet.written().name);

    let list = |feature: &str, field: &str, arguments: &[(&str, Value)], count: usize| {
        let plain = |value: &Value| value.as_str().map_or(value.to_string(), |it| it.replace('=', "%3D"));
        let rest: Vec<_> = arguments.iter().map(|(name, value)| format!("{name}={}", plain(value))).collect();
        let graphql: Vec<_> = arguments.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        let selection = match field {
            "clusters" => CLUSTERS.into(),
            "deletions" => format!("{{ items: nodes {BLOCKERS} }}"),
            _ => "{ items: nodes { cluster } }".into(),
        };
        let graphql = format!("{field}({}) {selection}", graphql.join(", "));
        case(feature, &format!("/api/v1/{field}?{}", rest.join("&")), &graphql, "/items", count)
    };
    let (all, of_namespace) = (("first", json!(1000)), ("namespace", json!(namespace)));
    let causes = "commonCauses { cause culprit blockerCount deletions { name } }";
    let providers = "providers { name healthy message deployments { name healthy } }";
    let kinds = stand.listings().await.len();
    // How faults are grouped is for the tests to judge; here every interface must agree.
    let common_causes = stand.service.query("{ commonCauses { cause } }").await["commonCauses"]
        .as_array()
        .expect("a list")
        .len();
    vec![
        list("Clusters, first 10", "clusters", &[("first", json!(10))], 10),
        list(
            "Clusters, 10 after a late cursor",
            "clusters",
            &[("first", json!(10)), ("after", json!(cursor))],
            10,
        ),
        list(
            "Clusters of a namespace",
            "clusters",
            std::slice::from_ref(&of_namespace),
            in_namespace.count(),
        ),
        list("Clusters, largest page", "clusters", std::slice::from_ref(&all), total.min(1000)),
        list("Clusters by label", "clusters", &[("labelSelector", json!(selector))], 1),
        list("Clusters that are deleting", "clusters", &[("deleting", json!(true)), all.clone()], deleting),
        list("Deletions of a namespace", "deletions", &[of_namespace], deleting_in_namespace),
        list("Deletions, all", "deletions", std::slice::from_ref(&all), deleting),
        list("Leftovers", "leftovers", &[all], 0),
        case("Common causes", "/api/v1/common-causes", causes, "/items", common_causes),
        case(
            "Summary",
            "/api/v1/summary",
            "summary { clusters { total } deletions { stuck } }",
            "/deletions/stuck",
            deleting,
        ),
        case("Providers", "/api/v1/providers", providers, "/items", 4),
        case("Coverage", "/api/v1/coverage", "coverage { kind current since }", "/items", kinds),
    ]
}

fn cluster_cases(fleet: &Fleet) -> Vec<Case> {
    let mut cases = Vec::new();
    for cluster in [fleet.stuck_whole(), fleet.big()] {
        let (path, field, machines) = (cluster.rest_path(), cluster.field(), cluster.machines());
        let (namespace, machine) = (&cluster.namespace, cluster.blockers().remove(0).name);
        let of_size = |feature: &str| format!("{feature}, {machines} Machines");
        let object = format!(
            r#"object(kind: "Machine", name: "{machine}", namespace: "{namespace}") {{ name deleting {BLOCKERS} }}"#
        );
        let object_path = format!("/api/v1/namespaces/{namespace}/objects/Machine/{machine}");
        cases.extend([
            case(
                &of_size("Stuck Cluster"),
                &path,
                &format!("{field} {{ deleting {BLOCKERS} }}"),
                "/deleting/blockers",
                cluster.workers,
            ),
            case(
                &of_size("Machines"),
                &format!("{path}/machines"),
                &format!("{field} {{ items: machines {MEMBERS} }}"),
                "/items",
                machines,
            ),
            case(
                &of_size("Tree"),
                &format!("{path}/tree"),
                &format!("{field} {{ items: tree {MEMBERS} }}"),
                "/items",
                cluster.objects().len(),
            ),
            case(&of_size("One Machine"), &object_path, &object, "/name", machine),
            case(
                &of_size("Wait that ends as stuck"),
                &format!("{path}/wait?failWhenStuck=true"),
                "",
                "/outcome",
                "STUCK",
            ),
        ]);
    }
    let (healthy, path) = (fleet.written(), fleet.written().rest_path());
    let risks = format!("{} {{ deletionRisks {{ kind name cause }} }}", healthy.field());
    cases.extend([
        case("Healthy Cluster's deletion risks", &path, &risks, "/deletionRisks", 0),
        case(
            "Wait for a condition that holds",
            &format!("{path}/wait?for=condition%3DAvailable"),
            "",
            "/outcome",
            "MET",
        ),
        case("Wait for a Cluster that is gone", &format!("{path}-gone/wait"), "", "/outcome", "MET"),
    ]);
    cases
}
