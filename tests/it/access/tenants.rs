//! A tenant of one namespace learns nothing about another, through any entry point.

use std::collections::BTreeSet;

use async_graphql::parser::{
    parse_schema,
    types::{TypeKind, TypeSystemDefinition},
};
use capi_status::api::{graphql, rest};
use http::{Method, header};
use serde_json::{Value, json};

use super::{cluster, deleting, guarded, machine, may, tenant};
use crate::support::{Client, Flavour, GraphqlSocket, Reply, Sse, eventually_eq};

/// It sorts before the tenant's own, so whatever shows it does so in its first message.
const ALIEN: &str = "access-alien";
const HOME: &str = "access-home";

/// Each entry point with the ways to ask it: a GraphQL field's arguments and selection, or a REST path's query.
/// `{namespace}` is the other tenant's. Both have a Cluster `prod`; only the other has anything called `secret`.
#[rustfmt::skip]
const ROWS: &[(&str, &[&str])] = &[
    ("query cluster", &[r#"(namespace: "{namespace}", name: "prod") { uid }"#, r#"(namespace: "{namespace}") { uid }"#, r#"(name: "prod") { uid }"#, r#"(name: "secret") { uid }"#, "{ uid }"]),
    ("query clusters", &[r#"(namespace: "{namespace}") { totalCount }"#, "{ totalCount gaps nodes { uid } }", "(first: 1) { pageInfo { hasNextPage endCursor } }", r#"(after: "WyJhIiwiYSJd", deleting: true) { totalCount nodes { uid } }"#]),
    ("query deletions", &[r#"(namespace: "{namespace}") { totalCount }"#, "{ totalCount nodes { message } }", r#"(cluster: "prod") { totalCount }"#]),
    ("query object", &[r#"(namespace: "{namespace}", kind: "Machine", name: "secret") { uid }"#, r#"(kind: "Machine", name: "secret") { uid }"#, r#"(kind: "clusters", name: "prod") { uid }"#]),
    ("query explain", &[r#"(namespace: "{namespace}", name: "lost") { doubt }"#, r#"(name: "lost") { leftovers { totalCount } }"#, r#"(name: "prod") { cluster { uid } }"#, r#"(kind: "Machine", name: "secret") { member { uid } }"#]),
    ("query leftovers", &[r#"(namespace: "{namespace}") { totalCount }"#, "{ totalCount nodes { cluster } }", r#"(cluster: "lost") { totalCount }"#]),
    ("query commonCauses", &[r#"(namespace: "{namespace}") { culprit }"#, "{ culprit blockerCount deletions { namespace } }"]),
    ("query summary", &[r#"(namespace: "{namespace}") { leftovers }"#, "{ leftovers gaps clusters { total } deletions { total } }"]),
    ("query search", &[r#"(namespace: "{namespace}", text: "prod") { cluster }"#, r#"(text: "secret") { cluster }"#, r#"(text: "prod") { object { namespace name } }"#]),
    ("query recordedAt", &[""]),
    ("query providers", &["{ name }"]),
    ("query coverage", &[r#"(namespace: "{namespace}") { malformed { message } }"#, "{ kind namespace malformed { object { name } } }"]),
    ("subscription cluster", &[r#"(namespace: "{namespace}", name: "prod") { gone }"#, r#"(name: "secret") { gone }"#, r#"(name: "prod") { cluster { uid } }"#]),
    ("subscription conditionChanges", &[r#"(namespace: "{namespace}") { cluster }"#, r#"(namespace: "{namespace}", cluster: "prod") { cluster }"#, r#"(kind: "Cluster") { object { namespace name } }"#]),
    ("subscription clusters", &[r#"(namespace: "{namespace}") { changed { uid } }"#, "{ changed { uid } removed { namespace } summary { clusters { total } } }"]),
    ("subscription deletions", &[r#"(namespace: "{namespace}") { changed { message } }"#, "{ changed { target { namespace name } } removed { namespace } }"]),
    ("subscription providers", &["{ name }"]),
    ("subscription wait", &[r#"(namespace: "{namespace}", name: "prod") { outcome }"#, r#"(namespace: "{namespace}", kind: "Machine", name: "secret") { outcome }"#]),
    ("/api/v1/clusters", &["?namespace={namespace}", "", "?first=0&deleting=true"]),
    ("/api/v1/deletions", &["?namespace={namespace}", "", "?cluster=prod"]),
    ("/api/v1/leftovers", &["?namespace={namespace}", "", "?cluster=lost"]),
    ("/api/v1/common-causes", &["?namespace={namespace}", ""]),
    ("/api/v1/summary", &["?namespace={namespace}", ""]),
    ("/api/v1/coverage", &["?namespace={namespace}", ""]),
    ("/api/v1/providers", &[""]),
    ("/api/v1/snapshot", &["?namespace={namespace}", "?namespace={namespace}&cluster=prod", ""]),
    ("/api/v1/explain", &["?namespace={namespace}&name=prod", "?namespace={namespace}&kind=Machine&name=secret", "?name=prod", "?name=lost", "?kind=Machine&name=secret"]),
    ("/api/v1/objects", &["?kind=Cluster&name=prod", "?kind=Cluster&name=lost", "?kind=Machine&name=secret"]),
    ("/api/v1/watch", &["?namespace={namespace}", "?namespace={namespace}&cluster=prod", "?namespace={namespace}&feed=clusters", "?namespace={namespace}&feed=deletions", "", "?feed=clusters", "?feed=deletions", "?feed=providers"]),
    ("/api/v1/namespaces/{namespace}/clusters/{name}", &[""]),
    ("/api/v1/namespaces/{namespace}/clusters/{name}/machines", &[""]),
    ("/api/v1/namespaces/{namespace}/clusters/{name}/tree", &[""]),
    ("/api/v1/namespaces/{namespace}/clusters/{name}/wait", &["?timeout=0s", "?timeout=0s&leftovers=true", "?timeout=0s&for=condition=Ready"]),
    ("/api/v1/namespaces/{namespace}/objects/{kind}/{name}", &[""]),
    ("/api/v1/namespaces/{namespace}/objects/{kind}/{name}/wait", &["?timeout=0s"]),
    ("/api/v1/namespaces/{namespace}/objects/{kind}/{name}/workload", &[""]),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Transport {
    Get,
    Events,
    Post,
    GraphqlEvents,
    Socket,
}

#[derive(Debug)]
struct Ask {
    transport: Transport,
    text: String,
}

fn asks() -> Vec<Ask> {
    use Transport::*;
    let mut asks = Vec::new();
    for (entry, way) in ROWS.iter().flat_map(|(entry, ways)| ways.iter().map(move |way| (entry, way))) {
        let (text, transports): (_, &[_]) = match entry.split_once(' ') {
            Some(("query", field)) => (format!("{{ {field} {way} }}"), &[Post, GraphqlEvents, Socket]),
            Some((_, field)) => (format!("subscription {{ {field} {way} }}"), &[GraphqlEvents, Socket]),
            None if entry.ends_with("/watch") => (format!("{entry}{way}"), &[Events]),
            None if entry.ends_with("/wait") => (format!("{entry}{way}"), &[Get, Events]),
            None => (format!("{entry}{way}"), &[Get]),
        };
        let text =
            text.replace("{namespace}", ALIEN).replace("{kind}", "Machine").replace("{name}", "secret");
        asks.extend(transports.iter().map(|&transport| Ask { transport, text: text.clone() }));
    }
    asks
}

enum Answer {
    Whole(Reply),
    Events(Sse),
    Socket(Box<GraphqlSocket>),
}

impl Ask {
    async fn put(&self, client: &Client) -> Answer {
        match self.transport {
            Transport::Get => Answer::Whole(client.get(&self.text).await),
            Transport::Post => Answer::Whole(client.graphql(&self.text, json!({})).await),
            Transport::GraphqlEvents => Answer::Events(client.graphql_sse(&self.text).await),
            Transport::Events => {
                let request =
                    || client.request(Method::GET, &self.text).header(header::ACCEPT, "text/event-stream");
                if request().send().await.unwrap().status().is_success() {
                    Answer::Events(client.sse(&self.text).await)
                } else {
                    Answer::Whole(Reply::to(request()).await)
                }
            }
            Transport::Socket => {
                let mut socket = client.graphql_socket().await;
                socket.subscribe("1", &self.text).await;
                Answer::Socket(Box::new(socket))
            }
        }
    }

    fn is_forbidden(&self) -> bool {
        [ALIEN, "providers", "snapshot"].iter().any(|word| self.text.contains(word))
    }
}

impl Answer {
    async fn next(&mut self) -> String {
        match self {
            Self::Whole(reply) => format!("{} {}", reply.status, reply.text),
            Self::Events(events) => events.next_json().await.to_string(),
            Self::Socket(socket) => socket.next().await.unwrap().to_string(),
        }
    }
}

async fn first_answers<'a>(client: &Client, asks: impl IntoIterator<Item = &'a Ask>) -> Vec<String> {
    let mut answers = Vec::new();
    for ask in asks {
        answers.push(ask.put(client).await.next().await);
    }
    answers
}

#[test]
fn every_entry_point_has_a_row() {
    let mut entry_points: BTreeSet<_> = rest::document().paths.paths.into_keys().collect();
    for definition in parse_schema(graphql::sdl()).unwrap().definitions {
        if let TypeSystemDefinition::Type(it) = definition
            && let TypeKind::Object(object) = it.node.kind
            && let root @ ("query" | "subscription" | "mutation") = &*it.node.name.node.to_lowercase()
        {
            entry_points.extend(object.fields.iter().map(|field| format!("{root} {}", field.node.name)));
        }
    }
    assert_eq!(entry_points, ROWS.iter().map(|(entry, _)| entry.to_string()).collect());
}

#[tokio::test]
async fn a_tenant_gets_the_same_answers_whatever_is_in_another_namespace() {
    let server = Flavour::Current.server().await;
    let account = tenant(server, HOME, &[may("list"), may("get")]).await;
    server.load([cluster(HOME, "prod"), machine(HOME, "prod", "prod-1")]).await;
    let mut malformed = machine(ALIEN, "secret", "malformed");
    malformed["status"]["conditions"] = "not a list".into();
    let aliens = [
        deleting(cluster(ALIEN, "prod"), "secret.example.com/hold"),
        cluster(ALIEN, "secret"),
        machine(ALIEN, "secret", "secret"),
        machine(ALIEN, "lost", "leftover"),
        malformed,
    ];
    let service = guarded(server, &["-n", HOME, "-n", ALIEN]).await;
    let (tenant, admin) = (service.with_token(&account.token), service.with_token(server.admin_token()));
    let until_the_admin_counts = async |expected: Value| {
        let query = format!(
            r#"{{ summary(namespace: "{ALIEN}") {{ leftovers clusters {{ total }} }} object(kind: "Machine", name: "malformed") {{ name }} }}"#
        );
        eventually_eq(expected, async || {
            let answer = admin.graphql(&query, json!({})).await.json["data"].take();
            json!([
                answer["summary"]["clusters"]["total"],
                answer["summary"]["leftovers"],
                answer["object"]["name"]
            ])
        })
        .await
    };

    let asks = asks();
    for (ask, answer) in
        asks.iter().filter(|ask| ask.transport == Transport::Get).map(|ask| (ask, service.get(&ask.text)))
    {
        assert_eq!(answer.await.status, 401, "{ask:?}");
    }
    server.remove(&aliens).await;
    until_the_admin_counts(json!([0, 0, null])).await;
    let without = first_answers(&tenant, &asks).await;
    server.load(&aliens).await;
    until_the_admin_counts(json!([2, 1, "malformed"])).await;
    let (with, of_admin) = (first_answers(&tenant, &asks).await, first_answers(&admin, &asks).await);
    for ((ask, with), without) in asks.iter().zip(&with).zip(&without) {
        assert_eq!(with, without, "{ask:?}");
    }
    for ((ask, answer), of_admin) in asks.iter().zip(&with).zip(&of_admin) {
        assert_eq!(answer.contains(r#""code":"FORBIDDEN""#), ask.is_forbidden(), "{ask:?}: {answer}");
        assert!(ask.text.contains(ALIEN) || !answer.contains(ALIEN), "{ask:?}: {answer}");
        let had_something_to_hide =
            answer != of_admin && !of_admin.contains("FORBIDDEN") && !of_admin.contains("BAD_REQUEST");
        let is_the_same_for_all = ask.text.contains("recordedAt");
        assert!(had_something_to_hide || is_the_same_for_all, "{ask:?}: {of_admin}");
    }

    // Nor do the fleet's streams tell of a change there: the tenant's own, which comes later, is their next news.
    let mut streams = Vec::new();
    let is_fleet_stream = |ask: &&Ask| {
        !ask.is_forbidden()
            && !ask.text.contains("{ cluster (")
            && (ask.text.contains("/watch") || ask.text.starts_with("subscription"))
    };
    for ask in asks.iter().filter(is_fleet_stream) {
        let mut stream = ask.put(&tenant).await;
        stream.next().await;
        streams.push((ask, stream));
    }
    assert_eq!(streams.len(), 9);
    server.remove(&aliens).await;
    until_the_admin_counts(json!([0, 0, null])).await;
    server.load([deleting(cluster(HOME, "marker"), "example.com/hold")]).await;
    for (ask, mut stream) in streams {
        let mut message = String::new();
        while !message.contains("marker") {
            message = stream.next().await;
            assert!(!message.contains(ALIEN), "{ask:?}: {message}");
        }
    }
}
