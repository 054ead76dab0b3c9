//! Asks Kubernetes who a caller is and what they may read. If it cannot say, the caller is refused.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use k8s_openapi::api::{
    authentication::v1::{TokenReview, TokenReviewSpec},
    authorization::v1::{SubjectAccessReview, SubjectAccessReviewSpec},
};
use kube::{Api, Client, api::PostParams};
use moka::future::Cache;
use ring::digest::{SHA256, digest};
use tokio::{sync::Semaphore, time::timeout};

use super::{candidates::Candidates, permission::Permission};
use crate::fleet::{Code, Result};

/// As long as Kubernetes' own delegating servers keep an answer.
pub(super) const CACHE_TIME: Duration = Duration::from_secs(10);
const CACHE_ENTRIES: u64 = 50_000;
pub(super) const DEADLINE: Duration = Duration::from_secs(5);
/// Keeps a flood of made-up tokens from overloading the API server.
const CONCURRENT_REVIEWS: usize = 16;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    pub name: String,
    uid: Option<String>,
    pub groups: Option<Vec<String>>,
    extra: Option<BTreeMap<String, Vec<String>>>,
}

/// TokenReviews and SubjectAccessReviews, cached briefly.
pub struct Reviewer {
    client: Client,
    audiences: Vec<String>,
    identities_by_token_hash: Cache<Vec<u8>, Option<Arc<Identity>>>,
    decisions: Cache<(Arc<Identity>, Permission), bool>,
    reviews: Semaphore,
    pub(super) candidates: Candidates,
}

impl Reviewer {
    /// With no audiences, tokens for the API server itself are accepted.
    pub fn new(client: Client, audiences: Vec<String>) -> Self {
        Self {
            candidates: Candidates::new(client.clone()),
            client,
            audiences,
            identities_by_token_hash: Cache::builder()
                .time_to_live(CACHE_TIME)
                .max_capacity(CACHE_ENTRIES)
                .build(),
            decisions: Cache::builder().time_to_live(CACHE_TIME).max_capacity(CACHE_ENTRIES).build(),
            reviews: Semaphore::new(CONCURRENT_REVIEWS),
        }
    }

    pub(super) async fn identify(&self, token: &str) -> Result<Arc<Identity>> {
        let hash = digest(&SHA256, token.as_bytes()).as_ref().to_vec();
        let identity = match self.identities_by_token_hash.get(&hash).await {
            Some(cached) => cached,
            None => self
                .identities_by_token_hash
                .try_get_with(hash, Box::pin(self.review_token(token)))
                .await
                .map_err(Arc::unwrap_or_clone)?,
        };
        identity.ok_or_else(|| {
            Code::Unauthenticated.because("Kubernetes does not accept this token; it may have expired")
        })
    }

    async fn review_token(&self, token: &str) -> Result<Option<Arc<Identity>>> {
        let audiences = (!self.audiences.is_empty()).then(|| self.audiences.clone());
        let review = TokenReview {
            spec: TokenReviewSpec { token: token.to_string().into(), audiences },
            ..TokenReview::default()
        };
        let status = self
            .ask(Api::all(self.client.clone()).create(&PostParams::default(), &review))
            .await?
            .status
            .unwrap_or_default();
        // An authenticator that knows nothing of audiences accepts a token that was meant for someone else.
        let for_us = self.audiences.is_empty()
            || status.audiences.iter().flatten().any(|audience| self.audiences.contains(audience));
        if !for_us || status.authenticated != Some(true) {
            return Ok(None);
        }
        Ok(status.user.and_then(|user| {
            Some(Arc::new(Identity {
                name: user.username?,
                uid: user.uid,
                groups: user.groups,
                extra: user.extra,
            }))
        }))
    }

    pub(super) async fn allows(&self, identity: &Arc<Identity>, permission: &Permission) -> Result<bool> {
        let key = (identity.clone(), permission.clone());
        match self.decisions.get(&key).await {
            Some(cached) => Ok(cached),
            None => self
                .decisions
                .try_get_with(key, Box::pin(self.review_access(identity, permission)))
                .await
                .map_err(Arc::unwrap_or_clone),
        }
    }

    async fn review_access(&self, identity: &Identity, permission: &Permission) -> Result<bool> {
        let spec = SubjectAccessReviewSpec {
            user: Some(identity.name.clone()),
            uid: identity.uid.clone(),
            groups: identity.groups.clone(),
            extra: identity.extra.clone(),
            resource_attributes: Some(permission.attributes()),
            non_resource_attributes: None,
        };
        let review = SubjectAccessReview { spec, ..SubjectAccessReview::default() };
        let review = self.ask(Api::all(self.client.clone()).create(&PostParams::default(), &review)).await?;
        let status = review.status.unwrap_or_default();
        // An authorizer that failed might have allowed it. Its error can name other users' roles, so it is only logged.
        let is_undecided = !status.allowed && status.denied != Some(true);
        if let Some(error) = status.evaluation_error.filter(|error| is_undecided && !error.is_empty()) {
            tracing::warn!(%error, "an access review could not be evaluated");
            return Err(Code::CannotTell
                .because("cannot check your access: one of the API server's authorizers fails"));
        }
        Ok(status.allowed)
    }

    /// The library's error is not passed on, since it could quote the review and with it the token.
    async fn ask<T>(&self, review: impl Future<Output = kube::Result<T>>) -> Result<T> {
        let in_turn = async {
            let _turn = self.reviews.acquire().await;
            review.await
        };
        let why = match timeout(DEADLINE, in_turn).await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(kube::Error::Api(status))) if status.code == 403 => {
                "our own account lacks the role system:auth-delegator".into()
            }
            Ok(Err(kube::Error::Api(status))) => format!("the API server answers {}", status.code),
            Ok(Err(_)) | Err(_) => "the API server does not answer".into(),
        };
        Err(Code::CannotTell.because(format!("cannot check your access: {why}")))
    }
}
