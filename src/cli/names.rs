//! The arguments that say what is asked about.

use std::{fmt, str::FromStr};

use clap::Args;

use super::WrongUsage;
use crate::{domain::answer::named, fleet, service::check_name};

/// Before a slash, these always mean the kind. So do their plurals.
const CORE_KINDS: [&str; 10] = [
    "machine",
    "ma",
    "machinedeployment",
    "md",
    "machineset",
    "ms",
    "machinepool",
    "mp",
    "kubeadmcontrolplane",
    "kcp",
];

/// `[KIND/][NAMESPACE/]NAME`
#[derive(Clone)]
pub struct ObjectName {
    /// As kubectl takes it.
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    /// The namespace is a word that we took for one only because no kind has that name.
    pub is_guess: bool,
}

impl FromStr for ObjectName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const USAGE: &str = "write NAME, NAMESPACE/NAME, KIND/NAME or KIND/NAMESPACE/NAME, such as team-a/prod or machine/prod-x7k2p";
        let (kind, namespace, name) = match text.split('/').collect::<Vec<_>>()[..] {
            [name] => ("Cluster", None, name),
            // A kind has a dash only in its group, and a namespace has no dot.
            [namespace, name] if namespace.contains('-') && !namespace.contains('.') => {
                ("Cluster", Some(namespace), name)
            }
            [kind, name] => (kind, None, name),
            [kind, namespace, name] => (kind, Some(namespace), name),
            _ => return Err(USAGE),
        };
        if [kind, name].into_iter().chain(namespace).any(|part| check_name("name", part).is_err()) {
            return Err(USAGE);
        }
        let is_cluster = matches!(
            kind.to_lowercase().trim_end_matches(".cluster.x-k8s.io"),
            "cluster" | "clusters" | "cl"
        );
        let kind = if is_cluster { "Cluster" } else { kind };
        Ok(Self {
            kind: kind.into(),
            namespace: namespace.map(String::from),
            name: name.into(),
            is_guess: false,
        })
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

    /// Whether what stands before the slash could be a namespace too. Only the kinds that are installed can tell.
    pub fn is_ambiguous(&self) -> bool {
        let is_plain = self.kind.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
        let is_core = CORE_KINDS.iter().any(|core| matches!(self.kind.strip_prefix(core), Some("" | "s")));
        self.namespace.is_none() && is_plain && !is_core
    }

    /// For where only a Cluster will do, so that an ambiguous word must be its namespace.
    pub fn preferring_cluster(self) -> Self {
        if self.is_ambiguous() {
            Self { namespace: Some(self.kind), kind: "Cluster".into(), ..self }
        } else {
            self
        }
    }

    /// For an error, if the guess may be its cause.
    pub fn explain_guess(&self) -> Option<String> {
        let word = self.namespace.as_ref().filter(|_| self.is_guess)?;
        Some(format!("{word} is not a kind that we read, so it was taken for a namespace"))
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

impl Namespaces {
    /// Takes the namespace that is part of the name, as if -n had given it.
    pub fn take_from(&mut self, target: Option<&ObjectName>) -> Result<(), WrongUsage> {
        let Some(own) = target.and_then(|target| target.namespace.as_ref()) else { return Ok(()) };
        if let Some(given) = self.namespace.as_ref().filter(|given| *given != own) {
            return Err(WrongUsage(format!(
                "the name says namespace {own}, and -n says {given}; leave one out"
            )));
        }
        *self = Self { namespace: Some(own.clone()), all_namespaces: false };
        Ok(())
    }
}
