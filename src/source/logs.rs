//! Finds the errors that a controller's log has about particular objects. It keeps nothing else of a log,
//! since other lines can hold bootstrap data.

mod entries;
mod fields;
mod line;
mod mask;
mod time;

use std::io::{self, Read};

use foldhash::HashMap;
use jiff::Timestamp;
use serde_json::json;

use self::{entries::EntrySplitter, line::LogLine};
pub use self::{line::RECONCILER_ERROR, mask::mask_secrets};
use crate::domain::{
    answer::shorten,
    diagnosis::without_ids,
    object::{LOG_ENTRY, Object, ObjectRef, decode::Decoder, keys},
};

/// The longest error that is kept, in bytes.
const TEXT_LIMIT: usize = 1000;
/// How many different errors are kept about one object.
const ERRORS_PER_OBJECT: usize = 4;

/// Reads one log in pieces. Its memory depends on the number of wanted objects, and not on the log's size.
pub struct LogScanner<F> {
    splitter: EntrySplitter,
    errors: HashMap<ObjectRef, Vec<RepeatedError>>,
    is_wanted: F,
    /// A time near the log's, since klog writes no year.
    near: Timestamp,
}

/// One error about one object, with its recurrences. It holds the text as logged, so it stays in this module.
struct RepeatedError {
    text: String,
    /// The text without the IDs that differ from one retry to the next.
    shape: String,
    first: Timestamp,
    previous: Option<Timestamp>,
    last: Timestamp,
    count: u32,
}

/// Where a log came from.
#[derive(Clone, Copy)]
pub struct LogOrigin<'a> {
    /// The Pod, or the file.
    pub name: &'a str,
    /// `None` for a file, whose entries count whichever controller wrote them.
    pub deployment: Option<&'a ObjectRef>,
}

impl<F: Fn(&ObjectRef) -> bool> LogScanner<F> {
    pub fn new(is_wanted: F, near: Timestamp) -> Self {
        Self { splitter: EntrySplitter::default(), errors: HashMap::default(), is_wanted, near }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        let Self { splitter, errors, is_wanted, near } = self;
        splitter.feed(bytes, |entry| {
            if let Some(line) = LogLine::parse(entry, *near)
                && let Some(subject) = line.failed_object()
                && is_wanted(&subject)
                && let Some((text, time)) = line.error().zip(line.time)
            {
                add_error(errors.entry(subject).or_default(), &text, time);
            }
        });
    }

    /// Reads to the end of one run of a container, or of a file.
    pub fn read(&mut self, mut log: impl Read) -> io::Result<()> {
        let mut buffer = vec![0; 128 << 10];
        loop {
            match log.read(&mut buffer)? {
                0 => break,
                length => self.feed(&buffer[..length]),
            }
        }
        self.end_run();
        Ok(())
    }

    /// Takes a last line that has no line break.
    pub fn end_run(&mut self) {
        self.feed(b"\n");
        self.splitter.drop_unfinished();
    }

    /// The time of the log's last line.
    pub fn end_time(&self) -> Option<Timestamp> {
        self.splitter.tail().lines().rev().find_map(|line| LogLine::parse(line, self.near)?.time)
    }

    /// The last panic, or the last error that is about no object, near the log's end.
    pub fn last_fatal_line(&self) -> Option<String> {
        self.splitter.tail().lines().rev().find_map(|line| line::fatal_text(line, self.near))
    }

    /// The errors as records, with their secrets masked.
    pub fn into_entries(self, origin: LogOrigin, decoder: &Decoder) -> Vec<Object> {
        let of_object = |(subject, errors): (ObjectRef, Vec<RepeatedError>)| {
            errors.into_iter().enumerate().filter_map(move |(number, error)| {
                let times = json!({"firstTimestamp": error.first, "previousTimestamp": error.previous, "lastTimestamp": error.last, "count": error.count});
                log_entry(origin, &subject, number, &error.text, times, decoder)
            })
        };
        self.errors.into_iter().flat_map(of_object).collect()
    }
}

/// A record that says why a controller's Deployment is down.
pub fn outage_entry(
    origin: LogOrigin,
    deployment: &ObjectRef,
    text: &str,
    time: Option<Timestamp>,
    decoder: &Decoder,
) -> Option<Object> {
    log_entry(origin, deployment, 0, text, json!({"lastTimestamp": time}), decoder)
}

fn log_entry(
    origin: LogOrigin,
    subject: &ObjectRef,
    number: usize,
    text: &str,
    mut manifest: serde_json::Value,
    decoder: &Decoder,
) -> Option<Object> {
    manifest["apiVersion"] = json!(format!("{}/v1", LOG_ENTRY.group));
    manifest["kind"] = json!(LOG_ENTRY.kind);
    manifest["metadata"] = json!({
        "name": format!("{}, {}, {number}", origin.name, subject.qualified()),
        "namespace": origin.deployment.map(|deployment| &deployment.namespace),
        "labels": origin.deployment.map(|deployment| json!({keys::LOG_DEPLOYMENT: deployment.name})),
    });
    manifest["regarding"] = json!(subject);
    manifest["origin"] = json!(origin.name);
    manifest["message"] = json!(shorten(&mask_secrets(text), TEXT_LIMIT));
    decoder.decode(&manifest).ok()
}

fn add_error(known: &mut Vec<RepeatedError>, text: &str, time: Timestamp) {
    // Most retries fail in the very same words, and comparing those is far quicker than finding the shape.
    let position = match known.iter().position(|error| error.text == text) {
        Some(at) => Ok(at),
        None => {
            let shape = without_ids(text, &[]);
            known.iter().position(|error| error.shape == shape).ok_or(shape)
        }
    };
    match position {
        // A container that waits for its restart serves its last run twice.
        Ok(at) if time <= known[at].last => {}
        Ok(at) => {
            let error = &mut known[at];
            text.clone_into(&mut error.text);
            (error.previous, error.last) = (Some(error.last), time);
            error.count = error.count.saturating_add(1);
        }
        Err(shape) => {
            known.sort_by_key(|error| std::cmp::Reverse(error.last));
            known.truncate(ERRORS_PER_OBJECT - 1);
            known.push(RepeatedError {
                text: text.into(),
                shape,
                first: time,
                previous: None,
                last: time,
                count: 1,
            });
        }
    }
}
