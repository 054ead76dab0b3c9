//! Token files, exec plugins and OIDC: when a credential is fetched, and when it is renewed.

use std::{
    collections::HashMap,
    fs,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode},
    routing::{get, post},
};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{NAMESPACE, both_take, certificate, kubectl_takes, server, we_refuse, we_take, with_user};
use crate::support::*;

/// An exec plugin whose nth run prints the nth status, or the last one.
struct Plugin(TempDir);

impl Plugin {
    fn printing(statuses: &[Value]) -> Self {
        let folder = TempDir::new().unwrap();
        let line = |status| {
            format!(
                "{}\n",
                json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status})
            )
        };
        fs::write(folder.path().join("lines"), statuses.iter().map(line).collect::<String>()).unwrap();
        Self(folder)
    }

    /// `before` is shell code that it runs first.
    async fn kubeconfig(&self, before: &str) -> String {
        let script = format!(
            r#"cd "$FOLDER"; echo "$KUBERNETES_EXEC_INFO" | head -n 1 >> runs; {before}
            head -n $(wc -l < runs) lines | tail -n 1"#
        );
        with_user(json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "sh", "args": ["-c", script],
            "env": [{"name": "FOLDER", "value": self.0.path()}], "interactiveMode": "IfAvailable", "provideClusterInfo": true}}))
        .await
    }

    /// The input of each run.
    fn runs(&self) -> Vec<Value> {
        let runs = fs::read_to_string(self.0.path().join("runs")).unwrap_or_default();
        runs.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

fn in_seconds(seconds: i64) -> Timestamp {
    Timestamp::now() + SignedDuration::from_secs(seconds)
}

/// A new account that may read everything. Its token is a JWT, as an ID token is.
async fn reader(name: &str) -> String {
    let server = server().await;
    let account = server.service_account("default", name).await;
    server.grant(&account, None, &[rule(&["*"], &["*"], &["get", "list", "watch"])]).await;
    account.token
}

#[tokio::test]
async fn a_token_file_can_end_in_a_newline_and_beats_an_inline_token() {
    let (token, file) = (server().await.admin_token(), tempfile::NamedTempFile::new().unwrap());
    fs::write(&file, format!("{token}\n")).unwrap();
    for user in [
        json!({"tokenFile": file.path()}),
        json!({"tokenFile": file.path(), "token": "outdated"}),
        json!({"tokenFile": "/nonexistent", "token": token}),
    ] {
        both_take(&with_user(user).await, &[]).await;
    }
}

#[tokio::test]
async fn an_exec_plugin_runs_once_with_the_input_that_kubectl_gives_it() {
    let (token, pem) = (server().await.admin_token(), fs::read_to_string(certificate("client")).unwrap());
    for status in [
        json!({"token": token}),
        json!({"token": token, "expirationTimestamp": format!("{:.0}", in_seconds(55))}),
        json!({"token": token, "expirationTimestamp": format!("{:.0}", in_seconds(-5))}),
        json!({"clientCertificateData": pem, "clientKeyData": pem}),
    ] {
        let plugin = Plugin::printing(&[status]);
        let kubeconfig = plugin.kubeconfig("").await;
        we_take(&kubeconfig, &[]).await;
        assert_eq!(plugin.runs().len(), 1);
        kubectl_takes(&kubeconfig, &[]).await;
        let runs = plugin.runs();
        for field in [
            "/apiVersion",
            "/spec/interactive",
            "/spec/cluster/server",
            "/spec/cluster/certificate-authority-data",
        ] {
            assert_eq!(runs[0].pointer(field).unwrap(), runs[1].pointer(field).unwrap());
        }
    }
}

#[tokio::test]
async fn an_exec_plugin_runs_once_more_after_a_401_and_no_more_if_that_does_not_help() {
    let pem = fs::read_to_string(certificate("client")).unwrap();
    let refused = json!({"token": "refused"});
    for second in [
        json!({"token": server().await.admin_token()}),
        json!({"clientCertificateData": pem, "clientKeyData": pem}),
    ] {
        let plugin = Plugin::printing(&[refused.clone(), second]);
        we_take(&plugin.kubeconfig("").await, &[]).await;
        assert_eq!(plugin.runs().len(), 2);
    }
    let plugin = Plugin::printing(&[refused, json!({"token": "refused-too"}), json!({"token": "and-this"})]);
    we_refuse(&plugin.kubeconfig("").await, &["does not accept our credentials"]).await;
    assert_eq!(plugin.runs().len(), 2);
}

#[tokio::test]
async fn an_exec_plugin_runs_again_when_its_token_expires() {
    let token = server().await.admin_token();
    let plugin = Plugin::printing(&[
        json!({"token": token, "expirationTimestamp": in_seconds(5)}),
        json!({"token": token}),
    ]);
    let _service =
        Service::options().kubeconfig(&plugin.kubeconfig("").await).args(&["-n", NAMESPACE]).start().await;
    eventually_eq(2, async || plugin.runs().len()).await;
}

#[tokio::test]
async fn a_wait_outlives_its_token_and_a_slow_login() {
    let (server, recording) = (server().await, Recording::named(NAMESPACE).moved_to("kubeconfigs-wait"));
    server.load(recording.objects()).await;
    let plugin = Plugin::printing(&[
        json!({"token": reader("revoked").await}),
        json!({"token": server.admin_token()}),
    ]);
    // The second login takes longer than any request's deadline.
    let kubeconfig = plugin.kubeconfig("[ $(wc -l < runs) = 1 ] || sleep 8").await;
    let mut wait = Cli::new(["wait", "prod", "-n", "kubeconfigs-wait"]).kubeconfig(&kubeconfig).spawn();
    eventually_eq(true, async || wait.stderr().contains("aused")).await;

    server.delete("/api/v1/namespaces/default/serviceaccounts/revoked").await;
    eventually_eq(2, async || plugin.runs().len()).await;
    server.remove([recording.object("Cluster", "prod")]).await;
    wait.finish().await.success();
    assert_eq!(plugin.runs().len(), 2);
}

#[tokio::test]
async fn a_plugin_that_fails_is_named_and_its_output_is_not_quoted() {
    let plugin = Plugin::printing(&[json!({"token": ["planted"]})]);
    let garbled = we_refuse(&plugin.kubeconfig("").await, &["exec plugin sh printed no usable"]).await;
    let failed = plugin.kubeconfig("echo planted; echo its own words >&2; exit 3").await;
    let failed = we_refuse(&failed, &["its own words", "exec plugin sh failed", "3"]).await;
    assert!(!(garbled.stderr + &failed.stderr).contains("planted"));

    let mut missing = json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "/nonexistent/login",
        "installHint": "get it from the portal"}});
    we_refuse(&with_user(missing.clone()).await, &["/nonexistent/login", "get it from the portal"]).await;
    missing["token"] = server().await.admin_token().into();
    both_take(&with_user(missing).await, &[]).await;
}

