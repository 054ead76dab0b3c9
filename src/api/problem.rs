//! Errors as RFC 9457 problem documents.

use axum::{
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::json::to_json;
use crate::fleet::{Code, Error};

/// Why a request gets no answer, as in RFC 9457.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    /// Always about:blank; act on the code.
    pub r#type: String,
    /// The HTTP status in words.
    pub title: String,
    /// The HTTP status.
    pub status: u16,
    /// The cause and, where there is one, the fix.
    pub detail: String,
    /// The same as GraphQL's extensions.code.
    pub code: Code,
    /// For a wait that was cut short: the UID to resume with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uid: Option<String>,
}

pub fn status_of(code: Code) -> StatusCode {
    match code {
        Code::BadRequest | Code::Ambiguous => StatusCode::BAD_REQUEST,
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::Forbidden => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Code::TooManyStreams | Code::Busy => StatusCode::TOO_MANY_REQUESTS,
        Code::CannotTell | Code::Resubscribe => StatusCode::SERVICE_UNAVAILABLE,
    }
}

impl Problem {
    fn new(status: StatusCode, error: Error) -> Self {
        let title = status.canonical_reason().unwrap_or_default().into();
        Self {
            r#type: "about:blank".into(),
            title,
            status: status.as_u16(),
            detail: error.message,
            code: error.code,
            uid: None,
        }
    }

    pub(super) fn method_not_allowed() -> Self {
        Self::new(
            StatusCode::METHOD_NOT_ALLOWED,
            Code::BadRequest.because("this service only reads; use GET, or POST for /graphql"),
        )
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::new(status_of(error.code), error)
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        problem.code.because(problem.detail)
    }
}

/// A JSON response, with the headers that its status calls for.
pub fn respond(status: StatusCode, content_type: &'static str, body: &impl Serialize) -> Response {
    respond_with(status, content_type, to_json(body).into())
}

/// The same, for JSON that is written already.
pub fn respond_with(status: StatusCode, content_type: &'static str, body: Bytes) -> Response {
    let mut response =
        (status, [(header::CONTENT_TYPE, HeaderValue::from_static(content_type))], body).into_response();
    let extra = match status {
        StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
        StatusCode::SERVICE_UNAVAILABLE | StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, "1")),
        _ => None,
    };
    response.headers_mut().extend(extra.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        respond(
            StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR),
            "application/problem+json",
            &self,
        )
    }
}
