//! The arguments that say what is asked about.

use std::{fmt, str::FromStr};

use clap::Args;

use crate::domain::answer::named;

/// `[KIND/]NAME`
#[derive(Clone)]
pub struct Target {
    /// As kubectl takes it.
    pub kind: String,
    pub name: String,
}

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (kind, object) = text.split_once('/').unwrap_or(("Cluster", text));
        let is_cluster = matches!(
            kind.to_lowercase().trim_end_matches(".cluster.x-k8s.io"),
            "cluster" | "clusters" | "cl"
        );
        let parts =
            name(if is_cluster { "Cluster" } else { kind }).and_then(|kind| Ok((kind, name(object)?)));
        let (kind, name) = parts.or(Err("write NAME or KIND/NAME, such as prod or machine/prod-x7k2p"))?;
        Ok(Self { kind, name })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.name)
    }
}

impl Target {
    /// The name, if it is a Cluster's.
    pub fn cluster(&self) -> Option<&str> {
        (self.kind == "Cluster").then_some(&self.name)
    }

    /// Says where it was found.
    pub fn in_namespaces(&self, namespaces: &[String]) -> String {
        format!("there is a {self} in {}", named("namespace", namespaces.iter().map(String::as_str)))
    }

    /// The one namespace among those that have the name.
    pub fn only_namespace(&self, mut namespaces: Vec<String>) -> anyhow::Result<String> {
        anyhow::ensure!(namespaces.len() <= 1, "{}; choose one with -n", self.in_namespaces(&namespaces));
        namespaces.pop().ok_or_else(|| anyhow::anyhow!("there is no {self} in any namespace"))
    }

    /// Where REST has it.
    pub fn path(&self, namespace: &str) -> String {
        match self.cluster() {
            Some(name) => format!("namespaces/{namespace}/clusters/{name}"),
            None => format!("namespaces/{namespace}/objects/{}/{}", self.kind, self.name),
        }
    }
}

/// Names go into paths as they are. One that no object can have, such as an empty variable, would be "gone".
pub fn name(text: &str) -> Result<String, &'static str> {
    let is_name = text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.len() <= 253
        && text.chars().all(|character| character.is_ascii_alphanumeric() || "-.".contains(character));
    is_name
        .then(|| text.into())
        .ok_or("a name has letters, digits, - and ., and starts with a letter or digit")
}

#[derive(Args)]
pub struct Namespaces {
    /// The namespace [default: the kubeconfig context's; in files, all]
    #[arg(long, short, value_parser = name)]
    pub namespace: Option<String>,
    /// Look in all namespaces
    #[arg(long, short = 'A', conflicts_with = "namespace")]
    pub all_namespaces: bool,
}
