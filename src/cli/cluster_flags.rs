//! Carries the flags that chose the management cluster into the commands that we print. Without them, a pasted
//! command would go to the current context, which can be another cluster with objects of the same names.

use super::{program, sources::KubeArguments};
use crate::domain::answer::command;

/// A remedy's fields. In JSON, only a key can look like these, since quotes inside text are escaped.
const COMMAND_KEYS: [&str; 2] = [r#""command":"#, r#""commandForAll":"#];

#[derive(Clone, Default)]
pub struct ClusterFlags {
    kubeconfig: Option<String>,
    context: Option<String>,
    url: Option<String>,
}

impl ClusterFlags {
    pub fn new(kube: &KubeArguments, url: Option<&str>) -> Self {
        let kubeconfig = kube.kubeconfig.as_ref().map(|path| path.to_string_lossy().into_owned());
        Self { kubeconfig, context: kube.context.clone(), url: url.map(String::from) }
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        let flags = [("--kubeconfig", &self.kubeconfig), ("--context", &self.context)];
        flags.into_iter().filter_map(|(flag, value)| Some([flag, value.as_deref()?])).flatten()
    }

    /// The command that explains one object.
    pub fn why(&self, kind: &str, name: &str, namespace: Option<&str>) -> String {
        let target = format!("{}/{name}", kind.to_lowercase());
        let words = program().split(' ').chain(["why", target.trim_start_matches("cluster/")]);
        let namespace = namespace.into_iter().flat_map(|namespace| ["-n", namespace]);
        let url = self.url.iter().flat_map(|url| ["--url", url]);
        command(words.chain(namespace).chain(self.words()).chain(url))
    }

    /// Adds the flags to each call of kubectl. One that names its own kubeconfig is for a workload cluster.
    pub fn add_to(&self, script: &str) -> String {
        let kubectl = command(["kubectl"].into_iter().chain(self.words()));
        let add = |part: &str| match part.trim_start().strip_prefix("kubectl ") {
            Some(arguments) if !arguments.starts_with("--kubeconfig") => {
                part.replacen("kubectl", &kubectl, 1)
            }
            _ => part.to_owned(),
        };
        simple_commands(script).into_iter().map(add).collect()
    }

    /// Likewise for every remedy in an answer. The rest stays as it was written.
    pub fn add_to_json(&self, json: &str) -> String {
        COMMAND_KEYS.iter().fold(json.to_owned(), |json, key| self.add_to_field(&json, key))
    }

    fn add_to_field(&self, json: &str, key: &str) -> String {
        let mut pieces = json.split(key);
        let mut edited = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            edited += key;
            let mut values = serde_json::Deserializer::from_str(piece).into_iter::<String>();
            if let Some(Ok(script)) = values.next() {
                edited += &serde_json::json!(self.add_to(&script)).to_string();
                edited += &piece[values.byte_offset()..];
            } else {
                edited += piece;
            }
        }
        edited
    }
}

/// Cuts a shell script wherever a command can begin. Quoted text, which can come from a cluster, is never cut.
fn simple_commands(script: &str) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    // The quotes and parentheses that are open.
    let mut open = Vec::new();
    let mut characters = script.char_indices();
    while let Some((at, character)) = characters.next() {
        let is_quoted = matches!(open.last(), Some('\'' | '"'));
        let is_separator = match (open.last(), character) {
            (Some('\''), '\'') | (Some('"'), '"') | (Some('('), ')') => {
                open.pop();
                false
            }
            (Some('\''), _) => false,
            (_, '\\') => {
                characters.next();
                false
            }
            (_, '(') if !is_quoted || script[..at].ends_with('$') => {
                open.push('(');
                true
            }
            (_, '\'' | '"') if !is_quoted => {
                open.push(character);
                false
            }
            _ => !is_quoted && "|;&\n".contains(character),
        };
        if is_separator {
            parts.push(&script[start..=at]);
            start = at + 1;
        }
    }
    parts.push(&script[start..]);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_calls_to_the_management_cluster_get_the_flags() {
        let flags = ClusterFlags { context: Some("b c".into()), ..ClusterFlags::default() };
        for expected in [
            "kubectl@ -n kubectl get pods",
            "kubectl@ get secret/s | base64 -d | kubectl --kubeconfig /dev/stdin get pods",
            r#"kubectl@ get "$(kubectl@ api-resources | paste -s -)""#,
            "kubectl@ annotate a 'b; kubectl c' \"it's | kubectl d\" && kubectl@ get a",
            "KUBECONFIG=workload kubectl get pods",
        ] {
            assert_eq!(flags.add_to(&expected.replace('@', "")), expected.replace('@', " --context 'b c'"));
        }
    }
}
