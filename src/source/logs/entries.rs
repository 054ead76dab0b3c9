//! Cuts the entries that can be reconcile errors out of a stream of bytes, without looking at any other line.

use std::borrow::Cow;

use memchr::{memchr, memmem::Finder, memrchr};

use super::{line::RECONCILER_ERROR, time::without_kubelet_time};

/// A longer entry is passed over.
const MAX_ENTRY_BYTES: usize = 256 << 10;
/// How much of a log's end is kept, for its time and its last fatal line. A panic's stack trace has to fit.
const TAIL_BYTES: usize = 32 << 10;

pub struct EntrySplitter {
    finder: Finder<'static>,
    /// From the start of the entry that has not ended yet.
    unfinished: Vec<u8>,
    /// The rest of the current line belongs to an entry that was too long.
    is_skipping: bool,
    tail: Vec<u8>,
}

impl Default for EntrySplitter {
    fn default() -> Self {
        Self {
            finder: Finder::new(RECONCILER_ERROR),
            unfinished: Vec::new(),
            is_skipping: false,
            tail: Vec::new(),
        }
    }
}

impl EntrySplitter {
    pub fn feed(&mut self, mut bytes: &[u8], mut take: impl FnMut(&str)) {
        self.keep_tail(bytes);
        if self.is_skipping {
            let Some(end) = memchr(b'\n', bytes) else { return };
            (bytes, self.is_skipping) = (&bytes[end + 1..], false);
        }
        self.unfinished.extend_from_slice(bytes);
        let mut rest = &self.unfinished[..];
        loop {
            let found = self.finder.find(rest);
            let line_start = memrchr(b'\n', &rest[..found.unwrap_or(rest.len())]).map_or(0, |at| at + 1);
            rest = &rest[line_start..];
            let Some(length) = found.and_then(|_| entry_length(rest)) else { break };
            if length <= MAX_ENTRY_BYTES {
                take(&to_text(&rest[..length]));
            }
            rest = &rest[length..];
        }
        if rest.len() > MAX_ENTRY_BYTES {
            self.is_skipping = !rest.ends_with(b"\n");
            rest = &[];
        }
        let done = self.unfinished.len() - rest.len();
        self.unfinished.drain(..done);
    }

    pub fn drop_unfinished(&mut self) {
        self.unfinished.clear();
    }

    /// The last whole lines.
    pub fn tail(&self) -> Cow<'_, str> {
        let cut = self.tail.len().saturating_sub(TAIL_BYTES);
        let start = if cut == 0 {
            0
        } else {
            memchr(b'\n', &self.tail[cut..]).map_or(self.tail.len(), |at| cut + at)
        };
        to_text(&self.tail[start..])
    }

    fn keep_tail(&mut self, bytes: &[u8]) {
        if self.tail.len() > 2 * TAIL_BYTES {
            self.tail.drain(..self.tail.len() - TAIL_BYTES - 1);
        }
        self.tail.extend_from_slice(&bytes[bytes.len().saturating_sub(TAIL_BYTES + 1)..]);
    }
}

fn to_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}

/// The length of the entry at the start, or `None` if it has not ended yet. klog writes a value that has
/// line breaks as `key=<`, lines that start with a tab, and a line that starts with ` >`.
fn entry_length(bytes: &[u8]) -> Option<usize> {
    let (mut length, mut is_in_value) = (0, false);
    loop {
        let line = &bytes[length..][..=memchr(b'\n', &bytes[length..])?];
        let content = without_kubelet_time(line);
        if is_in_value && !content.starts_with(b"\t") && !content.starts_with(b" >") {
            // The value was cut off, and another entry starts here.
            return Some(length);
        }
        length += line.len();
        is_in_value = is_in_value && content.starts_with(b"\t") || line.trim_ascii_end().ends_with(b"=<");
        if !is_in_value {
            return Some(length);
        }
    }
}
