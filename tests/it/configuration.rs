//! docs/configuration.md has the flags of `serve --help`, with their variables and defaults.

use std::collections::BTreeSet;

use crate::support::run;

fn between<'a>(text: &'a str, start: &str, end: char) -> &'a str {
    text.split_once(start).and_then(|(_, rest)| rest.split(end).next()).unwrap_or_default()
}

#[tokio::test]
async fn the_manual_lists_every_flag_of_serve() {
    let output = run(&["serve", "--help"]).await;
    let mut entries: Vec<String> = Vec::new();
    for line in output.success().lines() {
        // Descriptions are indented further.
        if line.starts_with("  -") || line.starts_with("      --") {
            entries.push(String::new());
        }
        if let Some(entry) = entries.last_mut() {
            entry.extend([line.trim(), " "]);
        }
    }
    let in_help: BTreeSet<_> = entries
        .iter()
        .map(|entry| {
            [between(entry, "--", ' '), between(entry, "[env: ", '='), between(entry, "[default: ", ']')]
        })
        .filter(|[flag, ..]| *flag != "help")
        .collect();

    let rows = include_str!("../../docs/configuration.md").lines().filter(|line| line.starts_with("| `-"));
    let in_manual: BTreeSet<_> = rows
        .map(|row| {
            let cells: Vec<_> = row.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
            [between(cells[1], "--", ' '), cells[2], cells[3]]
        })
        .collect();

    assert!(in_help.len() > 10);
    let (missing, stale) = (&in_help - &in_manual, &in_manual - &in_help);
    assert!(in_help == in_manual, "docs/configuration.md lacks {missing:?} and should drop {stale:?}");
}
