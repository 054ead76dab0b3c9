//! The arguments that say what is asked about.

use std::{fmt, str::FromStr};

use clap::Args;

use crate::{domain::answer::named, fleet, service::check_name};

/// `[KIND/]NAME`
#[derive(Clone)]
pub struct ObjectName {
    /// As kubectl takes it.
    pub kind: String,
    pub name: String,
}

impl FromStr for ObjectName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (kind, name) = text.split_once('/').unwrap_or(("Cluster", text));
        let is_cluster = matches!(
            kind.to_lowercase().trim_end_matches(".cluster.x-k8s.io"),
            "cluster" | "clusters" | "cl"
        );
        let kind = if is_cluster { "Cluster" } else { kind };
        if check_name("kind", kind).and(check_name("name", name)).is_err() {
            return Err("write NAME or KIND/NAME, such as prod or machine/prod-x7k2p");
        }
        Ok(Self { kind: kind.into(), name: name.into() })
    }
}

impl fmt::Display for ObjectName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.name)
    }
}

impl ObjectName {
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

    /// Its path in the REST API.
    pub fn path(&self, namespace: &str) -> String {
        match self.cluster() {
            Some(name) => format!("namespaces/{namespace}/clusters/{name}"),
            None => format!("namespaces/{namespace}/objects/{}/{}", self.kind, self.name),
        }
    }
}

pub fn namespace(text: &str) -> fleet::Result<String> {
    check_name("namespace", text).map(|()| text.into())
}

#[derive(Args)]
pub struct Namespaces {
    /// The namespace [default: the kubeconfig context's; in files, all]
    #[arg(long, short, value_parser = namespace)]
    pub namespace: Option<String>,
    /// Look in all namespaces
    #[arg(long, short = 'A', conflicts_with = "namespace")]
    pub all_namespaces: bool,
}
