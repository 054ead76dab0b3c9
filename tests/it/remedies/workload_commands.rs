//! The commands that look into a workload cluster take only a server and credentials from its kubeconfig.

use std::{collections::BTreeSet, fs, os::unix::fs::PermissionsExt};

use serde_json::{Value, json};

use crate::{
    offline::{deletions, diagnose},
    support::*,
    workload::{WorkloadCluster, secret},
};

const NAMESPACE: &str = "remedy-kubeconfig";

/// A kubectl that, as wrappers do, first reads standard input and the kubeconfig. It keeps what it saw.
fn wrapper() -> String {
    let kubectl = tool("kubectl");
    format!(
        "#!/bin/sh\ncat >/dev/null\n[ \"$1\" = --kubeconfig ] && cat \"$2\" >\"$SEEN\"\nexec {} \"$@\"\n",
        kubectl.display()
    )
}

#[tokio::test]
async fn nothing_else_in_a_kubeconfig_reaches_kubectl() {
    let (server, workload) = tokio::join!(Flavour::Current.server(), WorkloadCluster::shared());
    let recording = Recording::named("drain-blocked-by-pdb");
    let fleet = diagnose(recording.objects(), None).fleet();
    let line = deletions(&fleet)[0].blockers[0].remedies[0].command.clone().unwrap();
    let line = line.replace(recording.namespace(), NAMESPACE);

    let folder = tempfile::tempdir().unwrap();
    let [canary, seen, temporary, kubectl] =
        ["plugin-ran", "seen", "tmp", "kubectl"].map(|it| folder.path().join(it));
    fs::create_dir(&temporary).unwrap();
    fs::write(&kubectl, wrapper()).unwrap();
    fs::set_permissions(&kubectl, fs::Permissions::from_mode(0o755)).unwrap();
    let look = async |kubeconfig: &Value| {
        server.load([secret(NAMESPACE, kubeconfig)]).await;
        fs::write(&seen, "").unwrap();
        let setting = format!("PATH={0}:$PATH SEEN={0}/seen TMPDIR={0}/tmp", folder.path().display());
        let output = server.shell(&format!("exec </dev/null; export {setting}; {line}")).await;
        assert!(!canary.exists() && fs::read_dir(&temporary).unwrap().next().is_none(), "{output:?}");
        (output, fs::read_to_string(&seen).unwrap())
    };

    server.create_namespace(NAMESPACE).await;
    let _turn = workload.holding("drain-blocked-by-pdb").await;
    let (plain, rebuilt) = look(&workload.kubeconfig()).await;
    assert!(plain.success().contains("ledger"));

    let plugin = json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "touch", "args": [canary], "interactiveMode": "Never"});
    let closed = Port::reserve();
    let mut with_extras = workload.kubeconfig();
    for (part, key, value) in [
        ("user", "exec", plugin.clone()),
        ("user", "auth-provider", json!({"name": "oidc"})),
        ("user", "tokenFile", json!(canary)),
        ("user", "client-key", json!(canary)),
        ("cluster", "certificate-authority", json!(canary)),
        ("cluster", "proxy-url", json!(closed.url("http"))),
        ("cluster", "insecure-skip-tls-verify", json!(true)),
    ] {
        with_extras[format!("{part}s")][0][part][key] = value;
    }
    let (output, handed_over) = look(&with_extras).await;
    assert!(output.success().contains("ledger") && handed_over == rebuilt, "{handed_over}");

    let with_user = |user: Value| {
        let mut kubeconfig = workload.kubeconfig();
        kubeconfig["users"][0]["user"] = user;
        kubeconfig
    };
    look(&with_user(json!({"token": workload.server.admin_token()}))).await.0.success();

    // A value stays one value, whatever is in it.
    let (_, handed_over) =
        look(&with_user(json!({"token": r#"x\","exec":{"command":"true"},"y":"\"#}))).await;
    let parsed: Value = serde_saphyr::from_str(&handed_over).unwrap();
    let keys: BTreeSet<_> =
        parsed["users"][0]["user"].as_object().unwrap().keys().map(String::as_str).collect();
    assert_eq!(keys, ["client-certificate-data", "client-key-data", "token"].into());

    let only_plugin = with_user(json!({"exec": plugin}));
    let mut without_tls = workload.kubeconfig();
    without_tls["clusters"][0]["cluster"]["server"] = closed.url("http").into();
    for unusable in [&only_plugin, &without_tls, &json!({})] {
        let (output, handed_over) = look(unusable).await;
        assert!(output.code == Some(1) && output.stderr.contains("one https server"), "{output:?}");
        assert_eq!(handed_over, "");
    }

    // The plugin does run if kubectl is given that kubeconfig as it is.
    fs::write(&seen, only_plugin.to_string()).unwrap();
    server.kubectl(&["--kubeconfig", seen.to_str().unwrap(), "get", "--raw", "/readyz"]).await;
    assert!(canary.exists());
}
