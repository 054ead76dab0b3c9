//! The provider table: what we know of particular providers, as data.
//!
//! It only sharpens an answer. A kind with no entry gets the default [`KindRules`].

use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use crate::domain::object::{GroupKind, KindRules, Pattern, ProviderKnowledge, decode::Decoder};

/// The built-in entries, followed by the user's.
#[derive(Clone, Debug)]
pub struct ProviderTable {
    entries: Vec<ProviderEntry>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct ProviderEntry {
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

impl ProviderTable {
    /// The table that is compiled in.
    pub fn built_in() -> Arc<Self> {
        static TABLE: LazyLock<Arc<ProviderTable>> = LazyLock::new(|| {
            let empty = ProviderTable { entries: Vec::new() };
            let table = empty.extended(include_str!("table.yaml"));
            Arc::new(table.expect("the built-in provider table is valid"))
        });
        TABLE.clone()
    }

    /// This table with the entries of a YAML file added.
    pub fn extended(&self, yaml: &str) -> Result<Self, Box<serde_saphyr::Error>> {
        let added: Vec<ProviderEntry> = serde_saphyr::from_str(yaml)?;
        Ok(Self { entries: [self.entries.clone(), added].concat() })
    }

    pub fn knows(&self, kind: &GroupKind) -> bool {
        self.blocks().any(|rules| rules.covers(kind))
    }

    /// The API groups that the table names, with repeats.
    pub fn groups(&self) -> impl Iterator<Item = &str> {
        self.blocks().map(|rules| rules.group.as_str())
    }

    fn blocks(&self) -> impl Iterator<Item = &KindRules> {
        self.entries.iter().flat_map(|entry| &entry.kinds)
    }
}

impl ProviderKnowledge for ProviderTable {
    fn rules(&self, kind: &GroupKind) -> KindRules {
        let mut merged = KindRules { group: kind.group.to_string(), ..KindRules::default() };
        for entry in &self.entries {
            for rules in entry.kinds.iter().filter(|rules| rules.covers(kind)) {
                merged.entry.get_or_insert_with(|| entry.name.clone());
                merged.absorb(rules.clone());
            }
        }
        merged
    }

    fn is_control_plane_hook(&self, name: &str) -> bool {
        self.entries.iter().flat_map(|entry| &entry.hooks).any(|hook| hook == name)
    }

    fn finalizer_owner(&self, finalizer: &str) -> Option<&str> {
        let mut known = self.entries.iter().flat_map(|entry| &entry.foreign_finalizers);
        known.find(|known| known.name.matches(finalizer)).map(|known| known.owner.as_str())
    }
}

impl Default for Decoder {
    fn default() -> Self {
        Self::new(ProviderTable::built_in())
    }
}
