//! Past a limit comes a quick, clear refusal, in bounded memory, while others are still answered.

mod deadlines;

use std::time::{Duration, Instant};

use async_graphql::parser::{
    parse_schema,
    types::{TypeKind, TypeSystemDefinition},
};
use capi_status::{
    api::limits,
    fleet::MAX_PAGE_SIZE,
    source::files::{MAX_ALIAS_BYTES, MAX_FILE_BYTES},
};
use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::TcpStream,
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{Message, client::IntoClientRequest},
};

use crate::{
    conformance::node,
    metrics::scrape,
    support::{Client, Flavour, Recording, Service, eventually, eventually_eq, healthy_cluster, text},
};

/// What the demo may ever take while it refuses, as docs/security.md states.
const MEMORY_CAP: u64 = 160 << 20;
const SUBSCRIPTION: &str = "subscription { deletions { initial } }";

async fn assert_unharmed(service: &Service) {
    assert!(
        service.query("{ deletions { totalCount } }").await["deletions"]["totalCount"].as_u64() > Some(0)
    );
    #[cfg(target_os = "linux")]
    {
        let status = std::fs::read_to_string(format!("/proc/{}/status", service.process.pid())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")).unwrap();
        let peak = peak.trim().parse::<u64>().unwrap() << 10;
        println!("peak memory: {} MiB", peak >> 20);
        assert!(peak < MEMORY_CAP);
    }
}

/// The first try that takes under a second, since a loaded machine can hold up any one.
async fn within_a_second<T>(what: &str, mut attempt: impl AsyncFnMut() -> T) -> T {
    eventually(what, async || {
        let (start, outcome) = (Instant::now(), attempt().await);
        let took = start.elapsed();
        if took < Duration::from_secs(1) { Ok(outcome) } else { Err(format!("{took:?}")) }
    })
    .await
}

async fn connect(client: &Client) -> TcpStream {
    TcpStream::connect(client.url().split_once("://").unwrap().1).await.unwrap()
}

/// What arrives until the connection ends.
async fn rest_of(mut connection: impl AsyncReadExt + Unpin) -> String {
    let mut bytes = Vec::new();
    let _ = connection.read_to_end(&mut bytes).await;
    String::from_utf8_lossy(&bytes).into()
}

/// Sends all of the request before it reads, as most clients do, although the refusal comes earlier.
async fn exchange(client: &Client, request: &str) -> String {
    let mut connection = connect(client).await;
    match connection.write_all(request.as_bytes()).await {
        Ok(()) => rest_of(connection).await,
        Err(error) => error.to_string(),
    }
}

fn post(length: usize, body: &str) -> String {
    format!(
        "POST /graphql HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\ncontent-type: application/json\r\ncontent-length: {length}\r\n\r\n{body}"
    )
}

/// An acknowledged socket that can send anything.
async fn raw_socket(client: &Client) -> WebSocketStream<TcpStream> {
    acknowledged(connect(client).await).await
}

async fn acknowledged<S: AsyncRead + AsyncWrite + Unpin>(connection: S) -> WebSocketStream<S> {
    let mut socket = upgraded(connection).await;
    socket.send(Message::text(r#"{"type":"connection_init"}"#)).await.unwrap();
    assert!(socket.next().await.unwrap().unwrap().to_string().contains("connection_ack"));
    socket
}

async fn upgraded<S: AsyncRead + AsyncWrite + Unpin>(connection: S) -> WebSocketStream<S> {
    let mut request = "ws://localhost/graphql".into_client_request().unwrap();
    request.headers_mut().insert("sec-websocket-protocol", "graphql-transport-ws".parse().unwrap());
    tokio_tungstenite::client_async(request, connection).await.unwrap().0
}

/// The code that the server closes a socket with after these messages.
async fn close_code(client: &Client, messages: Vec<Message>) -> Option<u16> {
    let (mut sink, stream) = raw_socket(client).await.split();
    let mut codes = Box::pin(stream.filter_map(async |message| match message {
        Ok(Message::Close(frame)) => frame.map(|frame| frame.code.into()),
        _ => None,
    }));
    let mut messages = futures::stream::iter(messages).map(Ok);
    tokio::join!(codes.next(), sink.send_all(&mut messages)).0
}

fn subscribe(id: &str, payload: &str) -> Message {
    Message::text(format!(r#"{{"type":"subscribe","id":"{id}","payload":{payload}}}"#))
}

fn numbered(count: usize, write: impl Fn(usize) -> String) -> String {
    (0..count).map(write).collect::<Vec<_>>().join(" ")
}

fn nested(open: &str, close: &str) -> String {
    format!("{}1{}", open.repeat(10_000), close.repeat(10_000))
}

#[tokio::test]
async fn costly_queries_are_refused_on_every_transport() {
    let bomb = numbered(40, |n| format!("fragment F{n} on Query {{ ...F{0} ...F{0} ...F{0} }}", n + 1));
    let selections = "selections and arguments";
    let cases = [
        (format!("{{ ...F0 }} {bomb}"), selections),
        (format!("{{ __typename }} {bomb}"), "never used"),
        ("{ ...A } fragment A on Query { ...B } fragment B on Query { ...A }".into(), "spread each other"),
        (format!("{{ cluster(name: {}) {{ uid }} }}", nested("[", "]")), "levels of nesting"),
        (
            format!(r#"{{ cluster(name: "{}" a: {}) }}"#, "]".repeat(10_000), nested("[", "]")),
            "levels of nesting",
        ),
        (nested("{a", "}"), "levels of nesting"),
        (format!("{{ __typename }} #{}", "x".repeat(limits::QUERY_BYTES)), "bytes"),
        (format!("{{ {} }}", numbered(31, |n| format!("a{n}: __typename"))), "30 aliases"),
        (
            format!("{{ clusters {{ nodes {{ conditions {{ {}: type }} }} }} }}", "a".repeat(30_000)),
            "in an alias",
        ),
        (format!("{{ __typename {} }}", "@skip(if: false) ".repeat(1000)), selections),
        (format!("{{ a: cluster({}) a: summary }}", numbered(2000, |n| format!("a{n}: 1"))), selections),
        (format!("{{ cluster(name: [{}]) {{ uid }} }}", "$a ".repeat(5000)), "no argument takes a list"),
        (
            format!("{{ deletions {{ nodes {{ blockers {{ {} }} }} }} }}", "message ".repeat(900)),
            "of one field",
        ),
        (
            format!(
                "{{ clusters {{ nodes {{ {} }} }} }}",
                numbered(4, |n| format!("a{n}: tree {{ uid uid uid }}"))
            ),
            "of one field",
        ),
        (format!("{{ {} }}", "summary { leftovers } ".repeat(11)), "of one field"),
        (
            format!(
                r#"{{ __type(name: "__Type") {{ {} name {} }} }}"#,
                "fields { type { ofType { ofType { ".repeat(5),
                "}".repeat(20)
            ),
            "a type's fields",
        ),
        ("{ clusters(first: 1001) { totalCount } }".into(), "from 0 to 1000"),
        (
            format!(r#"{{ clusters(labelSelector: "{}b") {{ totalCount }} }}"#, "a,".repeat(3000)),
            "longer than",
        ),
        ("query ($a: String) { cluster(name: $a) { uid } }".into(), "longer than"),
        ("query ($b: String) { cluster(name: $b) { uid } }".into(), "no argument takes a list"),
    ];
    let service = Service::start(&["--demo"]).await;
    let mut socket = service.graphql_socket().await;
    for (query, words) in cases {
        let payload =
            json!({"query": query, "variables": {"a": "a".repeat(limits::VALUE_BYTES + 1), "b": [1]}});
        let errors = within_a_second(words, async || {
            socket.send(json!({"type": "subscribe", "id": "1", "payload": payload})).await;
            let (mut by_socket, _complete) = (socket.next().await.unwrap(), socket.next().await);
            [
                service.post("/graphql", &payload).await.json["errors"].take(),
                by_socket["payload"]["errors"].take(),
            ]
        });
        for errors in errors.await {
            assert!(text(&errors, "/0/message").contains(words), "{words}: {errors}");
            assert!(matches!(text(&errors, "/0/extensions/code"), "TOO_LARGE" | "BAD_REQUEST"), "{errors}");
        }
    }
    let unknown = format!("{{ {} }}", numbered(900, |n| format!("a{n}")));
    assert_eq!(
        service.graphql(&unknown, json!({})).await.json["errors"].as_array().unwrap().len(),
        limits::ERRORS
    );
    for path in ["/api/v1/clusters?first=1001", "/api/v1/namespaces/a/clusters/b/wait?timeout=25h"] {
        assert_eq!(service.get(path).await.status, 400, "{path}");
    }
    assert_unharmed(&service).await;
}

#[tokio::test]
async fn huge_and_deep_messages_are_refused() {
    let service = Service::start(&["--demo"]).await;
    let with_variable =
        |value: String| format!(r#"{{"query":"{{__typename}}","variables":{{"a":{value}}}}}"#);
    let huge = with_variable(format!("\"{}\"", "a".repeat(10 << 20)));
    let deep = [with_variable(nested("[", "]")), with_variable(nested(r#"{"a":"#, "}"))];
    let chunked = post(0, &format!("{:x}\r\n{huge}\r\n0\r\n\r\n", huge.len()))
        .replace("content-length: 0", "transfer-encoding: chunked");
    let get =
        |rest: String| format!("GET /graphql?query=a{rest}\r\nhost: localhost\r\nconnection: close\r\n\r\n");
    for (request, status) in [
        (post(huge.len(), &huge), 413),
        (chunked, 413),
        (post(deep[0].len(), &deep[0]), 400),
        (post(deep[1].len(), &deep[1]), 400),
        (get(format!("&variables=%7B%22a%22:{}%7D HTTP/1.1", nested("[", "]"))), 400),
        (get(format!(" HTTP/1.1\r\nx: {}", "a".repeat(2 * limits::HEADER_BYTES))), 431),
    ] {
        let reply = within_a_second("a refusal", async || exchange(&service, &request).await).await;
        assert!(reply.starts_with(&format!("HTTP/1.1 {status}")), "{status}: {reply}");
    }
    let operations =
        (0..1000).map(|id| subscribe(&id.to_string(), &json!({"query": SUBSCRIPTION}).to_string()));
    for (messages, code) in [
        (vec![subscribe("1", &huge)], 1009),
        (vec![subscribe("1", &deep[0])], 4400),
        (vec![subscribe("1", &deep[1])], 4400),
        (vec![Message::Ping(Default::default()); 1000], 4429),
        (operations.collect(), 4429),
    ] {
        let seen =
            within_a_second("a close frame", async || close_code(&service, messages.clone()).await).await;
        assert_eq!(seen, Some(code));
    }
    assert_unharmed(&service).await;
}

#[tokio::test]
async fn operations_per_socket_are_counted_and_given_back() {
    let service = Service::start(&["--demo"]).await;
    let mut socket = service.graphql_socket().await;
    for id in 0..limits::OPERATIONS_PER_SOCKET {
        socket.subscribe(&id.to_string(), "subscription { providers { __typename } }").await;
        socket.next_data().await;
    }
    socket.subscribe("extra", SUBSCRIPTION).await;
    assert_eq!(
        socket.next().await.unwrap()["payload"]["errors"][0]["extensions"]["code"],
        "TOO_MANY_STREAMS"
    );
    socket.send(json!({"type": "complete", "id": "0"})).await;
    socket.subscribe("again", SUBSCRIPTION).await;
    while socket.next().await.unwrap()["payload"]["data"]["deletions"]["initial"] != true {}
    assert_unharmed(&service).await;
}

#[tokio::test]
async fn streams_are_counted_for_each_caller_across_transports() {
    let server = Flavour::Current.server().await;
    let service =
        Service::watching(server, &["--demo", "--auth", "kubernetes", "--max-streams-per-caller", "2"]).await;
    let account = server.service_account("default", "limits").await;
    server
        .grant(&account, None, &[crate::support::rule(&["cluster.x-k8s.io"], &["clusters"], &["list"])])
        .await;
    let (busy, other) = (service.with_token(&account.token), service.with_token(server.admin_token()));
    let wait = "/api/v1/namespaces/control-plane-infra-finalizer/clusters/prod/wait?for=condition=Never";
    let quick_wait = format!("{wait}&timeout=0s");

    let mut socket = busy.graphql_socket().await;
    socket.subscribe("1", SUBSCRIPTION).await;
    tokio::select! {
        reply = busy.get(wait) => panic!("{reply:?}"),
        () = async {
            eventually_eq(2.0, async || scrape(&service).await["streams"]).await;
            let refused = busy.get(&quick_wait).await;
            assert_eq!((refused.status, refused.header("retry-after")), (429, "1"));
            assert_eq!(busy.get("/api/v1/summary").await.status, 200);
            assert_eq!(other.get(&quick_wait).await.status, 412);
        } => {}
    }
    // Hanging up on the long poll gives its place back.
    eventually_eq(412, async || busy.get(&quick_wait).await.status).await;
}

#[tokio::test]
async fn connections_are_capped_and_a_websocket_counts_as_one() {
    let service = Service::start(&["--demo", "--max-connections", "4"]).await;
    let mut sockets = vec![raw_socket(&service).await, raw_socket(&service).await];
    let (_one, _another) = (service.sse("/api/v1/watch").await, raw_socket(&service).await);
    let refusal = within_a_second("a refusal", async || rest_of(connect(&service).await).await).await;
    assert!(refusal.starts_with("HTTP/1.1 503") && refusal.ends_with("too many connections\n"), "{refusal}");
    sockets.pop();
    eventually_eq(true, async || service.answers("/api/v1/summary").await).await;
}

/// A selection of every field of a type, all the way down.
fn every_field(types: &[TypeSystemDefinition], name: &str) -> String {
    let object = types.iter().find_map(|definition| match definition {
        TypeSystemDefinition::Type(it)
            if it.node.name.node == name
                && let TypeKind::Object(object) = &it.node.kind =>
        {
            Some(object)
        }
        _ => None,
    });
    let fields = object.into_iter().flat_map(|object| &object.fields).map(|field| {
        let of_type = field.node.ty.to_string().replace(['[', ']', '!'], "");
        format!("{} {}", field.node.name, every_field(types, &of_type))
    });
    object.map_or(String::new(), |_| format!("{{ {} }}", fields.collect::<Vec<_>>().join(" ")))
}

#[tokio::test]
async fn introspection_and_a_full_tree_of_500_machines_fit_but_many_trees_do_not() {
    let mut objects = healthy_cluster();
    let worker: Vec<_> = objects
        .iter()
        .filter(|it| text(it, "/metadata/name").ends_with("jw9kr"))
        .map(Value::to_string)
        .collect();
    let copies = (13..500).flat_map(|n| worker.iter().map(move |json| json.replace("jw9kr", &n.to_string())));
    objects.extend(copies.map(|json| serde_json::from_str::<Value>(&json).unwrap()));
    objects.extend(Recording::named("clean-teardown").installation().into_iter().cloned());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, Value::from(objects).to_string()).unwrap();
    let service = Service::start(&["--from-file", file.path().to_str().unwrap()]).await;

    let schema = service.query(node(&["introspection.js"]).await.success()).await;
    assert_eq!(schema["__schema"]["queryType"]["name"], "Query");
    let types = parse_schema(capi_status::api::graphql::sdl()).unwrap().definitions;
    let all = service.query(&format!("{{ cluster {} }}", every_field(&types, "Cluster"))).await;
    assert_eq!(all["cluster"]["machines"].as_array().unwrap().len(), 500);
    assert!(all["cluster"]["tree"].as_array().unwrap().len() > 1500);

    let repeated =
        format!("{{ cluster {{ tree {{ conditions {{ {} }} }} }} }}", "message ".repeat(limits::REPEATS));
    let aliased =
        format!("{{ {} }}", numbered(30, |n| format!("a{n}: clusters {{ nodes {{ tree {{ depth }} }} }}")));
    for query in [repeated, aliased] {
        let reply = within_a_second("a refusal", async || service.graphql(&query, json!({})).await).await;
        assert_eq!(reply.json["errors"][0]["extensions"]["code"], "TOO_LARGE");
    }
}

#[test]
fn the_documented_limits_are_those_in_force() {
    let kib = |bytes: usize| format!("{} KiB", bytes >> 10);
    let seconds = |time: Duration| format!("{} s", time.as_secs());
    let in_force = [
        kib(limits::HEADER_BYTES),
        kib(limits::BODY_BYTES),
        kib(limits::QUERY_BYTES),
        limits::DEPTH.to_string(),
        limits::SELECTIONS.to_string(),
        limits::ALIASES.to_string(),
        format!("{} bytes", limits::ALIAS_BYTES),
        limits::REPEATS.to_string(),
        limits::INTROSPECTED_FIELD_LISTS.to_string(),
        kib(limits::VALUE_BYTES),
        format!("{} bytes", limits::NAME_BYTES),
        limits::OBJECTS.to_string(),
        seconds(limits::WAIT_FOR_TURN),
        format!("{} MiB", limits::UNSENT_BYTES_PER_CALLER >> 20),
        format!("{} MiB", limits::UNSENT_BYTES >> 20),
        limits::ERRORS.to_string(),
        MAX_PAGE_SIZE.to_string(),
        limits::OPERATIONS_PER_SOCKET.to_string(),
        limits::OPERATIONS_PER_SOCKET.to_string(),
        limits::STREAMS_PER_CALLER.to_string(),
        limits::STREAMS_WITHOUT_AUTH.to_string(),
        limits::CONNECTIONS.to_string(),
        seconds(limits::HANDSHAKE),
        seconds(limits::STALLED_WRITE),
        format!("{} h", limits::LONGEST_WAIT.as_secs() / 3600),
        format!("{} MiB", MAX_FILE_BYTES >> 20),
        format!("{} MiB", MAX_ALIAS_BYTES >> 20),
    ];
    let (_, section) = include_str!("../../docs/security.md").split_once("## Limits").unwrap();
    let rows = section
        .lines()
        .skip_while(|line| !line.starts_with("|---"))
        .skip(1)
        .map_while(|row| row.split('|').nth(2));
    assert_eq!(rows.map(|value| value.trim().replace(',', "")).collect::<Vec<_>>(), in_force);
    assert!(section.contains(&format!("under {} MiB", MEMORY_CAP >> 20)));
}
