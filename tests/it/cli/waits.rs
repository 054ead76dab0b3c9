//! `wait`: its exit codes, and what it lives through.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    time::timeout,
};

use super::{Mode, assert_fails, assert_mentions, load, load_held_cluster, members, until_it_says};
use crate::support::{ApiServer, Client, Recording, Service, eventually, run};

const HELD: &str = "held by finalizer inventory.example.com/deregister";

#[tokio::test]
async fn it_exits_0_once_the_cluster_is_gone() {
    let (server, cluster) = load_held_cluster("cli-gone").await;
    let mut waits = Vec::new();
    for mode in Mode::both().await {
        let mut wait = mode.command("wait prod -n cli-gone -o json").spawn();
        until_it_says(&mut wait, HELD).await;
        waits.push(wait);
    }
    server.remove([&cluster]).await;
    for mut wait in waits {
        let output = wait.finish().await;
        output.success();
        assert_eq!(
            (&output.json()["outcome"], &output.json()["uid"]),
            (&json!("MET"), &cluster["metadata"]["uid"])
        );
        assert_eq!(output.stderr.matches(HELD).count(), 1, "one line per change: {output:?}");
    }
}

#[tokio::test]
async fn it_exits_0_for_a_condition_and_for_what_never_existed() {
    for mode in Mode::both().await {
        let ready = mode.run("wait machine/prod-pbsl8-6gfs6 -n several-blockers --for condition=Ready").await;
        assert_mentions(ready.success(), &["Done: Ready of Machine prod-pbsl8-6gfs6 is True"]);
        assert_mentions(mode.run("wait cli-nowhere").await.success(), &["never seen"]);
    }
}

#[tokio::test]
async fn it_exits_1_when_a_forgotten_namespace_would_pass_for_gone() {
    for mode in Mode::both().await {
        let output = mode.run("wait machine/prod-pbsl8-6gfs6").await;
        assert_fails(
            &output,
            1,
            &["not seen in namespace default", "there is a machine prod-pbsl8-6gfs6", "-n"],
        );
        assert_fails(&mode.run("wait prod").await, 1, &["there is a Cluster prod in namespaces"]);
    }
}

#[tokio::test]
async fn with_must_exist_a_typo_is_an_error() {
    let modes = Mode::both().await;
    for mode in &modes {
        for goal in ["deleted", "ready"] {
            let output = mode.run(&format!("wait paused-cluster/prdo --must-exist --for {goal}")).await;
            assert_fails(&output, 1, &["there is no Cluster paused-cluster/prdo"]);
        }
        assert_fails(
            &mode.run("wait prod --must-exist").await,
            1,
            &["there is a Cluster prod in namespaces"],
        );
    }
    let service = Client::new(modes[1].url(), None);
    let reply = service.get("/api/v1/namespaces/paused-cluster/clusters/prdo/wait?mustExist=true").await;
    assert_eq!((reply.status, &reply.json["code"]), (404, &json!("NOT_FOUND")));
    let query = r#"subscription { wait(name: "paused-cluster/prdo", mustExist: true) { outcome } }"#;
    assert_eq!(
        service.graphql_sse(query).await.next_json().await["errors"][0]["extensions"]["code"],
        "NOT_FOUND"
    );

    let (server, cluster) = load_held_cluster("cli-must-exist").await;
    let mut waits = Vec::new();
    for mode in &modes {
        let mut wait = mode.command("wait cli-must-exist/prod --must-exist").spawn();
        until_it_says(&mut wait, HELD).await;
        waits.push(wait);
    }
    server.remove([&cluster]).await;
    for mut wait in waits {
        assert_mentions(wait.finish().await.success(), &["Done: Cluster prod is gone"]);
    }
    // A retry has the UID, so it knows that the Cluster was there.
    let uid = cluster["metadata"]["uid"].as_str().unwrap();
    service
        .get(&format!("/api/v1/namespaces/cli-must-exist/clusters/prod/wait?mustExist=true&uid={uid}"))
        .await
        .success();
}

