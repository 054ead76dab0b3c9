//! Composes many objects' problems into one message in the style of a Cluster API condition.

use std::fmt::Write;

use foldhash::HashMap;

/// The longest message, in bytes.
const LIMIT: usize = 4000;
/// The longest text of one line, which leaves room for other causes.
const LINE_LIMIT: usize = 900;
const NAMES_PER_LINE: usize = 3;

/// What is wrong with one object.
pub struct Item<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    pub text: &'a str,
    /// Items with the same topic share a line even if their texts differ in detail.
    pub topic: Option<&'a str>,
}

/// The header, then a line for each group of equal problems, in the order of the items.
pub fn compose<'a>(header: &str, items: impl IntoIterator<Item = Item<'a>>) -> String {
    let mut groups: Vec<Vec<Item>> = Vec::new();
    let mut positions = HashMap::default();
    for item in items {
        let position = *positions.entry((item.kind, item.topic.unwrap_or(item.text))).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    let mut message = shorten(header, LINE_LIMIT);
    let mut left_out = 0;
    for group in groups {
        let line = line(&group);
        if left_out == 0 && message.len() + line.len() < LIMIT {
            message.push_str(&line);
        } else {
            left_out += group.len();
        }
    }
    if left_out > 0 {
        let _ = write!(message, "\n* And {} with other issues", count(left_out, "object"));
    }
    message
}

fn line(group: &[Item]) -> String {
    let first = &group[0];
    let objects = named(first.kind, group.iter().map(|item| item.name));
    let similar = if group.iter().all(|item| item.text == first.text) { "" } else { " (and similar)" };
    format!("\n* {objects}: {}{similar}", shorten(first.text, LINE_LIMIT))
}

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
fn shorten(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.into();
    }
    let (head, tail) = (text.floor_char_boundary(limit / 2), text.ceil_char_boundary(text.len() - limit / 2));
    format!("{} ... {}", &text[..head], &text[tail..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_problems_share_a_line() {
        let item = |kind, name, text| Item { kind, name, text, topic: None };
        let paused = ["a", "b", "c", "d", "e"].map(|name| item("Machine", name, "paused"));
        let message = compose("Waiting", paused.into_iter().chain([item("DevMachine", "f", "held")]));
        assert_eq!(message, "Waiting\n* Machines a, b, c, ... (2 more): paused\n* DevMachine f: held");
    }

    #[test]
    fn five_hundred_different_problems_stay_under_4_kib() {
        let texts: Vec<_> = (0..500).map(|n| format!("{n} {}", "é".repeat(2000))).collect();
        let message = compose(
            "Waiting",
            texts.iter().map(|text| Item { kind: "Machine", name: "m", text, topic: None }),
        );
        assert!(message.len() < 4096, "{}", message.len());
        assert!(message.ends_with("* And 496 objects with other issues"), "{message}");
    }
}
