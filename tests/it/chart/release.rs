//! Renders and installs the chart, and stands in for the kubelet.

use std::{fs, process::Command};

use base64::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const CHART: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/helm");
pub const EVERYTHING: &str =
    concat!("--values=", env!("CARGO_MANIFEST_DIR"), "/tests/it/chart/everything.yaml");

/// Runs `helm lint` or `helm template`, with no cluster.
pub async fn helm(verb: &str, args: &[&str]) -> Output {
    let mut command = Command::new(tool("helm"));
    command.env_clear().env("KUBECONFIG", "/nonexistent/kubeconfig").args([verb, CHART]).args(args);
    Process::spawn(&mut command).finish().await
}

pub async fn render(args: &[&str]) -> Vec<Value> {
    serde_saphyr::from_str_multiple(helm("template", args).await.success()).unwrap()
}

pub fn of_kind<'a>(objects: &'a [Value], suffix: &'a str) -> impl Iterator<Item = &'a Value> {
    objects.iter().filter(move |object| text(object, "/kind").ends_with(suffix))
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn strings(list: &Value) -> impl Iterator<Item = &str> {
    items(list).map(|item| item.as_str().unwrap())
}

/// The chart, installed as `capi-status` in a namespace that enforces the restricted profile.
pub struct Release {
    server: &'static ApiServer,
    namespace: String,
    pub pod: Value,
    pub account: ServiceAccount,
    volumes: TempDir,
}

impl Release {
    pub async fn install(server: &'static ApiServer, namespace: &str, args: &[&str]) -> Self {
        let labels = json!({"pod-security.kubernetes.io/enforce": "restricted"});
        let metadata = json!({"name": namespace, "labels": labels});
        server.create(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})).await;
        server.helm(&[&["install", "capi-status", CHART, "-n", namespace], args].concat()).await.success();

        let deployment = format!("/apis/apps/v1/namespaces/{namespace}/deployments/capi-status");
        let mut pod = server.get(&deployment).await["spec"]["template"].take();
        pod["metadata"]["generateName"] = "capi-status-".into();
        let account = server.service_account(namespace, text(&pod, "/spec/serviceAccountName")).await;
        let volumes = TempDir::new().unwrap();
        let release = Self { server, namespace: namespace.into(), pod, account, volumes };
        // The profile is enforced on Pods only; a Deployment that breaks it is accepted.
        release.create_pod(&release.pod).await.success();
        release
    }

    pub async fn create_pod(&self, pod: &Value) -> Reply {
        self.server.client.post(&format!("/api/v1/namespaces/{}/pods", self.namespace), pod).await
    }

    /// The container's arguments, environment, volumes and token. Only the addresses and the paths differ.
    pub async fn replica(&self) -> ServiceOptions {
        let container = &self.pod["spec"]["containers"][0];
        let mut args: Vec<_> = strings(&container["args"]).map(String::from).collect();
        assert!(args.remove(0) == "serve" && args.remove(0).starts_with("--listen="));
        assert!(args[0].starts_with("--admin-listen="));
        args[0] = "--admin-listen=127.0.0.1:0".into();
        for mount in items(&container["volumeMounts"]) {
            let folder = self.unpack(text(mount, "/name")).await;
            args.iter_mut().for_each(|arg| *arg = arg.replace(text(mount, "/mountPath"), &folder));
        }
        let args: Vec<_> = args.iter().map(String::as_str).collect();
        let options = Service::options().kubeconfig(&self.account.kubeconfig).args(&args);
        items(&container["env"])
            .fold(options, |options, it| options.env(text(it, "/name"), text(it, "/value")))
    }

    async fn unpack(&self, name: &str) -> String {
        let volume = items(&self.pod["spec"]["volumes"]).find(|volume| volume["name"] == name).unwrap();
        let secret = volume["secret"]["secretName"].as_str();
        let source = match secret {
            Some(secret) => format!("secrets/{secret}"),
            None => format!("configmaps/{}", text(volume, "/configMap/name")),
        };
        let source = self.server.get(&format!("/api/v1/namespaces/{}/{source}", self.namespace)).await;
        let folder = self.volumes.path().join(name);
        fs::create_dir_all(&folder).unwrap();
        for (file, content) in source["data"].as_object().unwrap() {
            let content = content.as_str().unwrap();
            let bytes =
                if secret.is_some() { BASE64_STANDARD.decode(content).unwrap() } else { content.into() };
            fs::write(folder.join(file), bytes).unwrap();
        }
        folder.display().to_string()
    }

    pub fn assert_never_forbidden(&self) {
        let mut requests = self.server.requests();
        requests.retain(|request| request.user == self.account.user);
        assert!(requests.iter().any(|request| request.verb == "watch"), "the audit log misses the service");
        requests.retain(|request| request.status == 403);
        assert!(requests.is_empty(), "{requests:#?}");
    }
}