#[tokio::test]
async fn a_word_before_a_slash_is_a_kind_or_else_a_namespace() {
    let (_, copy) = load("paused-machine", "plainword").await;
    let machine = copy.objects().iter().find(|it| it["kind"] == "DevMachine").unwrap()["metadata"]["name"]
        .as_str()
        .unwrap();
    for mode in Mode::both().await {
        mode.sees("plainword").await;
        for name in
            ["plainword/prod", "plainword/prod -n plainword", "plainword/prod -A", "cluster/plainword/prod"]
        {
            assert_mentions(
                mode.run(&format!("why {name}")).await.success(),
                &["Cluster plainword/prod: STUCK"],
            );
        }
        for name in [format!("devmachine/plainword/{machine}"), format!("devmachine/{machine} -n plainword")]
        {
            assert_mentions(mode.run(&format!("why {name}")).await.success(), &["DevMachine", machine]);
        }
        assert_eq!(mode.run("wait plainword/prod --leftovers --timeout 0").await.code, Some(3));
        assert_mentions(mode.run("snapshot plainword/prod").await.success(), &[machine]);
        // A misspelt kind must not pass for a namespace whose Cluster is gone.
        for command in ["why", "wait"] {
            assert_fails(
                &mode.run(&format!("{command} machnie/prod")).await,
                1,
                &["machnie is not a kind that we read"],
            );
        }
        assert_fails(&mode.run("wait devmachine/a --for ready").await, 2, &["only to a Cluster"]);
        assert_mentions(mode.run("wait default/nothing").await.success(), &["never seen"]);
    }
}

#[tokio::test]
async fn progress_is_one_short_line() {
    let [direct, _] = Mode::both().await;
    for name in ["several-blockers", "infra-cluster-error", "cluster-force-removed"] {
        let mut wait = direct.command(&format!("wait {name}/prod --leftovers")).spawn();
        until_it_says(&mut wait, "\n").await;
        let is_short = |line: &str| line.len() <= 160 && line.contains(&format!("Z {name}/prod "));
        assert!(wait.stderr().lines().all(is_short), "{}", wait.stderr());
    }
}

#[tokio::test]
async fn it_exits_2_on_wrong_usage_before_it_asks_anyone() {
    for (arguments, words) in [
        (&["wait"][..], "[KIND/][NAMESPACE/]NAME"),
        (&["wait", ""], "write NAME, NAMESPACE/NAME"),
        (&["wait", "machine/../prod"], "write NAME, NAMESPACE/NAME"),
        (&["wait", "team-a/"], "write NAME, NAMESPACE/NAME"),
        (&["wait", "a/b/c/d"], "write NAME, NAMESPACE/NAME"),
        (&["wait", "team-a/prod", "-n", "team-b"], "leave one out"),
        (&["wait", "prod", "-n", ""], "a name has letters"),
        (&["wait", "prod", "--for", "running"], "condition=TYPE"),
        (&["wait", "prod", "--timeout", "30"], "with its unit"),
        (&["wait", "prod", "--timeout", "25h"], "24h"),
        (&["wait", "machine/a", "--leftovers"], "only to waiting for a Cluster"),
        (&["wait", "prod", "--url", "localhost:8080"], "the service's address"),
        (&["wait", "prod", "--url", "http://localhost:1", "--stuck-after", "1m"], "cannot be used with"),
        (&["why", "--url", "http://localhost:1", "--from-file", "-"], "cannot be used with"),
    ] {
        assert_fails(&run(arguments).await, 2, &[words]);
    }
}

#[tokio::test]
async fn it_exits_3_on_timeout_and_4_when_stuck_with_the_remedies() {
    for mode in Mode::both().await {
        for (flags, code, verdict) in [
            ("--timeout 1s", 3, "Timed out"),
            ("--timeout 0", 3, "Timed out"),
            ("--fail-when-stuck", 4, "Stuck"),
        ] {
            let output = mode.run(&format!("wait prod -n paused-machine {flags}")).await;
            assert_eq!(output.code, Some(code), "{output:?}");
            assert_mentions(&output.stdout, &[verdict, "PAUSED", "kubectl -n paused-machine annotate"]);
        }
    }
}

