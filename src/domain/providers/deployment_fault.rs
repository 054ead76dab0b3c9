//! Whether a controller's Deployment works.

use crate::domain::object::{Object, facts};

/// What is wrong with a Deployment.
#[derive(Clone, Debug, PartialEq)]
pub enum DeploymentFault {
    /// It has no available Pod.
    Down(String),
    /// It has an available Pod, but too few, or not of its latest spec.
    Behind(String),
}

impl DeploymentFault {
    pub fn of(deployment: &Object) -> Option<Self> {
        let available = deployment.condition("Available");
        let stalled = deployment
            .condition("Progressing")
            .filter(|progressing| progressing.reason() == "ProgressDeadlineExceeded");
        // A Deployment that is scaled to zero reports Available=True.
        Some(if wanted_replicas(deployment) == 0 {
            Self::Down("is scaled to zero".into())
        } else if available.is_none() {
            Self::Down("has never reported being available".into())
        } else if available_replicas(deployment) == 0 {
            Self::Down("has no available replica".into())
        } else if available.is_some_and(|available| !available.is_true()) {
            Self::Behind(format!(
                "has {} of {} replicas available",
                available_replicas(deployment),
                wanted_replicas(deployment)
            ))
        } else if stalled.is_some() {
            Self::Behind("is stalled in a rollout".into())
        } else if deployment.observed_generation < deployment.generation {
            Self::Behind("has not taken up its latest spec".into())
        } else {
            return None;
        })
    }

    pub fn describe(&self, deployment: &Object) -> String {
        let (Self::Down(text) | Self::Behind(text)) = self;
        format!("{} {text}", deployment.id.qualified())
    }
}

pub fn wanted_replicas(deployment: &Object) -> u32 {
    deployment.parsed(facts::WANTED_REPLICAS).unwrap_or(1)
}

pub fn available_replicas(deployment: &Object) -> u32 {
    deployment.parsed(facts::AVAILABLE_REPLICAS).unwrap_or(0)
}
