//! The provider table: what we know of particular providers, as data.
//!
//! It only sharpens an answer. A kind with no entry gets the default [`KindRules`].

use std::sync::{Arc, LazyLock};

use jiff::SignedDuration;
use serde::Deserialize;
use wildmatch::WildMatch;

use super::ids::GroupKind;

/// Text in which `*` stands for any run of characters.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(from = "String")]
pub struct Pattern(WildMatch);

impl Eq for Pattern {}

impl From<String> for Pattern {
    fn from(pattern: String) -> Self {
        Self(WildMatch::new(&pattern))
    }
}

impl Pattern {
    pub fn matches(&self, text: &str) -> bool {
        self.0.matches(text)
    }
}

/// The built-in entries, followed by the user's.
#[derive(Clone, Debug)]
pub struct ProviderTable {
    entries: Vec<Entry>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Entry {
    name: String,
    /// Names of the deletion hooks that its control plane sets and releases by itself.
    #[serde(default)]
    hooks: Vec<String>,
    /// Finalizers that it puts on other controllers' objects.
    #[serde(default)]
    foreign_finalizers: Vec<ForeignFinalizer>,
    #[serde(default)]
    kinds: Vec<KindRules>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct ForeignFinalizer {
    name: Pattern,
    /// Who removes it, as a person would say it.
    owner: String,
}

/// What holds for some kinds of one API group. Every block that matches a kind applies to it.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct KindRules {
    /// The entry that these rules come from; `None` for a kind that the table does not know.
    #[serde(skip)]
    pub entry: Option<String>,
    pub group: String,
    /// Kinds that match are watched, also outside Cluster API's groups.
    pub names: Vec<Pattern>,
    /// Its own finalizers, beyond those that contain its kind or its group's last two labels.
    #[serde(default)]
    pub finalizers: Vec<Pattern>,
    /// The `cluster.x-k8s.io/provider` label of its controller, where the CRD has none.
    pub provider: Option<String>,
    /// Which of the provider's Deployments it needs, if not all of them.
    pub deployment: Option<Pattern>,
    /// Lengthens `--stuck-after` for a kind that is slow by nature.
    pub stuck_after: Option<SignedDuration>,
    #[serde(default)]
    pub references: Vec<ReferenceRule>,
    /// Kinds that it owns, deletes and waits for, as `Kind` (same group) or `Kind.group`.
    #[serde(default)]
    pub deletes: Vec<String>,
    /// Kinds of which the Cluster must have none left before it starts, written as in `deletes`.
    #[serde(default)]
    pub waits_for: Vec<String>,
    /// A control plane that keeps its Machines until all other Machines and pools are gone.
    #[serde(default)]
    pub waits_for_workers: bool,
    /// Its controller stops once the Cluster is gone. Contract kinds need not say so.
    #[serde(default)]
    pub needs_cluster: bool,
    /// It outlives clusters, like a bare-metal host, and is a member only while one refers to it.
    #[serde(default)]
    pub inventory: bool,
    /// Annotations that pause it, beyond Cluster API's.
    #[serde(default)]
    pub pause_annotations: Vec<String>,
    /// Paths of text fields that hold a current error when they are not empty.
    #[serde(default)]
    pub error_fields: Vec<String>,
    /// Paths of fields to show as evidence.
    #[serde(default)]
    pub state_fields: Vec<String>,
    /// Conditions and Events that read like failures and are not.
    #[serde(default)]
    pub routine: Vec<Signal>,
    /// Conditions and Events that are failures and do not read like it.
    #[serde(default)]
    pub failures: Vec<Signal>,
}

/// Where an object names another one.
///
/// The value is a name, `namespace/name`, `namespace:name`, or an object with `name` and
/// optionally `kind`, `namespace` and `apiGroup` or `apiVersion`.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ReferenceRule {
    /// A dotted path such as `spec.identityRef`, or `annotation:` and a key.
    pub at: String,
    pub role: ReferenceRole,
    /// For a value that gives no kind: `Secret`, `Kind` (same group) or `Kind.group`.
    pub kind: Option<String>,
    /// The target lives in the namespace of the provider's controller.
    #[serde(default)]
    pub in_controller_namespace: bool,
    pub when: Option<Guard>,
}

/// Why an object names another one.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
pub enum ReferenceRole {
    /// Its controller cannot delete anything without the target.
    Credential,
    /// It waits for the target to be released, as a machine does for its host.
    Host,
}

