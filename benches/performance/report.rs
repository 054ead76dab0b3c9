//! The Markdown tables.

use std::fmt::{self, Display};
use std::time::Duration;

use crate::fleet::Fleet;
use crate::measure::hardware;

#[derive(Clone, Copy)]
pub enum Figure {
    Time(Duration),
    Bytes(u64),
    Count(usize),
    PerSecond(f64),
    /// Says why there is none.
    Missing(&'static str),
}

#[derive(Clone, Copy)]
pub enum Target {
    None,
    /// The baseline over ours.
    TimesFaster(f64),
    /// Ours over the baseline, as is the next.
    RatioAtLeast(f64),
    RatioAtMost(f64),
    /// Ours minus the baseline.
    LaterAtMost(Duration),
    /// Ours alone.
    AtMost(Figure),
}

/// One feature through one interface.
pub struct Timing {
    pub feature: String,
    pub interface: &'static str,
    pub open: Duration,
    /// With access control, where it applies.
    pub guarded: Option<Duration>,
    pub baseline: (&'static str, Duration),
}

#[derive(Default)]
pub struct Report {
    sections: Vec<Section>,
}

#[derive(Default)]
struct Section {
    title: String,
    targets: Vec<String>,
    features: Vec<String>,
    failed: Vec<String>,
}

impl Report {
    pub fn begin(&mut self, fleet: &Fleet) {
        eprintln!("{fleet}");
        self.sections.push(Section { title: fleet.to_string(), ..Section::default() });
    }

    pub fn row(&mut self, what: &str, ours: Figure, (name, baseline): (&str, Figure), target: Target) {
        let ratio = match (ours.value().zip(baseline.value()), target) {
            (None, _) => String::new(),
            (Some((ours, baseline)), Target::TimesFaster(_)) => format!("{:.1}× faster", baseline / ours),
            (Some((ours, baseline)), _) => format!("{:.2}×", ours / baseline),
        };
        let verdict = match (target, target.is_met(ours, baseline)) {
            (Target::None, _) => "",
            (_, Some(true)) => "met",
            (_, Some(false)) => "**missed**",
            (_, None) => "not measured",
        };
        let baseline = if name.is_empty() { String::new() } else { format!("{name}: {baseline}") };
        add(
            &mut self.section().targets,
            format!("| {what} | {ours} | {baseline} | {ratio} | {target} | {verdict} |"),
        );
    }

    /// For a figure that has no baseline.
    pub fn row_alone(&mut self, what: &str, ours: Figure, target: Target) {
        self.row(what, ours, ("", Figure::Missing("")), target);
    }

    pub fn timing(
        &mut self,
        Timing { feature, interface, open, guarded, baseline: (name, baseline) }: Timing,
    ) {
        let ratio = open.div_duration_f64(baseline);
        let guarded = guarded.map(|time| Figure::Time(time).to_string()).unwrap_or_default();
        let (open, baseline) = (Figure::Time(open), Figure::Time(baseline));
        let row =
            format!("| {feature} | {interface} | {open} | {guarded} | {name}: {baseline} | {ratio:.2}× |");
        add(&mut self.section().features, row);
    }

    pub fn fail(&mut self, rows: String) {
        self.section().failed.push(rows);
    }

    pub fn is_whole(&self) -> bool {
        self.sections.iter().all(|section| section.failed.is_empty())
    }

    fn section(&mut self) -> &mut Section {
        self.sections.last_mut().expect("a fleet was begun")
    }
}

/// Also shows the row at once, since a run takes minutes.
fn add(rows: &mut Vec<String>, row: String) {
    eprintln!("{row}");
    rows.push(row);
}

impl Figure {
    fn value(self) -> Option<f64> {
        match self {
            Self::Time(time) => Some(time.as_secs_f64()),
            Self::Bytes(bytes) => Some(bytes as f64),
            Self::Count(count) => Some(count as f64),
            Self::PerSecond(rate) => Some(rate),
            Self::Missing(_) => None,
        }
    }
}

impl Target {
    fn is_met(self, ours: Figure, baseline: Figure) -> Option<bool> {
        let ours = ours.value()?;
        Some(match self {
            Self::None => return None,
            Self::TimesFaster(times) => baseline.value()? / ours >= times,
            Self::RatioAtLeast(ratio) => ours / baseline.value()? >= ratio,
            Self::RatioAtMost(ratio) => ours / baseline.value()? <= ratio,
            Self::LaterAtMost(time) => ours - baseline.value()? <= time.as_secs_f64(),
            Self::AtMost(limit) => ours <= limit.value()?,
        })
    }
}

impl Display for Figure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (mut value, units) = match *self {
            Self::Time(time) => (time.as_secs_f64() * 1e6, &["µs", "ms", "s"][..]),
            Self::Bytes(bytes) => (bytes as f64 / 1e3, &["KB", "MB", "GB"][..]),
            Self::Count(count) => return write!(out, "{count}"),
            Self::PerSecond(rate) => return write!(out, "{rate:.0}/s"),
            Self::Missing(why) => return out.write_str(why),
        };
        let steps = (value.max(1.0).log10() as usize / 3).min(units.len() - 1);
        value /= 1000_f64.powi(steps as i32);
        let decimals = 2_usize.saturating_sub(value.max(1.0).log10() as usize);
        write!(out, "{value:.decimals$} {}", units[steps])
    }
}

impl Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::None => Ok(()),
            Self::TimesFaster(times) => write!(out, "{times}× faster"),
            Self::RatioAtLeast(ratio) => write!(out, "at least {ratio}×"),
            Self::RatioAtMost(ratio) => write!(out, "at most {ratio}×"),
            Self::LaterAtMost(time) => write!(out, "at most {time:?} more"),
            Self::AtMost(limit) => write!(out, "at most {limit}"),
        }
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let build =
            if cfg!(debug_assertions) { " This is a debug build: its figures mean nothing." } else { "" };
        writeln!(out, "Measured on {}.{build}", hardware())?;
        for Section { title, targets, features, failed } in &self.sections {
            writeln!(out, "\n### {title}")?;
            for (head, rows) in [
                ("| What | capi-status | Baseline | Ratio | Target | Result |", targets),
                ("| Feature | Interface | Time | With access control | Baseline | Ratio |", features),
            ] {
                if !rows.is_empty() {
                    writeln!(out, "\n{head}\n|---|---|---|---|---|---|\n{}", rows.join("\n"))?;
                }
            }
            if !failed.is_empty() {
                writeln!(out, "\n**Failed, by a wrong answer or an error: {}.**", failed.join(", "))?;
            }
        }
        Ok(())
    }
}
