//! The keys and values of a log entry, as klog's text or as JSON.

use std::{borrow::Cow, fmt};

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::time::without_kubelet_time;

/// Each key with its value as written.
pub type Fields<'a> = Vec<(&'a str, &'a str)>;

/// Reads ` key="text" key={"json":1} key=word`, as far as it is whole.
pub fn text_fields(mut text: &str) -> Fields<'_> {
    let mut fields = Vec::with_capacity(12);
    while let Some((key, rest)) = text.split_once('=') {
        let length = match rest.bytes().next() {
            Some(b'"') => quoted_length(rest),
            Some(b'{' | b'[') => json_length(rest).or(rest.find(' ')),
            Some(b'<') if rest[1..].starts_with(['\r', '\n']) => block_length(rest),
            _ => rest.find([' ', '\r', '\n']),
        };
        let Some(length) = length else { break };
        fields.push((key.trim_start().trim_matches('"'), &rest[..length]));
        text = &rest[length..];
    }
    fields
}

pub fn json_fields(text: &str) -> Option<Fields<'_>> {
    struct InOrder;

    impl<'a> Visitor<'a> for InOrder {
        type Value = Fields<'a>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Fields<'a>, M::Error> {
            let mut fields = Vec::with_capacity(12);
            while let Some((key, value)) = map.next_entry::<&str, &RawValue>()? {
                fields.push((key, value.get()));
            }
            Ok(fields)
        }
    }

    serde_json::Deserializer::from_str(text).deserialize_map(InOrder).ok()
}

pub fn unquote(value: &str) -> Cow<'_, str> {
    if value.starts_with('<') && value.ends_with(" >") {
        return value
            .lines()
            .filter_map(|line| Some(line.split_once('\t')?.1))
            .collect::<Vec<_>>()
            .join("\n")
            .into();
    }
    match value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        // Go has a few escapes that JSON lacks, for control characters. Such a text stays escaped.
        Some(inner) if inner.contains('\\') => {
            serde_json::from_str::<String>(value).unwrap_or_else(|_| inner.replace("\\\"", "\"")).into()
        }
        Some(inner) => inner.into(),
        None => value.into(),
    }
}

pub fn quoted_length(text: &str) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', text.as_bytes().get(at..)?)?;
        if text.as_bytes()[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

fn json_length(text: &str) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    Some(values.next()?.ok()?.get().len())
}

/// Up to and with the ` >` that closes a value of several lines.
fn block_length(text: &str) -> Option<usize> {
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        let content = without_kubelet_time(line.as_bytes());
        if content.starts_with(b" >") {
            return Some(length + line.len() - content.len() + 2);
        }
        length += line.len();
    }
    None
}
