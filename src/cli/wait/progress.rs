//! Shows a wait on standard error: one live line on a terminal, and one line per change elsewhere.

use std::time::Duration;

use console::Term;
use indicatif::{ProgressBar, ProgressStyle};
use jiff::Timestamp;

use crate::{
    cli::{render, terminal},
    domain::answer::{WaitUpdate, one_line, shorten},
};

/// The length of a line in a log. A very long name makes it longer, so that the reason keeps `SHORTEST_REASON`.
const LOG_WIDTH: usize = 160;
const SHORTEST_REASON: usize = 40;
/// The library cuts the message at the terminal's edge.
const TEMPLATE: &str = "{spinner:.cyan} {elapsed:>3} {wide_msg}";
const SPINNER_AND_TIME: &str = "- 10m ";

pub struct Progress {
    /// What is waited for, since a log may have the lines of several waits.
    name: String,
    /// Hidden unless standard error is a terminal.
    spinner: ProgressBar,
    last_line: Option<String>,
    interrupted_since: Option<Timestamp>,
}

impl Progress {
    pub fn start(name: String) -> Self {
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
        let spinner = ProgressBar::no_length().with_style(style);
        Self { name, spinner, last_line: None, interrupted_since: None }
    }

    pub fn has_begun(&self) -> bool {
        self.last_line.is_some()
    }

    /// Since when no update has been able to reach us.
    pub fn interrupted_since(&self) -> Option<Timestamp> {
        self.interrupted_since
    }

    pub fn show(&mut self, update: &WaitUpdate) {
        self.interrupted_since = None;
        self.display(&render::wait_state(update), |room| render::wait_reason(update, room));
    }

    pub fn interrupted(&mut self, error: &anyhow::Error) {
        self.interrupted_since.get_or_insert_with(Timestamp::now);
        self.display("retrying", |_| one_line(&format!("{error:#}")));
    }

    /// `reason` is told how much room it has.
    fn display(&mut self, state: &str, reason: impl Fn(usize) -> String) {
        if self.spinner.is_hidden() {
            let start = format!("{} {} ", Timestamp::now().strftime("%H:%M:%SZ"), self.name);
            let line = fitted(state, reason, LOG_WIDTH.saturating_sub(start.len()));
            if self.last_line.as_ref() != Some(&line) {
                terminal::tell(&(start + &line));
            }
            self.last_line = Some(line);
        } else {
            let (_, columns) = Term::stderr().size();
            let line = fitted(state, reason, usize::from(columns).saturating_sub(SPINNER_AND_TIME.len()));
            self.spinner.set_message(terminal::clean(&line));
            self.spinner.enable_steady_tick(Duration::from_millis(120));
            self.last_line = Some(line);
        }
    }
}

/// Cuts the middle out of a reason that does not fit.
fn fitted(state: &str, reason: impl Fn(usize) -> String, width: usize) -> String {
    let room = width.saturating_sub(format!("{state}: ").len());
    let reason = reason(room);
    let limit =
        if reason.len() <= room { room } else { room.saturating_sub(" ... ".len()).max(SHORTEST_REASON) };
    format!("{state}: {}", shorten(&reason, limit))
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.spinner.finish_and_clear();
    }
}
