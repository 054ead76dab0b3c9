//! Writing objects straight into etcd, which keeps the UIDs, timestamps and status that the API would overwrite.
//! Watches fire as usual.

use std::borrow::Borrow;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures::future::join_all;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::eventually::{Deadline, PATIENCE};
use super::{ApiServer, Change, Row, text};

// Both stay under the limits that etcd is started with.
const BATCH_OPERATIONS: usize = 500;
const BATCH_BYTES: usize = 1_000_000;

impl ApiServer {
    /// Stores objects exactly as given, replacing any of the same name.
    ///
    /// CRDs must come before their objects. They go through the API, with a schema that allows anything where they
    /// have none, and are served when this returns; one that exists already is left as it is.
    pub async fn load(&self, objects: impl IntoIterator<Item = impl Borrow<Value>>) {
        let mut crds = Vec::new();
        let mut batch = Batch::default();
        for object in objects {
            let object = object.borrow();
            if is_crd(object) {
                self.learn_plural(object);
                crds.push(object.clone());
                continue;
            }
            let mut object = object.clone();
            object["metadata"].as_object_mut().expect("an object has metadata").remove("resourceVersion");
            let value = BASE64_STANDARD.encode(serde_json::to_vec(&object).expect("JSON serialises"));
            batch
                .push(
                    self,
                    format!(r#"{{"requestPut":{{"key":"{}","value":"{value}"}}}}"#, self.key(&object)),
                )
                .await;
        }
        batch.commit(self).await;
        join_all(crds.into_iter().map(|crd| self.install_crd(crd))).await;
    }

    /// Makes objects vanish, whatever their finalizers. To remove a CRD, use [`Self::delete`].
    pub async fn remove(&self, objects: impl IntoIterator<Item = impl Borrow<Value>>) {
        let mut batch = Batch::default();
        for object in objects {
            assert!(!is_crd(object.borrow()), "CRDs are deleted through the API");
            batch
                .push(self, format!(r#"{{"requestDeleteRange":{{"key":"{}"}}}}"#, self.key(object.borrow())))
                .await;
        }
        batch.commit(self).await;
    }

    /// Applies rows of a trace in order and without pauses. [`super::Recording::trace_until`] selects some.
    pub async fn replay(&self, rows: &[Row]) {
        self.replay_paced(rows, f64::INFINITY).await;
    }

    /// Applies rows at `speed` times the recorded pace, counted from the first of them.
    pub async fn replay_paced(&self, rows: &[Row], speed: f64) {
        // What existed when the recording began has no order, so it can go in one batch.
        let (initial, rows) = rows.split_at(rows.iter().take_while(|row| row.is_initial()).count());
        self.load(initial.iter().filter_map(Row::object).collect::<Vec<_>>()).await;

        let started = Instant::now();
        for row in rows {
            let recorded = Duration::from_millis(row.at_ms.saturating_sub(rows[0].at_ms));
            tokio::time::sleep_until(started + recorded.div_f64(speed)).await;
            match &row.change {
                Change::Added { object } | Change::Modified { object } => self.load([object]).await,
                Change::Deleted { object } => self.remove([object]).await,
                Change::Mark { .. } => {}
            }
        }
    }

    /// The API path of an object.
    pub fn path_of(&self, object: &Value) -> String {
        format!("{}/{}", self.collection_of(object), text(object, "/metadata/name"))
    }

    /// The API path of the list that an object is in.
    pub fn collection_of(&self, object: &Value) -> String {
        let root = if group(object).is_empty() { "api" } else { "apis" };
        let (api_version, plural) = (text(object, "/apiVersion"), self.plural(object));
        match text(object, "/metadata/namespace") {
            "" => format!("/{root}/{api_version}/{plural}"),
            namespace => format!("/{root}/{api_version}/namespaces/{namespace}/{plural}"),
        }
    }

    /// An object's key in etcd, in base64.
    fn key(&self, object: &Value) -> String {
        let (group, plural) = (group(object), self.plural(object));
        let built_in = !group.contains('.') || group.ends_with(".k8s.io");
        let folder = match plural.as_str() {
            _ if !built_in => &format!("{group}/{plural}"),
            "nodes" => "minions",
            "services" => "services/specs",
            "endpoints" => "services/endpoints",
            "ingresses" => "ingress",
            plural => plural,
        };
        let name = text(object, "/metadata/name");
        BASE64_STANDARD.encode(match text(object, "/metadata/namespace") {
            "" => format!("/registry/{folder}/{name}"),
            namespace => format!("/registry/{folder}/{namespace}/{name}"),
        })
    }

    fn plural(&self, object: &Value) -> String {
        let kind = text(object, "/kind");
        let plurals = self.plurals.lock().expect("never poisoned");
        plurals.get(&(group(object).to_owned(), kind.to_owned())).cloned().unwrap_or_else(|| {
            kube::core::ApiResource::from_gvk(&kube::core::GroupVersionKind::gvk("", "", kind)).plural
        })
    }

    pub(super) fn learn_plural(&self, object: &Value) {
        if is_crd(object) {
            let [group, kind, plural] = ["/spec/group", "/spec/names/kind", "/spec/names/plural"]
                .map(|field| text(object, field).to_owned());
            self.plurals.lock().expect("never poisoned").insert((group, kind), plural);
        }
    }

    async fn install_crd(&self, mut crd: Value) {
        crd["metadata"].as_object_mut().expect("a CRD has metadata").remove("resourceVersion");
        let mut stored = String::new();
        for version in crd["spec"]["versions"].as_array_mut().expect("a CRD has versions") {
            if version["schema"].is_null() {
                let anything = json!({ "type": "object", "x-kubernetes-preserve-unknown-fields": true });
                version["schema"] = json!({ "openAPIV3Schema": anything });
            }
            if version["storage"] == true {
                stored = text(version, "/name").to_owned();
            }
        }
        let created = self.client.post(&self.collection_of(&crd), &crd).await;
        if created.status != 409 {
            created.success();
        }

        // Only the watch cache can answer this list, so once it does, a first watch will not get a 429.
        let (group, plural) = (text(&crd, "/spec/group"), text(&crd, "/spec/names/plural"));
        let list = format!("/apis/{group}/{stored}/{plural}?resourceVersion=0&labelSelector=matches-nothing");
        let deadline = Deadline::after(5 * PATIENCE);
        while !self.client.answers(&list).await {
            deadline.pause(|| format!("{list} to be served")).await;
        }
    }
}

pub(super) fn is_crd(object: &Value) -> bool {
    object["kind"] == "CustomResourceDefinition"
}

fn group(object: &Value) -> &str {
    text(object, "/apiVersion").split_once('/').map_or("", |(group, _)| group)
}

/// Operations for one etcd transaction, as JSON text: escaping base64 again would be most of a big load's time.
#[derive(Default)]
struct Batch {
    operations: Vec<String>,
    bytes: usize,
}

impl Batch {
    async fn push(&mut self, server: &ApiServer, operation: String) {
        self.bytes += operation.len();
        self.operations.push(operation);
        if self.operations.len() >= BATCH_OPERATIONS || self.bytes >= BATCH_BYTES {
            self.commit(server).await;
        }
    }

    async fn commit(&mut self, server: &ApiServer) {
        let Self { operations, .. } = std::mem::take(self);
        if !operations.is_empty() {
            let body = format!(r#"{{"success":[{}]}}"#, operations.join(","));
            super::Reply::to(server.etcd.request(http::Method::POST, "/v3/kv/txn").body(body))
                .await
                .success();
        }
    }
}
