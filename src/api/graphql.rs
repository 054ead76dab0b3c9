//! The GraphQL API: the schema, the query checker in front of it, and its transports.

mod checker;
mod cluster;
mod http;
mod query;
mod socket;
mod subscription;
mod workload;

use std::{
    hash::{BuildHasher, RandomState},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use async_graphql::{Context, EmptyMutation, ErrorExtensions, Request, Response, Schema};
pub use checker::QueryChecker;
use futures::{StreamExt, stream::BoxStream};
pub(super) use http::routes;

use super::{limits, problem::status_of};
use crate::{
    fleet::{Code, Error},
    service::Session,
};

type FleetSchema = Schema<query::Query, EmptyMutation, subscription::Subscription>;

fn schema() -> FleetSchema {
    // The query checker applies the limits, before the library's own checks expand any fragment.
    Schema::build(query::Query, EmptyMutation, subscription::Subscription)
        .limit_recursive_depth(2 * limits::DEPTH)
        .finish()
}

/// The schema in GraphQL's own language.
pub fn sdl() -> String {
    schema().sdl()
}

/// Runs operations for every transport.
pub(super) struct Executor {
    schema: FleetSchema,
    checker: QueryChecker,
}

impl Default for Executor {
    fn default() -> Self {
        Self { schema: schema(), checker: QueryChecker::default() }
    }
}

/// What the resolvers of one operation share.
struct Operation {
    session: Session,
    /// How much each object counts, which is more than one for a query that repeats a field.
    weight: usize,
    objects: AtomicUsize,
}

impl Executor {
    fn admit(
        &self,
        session: Session,
        request: &mut Request,
    ) -> Result<(Arc<Operation>, checker::OperationShape), Box<Response>> {
        let shape = self.checker.admit(request).map_err(|error| Response::from_errors(vec![error]))?;
        let operation = Arc::new(Operation { session, weight: shape.repeats, objects: AtomicUsize::new(0) });
        request.data.insert(operation.clone());
        Ok((operation, shape))
    }

    async fn execute(&self, session: Session, mut request: Request) -> Response {
        match self.admit(session, &mut request) {
            Ok((_, shape)) if shape.subscription.is_some() => refusal(
                Code::BadRequest
                    .because("a subscription needs a WebSocket, or the header Accept: text/event-stream"),
            ),
            Ok(_) => with_codes(self.schema.execute(request).await),
            Err(response) => *response,
        }
    }

    fn execute_stream(&self, session: Session, mut request: Request) -> BoxStream<'static, Response> {
        let (operation, shape) = match self.admit(session, &mut request) {
            Ok(admitted) => admitted,
            Err(response) => return futures::stream::iter([*response]).boxed(),
        };
        // A state stream sends nothing when only fields that were not selected have changed.
        let skips_repeats = matches!(shape.subscription.as_deref(), Some("cluster" | "providers" | "wait"));
        let (hasher, mut last_sent) = (RandomState::new(), None);
        let responses = self.schema.execute_stream(request).filter_map(move |response| {
            operation.objects.store(0, Ordering::Relaxed);
            let is_repeat = skips_repeats && response.is_ok() && {
                let hash = Some(hasher.hash_one(serde_json::to_vec(&response.data).ok()));
                std::mem::replace(&mut last_sent, hash) == hash
            };
            std::future::ready((!is_repeat).then(|| with_codes(response)))
        });
        responses.boxed()
    }
}

/// Gives the library's own errors the code BAD_REQUEST, since all of them are mistakes in the request.
fn with_codes(mut response: Response) -> Response {
    response.errors.truncate(limits::ERRORS);
    for error in response.errors.iter_mut().filter(|error| error.extensions.is_none()) {
        error.extensions = Code::BadRequest.because("").extend().extensions;
    }
    response
}

fn refusal(error: Error) -> Response {
    Response::from_errors(vec![server_error(error)])
}

fn server_error(error: Error) -> async_graphql::ServerError {
    let extensions = error.extend().extensions;
    async_graphql::ServerError { extensions, ..async_graphql::ServerError::new(error.message, None) }
}

impl ErrorExtensions for Error {
    fn extend(&self) -> async_graphql::Error {
        async_graphql::Error::new(&self.message).extend_with(|_, extensions| {
            extensions.set("code", async_graphql::to_value(self.code).unwrap_or_default());
            extensions.set("status", status_of(self.code).as_u16());
        })
    }
}

/// A resolver's error, which keeps its code on the way out.
#[derive(Clone)]
struct ResolverError(Error);

/// The library's macros treat a resolver as fallible only if its return type is named `Result`.
type Result<T, E = ResolverError> = std::result::Result<T, E>;

impl From<Error> for ResolverError {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<ResolverError> for async_graphql::Error {
    fn from(error: ResolverError) -> Self {
        error.0.extend()
    }
}

fn session<'a>(context: &Context<'a>) -> &'a Session {
    &context.data_unchecked::<Arc<Operation>>().session
}

/// Counts objects against the answer's limit, before they are built.
fn charge(context: &Context, objects: usize) -> Result<()> {
    let operation = context.data_unchecked::<Arc<Operation>>();
    let cost = objects * operation.weight;
    if operation.objects.fetch_add(cost, Ordering::Relaxed) + cost > limits::OBJECTS {
        let message = format!(
            "the answer would hold more than {} objects; ask for a smaller page, and select each field once",
            limits::OBJECTS
        );
        return Err(Code::TooLarge.because(message).into());
    }
    Ok(())
}
