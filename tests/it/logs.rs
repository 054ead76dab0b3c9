//! Controllers' logs: what they add to an answer, and what never leaves them.

mod bundles;
mod live;
mod parsing;

use serde_json::Value;

use crate::support::{ExpectedBlocker, PLANTED_TOKEN, Recording};

const NAMESPACE: &str = "policy-denies-deletion";
/// One of the recording's two blockers.
const MACHINE: &str = "prod-md-0-sppcx-b5rzm-nknrz";
const POLICY_MESSAGE: &str = "approved change request";

/// An error as controllers quote it, and the secret in it.
const SECRETS: [(&str, &str); 12] = [
    ("token abcdef.0123456789abcdef is malformed", PLANTED_TOKEN),
    ("invalid header field value \"Bearer s3cr3t-b3ar3r\n\"", "s3cr3t-b3ar3r"),
    ("Get https://admin:hunter2pw@vcenter.example.com/sdk: EOF", "hunter2pw"),
    ("PUT https://blob.example.com/a?sv=1&sig=c2lnbmVk: 403", "c2lnbmVk"),
    ("bad key -----BEGIN RSA PRIVATE KEY-----\nMIIEowIB\n-----END RSA PRIVATE KEY-----", "MIIEowIB"),
    ("rejected {\"password\":\"correct horse\"}", "horse"),
    ("login with password=tr0ub4dor failed", "tr0ub4dor"),
    ("kubeadm join --certificate-key f8902e11 exited", "f8902e11"),
    ("expired eyJhbGciOiJ9.eyJzdWIiOiJ9.c2ln", "eyJzdWIiOiJ9"),
    ("unknown AKIAIOSFODNN7EXAMPLE", "AKIAIOSFODNN7EXAMPLE"),
    ("clientSecret: Zx8Q~plain is wrong", "Zx8Q"),
    ("user data I2Nsb3VkLWNvbmZpZwp3cml0ZV9maWxlczoKLSBwYXRoOiAvZXRj too large", "Y2xvdWQ"),
];

/// A reconcile error about a Machine, in klog's text, without its header.
fn error_about(namespace: &str, name: &str, error: &str) -> String {
    format!(
        "\"Reconciler error\" err={} controller=\"machine\" controllerGroup=\"cluster.x-k8s.io\" \
         controllerKind=\"Machine\" Machine=\"{namespace}/{name}\" reconcileID=\"1\"",
        Value::from(error)
    )
}

/// The recording's core log. Its errors also quote secrets, and it has lines that are not ours to show.
fn log_with_secrets(recording: &Recording) -> String {
    let quoted = Value::from(SECRETS.map(|(error, _)| error).join("; ")).to_string();
    let mut log = recording
        .core_log()
        .replace(POLICY_MESSAGE, &format!("{POLICY_MESSAGE}; {}", quoted.trim_matches('"')));
    for second in [11, 12, 13] {
        let header = format!("0102 15:02:{second}.900000       1 controller.go:1]");
        log += &format!("E{header} {}\n", error_about("other-tenant", MACHINE, "of-another-tenant"));
        log += &format!("I{header} {}\n", error_about(NAMESPACE, MACHINE, "in-an-info-line"));
    }
    log
}

#[track_caller]
fn assert_no_leak(text: &str) {
    let secrets = SECRETS.map(|(_, secret)| secret).into_iter().chain([
        "of-another-tenant",
        "in-an-info-line",
        "I2Nsb3Vk",
    ]);
    for secret in secrets {
        assert!(!text.contains(secret), "{secret} is in:\n{text}");
    }
}

fn blockers(cluster: &Value) -> Vec<ExpectedBlocker> {
    let of =
        |key: &str| serde_json::from_value::<Vec<_>>(cluster[key]["blockers"].clone()).unwrap_or_default();
    [of("deleting"), of("reconciling")].concat()
}

fn names_the_policy(cluster: &Value) -> bool {
    blockers(cluster) == Recording::only_in_logs().expected.blockers
        && cluster["deleting"]["message"].as_str().is_some_and(|message| message.contains(POLICY_MESSAGE))
}
