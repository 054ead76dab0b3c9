//! What an API server was asked, from its audit log.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::process::Scratch;
use super::{ApiServer, text};

const LOG: &str = "audit.log";

#[derive(Debug, Clone)]
pub struct AuditedRequest {
    pub user: String,
    /// Such as `get`, `list` or `watch`.
    pub verb: String,
    /// The plural, or empty for paths such as `/version`.
    pub resource: String,
    pub uri: String,
    pub status: u64,
}

pub(super) fn flags(folder: &Scratch) -> [String; 3] {
    let policy = json!({
        "apiVersion": "audit.k8s.io/v1",
        "kind": "Policy",
        "omitStages": ["RequestReceived"],
        "rules": [{ "level": "None", "users": ["system:apiserver", "harness"] }, { "level": "Metadata" }],
    });
    [
        format!("--audit-policy-file={}", folder.write("audit-policy.json", policy.to_string())),
        format!("--audit-log-path={}", folder.join(LOG)),
        // Megabytes, so that it is never rotated.
        "--audit-log-maxsize=100000".to_owned(),
    ]
}

impl ApiServer {
    /// Every request answered so far, open watches included, apart from the helpers' and the server's own.
    ///
    /// A request is logged a moment after its response.
    pub fn requests(&self) -> Vec<AuditedRequest> {
        let log =
            std::fs::read_to_string(self.folder.join(LOG)).expect("the server was started with `.audit()`");
        // A watch is logged when it starts and again when it ends.
        let mut seen = HashSet::new();
        log.lines()
            // The last line may be half written.
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|event| seen.insert(text(event, "/auditID").to_owned()))
            .map(|event| AuditedRequest {
                user: text(&event, "/user/username").to_owned(),
                verb: text(&event, "/verb").to_owned(),
                resource: text(&event, "/objectRef/resource").to_owned(),
                uri: text(&event, "/requestURI").to_owned(),
                status: event["responseStatus"]["code"].as_u64().unwrap_or_default(),
            })
            .collect()
    }

    /// Those of [`Self::requests`] that got a 403.
    pub fn forbidden_requests(&self) -> Vec<AuditedRequest> {
        self.requests().into_iter().filter(|request| request.status == 403).collect()
    }
}