/// Holds if the field at `path` is one of `is`. An absent field is the empty text.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub struct Guard {
    pub path: String,
    pub is: Vec<String>,
}

/// Matches a condition, or an Event if `type` is left out. What is left out matches anything.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub struct Signal {
    r#type: Option<Pattern>,
    reason: Option<Pattern>,
    message: Option<Pattern>,
}

impl Signal {
    pub fn matches(&self, r#type: &str, reason: &str, message: &str) -> bool {
        [(&self.r#type, r#type), (&self.reason, reason), (&self.message, message)]
            .iter()
            .all(|(pattern, text)| pattern.as_ref().is_none_or(|pattern| pattern.matches(text)))
    }
}

impl KindRules {
    /// Reads a kind as the table writes it: `Secret`, `Kind` in this group, or `Kind.group`.
    pub fn kind_named(&self, name: &str) -> GroupKind {
        match name.split_once('.') {
            Some((kind, group)) => GroupKind::new(group, kind),
            None if name == "Secret" => GroupKind::new("", name),
            None => GroupKind::new(&self.group, name),
        }
    }

    fn covers(&self, kind: &GroupKind) -> bool {
        self.group == *kind.group && self.names.iter().any(|name| name.matches(&kind.kind))
    }

    fn absorb(&mut self, later: Self) {
        self.finalizers.extend(later.finalizers);
        self.provider = later.provider.or(self.provider.take());
        self.deployment = later.deployment.or(self.deployment.take());
        self.stuck_after = later.stuck_after.or(self.stuck_after);
        self.references.extend(later.references);
        self.deletes.extend(later.deletes);
        self.waits_for.extend(later.waits_for);
        self.waits_for_workers |= later.waits_for_workers;
        self.needs_cluster |= later.needs_cluster;
        self.inventory |= later.inventory;
        self.pause_annotations.extend(later.pause_annotations);
        self.error_fields.extend(later.error_fields);
        self.state_fields.extend(later.state_fields);
        self.routine.extend(later.routine);
        self.failures.extend(later.failures);
    }
}

impl ProviderTable {
    /// The table that is compiled in.
    pub fn built_in() -> Arc<Self> {
        static TABLE: LazyLock<Arc<ProviderTable>> = LazyLock::new(|| {
            let empty = ProviderTable { entries: Vec::new() };
            let table = empty.extended(include_str!("providers.yaml"));
            Arc::new(table.expect("the built-in provider table is valid"))
        });
        TABLE.clone()
    }

    /// This table with the entries of a YAML file added.
    pub fn extended(&self, yaml: &str) -> Result<Self, Box<serde_saphyr::Error>> {
        let added: Vec<Entry> = serde_saphyr::from_str(yaml)?;
        Ok(Self { entries: [self.entries.clone(), added].concat() })
    }

    /// Everything that the table says of a kind.
    pub fn rules(&self, kind: &GroupKind) -> KindRules {
        let mut merged = KindRules { group: kind.group.to_string(), ..KindRules::default() };
        for entry in &self.entries {
            for rules in entry.kinds.iter().filter(|rules| rules.covers(kind)) {
                merged.entry.get_or_insert_with(|| entry.name.clone());
                merged.absorb(rules.clone());
            }
        }
        merged
    }

    pub fn knows(&self, kind: &GroupKind) -> bool {
        self.blocks().any(|rules| rules.covers(kind))
    }

    /// The API groups that the table names, with repeats.
    pub fn groups(&self) -> impl Iterator<Item = &str> {
        self.blocks().map(|rules| rules.group.as_str())
    }

    /// Whether a control plane releases the deletion hook of this name by itself.
    pub fn is_control_plane_hook(&self, name: &str) -> bool {
        self.entries.iter().flat_map(|entry| &entry.hooks).any(|hook| hook == name)
    }

    /// Who removes a finalizer that sits on another controller's object.
    pub fn finalizer_owner(&self, finalizer: &str) -> Option<&str> {
        let mut known = self.entries.iter().flat_map(|entry| &entry.foreign_finalizers);
        known.find(|known| known.name.matches(finalizer)).map(|known| known.owner.as_str())
    }

    fn blocks(&self) -> impl Iterator<Item = &KindRules> {
        self.entries.iter().flat_map(|entry| &entry.kinds)
    }
}
