//! Counts, lists and long texts as they read in a message.

use serde::Serialize;
use serde_json::json;

const NAMES_PER_LINE: usize = 3;

/// `Machine a`, or `Machines a, b, c, ... (2 more)`.
pub fn named<'a>(noun: &str, names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let total = names.len();
    let shown: Vec<_> = names.take(NAMES_PER_LINE).collect();
    let more =
        if total > shown.len() { format!(", ... ({} more)", total - shown.len()) } else { String::new() };
    format!("{} {}{more}", plural(total, noun), shown.join(", "))
}

/// `1 Machine`, or `3 Machines`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {}", plural(number, noun))
}

fn plural(number: usize, noun: &str) -> String {
    match number {
        1 => noun.into(),
        _ if noun.ends_with('s') => format!("{noun}es"),
        _ => format!("{noun}s"),
    }
}

/// The text on one line, without the bullets of a nested condition message.
pub fn one_line(text: &str) -> String {
    let lines = text.lines().map(|line| line.trim().trim_start_matches("* ")).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("; ").replace(":; ", ": ")
}

/// Cuts the middle out of a long text, since an error's cause is usually at its end.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.into();
    }
    let (head, tail) = (text.floor_char_boundary(limit / 2), text.ceil_char_boundary(text.len() - limit / 2));
    format!("{} ... {}", &text[..head], &text[tail..])
}

/// An enum's value as the APIs spell it, such as `FOREIGN_FINALIZER`.
pub fn spelled(value: impl Serialize) -> String {
    json!(value).as_str().unwrap_or_default().into()
}

/// An enum's value as it reads in a sentence, such as `foreign finalizer`.
pub fn in_words(value: impl Serialize) -> String {
    spelled(value).to_lowercase().replace('_', " ")
}
