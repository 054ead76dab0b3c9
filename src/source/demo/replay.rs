//! Plays a recorded change again and again, as if it were happening now.

use std::{
    collections::BTreeSet,
    convert::Infallible,
    io::{BufRead, BufReader, Lines},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
use flate2::bufread::GzDecoder;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use tokio::{sync::mpsc, time::Instant};

use super::{rewrite, time_in};
use crate::{
    domain::object::{ObjectRef, decode::Decoder},
    fleet::Change,
};

const SPEED: i32 = 2;
/// How long the last state of a lap stays, and how long the first state of the next.
const REST: Duration = Duration::from_secs(3);

/// The watch events of one cluster, from before a change to its end.
#[derive(Clone, Copy)]
pub struct Trace {
    pub packed: &'static [u8],
    pub namespace: &'static str,
    /// The `atMs` of the row that starts the change.
    pub start_ms: u64,
    /// What the recorder's clock said then.
    pub start_time: &'static str,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    at_ms: u64,
    r#type: String,
    #[serde(default)]
    object: Value,
}

/// One pass through a trace. Rows are unpacked as they are due, so a long trace costs nothing at start-up.
pub struct Lap {
    trace: Trace,
    decoder: Arc<Decoder>,
    /// Gives this lap's objects UIDs of their own.
    number: u16,
    lines: Lines<BufReader<GzDecoder<&'static [u8]>>>,
    next_row: Option<Row>,
    recorded_start: Timestamp,
    start: Timestamp,
    existing: BTreeSet<ObjectRef>,
}

impl Lap {
    pub fn new(trace: Trace, decoder: Arc<Decoder>, number: u16, start: Timestamp) -> Result<Self> {
        let lines = BufReader::new(GzDecoder::new(trace.packed)).lines();
        let recorded_start = trace.start_time.parse()?;
        let existing = BTreeSet::new();
        let mut lap = Self { trace, decoder, number, lines, next_row: None, recorded_start, start, existing };
        lap.next_row = lap.read_row()?;
        Ok(lap)
    }

    /// The cluster as it was before the change.
    pub fn setup(&mut self) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        while let Some(row) = self.next_row.take_if(|row| row.at_ms < self.trace.start_ms) {
            changes.push(self.advance(row)?);
        }
        Ok(changes)
    }

    /// Plays the rest of this lap at once, so that a change is under way from the start, and then further laps.
    pub async fn repeat(mut self, changes_tx: &mpsc::Sender<Change>) -> Result<Infallible> {
        loop {
            let start = Instant::now();
            while let Some(row) = self.next_row.take() {
                let elapsed = Duration::from_millis(row.at_ms.saturating_sub(self.trace.start_ms));
                tokio::time::sleep_until(start + elapsed / SPEED.unsigned_abs()).await;
                changes_tx.send(self.advance(row)?).await?;
            }
            tokio::time::sleep(REST).await;

            let number = self.number.wrapping_add(1);
            let mut next = Self::new(self.trace, self.decoder, number, Timestamp::now() + REST)?;
            let setup = next.setup()?;
            let surplus = self.existing.difference(&next.existing).cloned().map(Change::Deleted);
            for change in surplus.chain(setup) {
                changes_tx.send(change).await?;
            }
            self = next;
            tokio::time::sleep(REST).await;
        }
    }

    /// The next row about the cluster. The providers are the demo's own.
    fn read_row(&mut self) -> Result<Option<Row>> {
        for line in &mut self.lines {
            let row: Row = serde_json::from_str(&line?)?;
            if row.object["metadata"]["namespace"] == self.trace.namespace {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    /// Turns the row that is due into a change, and reads the one after it.
    fn advance(&mut self, mut row: Row) -> Result<Change> {
        self.next_row = self.read_row()?;
        rewrite(&mut row.object, "", &|key, text| match key {
            "uid" => Some(format!("{}{:04x}", &text[..text.len().saturating_sub(4)], self.number)),
            _ => Some(self.replayed_time(time_in(text)?)?.to_string()),
        });
        let object = self.decoder.decode(&row.object).ok().context("a recorded object cannot be decoded")?;
        if row.r#type == "DELETED" {
            self.existing.remove(&object.id);
            return Ok(Change::Deleted(object.id));
        }
        self.existing.insert(object.id.clone());
        Ok(Change::Applied(Arc::new(object)))
    }

    /// Times speed up with the replay. Otherwise steps would look older than they are, and so like blockers.
    fn replayed_time(&self, recorded: Timestamp) -> Option<Timestamp> {
        let time = self.start.checked_add(recorded.duration_since(self.recorded_start) / SPEED).ok()?;
        Timestamp::from_second(time.as_second()).ok()
    }
}