#[tokio::test]
async fn it_waits_for_leftovers_only_when_asked() {
    let (server, copy) = load("cluster-force-removed", "cli-leftovers").await;
    let mut waits = Vec::new();
    for mode in Mode::both().await {
        eventually("the leftovers", async || {
            let output = mode.run("wait prod -n cli-leftovers").await;
            if output.success().contains("Machine prod-bvjqf-kg8pq") { Ok(()) } else { Err(output.stdout) }
        })
        .await;
        let mut wait = mode.command("wait prod -n cli-leftovers --leftovers").spawn();
        until_it_says(&mut wait, "Leftovers KubeadmControlPlane prod-bvjqf").await;
        waits.push(wait);
    }
    server.remove(members(&copy)).await;
    for mut wait in waits {
        assert!(!wait.finish().await.success().contains("has left"));
    }
}

#[tokio::test]
async fn it_keeps_its_uid_across_restarts_of_the_service() {
    let (server, mut cluster) = load_held_cluster("cli-restart").await;
    let mut service = Service::watching(server, &["-n", "cli-restart"]).await;
    let mode = Mode::service(service.url());
    let mut wait = mode.command("wait prod -n cli-restart -o json").spawn();
    let mut short_wait = mode.command("wait prod -n cli-restart -o json --timeout 8s").spawn();
    until_it_says(&mut wait, HELD).await;
    until_it_says(&mut short_wait, HELD).await;

    service.terminate().await;
    until_it_says(&mut wait, "cannot reach the service").await;
    server.remove([&cluster]).await;
    let first_uid = std::mem::replace(&mut cluster["metadata"]["uid"], json!("cli-restart-successor"));
    server.load([&cluster]).await;
    let unanswered = short_wait.finish().await;
    assert_eq!((unanswered.code, &unanswered.json()["outcome"]), (Some(1), &json!("CANNOT_TELL")));
    assert!(unanswered.json()["staleSince"].is_string());
    wait.assert_running();

    service.restart().await;
    let output = wait.finish().await;
    assert_eq!((output.code, &output.json()["uid"]), (Some(0), &first_uid), "{output:?}");
}

/// What a proxy does to its nth connection once that has been idle for a second.
#[derive(Clone, Copy)]
enum Idle {
    Cut,
    /// Keeps it open, and passes nothing on.
    Swallow,
    /// Answers 503 at once, as it does without a backend.
    Refuse,
    Keep,
}

/// Gives its URL and the requests that it has seen. After the plan, connections are kept.
async fn proxy(upstream: &str, plan: &'static [Idle]) -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, requests) =
        (format!("http://{}", listener.local_addr().unwrap()), Arc::new(Mutex::new(Vec::new())));
    let (upstream, seen, count) =
        (upstream.trim_start_matches("http://").to_owned(), requests.clone(), AtomicUsize::new(0));
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            let idle = plan.get(count.fetch_add(1, Ordering::Relaxed)).copied().unwrap_or(Idle::Keep);
            let (upstream, seen) = (upstream.clone(), seen.clone());
            tokio::spawn(async move {
                let mut buffer = vec![0; 1 << 16];
                let length = client.read(&mut buffer).await?;
                seen.lock().unwrap().push(String::from_utf8_lossy(&buffer[..length]).into_owned());
                if let Idle::Refuse = idle {
                    return client
                        .write_all(b"HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\n\r\n")
                        .await;
                }
                let mut service = TcpStream::connect(upstream).await?;
                service.write_all(&buffer[..length]).await?;
                let mut has_updated = false;
                loop {
                    match (timeout(Duration::from_secs(1), service.read(&mut buffer)).await, idle) {
                        (Ok(Ok(length @ 1..)), _) => {
                            has_updated |= String::from_utf8_lossy(&buffer[..length]).contains("data:");
                            client.write_all(&buffer[..length]).await?;
                        }
                        (Err(_), Idle::Swallow) if has_updated => std::future::pending().await,
                        (Err(_), Idle::Cut) if has_updated => return Ok(()),
                        (Err(_), _) => {}
                        (Ok(_), _) => return Ok(()),
                    }
                }
            });
        }
    });
    (url, requests)
}

