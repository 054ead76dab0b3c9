//! Writes answers as JSON: a small one at once, and a large one in its turn.

use std::io::{self, Write};

use bytes::Bytes;
use serde::Serialize;
use tokio_util::task::AbortOnDropHandle;

use super::limits;
use crate::{
    fleet::Result,
    service::{Patience, Session, Unsent},
};

/// A large answer counts against the budget for as long as its bytes live.
pub async fn write<T>(session: &Session, answer: T, patience: Patience) -> Result<Bytes>
where
    T: Serialize + Send + 'static,
{
    let mut small = SmallBuffer(Vec::with_capacity(1024));
    if serde_json::to_writer(&mut small, &answer).is_ok() {
        return Ok(small.0.into());
    }
    drop(small);
    let session = session.clone();
    let in_turn = async move {
        let write = move || {
            let mut json = to_json(&answer);
            json.shrink_to_fit();
            let bytes = json.len();
            (json, bytes)
        };
        let (json, unsent) = session.turn(patience).await?.build(write).await;
        Ok(counted(json, Some(unsent)))
    };
    on_its_own(in_turn).await
}

pub fn to_json(answer: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(answer).expect("our answers have only text keys")
}

/// Runs work that takes a turn as a task, and stops it if the caller leaves. A connection that cannot write polls
/// nothing else, and must not sit on a turn meanwhile.
pub async fn on_its_own<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
    AbortOnDropHandle::new(tokio::spawn(work)).await.expect("building an answer does not panic")
}

pub fn counted(json: Vec<u8>, unsent: Option<Unsent>) -> Bytes {
    match unsent {
        Some(_unsent) => Bytes::from_owner(Counted { json, _unsent }),
        None => json.into(),
    }
}

struct Counted {
    json: Vec<u8>,
    _unsent: Unsent,
}

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.json
    }
}

/// Fails as soon as the answer turns out to be large.
struct SmallBuffer(Vec<u8>);

impl Write for SmallBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.0.len() + bytes.len() > limits::SMALL_ANSWER_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
