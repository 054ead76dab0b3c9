//! Every kubeconfig that kubectl takes. The real kubectl is given the same ones.

mod connections;
mod credentials;
mod proxies;

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::support::*;

const NAMESPACE: &str = "paused-cluster";

fn certificate(name: &str) -> String {
    format!("{}/tests/it/kubeconfigs/certificates/{name}.pem", env!("CARGO_MANIFEST_DIR"))
}

/// It takes client certificates, has two more of its own, and allows few requests on one connection.
async fn server() -> &'static ApiServer {
    static SERVER: OnceCell<ApiServer> = OnceCell::const_new();
    let start = async || {
        let mut options = ApiServer::options()
            .arg(&format!("--client-ca-file={}", certificate("authorities")))
            .arg("--http2-max-streams-per-connection=25");
        for file in ["p521", "signed-by-p521"].map(certificate) {
            options = options.arg(&format!("--tls-sni-cert-key={file},{file}"));
        }
        let server = options.start().await;
        server.load(Recording::named(NAMESPACE).objects()).await;
        server
    };
    SERVER.get_or_init(start).await
}

async fn with_user(user: Value) -> String {
    server().await.kubeconfig_with(|config| config["users"][0]["user"] = user)
}

/// These fields are added to the cluster's.
async fn with_cluster(fields: Value) -> String {
    server().await.kubeconfig_with(|config| {
        let cluster = config["clusters"][0]["cluster"].as_object_mut().unwrap();
        cluster.extend(fields.as_object().unwrap().clone());
    })
}

async fn why(kubeconfig: &str, environment: &[(&str, &str)]) -> Output {
    let mut why = Cli::new(["why", "prod", "-n", NAMESPACE]).kubeconfig(kubeconfig);
    why.command.envs(environment.iter().copied());
    why.run().await
}

async fn kubectl_takes(kubeconfig: &str, environment: &[(&str, &str)]) {
    let mut kubectl = isolated(tool("kubectl"));
    kubectl.args(["get", "--raw", "/api/v1/namespaces"]).env("KUBECONFIG", kubeconfig);
    let output = Process::spawn(kubectl.envs(environment.iter().copied())).finish().await;
    assert_eq!(output.code, Some(0), "kubectl with {environment:?}: {}", output.stderr);
}

async fn we_take(kubeconfig: &str, environment: &[(&str, &str)]) {
    let output = why(kubeconfig, environment).await;
    assert!(output.stdout.contains("PAUSED"), "{environment:?}: {output:?}");
}

async fn both_take(kubeconfig: &str, environment: &[(&str, &str)]) {
    kubectl_takes(kubeconfig, environment).await;
    we_take(kubeconfig, environment).await;
}

async fn we_refuse(kubeconfig: &str, words: &[&str]) -> Output {
    let output = why(kubeconfig, &[]).await;
    assert!(
        output.code == Some(1) && words.iter().all(|it| output.stderr.contains(it)),
        "{words:?}: {output:?}"
    );
    output
}

#[tokio::test]
async fn a_list_of_files_can_have_missing_and_empty_ones() {
    let (server, empty) = (server().await, tempfile::NamedTempFile::new().unwrap());
    let (whole, empty) = (server.kubeconfig(), empty.path().display());
    let no_context =
        server.kubeconfig_with(|config| *config = json!({"kind": "Config", "current-context": ""}));
    for list in
        [format!("/nonexistent:{whole}"), format!("{empty}::{whole}:"), format!("{no_context}:{whole}")]
    {
        both_take(&list, &[]).await;
    }
    we_refuse(&no_context, &["no current context", "--context"]).await;
    we_refuse("/nonexistent/a:/nonexistent/b", &["no kubeconfig", "/nonexistent/b"]).await;
}

#[tokio::test]
async fn an_empty_field_is_no_field_and_base64_can_have_lines() {
    let server = server().await;
    let mut authority = BASE64_STANDARD.encode(fs::read(server.authority_file()).unwrap());
    authority.insert(64, '\n');
    let kubeconfig = server.kubeconfig_with(|config| {
        config["clusters"][0]["cluster"] = json!({"server": server.url(), "certificate-authority-data": authority,
            "certificate-authority": "", "proxy-url": "", "tls-server-name": ""});
        config["users"][0]["user"] = json!({"token": server.admin_token(), "tokenFile": "", "as": "",
            "client-certificate-data": "", "client-key": "", "username": "", "password": ""});
    });
    both_take(&kubeconfig, &[]).await;
}

#[tokio::test]
async fn a_client_certificate_can_be_x509_v1() {
    for file in ["client", "v1"].map(certificate) {
        both_take(&with_user(json!({"client-certificate": file, "client-key": file})).await, &[]).await;
    }
    let mismatched = json!({"client-certificate": certificate("client"), "client-key": certificate("v1")});
    we_refuse(&with_user(mismatched).await, &["does not belong to"]).await;
}

#[tokio::test]
async fn a_certificate_that_tls_cannot_take_is_named_as_the_cause() {
    let trusting = async |name: &str| {
        with_cluster(json!({"certificate-authority": certificate("authorities"), "tls-server-name": name}))
            .await
    };
    let client =
        with_user(json!({"client-certificate": certificate("p521"), "client-key": certificate("p521")}));
    for (kubeconfig, words) in [
        (client.await, "the client certificate's key"),
        (trusting("p521.invalid").await, "the handshake fails"),
        (trusting("signed-by-p521.invalid").await, "its authority's key"),
    ] {
        kubectl_takes(&kubeconfig, &[]).await;
        we_refuse(&kubeconfig, &[words, "not P-521"]).await;
    }
}
