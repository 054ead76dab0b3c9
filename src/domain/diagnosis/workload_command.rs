//! Commands that look into a workload cluster.
//!
//! Whoever can write a cluster's kubeconfig Secret must not get to run a program on the operator's machine, or have
//! its files sent to them. So kubectl never sees that kubeconfig, not even to parse it: some wrappers connect first.

use super::subject::Subject;
use crate::domain::answer::{Remedy, command, kubectl};

/// An awk program that copies five values from a kubeconfig into a new one. Each is put in double quotes, and has
/// lost the characters that could end them. `v` has the value after each key, or on the next line after a `>` or `|`,
/// and `n` counts the keys.
///
/// It fails without a server or a credential, since kubectl would then try localhost or ask for a password.
const REBUILD_KUBECONFIG: &str = concat!(
    r#"function q(k){return k" \""v[k]"\","} {gsub(/["\047\\,\r]/,"");if(v[p]~/^[>|]/)v[p]=$1;p=$1;v[p]=$2;n[p]++} "#,
    r#"END{if(n["server:"]!=1||v["server:"]!~/^https:/||v["token:"]v["client-key-data:"]=="")"#,
    r#"{print "The kubeconfig needs one https server, and an inline certificate or token">"/dev/stderr";exit 1} "#,
    r#"print "current-context: w\ncontexts: [{name: w, context: {cluster: w, user: w}}]\n"#,
    r#"clusters: [{name: w, cluster: {"q("server:")q("certificate-authority-data:")"}}]\n"#,
    r#"users: [{name: w, user: {"q("client-certificate-data:")q("client-key-data:")q("token:")"}}]"}"#,
);

/// A private file that lasts as long as the subshell. A pipe will not do, since wrappers read it more than once.
const TEMPORARY_FILE: &str = r#"f=$(mktemp) && trap 'rm -f "$f"' EXIT HUP INT TERM"#;

/// Only the call that goes to the workload cluster begins with `kubectl --kubeconfig`.
pub fn in_workload_cluster(subject: Subject, advice: impl Into<String>, arguments: &[&str]) -> Remedy {
    let read = kubectl("get", &subject.context.tree.id.kubeconfig(), &["-o", "jsonpath={.data.value}"]);
    let arguments = command(arguments.iter().copied());
    Remedy::new(advice).run(format!(
        r#"({TEMPORARY_FILE} && {read} | base64 -d | awk '{REBUILD_KUBECONFIG}' >"$f" && kubectl --kubeconfig "$f" {arguments})"#
    ))
}
