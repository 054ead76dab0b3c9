//! Says what a failed read means, and what to do about it.

use std::error::Error as _;

use kube::{core::Status, runtime::watcher};

use super::{
    Connection,
    connect::{CredentialError, explain_handshake},
};
use crate::{
    domain::store::{Gap, GapReason},
    fleet::Resource,
};

impl Connection {
    pub(super) fn silent(&self) -> Gap {
        self.unreachable("it does not answer")
    }

    fn unreachable(&self, why: &str) -> Gap {
        let message = format!(
            "cannot reach the API server at {}: {why}; check the network, and --context or --kubeconfig",
            self.server
        );
        Gap::new(GapReason::Interrupted, message)
    }

    pub(super) fn explain(&self, error: &kube::Error, resource: &Resource) -> Gap {
        if let kube::Error::Api(status) = error {
            return refusal(status, resource);
        }
        let root = std::iter::successors(error.source(), |&source| source.source()).last();
        let why = root.map_or(error.to_string(), ToString::to_string);
        if root.is_some_and(|root| root.is::<CredentialError>()) {
            return Gap::new(GapReason::Interrupted, why);
        }
        match explain_handshake(&why) {
            Some(why) => Gap::new(
                GapReason::Interrupted,
                format!("cannot take the certificate of the API server at {}: {why}", self.server),
            ),
            None => self.unreachable(&why),
        }
    }

    pub(super) fn explain_watch(&self, error: &watcher::Error, resource: &Resource) -> Gap {
        match error {
            watcher::Error::InitialListFailed(error)
            | watcher::Error::WatchStartFailed(error)
            | watcher::Error::WatchFailed(error) => self.explain(error, resource),
            watcher::Error::WatchError(status) => refusal(status, resource),
            watcher::Error::NoResourceVersion => {
                Gap::new(GapReason::Failing, "the API server's answer has no resourceVersion")
            }
        }
    }
}

fn refusal(status: &Status, resource: &Resource) -> Gap {
    let name = format!("{}.{}", resource.plural, resource.kind.group);
    let name = name.trim_end_matches('.');
    let (reason, message) = match status.code {
        401 => (
            GapReason::Interrupted,
            "the API server does not accept our credentials (401); log in again or renew the token".into(),
        ),
        403 => (
            GapReason::Forbidden,
            format!("forbidden by RBAC; grant our account get, list and watch on {name}"),
        ),
        404 => (GapReason::Failing, format!("the API server does not serve {name} at {}", resource.version)),
        // The rest of this message names an object, which may be another tenant's.
        _ if status.message.contains("conversion webhook") => (
            GapReason::Failing,
            format!("the conversion webhook for {name} fails; restore its provider's controller"),
        ),
        410 => (GapReason::Interrupted, "the watch has expired, and the kind is being listed again".into()),
        429 => (GapReason::Interrupted, "the API server is throttling us, or is still starting (429)".into()),
        code @ 502..=504 => (GapReason::Interrupted, format!("the API server is unavailable ({code})")),
        code => (
            GapReason::Failing,
            format!("the API server answers {code} {} for {name}; see its log", status.reason),
        ),
    };
    Gap::new(reason, message)
}
