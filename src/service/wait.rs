//! Waits. Their options are declared here for the command line, REST and GraphQL.

use std::time::Duration;

use clap::Args;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::{NamespacedObject, Session, Updates, limits, permission::Permission, session::Grant};
use crate::{
    domain::{
        answer::WaitUpdate,
        object::{Text, duration},
    },
    fleet::{Code, Goal, OnLeftovers, Result, WaitRequest},
};

const DEFAULT_GOAL: &str = "deleted";
const DEFAULT_TIMEOUT: &str = "30m";

// The comments on the fields are both the command's help and the REST reference.
#[derive(Clone, Debug, Args, Serialize, Deserialize, IntoParams)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct WaitOptions {
    /// deleted, ready (Clusters only), or condition=TYPE[=STATUS].
    #[serde(rename = "for")]
    #[arg(long = "for", value_name = "GOAL", default_value = DEFAULT_GOAL)]
    #[param(default = json!(DEFAULT_GOAL))]
    pub goal: String,
    /// How long to wait, up to 24h; 0s looks once.
    #[arg(long, value_name = "DURATION", default_value = DEFAULT_TIMEOUT)]
    #[param(default = json!(DEFAULT_TIMEOUT), example = "5s")]
    pub timeout: String,
    /// Stop once a blocker has been stuck for 30 seconds.
    #[arg(long)]
    pub fail_when_stuck: bool,
    /// Fail if the object does not exist when the wait begins, so that a typo cannot pass for a finished deletion.
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub must_exist: bool,
    /// After a Cluster is gone, also wait for what has outlived it.
    #[arg(long)]
    pub leftovers: bool,
    /// The uid from an earlier attempt, so that a new object of the same name does not count.
    #[arg(skip)]
    #[param(value_type = Option<String>)]
    pub uid: Option<Text>,
}

impl Default for WaitOptions {
    fn default() -> Self {
        Self {
            goal: DEFAULT_GOAL.into(),
            timeout: DEFAULT_TIMEOUT.into(),
            fail_when_stuck: false,
            must_exist: false,
            leftovers: false,
            uid: None,
        }
    }
}

impl WaitOptions {
    /// The goal and the timeout, or what is wrong with them.
    pub fn parse(&self) -> Result<(Goal, Duration)> {
        let goal = self.goal.parse()?;
        match duration::parse(&self.timeout).map(|timeout| timeout.unsigned_abs()) {
            Some(timeout) if timeout <= limits::LONGEST_WAIT => Ok((goal, timeout)),
            _ => Err(Code::BadRequest.because(format!(
                "the timeout {:?} is not a duration from 0s to 24h with its unit, such as 90s or 1h30m",
                self.timeout
            ))),
        }
    }
}

impl Session {
    pub async fn wait(&self, object: NamespacedObject, options: WaitOptions) -> Updates<WaitUpdate> {
        let (goal, timeout) = options.parse()?;
        let (id, grant) = self.require_member(&object.kind, &object.namespace, &object.name).await?;
        let may_see_leftovers = matches!(grant, Grant::Permission(Permission::ListClusters(_)));
        let leftovers = match (options.leftovers, may_see_leftovers) {
            (true, true) => OnLeftovers::Await,
            (true, false) => return Err(Permission::ListClusters(Some(object.namespace)).refusal()),
            (false, true) => OnLeftovers::Show,
            (false, false) => OnLeftovers::Hide,
        };
        let request = WaitRequest {
            object: id,
            goal,
            timeout,
            fail_when_stuck: options.fail_when_stuck,
            must_exist: options.must_exist,
            leftovers,
            uid: options.uid.filter(|uid| !uid.is_empty()),
        };
        self.keep_checking(grant, self.service.fleet.clone().wait(request))
    }
}
