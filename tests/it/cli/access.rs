//! Little RBAC, tokens, TLS and wrong addresses.

use axum::{Router, response::Redirect};
use serde_json::json;

use super::{Mode, assert_fails, assert_mentions, load, members, until_it_says};
use crate::support::{Certificate, Flavour, Port, Service, rule};

const READ: &[&str] = &["get", "list", "watch"];

#[tokio::test]
async fn a_role_in_one_namespace_is_enough() {
    let (server, copy) = load("control-plane-infra-finalizer", "cli-tenant").await;
    let account = server.service_account("cli-tenant", "pipeline").await;
    let mode = Mode::direct(&account.kubeconfig);
    for command in ["why prod -n cli-tenant", "why -n cli-tenant", "snapshot -n cli-tenant", "providers"] {
        assert_fails(&mode.run(command).await, 1, &["forbidden"]);
    }
    let blind = mode.run("wait prod -n cli-tenant").await;
    assert_eq!(blind.code, Some(1), "{blind:?}");
    assert_mentions(&blind.stdout, &["Cannot tell", "forbidden"]);

    server.grant(&account, Some("cli-tenant"), &[rule(&["cluster.x-k8s.io"], &["*"], READ)]).await;
    assert_mentions(
        mode.run("why prod -n cli-tenant").await.success(),
        &["UNKNOWN", "NOT_VISIBLE", "Could not read"],
    );
    assert_mentions(mode.run("why -n cli-tenant").await.success(), &["INCOMPLETE"]);

    server.grant(&account, Some("cli-tenant"), &[rule(&["*"], &["*"], READ)]).await;
    for command in ["why prod -n cli-tenant", "why -n cli-tenant"] {
        let why = mode.run(command).await;
        assert_mentions(
            why.success(),
            &["DevMachine prod-qnqsv-f5l56  [1] FOREIGN_FINALIZER", "Deployments, which would show"],
        );
        assert!(why.stderr.is_empty() && !why.stdout.contains("INCOMPLETE"), "{why:?}");
    }
    assert_fails(&mode.run("why -A").await, 1, &["forbidden"]);

    let mut wait = mode.command("wait prod -n cli-tenant --leftovers").spawn();
    until_it_says(&mut wait, "backup.example.com/snapshot").await;
    server.remove(members(&copy)).await;
    assert_mentions(wait.finish().await.success(), &["Done"]);
}

#[tokio::test]
async fn a_token_comes_from_a_variable_a_file_or_on_request_the_kubeconfig() {
    let (server, _) = load("paused-cluster", "cli-tokens").await;
    let account = server.service_account("cli-tokens", "pipeline").await;
    server.grant(&account, Some("cli-tokens"), &[rule(&["cluster.x-k8s.io"], &["clusters"], READ)]).await;
    let (folder, certificate) = (tempfile::tempdir().unwrap(), Certificate::generate());
    let write = |name: &str, content: &str| {
        std::fs::write(folder.path().join(name), content).unwrap();
        folder.path().join(name).display().to_string()
    };
    let (chain, key) = (write("tls.crt", &certificate.certificate), write("tls.key", &certificate.key));
    let arguments = ["--auth", "kubernetes", "-n", "cli-tokens", "--tls-cert", &chain, "--tls-key", &key];
    let service = Service::options()
        .kubeconfig(server.kubeconfig())
        .args(&arguments)
        .trusting(&certificate.authority)
        .start()
        .await;
    let mode = Mode { kubeconfig: account.kubeconfig.clone(), ..Mode::service(service.url()) };
    assert_fails(&mode.run("why prod -n cli-tokens").await, 1, &["--ca-file"]);

    let trust = format!("--ca-file {}", write("ca.crt", &certificate.authority));
    let why = format!("why prod -n cli-tokens {trust}");
    assert_fails(&mode.run(&why).await, 1, &["needs a Kubernetes token", "CAPI_STATUS_TOKEN"]);
    for command in [
        mode.command(&why).env("CAPI_STATUS_TOKEN", &account.token),
        mode.command(&format!("{why} --token-file {}", write("token", &format!("{}\n", account.token)))),
        mode.command(&format!("{why} --send-kubeconfig-token")),
    ] {
        assert_mentions(command.run().await.success(), &["PAUSED"]);
    }

    // With the default timeout, a wait that retried would outlast the test.
    assert_fails(&mode.run(&format!("wait prod -n cli-tokens {trust}")).await, 1, &["token"]);
    let elsewhere = mode.run(&format!("wait prod -n paused-machine {trust} --send-kubeconfig-token")).await;
    assert_fails(&elsewhere, 1, &["needs the permission"]);
}

#[tokio::test]
async fn a_token_does_not_travel_unencrypted_unless_that_is_allowed() {
    // The test's own service stands in for the proxy to another host, so no name is ever resolved.
    let demo = Service::start(&["--demo", "--allow-host", "status.invalid"]).await;
    let why = |flags: &str| {
        let command =
            Mode::service("http://status.invalid").command(&format!("why prod -n paused-cluster{flags}"));
        command.env("http_proxy", demo.url()).env("CAPI_STATUS_TOKEN", "secret")
    };
    assert_fails(&why("").run().await, 1, &["unencrypted", "--allow-plain-http"]);
    assert_mentions(why(" --allow-plain-http").run().await.success(), &["PAUSED"]);
}

#[tokio::test]
async fn a_wrong_address_fails_at_once() {
    let [_, service] = Mode::both().await;
    let (closed, target) = (Port::reserve(), service.url().to_owned());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let other = format!("http://{}", listener.local_addr().unwrap());
    let router = Router::new()
        .nest(
            "/moved",
            Router::new()
                .fallback(async move |uri: http::Uri| Redirect::temporary(&format!("{target}{uri}"))),
        )
        .nest("/json", Router::new().fallback(async || axum::Json(json!({"outcome": "MET"}))))
        .fallback(async || "Welcome");
    tokio::spawn(axum::serve(listener, router).into_future());
    for (url, words) in [
        (closed.url("http"), "cannot reach the service"),
        (format!("{other}/moved"), "redirects are not followed"),
        (format!("{other}/json"), "check --url"),
        (other, "not as capi-status does"),
        (format!("{}/graphql", service.url()), "no such path"),
    ] {
        for command in ["wait prod -n paused-machine", "why prod -n paused-machine"] {
            assert_fails(&Mode::service(&url).run(command).await, 1, &[words]);
        }
    }
}

#[tokio::test]
async fn a_namespace_that_the_service_does_not_watch_is_not_gone() {
    let service = Service::watching(Flavour::Current.server().await, &["-n", "paused-cluster"]).await;
    let output = Mode::service(service.url()).run("wait prod -n paused-machine -o json").await;
    assert_eq!((output.code, &output.json()["outcome"]), (Some(1), &json!("CANNOT_TELL")), "{output:?}");
}
