//! Which namespaces are worth a review for a caller who may not list in all. A large fleet has too many to ask about each.
//!
//! This only leaves namespaces out. A review still decides on every one that a caller sees.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
    time::Duration,
};

use foldhash::{HashMap, HashSet};
use k8s_openapi::api::{
    authorization::v1::{SelfSubjectRulesReview, SelfSubjectRulesReviewSpec},
    rbac::v1::RoleBinding,
};
use kube::{
    Api, Client,
    api::{ListParams, PostParams},
};
use moka::future::Cache;
use tokio::time::{Instant, timeout};

use super::reviewer::{CACHE_TIME, DEADLINE, Identity};
use crate::domain::object::Text;

/// How many namespaces are asked about for one caller in each `CACHE_TIME`, on average.
const REVIEWS_PER_PERIOD: usize = 80;
const FORGET_CALLER_AFTER: Duration = Duration::from_secs(600);

pub struct Candidates {
    client: Client,
    /// `None` if we may not read them.
    bindings: Cache<(), Option<Arc<Bindings>>>,
    refusals: Cache<Arc<Identity>, Arc<Mutex<Refusals>>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Subject {
    User(String),
    Group(String),
}

struct Bindings {
    namespaces_by_subject: HashMap<Subject, Vec<Text>>,
    /// No webhook authorizes, so access to one namespace needs a RoleBinding in it.
    are_all_access: bool,
}

/// The namespaces in which a caller has been refused since some time.
struct Refusals {
    since: Instant,
    namespaces: HashSet<Text>,
}

impl Default for Refusals {
    fn default() -> Self {
        Self { since: Instant::now(), namespaces: HashSet::default() }
    }
}

impl Candidates {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            bindings: Cache::builder().time_to_live(CACHE_TIME).build(),
            refusals: Cache::builder().time_to_idle(FORGET_CALLER_AFTER).max_capacity(1000).build(),
        }
    }

    pub async fn among(&self, mut namespaces: BTreeSet<Text>, caller: &Arc<Identity>) -> BTreeSet<Text> {
        if namespaces.len() <= REVIEWS_PER_PERIOD {
            return namespaces;
        }
        let read = async { Some(Arc::new(timeout(DEADLINE, self.read_bindings()).await.ok()?.ok()?)) };
        let bindings = self.bindings.get_with((), read).await;
        let bound: HashSet<_> = bindings.iter().flat_map(|bindings| bindings.namespaces_of(caller)).collect();
        if bindings.as_ref().is_some_and(|bindings| bindings.are_all_access) {
            namespaces.retain(|namespace| bound.contains(namespace));
            return namespaces;
        }
        let refusals = self.refusals.get_with_by_ref(caller, async { Arc::default() }).await;
        let mut refusals = refusals.lock().expect("nothing panics under this lock");
        if refusals.since.elapsed() > CACHE_TIME * namespaces.len().div_ceil(REVIEWS_PER_PERIOD) as u32 {
            *refusals = Refusals::default();
        }
        namespaces.retain(|namespace| bound.contains(namespace) || !refusals.namespaces.contains(namespace));
        namespaces
    }

    pub async fn note_refusals(&self, caller: &Arc<Identity>, namespaces: impl Iterator<Item = Text>) {
        if let Some(refusals) = self.refusals.get(caller).await {
            refusals.lock().expect("nothing panics under this lock").namespaces.extend(namespaces);
        }
    }

    async fn read_bindings(&self) -> kube::Result<Bindings> {
        let all =
            Api::<RoleBinding>::all(self.client.clone()).list(&ListParams::default().match_any()).await?;
        let mut namespaces_by_subject: HashMap<_, Vec<_>> = HashMap::default();
        for binding in all {
            let namespace = binding.metadata.namespace.unwrap_or_default();
            for named in binding.subjects.into_iter().flatten() {
                let subject = match named.kind.as_str() {
                    "Group" => Subject::Group(named.name),
                    "ServiceAccount" => {
                        let home =
                            named.namespace.filter(|home| !home.is_empty()).unwrap_or(namespace.clone());
                        Subject::User(format!("system:serviceaccount:{home}:{}", named.name))
                    }
                    _ => Subject::User(named.name),
                };
                namespaces_by_subject.entry(subject).or_default().push(namespace.as_str().into());
            }
        }
        // An API server with RBAC makes some RoleBindings by itself.
        let are_all_access = !namespaces_by_subject.is_empty() && self.has_no_webhook().await?;
        Ok(Bindings { namespaces_by_subject, are_all_access })
    }

    /// A webhook cannot list its rules, and so makes anyone's review of their own rules incomplete.
    async fn has_no_webhook(&self) -> kube::Result<bool> {
        let spec = SelfSubjectRulesReviewSpec { namespace: Some("default".into()) };
        let review = SelfSubjectRulesReview { spec, ..SelfSubjectRulesReview::default() };
        let review = Api::all(self.client.clone()).create(&PostParams::default(), &review).await?;
        Ok(review.status.is_some_and(|status| !status.incomplete))
    }
}

impl Bindings {
    fn namespaces_of(&self, caller: &Identity) -> impl Iterator<Item = &Text> {
        let groups = caller.groups.iter().flatten().cloned().map(Subject::Group);
        let subjects = groups.chain([Subject::User(caller.name.clone())]);
        subjects.filter_map(|subject| self.namespaces_by_subject.get(&subject)).flatten()
    }
}
