//! One log entry, in klog's text or JSON, klogr's text, or zap's JSON or console format.

use std::borrow::Cow;

use jiff::Timestamp;

use super::{
    fields::{Fields, json_fields, quoted_length, text_fields, unquote},
    time::{klog_time, without_kubelet_time, zap_time},
};
use crate::domain::object::{GroupKind, ObjectRef};

/// What controller-runtime logs, at any verbosity, when a reconcile returns an error.
pub const RECONCILER_ERROR: &str = "Reconciler error";

pub struct LogLine<'a> {
    pub time: Option<Timestamp>,
    is_error: bool,
    message: Cow<'a, str>,
    fields: Fields<'a>,
}

impl<'a> LogLine<'a> {
    /// `near` gives the year that klog leaves out. The kubelet's time wins, since it has a zone.
    pub fn parse(entry: &'a str, near: Timestamp) -> Option<Self> {
        let (prefix, rest) = entry.split_at(entry.len() - without_kubelet_time(entry.as_bytes()).len());
        let line = match rest.bytes().next()? {
            b'{' => Self::json(rest),
            b'I' | b'W' | b'E' | b'F' => Self::klog(rest, near),
            _ => Self::console(rest),
        }?;
        Some(Self { time: prefix.trim_end().parse().ok().or(line.time), ..line })
    }

    /// `E0102 15:04:05.000000       1 file.go:12] "message" key="value"`
    fn klog(text: &'a str, near: Timestamp) -> Option<Self> {
        let (header, rest) = text.split_once("] ")?;
        let time = klog_time(header, near)?;
        let (quoted, after) = rest.split_at(if rest.starts_with('"') { quoted_length(rest)? } else { 0 });
        let mut line = Self {
            time: Some(time),
            is_error: text.starts_with(['E', 'F']),
            message: unquote(quoted),
            fields: Vec::new(),
        };
        if quoted.is_empty() {
            line.message = rest.trim_end().into();
        } else if after.starts_with('=') {
            // klogr writes the message as one more key.
            line.fields = text_fields(rest);
            line.message = line.text(&["msg"])?;
        } else {
            line.fields = text_fields(after);
        }
        Some(line)
    }

    fn json(text: &'a str) -> Option<Self> {
        let mut line = Self { time: None, is_error: false, message: "".into(), fields: json_fields(text)? };
        line.message = line.text(&["msg", "message"])?;
        line.time = line.text(&["ts", "time"]).and_then(|time| zap_time(&time));
        // klog's JSON has no level. It gives every other line a verbosity.
        line.is_error = line.text(&["level"]).map_or(line.raw("v").is_none(), |level| is_error_level(&level));
        Some(line)
    }

    /// The time, the level, perhaps a logger and a caller, the message and the fields, with tabs between.
    fn console(text: &'a str) -> Option<Self> {
        let (head, fields) = text.find("\t{").map_or((text, "{}"), |at| text.split_at(at));
        let mut columns = head.trim_end().split('\t');
        let (time, level) = (zap_time(columns.next()?)?, columns.next()?);
        Some(Self {
            time: Some(time),
            is_error: is_error_level(level),
            message: columns.next_back()?.into(),
            fields: json_fields(fields)?,
        })
    }

    fn raw(&self, wanted: &str) -> Option<&'a str> {
        self.fields.iter().find(|(key, _)| *key == wanted).map(|(_, value)| *value)
    }

    fn text(&self, keys: &[&str]) -> Option<Cow<'a, str>> {
        keys.iter().find_map(|key| self.raw(key)).map(unquote)
    }

    pub fn error(&self) -> Option<Cow<'a, str>> {
        self.text(&["err", "error"])
    }

    /// The object whose reconcile failed. Other objects that a line names are only context.
    pub fn failed_object(&self) -> Option<ObjectRef> {
        if !self.is_error || self.message != RECONCILER_ERROR {
            return None;
        }
        let kind = self.text(&["controllerKind", "reconciler kind"])?;
        let kind = GroupKind::new(&self.text(&["controllerGroup", "reconciler group"])?, &kind);
        let by_kind = self.fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(&kind.kind));
        let named_by = |line: &Self| {
            Some(kind.named(Some((*line.text(&["namespace"])?).into()), (*line.text(&["name"])?).into()))
        };
        match by_kind.map(|(_, value)| *value) {
            Some(json) if json.starts_with('{') => {
                named_by(&Self { fields: json_fields(json)?, message: "".into(), ..*self })
            }
            Some(text) => unquote(text)
                .split_once('/')
                .map(|(namespace, name)| kind.named(Some(namespace.into()), name.into())),
            None => named_by(self),
        }
    }
}

/// The words of a line that can be why a controller has stopped. A line about an object may be another tenant's.
pub fn fatal_text(text: &str, near: Timestamp) -> Option<String> {
    let bare = &text[text.len() - without_kubelet_time(text.as_bytes()).len()..];
    if bare.starts_with("panic: ") || bare.starts_with("fatal error: ") {
        return Some(bare.into());
    }
    let line = LogLine::parse(text, near).filter(|line| line.is_error)?;
    let is_about_an_object = ["controller", "controllerKind", "reconcileID", "namespace", "name"]
        .iter()
        .any(|key| line.raw(key).is_some());
    if is_about_an_object || line.message == RECONCILER_ERROR {
        return None;
    }
    Some(line.error().map_or(line.message.to_string(), |error| format!("{}: {error}", line.message)))
}

fn is_error_level(level: &str) -> bool {
    ["error", "fatal", "panic", "dpanic"].iter().any(|known| level.eq_ignore_ascii_case(known))
}
