//! ServiceAccounts and what they may do.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::eventually::{Deadline, PATIENCE};
use super::{ApiServer, text};

pub struct ServiceAccount {
    /// Its name in RBAC and in the audit log.
    pub user: String,
    pub token: String,
    /// The path of a kubeconfig with that token.
    pub kubeconfig: String,
}

/// An RBAC rule. The core group is "".
pub fn rule(groups: &[&str], resources: &[&str], verbs: &[&str]) -> Value {
    json!({ "apiGroups": groups, "resources": resources, "verbs": verbs })
}

/// Rules given to a user, for [`ApiServer::revoke`].
pub struct Grant {
    binding_path: String,
    /// A SubjectAccessReview of something that the first rule allows.
    review: Value,
}

impl ApiServer {
    /// A fresh token for a ServiceAccount, which is created if need be. The namespace must exist.
    pub async fn service_account(&self, namespace: &str, name: &str) -> ServiceAccount {
        let accounts = format!("/api/v1/namespaces/{namespace}/serviceaccounts");
        let created = self.client.post(&accounts, &json!({ "metadata": { "name": name } })).await;
        if created.status != 409 {
            created.success();
        }
        let request = json!({ "spec": { "expirationSeconds": 86_400 } });
        let issued = self.client.post(&format!("{accounts}/{name}/token"), &request).await.success();
        let token = text(&issued, "/status/token").to_owned();
        let user = format!("system:serviceaccount:{namespace}:{name}");
        ServiceAccount { user, kubeconfig: self.kubeconfig_for(&token), token }
    }

    /// Binds a new Role in `namespace`, or a ClusterRole for `None`, and waits until it is in force.
    pub async fn grant(&self, account: &ServiceAccount, namespace: Option<&str>, rules: &[Value]) -> Grant {
        static GRANTED: AtomicUsize = AtomicUsize::new(0);
        let name = format!("grant-{}", GRANTED.fetch_add(1, Ordering::Relaxed));
        let metadata = json!({ "name": name, "namespace": namespace });
        let kind = if namespace.is_some() { "Role" } else { "ClusterRole" };
        let api_version = "rbac.authorization.k8s.io/v1";
        self.create(
            &json!({ "apiVersion": api_version, "kind": kind, "metadata": metadata, "rules": rules }),
        )
        .await;
        let binding = json!({
            "apiVersion": api_version,
            "kind": format!("{kind}Binding"),
            "metadata": metadata,
            "roleRef": { "kind": kind, "name": name },
            "subjects": [{ "kind": "User", "name": account.user }],
        });
        self.create(&binding).await;

        let attributes = json!({
            "namespace": namespace,
            "group": rules[0]["apiGroups"][0],
            "resource": rules[0]["resources"][0],
            "name": rules[0]["resourceNames"][0],
            "verb": rules[0]["verbs"][0],
        });
        let review = json!({ "spec": { "user": account.user, "resourceAttributes": attributes } });
        self.wait_until_allowed(&review, true).await;
        Grant { binding_path: self.path_of(&binding), review }
    }

    /// Takes a grant back and waits until that is in force. No other grant may repeat its first rule.
    ///
    /// As on any API server, watches that are already open go on.
    pub async fn revoke(&self, grant: Grant) {
        self.delete(&grant.binding_path).await;
        self.wait_until_allowed(&grant.review, false).await;
    }

    async fn wait_until_allowed(&self, review: &Value, allowed: bool) {
        let deadline = Deadline::after(PATIENCE);
        let reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
        while self.client.post(reviews, review).await.success()["status"]["allowed"] != allowed {
            deadline.pause(|| format!("allowed={allowed} for {review}")).await;
        }
    }
}
