//! What a person can do about a blocker. Remedies are text: we never write to a cluster.

use async_graphql::SimpleObject;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::domain::object::{Object, ObjectRef};

/// One way out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Remedy {
    /// What to do.
    pub description: String,
    /// Ready to paste into a POSIX shell. It can have several lines.
    pub command: Option<String>,
    /// The same for this blocker and all that are like it, one line for each, guarded by UID. Only the first of them has it.
    pub command_for_all: Option<String>,
    /// What can be lost; null if nothing.
    pub risk: Option<String>,
}

impl Remedy {
    pub fn new(description: impl Into<String>) -> Self {
        Self { description: description.into(), command: None, command_for_all: None, risk: None }
    }

    pub fn run(self, command: String) -> Self {
        Self { command: Some(command), ..self }
    }

    pub fn risking(self, risk: impl Into<String>) -> Self {
        Self { risk: Some(risk.into()), ..self }
    }

    /// Removes one finalizer. It fails if the list has changed, or the object is a new one of that name.
    pub fn remove_finalizer(object: &Object, position: usize, leak: &str) -> Self {
        let names: Vec<_> = object.finalizers.iter().map(|finalizer| &finalizer.name).collect();
        let name = names[position];
        let same_list = json!({"op": "test", "path": "/metadata/finalizers", "value": names});
        let remove = json!({"op": "remove", "path": format!("/metadata/finalizers/{position}")});
        Self::new(format!("As a last resort, remove the finalizer {name}, and no other."))
            .run(patch_same_object(object, [same_list, remove]))
            .risking(leak)
    }

    pub fn remove_annotation(description: impl Into<String>, id: &ObjectRef, key: &str) -> Self {
        Self::new(description).run(kubectl("annotate", id, &[&format!("{key}-")]))
    }
}

/// A JSON patch that fails if the object is a new one of that name.
pub fn patch_same_object(object: &Object, operations: impl IntoIterator<Item = Value>) -> String {
    let mut patch = Vec::from_iter(operations);
    // An object from a manifest has no UID.
    if !object.uid.is_empty() {
        patch.insert(0, json!({"op": "test", "path": "/metadata/uid", "value": object.uid}));
    }
    kubectl("patch", &object.id, &["--type=json", "-p", &Value::from(patch).to_string()])
}

/// Runs a command only if the object still has its UID. `kubectl delete` and `annotate` cannot check that themselves.
pub fn if_same_object(object: &Object, command: &str) -> String {
    if object.uid.is_empty() {
        command.into()
    } else {
        format!("{} && {command}", patch_same_object(object, []))
    }
}

/// A kubectl command on one object.
pub fn kubectl(verb: &str, id: &ObjectRef, arguments: &[&str]) -> String {
    // A kind or a name from a reference or a message must not pass for a flag.
    let object =
        format!("{}/{}", id.group_kind().to_string().trim_start_matches('-').to_lowercase(), id.name);
    let namespace = id.namespace.iter().flat_map(|namespace| ["-n", namespace]);
    command(
        ["kubectl"]
            .into_iter()
            .chain(namespace)
            .chain(verb.split(' '))
            .chain([&*object])
            .chain(arguments.iter().copied()),
    )
}

/// Quotes each word. Control characters are replaced, since a terminal would act on them when pasted.
pub fn command<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let quote = |word: &str| {
        let word = word.replace(char::is_control, "?");
        let is_plain_flag =
            word.starts_with("--") && word.chars().all(|c| c.is_ascii_alphanumeric() || "-=".contains(c));
        if is_plain_flag { word } else { shlex::try_quote(&word).expect("NUL was replaced").into_owned() }
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}
