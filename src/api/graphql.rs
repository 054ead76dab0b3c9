//! The GraphQL API: the schema, the query checker in front of it, and its transports.

mod checker;
mod cluster;
mod http;
mod operation;
mod query;
mod repeats;
mod shared;
mod size;
mod socket;
mod subscription;
mod workload;

use std::{
    hash::{BuildHasher, RandomState},
    sync::Arc,
};

use async_graphql::{
    Context, EmptyMutation, ErrorExtensions, Name, Request, Response, Schema, ValidationMode,
};
use async_stream::stream;
pub use checker::QueryChecker;
use futures::{StreamExt, stream::BoxStream};
pub(super) use http::routes;
use moka::{policy::EvictionPolicy, sync::Cache};
use operation::{Operation, Responses};
use size::Size;

use super::{limits, problem::status_of};
use crate::{
    fleet::{Code, Error},
    service::{Patience, Session, Unsent},
};

type FleetSchema = Schema<query::Query, EmptyMutation, subscription::Subscription>;

/// How many different requests are remembered as valid.
const VALID_REQUESTS: u64 = 4096;

fn schema(validation: ValidationMode) -> FleetSchema {
    // The query checker applies the limits, before the library's own checks expand any fragment.
    Schema::build(query::Query, EmptyMutation, subscription::Subscription)
        .data(Arc::new(shared::SharedAnswers::default()))
        .limit_recursive_depth(2 * limits::DEPTH)
        .validation_mode(validation)
        .finish()
}

/// The schema in GraphQL's own language.
pub fn sdl() -> String {
    schema(ValidationMode::Strict).sdl()
}

/// Runs operations for every transport.
pub(super) struct Executor {
    schema: FleetSchema,
    /// For a query that has been answered before. Validating it again would take a fifth of its time.
    trusting_schema: FleetSchema,
    valid_requests: Cache<RequestHash, ()>,
    checker: QueryChecker,
    hasher: RandomState,
}

impl Default for Executor {
    fn default() -> Self {
        Self {
            schema: schema(ValidationMode::Strict),
            trusting_schema: schema(ValidationMode::Fast),
            valid_requests: Cache::builder()
                .max_capacity(VALID_REQUESTS)
                .eviction_policy(EvictionPolicy::lru())
                .build(),
            checker: QueryChecker::default(),
            hasher: RandomState::new(),
        }
    }
}

/// Stands for a request's query and variables. A subscription has it as data if its answers are the same for every caller.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct RequestHash(u64);

impl Executor {
    /// Gives the operation its responses, and names its root field if it is a subscription.
    fn start(
        &self,
        session: Session,
        mut request: Request,
    ) -> Result<(Responses, Option<Name>), Box<Response>> {
        let shape = self.checker.admit(&mut request).map_err(|error| Response::from_errors(vec![error]))?;
        let operation = Operation::new(session, shape.selected);
        request.data.insert(operation.clone());
        let parts = (&request.query, &request.operation_name, request.variables.to_string());
        let hash = RequestHash(self.hasher.hash_one(parts));
        if shape.subscription.is_none() {
            let response = futures::stream::once(self.query(request, hash));
            return Ok((Responses::new(operation, response.boxed(), Patience::Brief), None));
        }
        // Findings from a workload cluster depend on who asks.
        if !operation.selected.field_names.contains("workload") {
            request.data.insert(hash);
        }
        let responses = self.schema.execute_stream(request).boxed();
        Ok((Responses::new(operation, responses, Patience::Endless), shape.subscription))
    }

    fn query(&self, request: Request, hash: RequestHash) -> impl Future<Output = Response> + use<> {
        let to_note_in = (!self.valid_requests.contains_key(&hash)).then(|| self.valid_requests.clone());
        let schema = if to_note_in.is_some() { &self.schema } else { &self.trusting_schema }.clone();
        async move {
            let response = schema.execute(request).await;
            if let Some(valid_requests) = to_note_in.filter(|_| response.is_ok()) {
                valid_requests.insert(hash, ());
            }
            response
        }
    }

    async fn execute(&self, session: Session, request: Request) -> (Response, Option<Unsent>) {
        match self.start(session, request) {
            Ok((mut responses, None)) => {
                (with_codes(responses.next().await.unwrap_or_default()), responses.unsent)
            }
            Ok(_) => {
                let message = "a subscription needs a WebSocket, or the header Accept: text/event-stream";
                (refusal(Code::BadRequest.because(message)), None)
            }
            Err(response) => (*response, None),
        }
    }

    fn execute_stream(&self, session: Session, request: Request) -> BoxStream<'static, Response> {
        let (mut responses, subscription) = match self.start(session, request) {
            Ok(started) => started,
            Err(response) => return futures::stream::iter([*response]).boxed(),
        };
        // A state stream sends nothing when only fields that were not selected have changed. For lists, see `repeats`.
        let skips_repeats = matches!(subscription.as_deref(), Some("cluster" | "providers" | "wait"));
        let (hasher, mut last_sent) = (RandomState::new(), None);
        let responses = stream! {
            while let Some(response) = responses.next().await {
                let is_repeat = skips_repeats && response.is_ok() && {
                    let hash = Some(hasher.hash_one(serde_json::to_vec(&response.data).ok()));
                    std::mem::replace(&mut last_sent, hash) == hash
                };
                if !is_repeat {
                    yield with_codes(response);
                }
            }
        };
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

fn operation<'a>(context: &Context<'a>) -> &'a Arc<Operation> {
    context.data_unchecked()
}

fn session<'a>(context: &Context<'a>) -> &'a Session {
    &operation(context).session
}

fn charge(context: &Context, objects: usize) -> Result<()> {
    Ok(operation(context).charge(objects)?)
}

/// Every root field whose answer can be large passes it through here.
async fn in_turn<T: Size>(context: &Context<'_>, answer: T) -> Result<T> {
    operation(context).make_room(&answer).await;
    Ok(answer)
}