#[tokio::test]
async fn it_outlasts_a_proxy_that_refuses_cuts_and_goes_silent() {
    let (server, cluster) = load_held_cluster("cli-proxy").await;
    let [_, service] = Mode::both().await;
    service.sees("cli-proxy").await;
    let plan = &[Idle::Refuse, Idle::Cut, Idle::Refuse, Idle::Swallow];
    let (url, requests) = proxy(service.url(), plan).await;
    let mut wait = Mode::service(&url).command("wait prod -n cli-proxy --timeout 10m").spawn();
    eventually("a fifth connection", async || {
        wait.assert_running();
        if requests.lock().unwrap().len() > plan.len() { Ok(()) } else { Err(wait.stderr()) }
    })
    .await;
    server.remove([&cluster]).await;
    assert_mentions(wait.finish().await.success(), &["Done: Cluster prod is gone"]);

    let last = requests.lock().unwrap().pop().unwrap();
    assert_mentions(&last, &[&format!("uid={}", cluster["metadata"]["uid"].as_str().unwrap())]);
    let remaining = last.split_once("timeout=").and_then(|(_, rest)| rest.split_once("ms")).unwrap().0;
    assert!(remaining.parse::<u32>().unwrap() < 580_000, "{last}");
}

#[tokio::test]
async fn why_asks_a_service_once() {
    let [_, service] = Mode::both().await;
    let (url, requests) = proxy(service.url(), &[]).await;
    // This proxy passes on one request per connection.
    Mode::service(&url).run("why prod -n paused-machine").await.success();
    assert_eq!(requests.lock().unwrap().len(), 1);
}

/// One private server goes through every state, since starting one is what takes time.
#[tokio::test]
async fn direct_commands_name_what_is_wrong_with_the_api_server_and_a_wait_outlasts_it() {
    let mut server = ApiServer::options().audit().start().await;
    let mode = Mode::direct(server.kubeconfig());
    let commands = ["why", "why prod", "wait prod", "wait machine/a -n b", "providers", "snapshot"];
    for command in commands {
        let output = mode.run(command).await;
        assert_eq!(output.code, Some(1), "{output:?}");
        assert_mentions(&(output.stdout + &output.stderr), &["Cluster API is not installed"]);
        assert_fails(
            &Mode::direct("/nonexistent/kubeconfig").run(command).await,
            1,
            &["no kubeconfig", "--kubeconfig"],
        );
    }

    let recording = Recording::named("cluster-finalizer");
    server.load(recording.objects()).await;
    let earlier = server.requests().len();
    assert_mentions(mode.run("providers").await.success(), &["cluster-api", "healthy"]);
    let mut wait = mode.command("wait prod -n cluster-finalizer").spawn();
    until_it_says(&mut wait, HELD).await;
    let machine_reads: Vec<_> =
        server.requests().split_off(earlier).into_iter().filter(|it| it.resource == "machines").collect();
    assert!(
        !machine_reads.is_empty() && machine_reads.iter().all(|it| it.uri.contains("/namespaces/")),
        "{machine_reads:?}"
    );

    server.kill();
    until_it_says(&mut wait, "STALE").await;
    server.remove([recording.object("Cluster", "prod")]).await;
    for command in commands {
        assert_fails(&mode.run(command).await, 1, &["cannot reach the API server", "--context"]);
    }
    wait.assert_running();
    server.restart().await;
    assert_mentions(wait.finish().await.success(), &["Done: Cluster prod is gone"]);
}
