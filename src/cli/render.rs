//! Answers as text. All of it goes through [`Printer::write`], which replaces control characters.

mod blockers;
mod change;
mod deletion;
mod objects;
mod overview;
mod providers;
mod tree;
mod waits;
mod workload;

use anyhow::Result;
use console::{Style, Term, measure_text_width};
use foldhash::HashMap;
use jiff::Timestamp;
pub use objects::{deletions_beside_change, member_blockers};
pub use waits::{wait_reason, wait_state};

use super::{backend::Backend, cluster_flags::ClusterFlags, terminal};
use crate::domain::{
    answer::{KindCoverage, Workload, in_words, named, spelled},
    object::{Class, GroupKind},
    store::GapReason,
};

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dim();
const GOOD: Style = Style::new().green().bold();
const WARNING: Style = Style::new().yellow().bold();
const BAD: Style = Style::new().red().bold();
const COMMAND: Style = Style::new().cyan();

/// Longer lines are hard to read, however wide the terminal.
const WIDEST: usize = 120;

/// Builds the text of one answer, and prints it.
pub struct Printer {
    text: String,
    /// `None` unless it goes to a terminal, so that a log or grep gets whole sentences.
    width: Option<usize>,
    now: Timestamp,
    /// The service's address, which links to the manual start with. Empty without a service.
    root: String,
    flags: ClusterFlags,
    /// Leave nothing out.
    full: bool,
    /// By the Machine's namespace and name.
    pub workloads: HashMap<(Option<String>, String), Workload>,
}

impl Printer {
    pub fn new(backend: &Backend, full: bool) -> Self {
        let width = Term::stdout().size_checked().map(|(_, columns)| usize::from(columns).min(WIDEST));
        let (now, root) = (backend.time_of_files().unwrap_or_else(Timestamp::now), backend.root().into());
        let mut printer = Self {
            text: String::new(),
            width,
            now,
            root,
            flags: backend.flags.clone(),
            full,
            workloads: HashMap::default(),
        };
        if backend.time_of_files().is_some() {
            printer.prose("", DIM, &format!("From files, as of {now:.0}"));
        }
        printer
    }

    pub fn print(self) -> Result<()> {
        terminal::print(&self.text)
    }

    /// One line, never wrapped.
    fn write(&mut self, parts: &[(Style, &str)]) {
        for (style, text) in parts.iter().filter(|(_, text)| !text.is_empty()) {
            self.text += &style.apply_to(terminal::clean(text)).to_string();
        }
        self.text.push('\n');
    }

    /// Text that follows `lead` and wraps below its own start.
    fn prose(&mut self, lead: &str, style: Style, text: &str) {
        let indent = " ".repeat(measure_text_width(lead));
        let room = self.width.map_or(usize::MAX, |width| width.saturating_sub(indent.len()).max(20));
        for (number, line) in text.lines().flat_map(|line| wrap(line, room)).enumerate() {
            self.write(&[(DIM, if number == 0 { lead } else { &indent }), (style.clone(), &line)]);
        }
    }

    fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    fn heading(&mut self, text: &str) {
        self.gap();
        self.write(&[(BOLD, text)]);
    }

    /// The first entries of a list, and how many are left out.
    fn first<'a, T>(&self, limit: usize, entries: &'a [T]) -> (&'a [T], usize) {
        let shown = if self.full || entries.len() <= limit + 1 { entries.len() } else { limit };
        (&entries[..shown], entries.len() - shown)
    }

    /// Writes the first entries of a list, and says how many are left out.
    fn some<T>(&mut self, limit: usize, entries: &[T], mut write: impl FnMut(&mut Self, &T)) {
        let (shown, more) = self.first(limit, entries);
        shown.iter().for_each(|entry| write(self, entry));
        self.left_out(more);
    }

    fn left_out(&mut self, more: usize) {
        if more > 0 {
            self.prose("  ", DIM, &format!("... and {more} more, which why --full shows"));
        }
    }

    fn age(&self, since: Timestamp) -> String {
        span(self.now.duration_since(since).as_secs())
    }

    fn staleness(&mut self, since: Option<Timestamp>) {
        if let Some(since) = since {
            let age = self.age(since);
            self.prose(
                "",
                WARNING,
                &format!(
                    "STALE: this is the state of {age} ago ({since:.0}), when we lost sight of the cluster."
                ),
            );
        }
    }

    pub fn unread_kinds(&mut self, kinds: &[KindCoverage]) {
        if let Some(note) = unread_kinds(kinds) {
            self.gap();
            self.prose("", WARNING, &note);
        }
    }
}

/// What the answer may lack because of the kinds that could not be read. Few users may read webhooks,
/// Namespaces or a provider's installer, and those seldom change an answer.
pub fn unread_kinds(kinds: &[KindCoverage]) -> Option<String> {
    let class = |kind: &KindCoverage| Class::of(&GroupKind::new(&kind.api_group, &kind.kind));
    let unread = kinds.iter().filter(|kind| kind.reason != Some(GapReason::NotRead));
    let mut members: Vec<_> = unread.clone().filter(|kind| class(kind).can_be_member()).collect();
    members.sort_by_key(|kind| class(kind));
    let members = members.first().map(|first| {
        let reason = first.reason.map_or("", GapReason::in_words);
        format!("{} ({reason})", named("kind", members.iter().map(|kind| kind.kind.as_str())))
    });
    let others = unread.filter_map(|kind| match class(kind) {
        Class::Deployment => Some("Deployments, which would show a controller that is down".to_owned()),
        Class::Event => Some("Events, where some providers report errors".to_owned()),
        _ => None,
    });
    let mut parts: Vec<_> = members.into_iter().chain(others).collect();
    parts.dedup();
    (!parts.is_empty()).then(|| format!("Could not read {}.", parts.join("; ")))
}

pub fn place(namespace: Option<&str>) -> String {
    namespace.map_or("any namespace".into(), |namespace| format!("namespace {namespace}"))
}

/// In its two largest units.
fn span(seconds: i64) -> String {
    match seconds.max(0) {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..600 => format!("{}m{}s", seconds / 60, seconds % 60),
        seconds @ ..3600 => format!("{}m", seconds / 60),
        seconds @ ..86_400 => format!("{}h{}m", seconds / 3600, seconds / 60 % 60),
        seconds => format!("{}d{}h", seconds / 86_400, seconds / 3600 % 24),
    }
}

/// Breaks at spaces only, so that a name stays whole. The items of a list hang below their bullets.
fn wrap(line: &str, room: usize) -> Vec<String> {
    let (bullet, text) = line.split_at(line.len() - line.trim_start_matches([' ', '*']).len());
    let (mut lines, mut current, mut used) = (Vec::new(), bullet.to_owned(), bullet.len());
    for word in text.split_inclusive(' ') {
        if used > bullet.len() && used + measure_text_width(word.trim_end()) > room {
            lines.push(current.trim_end().to_owned());
            (current, used) = (" ".repeat(bullet.len()), bullet.len());
        }
        current += word;
        used += measure_text_width(word);
    }
    lines.push(current);
    lines
}