/// The API server refuses it, whatever it says of its expiry.
fn forged_token(expires: Timestamp) -> String {
    format!("e30.{}.e30", BASE64_URL_SAFE_NO_PAD.encode(json!({"exp": expires.as_second()}).to_string()))
}

async fn with_oidc(settings: Value) -> String {
    with_user(json!({"auth-provider": {"name": "oidc", "config": settings}})).await
}

#[tokio::test]
async fn an_oidc_token_is_renewed_once_and_saved_for_kubectl() {
    let (id_token, renewals) = (reader("oidc").await, Arc::new(Mutex::new(0)));
    let count = renewals.clone();
    let discovery = async |headers: HeaderMap| {
        Json(json!({"token_endpoint": format!("http://{}/token", headers["host"].to_str().unwrap())}))
    };
    // Each refresh token works once, and only for the client `cli`.
    let token = async move |headers: HeaderMap, form: String| {
        let (form, mut count) =
            (serde_urlencoded::from_str::<HashMap<String, String>>(&form).unwrap(), count.lock().unwrap());
        let has_secret = headers.get("authorization").is_some_and(|it| it == "Basic Y2xpOnNlY3JldA==");
        let is_known = has_secret || form.get("client_id").is_some_and(|id| id == "cli");
        if !is_known
            || form["grant_type"] != "refresh_token"
            || form["refresh_token"] != format!("refresh-{count}")
        {
            return Err(StatusCode::BAD_REQUEST);
        }
        *count += 1;
        Ok(Json(
            json!({"access_token": "unused", "id_token": id_token, "refresh_token": format!("refresh-{count}")}),
        ))
    };
    let routes =
        Router::new().route("/.well-known/openid-configuration", get(discovery)).route("/token", post(token));
    let (issuer, _task) = serve_locally(routes).await;
    let settings = |renewal: usize, id_token: String, secret: &str| {
        json!({"idp-issuer-url": issuer, "client-id": "cli", "client-secret": secret, "id-token": id_token,
            "refresh-token": format!("refresh-{renewal}")})
    };

    // Expired, refused with a 401, and missing.
    let cases = [
        (forged_token(in_seconds(-60)), "secret"),
        (forged_token(in_seconds(3600)), ""),
        (String::new(), ""),
    ];
    for (renewal, (id_token, secret)) in cases.into_iter().enumerate() {
        let kubeconfig = with_oidc(settings(renewal, id_token, secret)).await;
        we_take(&kubeconfig, &[]).await;
        assert!(fs::read_to_string(&kubeconfig).unwrap().contains(&format!("refresh-{}", renewal + 1)));
        both_take(&kubeconfig, &[]).await;
        assert_eq!(*renewals.lock().unwrap(), renewal + 1);
    }
    let used_up = with_oidc(settings(0, forged_token(in_seconds(3600)), "secret")).await;
    we_refuse(&used_up, &["cannot renew the OIDC token", "400", "log in again"]).await;
}

#[tokio::test]
async fn an_oidc_issuer_can_have_its_own_authority() {
    let (id_token, url) = (reader("oidc-tls").await, Arc::new(Mutex::new(String::new())));
    let own_url = url.clone();
    let issuer = HttpsServer::start(move |_| {
        let body = json!({"token_endpoint": *own_url.lock().unwrap(), "id_token": id_token});
        Some(("200 OK".into(), body.to_string().into()))
    })
    .await;
    *url.lock().unwrap() = format!("https://127.0.0.1:{}", issuer.port);
    let mut settings =
        json!({"idp-issuer-url": *url.lock().unwrap(), "client-id": "cli", "refresh-token": "refresh"});
    we_refuse(&with_oidc(settings.clone()).await, &["cannot renew the OIDC token", "certificate"]).await;
    settings["idp-certificate-authority-data"] =
        base64::prelude::BASE64_STANDARD.encode(&issuer.authority).into();
    we_take(&with_oidc(settings).await, &[]).await;
}
