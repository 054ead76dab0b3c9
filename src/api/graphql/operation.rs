//! One running operation, and how a large answer of it gets built in its turn.
//!
//! A root resolver that has a large answer pauses in [`Operation::make_room`], before the library builds anything.
//! [`Responses`] notices that, waits for a turn, and lets the resolver go on in another thread.

use std::{
    future::poll_fn,
    sync::{Arc, Mutex, MutexGuard},
    task::Poll,
};

use async_graphql::{Name, Response, Value};
use futures::{StreamExt, stream::BoxStream};
use tokio::{runtime::Handle, sync::Notify};

use super::{checker::Selected, refusal, shared::SharedAnswer, size::Size};
use crate::{
    api::{json, limits},
    fleet::{Code, Error, Result},
    service::{Patience, Session, Unsent},
};

/// Few queries select more on any one object.
const FIELDS_PER_OBJECT: usize = 40;
/// The library writes the text under this key as it is, in place of the object.
const RAW_JSON: &str = "$serde_json::private::RawValue";

/// What the resolvers of one operation share.
pub struct Operation {
    pub session: Session,
    pub selected: Arc<Selected>,
    answer: Mutex<AnswerState>,
    turn_came: Notify,
}

/// Of the answer that is being made.
#[derive(Default)]
struct AnswerState {
    charged_objects: usize,
    estimated_values: usize,
    has_turn: bool,
    shared: Option<Arc<SharedAnswer>>,
}

impl AnswerState {
    fn needs_turn(&self) -> bool {
        self.estimated_values > limits::SMALL_ANSWER_VALUES && !self.has_turn
    }
}

impl Operation {
    pub fn new(session: Session, selected: Arc<Selected>) -> Arc<Self> {
        Arc::new(Self { session, selected, answer: Mutex::default(), turn_came: Notify::new() })
    }

    fn answer(&self) -> MutexGuard<'_, AnswerState> {
        self.answer.lock().expect("nothing panics under this lock")
    }

    /// Counts objects against the answer's limit, before they are built. A query that repeats a field counts each again.
    pub fn charge(&self, objects: usize) -> Result<()> {
        let mut answer = self.answer();
        answer.charged_objects += objects * self.selected.repeats;
        if answer.charged_objects <= limits::OBJECTS {
            return Ok(());
        }
        Err(Code::TooLarge.because(format!(
            "the answer would hold more than {} objects; ask for a smaller page, and select each field once",
            limits::OBJECTS
        )))
    }

    /// Forgets what has been charged, after a trial that is not part of the answer.
    pub fn refund(&self) {
        self.answer().charged_objects = 0;
    }

    fn values(&self, part: &impl Size) -> usize {
        part.objects(&self.selected) * self.selected.count.min(FIELDS_PER_OBJECT) * self.selected.repeats
    }

    pub fn is_large(&self, part: &impl Size) -> bool {
        self.values(part) > limits::SMALL_ANSWER_VALUES
    }

    /// Returns at once while the answer stays small with this part, and otherwise when its turn has come.
    pub async fn make_room(&self, part: &impl Size) {
        self.answer().estimated_values += self.values(part);
        if self.answer().needs_turn() {
            self.turn_came.notified().await;
        }
    }

    /// The next large answer is the same as that of the others who hold `shared`, and only the first builds it.
    pub fn share(&self, shared: Option<Arc<SharedAnswer>>) {
        self.answer().shared = shared;
    }
}

/// An operation's responses.
pub struct Responses {
    operation: Arc<Operation>,
    stream: BoxStream<'static, Response>,
    patience: Patience,
    /// Of the last response, if it was large. It counts until the next is asked for.
    pub unsent: Option<Unsent>,
}

impl Responses {
    pub fn new(operation: Arc<Operation>, stream: BoxStream<'static, Response>, patience: Patience) -> Self {
        Self { operation, stream, patience, unsent: None }
    }

    pub async fn next(&mut self) -> Option<Response> {
        (self.unsent, *self.operation.answer()) = Default::default();
        let if_small = poll_fn(|context| match self.stream.poll_next_unpin(context) {
            Poll::Pending if self.operation.answer().needs_turn() => Poll::Ready(None),
            polled => polled.map(Some),
        });
        if let Some(response) = if_small.await {
            return response;
        }
        // Boxed, because an idle stream would otherwise carry room for this.
        Some(Box::pin(self.next_large()).await.unwrap_or_else(refusal))
    }

    async fn next_large(&mut self) -> Result<Response> {
        let (operation, patience) = (self.operation.clone(), self.patience);
        let mut stream = std::mem::replace(&mut self.stream, futures::stream::empty().boxed());
        let in_turn = async move {
            let turn = operation.session.turn(patience).await?;
            let build = move || {
                let (response, bytes) = build(&operation, &mut stream);
                ((response, stream), bytes)
            };
            Ok::<_, Error>(turn.build(build).await)
        };
        let ((response, stream), unsent) = json::on_its_own(in_turn).await?;
        (self.stream, self.unsent) = (stream, Some(unsent));
        Ok(response)
    }
}

/// The response with its data as text, which is a tenth of the library's tree of values, and the length of that text.
fn build(operation: &Operation, stream: &mut BoxStream<'static, Response>) -> (Response, usize) {
    operation.answer().has_turn = true;
    operation.turn_came.notify_waiters();
    let shared = operation.answer().shared.take();
    let (mut response, json) = match shared.as_ref().and_then(|shared| shared.json.get()) {
        Some(json) => (Response::default(), json.clone()),
        None => {
            let response = Handle::current().block_on(stream.next()).unwrap_or_default();
            let json = serde_json::to_string(&response.data).expect("a response has only text keys");
            if let Some(shared) = shared.filter(|_| response.is_ok()) {
                shared.json.get_or_init(|| json.clone());
            }
            (response, json)
        }
    };
    let bytes = json.capacity();
    response.data = Value::Object([(Name::new(RAW_JSON), Value::String(json))].into());
    (response, bytes)
}
