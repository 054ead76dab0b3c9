//! What the provider table says of one kind. Every record carries the rules of its kind.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use serde::Deserialize;
use wildmatch::WildMatch;

use super::{ids::GroupKind, text::Pairs};

/// Marks a reference in the provider table that sits in an annotation.
pub const ANNOTATION_PREFIX: &str = "annotation:";

/// What decoding needs to know of providers. The provider table implements it.
pub trait ProviderKnowledge: Send + Sync {
    /// Everything that is known of a kind.
    fn rules(&self, kind: &GroupKind) -> KindRules;

    /// Whether a control plane releases the deletion hook of this name by itself.
    fn is_control_plane_hook(&self, name: &str) -> bool;

    /// Who removes a finalizer that sits on another controller's object.
    fn finalizer_owner(&self, finalizer: &str) -> Option<&str>;
}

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
    /// For a control plane whose cluster has its own controllers: by API group, the name of the
    /// Deployment in the cluster's namespace.
    #[serde(default)]
    pub hosted_controllers: BTreeMap<String, String>,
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
    /// Whether its controller stops once the Cluster is gone. By default only contract kinds do.
    pub needs_cluster: Option<bool>,
    /// The kinds of infrastructure cluster and control plane without which it cannot be deleted,
    /// written as in `deletes`. By default a machine or pool needs the infrastructure cluster.
    pub needs: Option<Vec<String>>,
    /// An infrastructure cluster that is done only once its control plane is, as with a managed service.
    #[serde(default)]
    pub follows_control_plane: bool,
    /// It outlives clusters, like a bare-metal host, and is a member only while one refers to it.
    #[serde(default)]
    pub inventory: bool,
    /// Annotations that pause it, beyond Cluster API's.
    #[serde(default)]
    pub pause_annotations: Vec<PauseAnnotation>,
    /// Paths of text fields that hold a current error when they are not empty.
    #[serde(default)]
    pub error_fields: Vec<String>,
    /// Paths of fields to show as evidence.
    #[serde(default)]
    pub state_fields: Vec<String>,
    /// Conditions that are not True on a healthy object at rest, and Warning Events that are only advice.
    #[serde(default)]
    pub normal: Vec<ConditionPattern>,
    /// Conditions and Events that mean work in progress, though they may read like failures.
    #[serde(default)]
    pub routine: Vec<ConditionPattern>,
    /// Conditions that are expected while its cluster changes, and a problem once that has settled.
    #[serde(default)]
    pub transient: Vec<ConditionPattern>,
    /// Conditions and Events that are failures and do not read like it.
    #[serde(default)]
    pub failures: Vec<ConditionPattern>,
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
    pub when: Option<FieldTest>,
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
pub struct FieldTest {
    pub path: String,
    pub is: Vec<String>,
}

impl FieldTest {
    /// `facts` are those of the object under test.
    pub fn holds(&self, facts: &Pairs) -> bool {
        let value = facts.get(&self.path).map_or("", |value| value);
        self.is.iter().any(|allowed| allowed == value)
    }
}

/// An annotation that stops an object's controller.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(untagged, deny_unknown_fields, expecting = "an annotation's key, or a map with key and when")]
pub enum PauseAnnotation {
    Always(String),
    Conditional { key: String, when: FieldTest },
}

impl PauseAnnotation {
    pub fn key(&self) -> &str {
        let (Self::Always(key) | Self::Conditional { key, .. }) = self;
        key
    }

    fn when(&self) -> Option<&FieldTest> {
        match self {
            Self::Always(_) => None,
            Self::Conditional { when, .. } => Some(when),
        }
    }
}

/// Matches a condition. If `type` is left out it also matches Events. A missing field matches anything.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub struct ConditionPattern {
    r#type: Option<Pattern>,
    reason: Option<Pattern>,
    message: Option<Pattern>,
}

impl ConditionPattern {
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

    /// Whether `needs` lists this kind. `None` if the table does not say what is needed.
    pub fn needs_kind(&self, kind: &GroupKind) -> Option<bool> {
        Some(self.needs.as_ref()?.iter().any(|name| self.kind_named(name) == *kind))
    }

    /// Whether the table says that this annotation pauses an object with these facts.
    pub fn is_paused_by(&self, key: &str, facts: &Pairs) -> bool {
        let mut rules = self.pause_annotations.iter().filter(|pause| pause.key() == key);
        rules.any(|pause| pause.when().is_none_or(|test| test.holds(facts)))
    }

    /// The paths of the fields that these rules read, which decoding has to keep.
    pub fn field_paths(&self) -> impl Iterator<Item = &str> {
        let references = self.references.iter().filter_map(|rule| rule.when.as_ref());
        let pauses = self.pause_annotations.iter().filter_map(PauseAnnotation::when);
        let tested = references.chain(pauses).map(|test| &test.path);
        self.error_fields.iter().chain(&self.state_fields).chain(tested).map(String::as_str)
    }

    pub fn covers(&self, kind: &GroupKind) -> bool {
        self.group == *kind.group && self.names.iter().any(|name| name.matches(&kind.kind))
    }

    /// Merges in a later block: lists are joined, and its single values and its `needs` win.
    pub fn absorb(&mut self, later: Self) {
        self.finalizers.extend(later.finalizers);
        self.provider = later.provider.or(self.provider.take());
        self.deployment = later.deployment.or(self.deployment.take());
        self.hosted_controllers.extend(later.hosted_controllers);
        self.stuck_after = later.stuck_after.or(self.stuck_after);
        self.references.extend(later.references);
        self.deletes.extend(later.deletes);
        self.waits_for.extend(later.waits_for);
        self.waits_for_workers |= later.waits_for_workers;
        self.needs_cluster = later.needs_cluster.or(self.needs_cluster);
        self.needs = later.needs.or(self.needs.take());
        self.follows_control_plane |= later.follows_control_plane;
        self.inventory |= later.inventory;
        self.pause_annotations.extend(later.pause_annotations);
        self.error_fields.extend(later.error_fields);
        self.state_fields.extend(later.state_fields);
        self.normal.extend(later.normal);
        self.routine.extend(later.routine);
        self.transient.extend(later.transient);
        self.failures.extend(later.failures);
    }
}
