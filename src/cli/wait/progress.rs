//! Shows a wait on standard error: a live display on a terminal, and one line per change elsewhere.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use jiff::Timestamp;

use crate::{
    cli::{render, terminal},
    domain::answer::{WaitUpdate, one_line},
};

const LINES_SHOWN: usize = 10;
const WITHOUT_BAR: &str = "{spinner:.cyan} {elapsed_precise} {prefix:.bold}\n{msg}";

fn with_bar(unit: &str) -> String {
    WITHOUT_BAR.replace("{msg}", &format!("  {{bar:30.cyan/dim}} {{pos}} of {{len}} {unit}\n{{msg}}"))
}

pub struct Progress {
    /// Hidden unless standard error is a terminal.
    bar: ProgressBar,
    last_line: Option<String>,
    interrupted_since: Option<Timestamp>,
}

impl Progress {
    pub fn start() -> Self {
        Self { bar: ProgressBar::no_length(), last_line: None, interrupted_since: None }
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
        let template = match (&update.deleting, render::machines_done(update)) {
            (Some(deletion), _) => {
                let left = render::objects_left(deletion) as u64;
                let most = self.bar.length().unwrap_or_default().max(left);
                self.bar.set_length(most);
                self.bar.set_position(most - left);
                with_bar("objects gone")
            }
            (None, Some((done, total))) => {
                self.bar.set_length(total.into());
                self.bar.set_position(done.into());
                with_bar("Machines")
            }
            (None, None) => WITHOUT_BAR.into(),
        };
        self.display(&template, &render::wait_heading(update), &render::wait_message(update));
    }

    pub fn interrupted(&mut self, error: &anyhow::Error) {
        self.interrupted_since.get_or_insert_with(Timestamp::now);
        self.display(WITHOUT_BAR, "retrying", &format!("{error:#}"));
    }

    fn display(&mut self, template: &str, heading: &str, message: &str) {
        let line = format!("{heading}: {}", one_line(message));
        if !self.bar.is_hidden() {
            let lines = message.lines().take(LINES_SHOWN).map(|line| format!("  {}", terminal::clean(line)));
            self.bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
            self.bar.set_prefix(terminal::clean(heading));
            self.bar.set_message(lines.collect::<Vec<_>>().join("\n"));
            self.bar.enable_steady_tick(Duration::from_millis(120));
        } else if self.last_line.as_ref() != Some(&line) {
            terminal::tell(&format!("{:.0} {line}", Timestamp::now()));
        }
        self.last_line = Some(line);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
