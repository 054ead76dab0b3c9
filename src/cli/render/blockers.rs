//! Blockers: where each is in the tree, then its evidence and remedies. Like ones are explained once.

use console::Style;

use super::{BAD, BOLD, COMMAND, DIM, PLAIN, Printer, WARNING, in_words, span, spelled, tree::Tree};
use crate::{
    cli::program,
    domain::answer::{Blocker, Evidence, EvidenceSource, Remedy, Risk, count, named},
};

const GROUPS_SHOWN: usize = 6;
pub(super) const BRIEF_GROUPS: usize = 3;
const ALIKE_SHOWN: usize = 3;
const BLOCK_LINES_SHOWN: usize = 30;
const RISKS_SHOWN: usize = 5;

pub(super) fn urgency(stuck: bool) -> Style {
    if stuck { BAD } else { WARNING }
}

impl Printer {
    /// Keeps the order of the API, which is worst first.
    pub(super) fn groups<'a>(&self, blockers: &'a [Blocker]) -> Vec<Vec<&'a Blocker>> {
        if self.full {
            blockers.iter().map(|blocker| vec![blocker]).collect()
        } else {
            Blocker::group_alike(blockers)
        }
    }

    /// The blockers whose evidence and remedies will be shown, from those of each deletion or change.
    pub fn explained<'a>(&self, lists: &[&'a [Blocker]]) -> Vec<&'a Blocker> {
        if !self.is_in_full(lists.len()) {
            return Vec::new();
        }
        let groups = lists.iter().flat_map(|list| self.first(GROUPS_SHOWN, &self.groups(list)).0.to_vec());
        groups.map(|group| group[0]).collect()
    }

    /// One line for each group of like blockers.
    pub(super) fn blockers_in_brief(&mut self, blockers: &[Blocker]) {
        self.some(BRIEF_GROUPS, &self.groups(blockers), |printer, group| {
            let names = named(&group[0].kind, group.iter().map(|blocker| blocker.name.as_str()));
            printer.prose("  * ", PLAIN, &format!("{names}: {}", group[0].message));
        });
    }

    /// Follows a list in brief.
    pub(super) fn offer_details(&mut self, kind: &str, name: &str, namespace: Option<&str>) {
        self.gap();
        self.prose("", PLAIN, "For evidence and remedies, add --full, or ask about one:");
        self.command("  ", &self.flags.why(kind, name, namespace));
    }

    pub(super) fn blockers(&mut self, blockers: &[Blocker]) {
        let groups = self.groups(blockers);
        let (groups, _) = self.first(GROUPS_SHOWN, &groups);
        let mut tree = Tree::default();
        for (number, group) in (1..).zip(groups) {
            let (shown, more) = self.first(ALIKE_SHOWN, group);
            for (place, blocker) in (1..).zip(shown) {
                let more = if more > 0 && place == shown.len() {
                    format!(", and {more} more like it")
                } else {
                    String::new()
                };
                let remark =
                    format!("  [{number}] {}, {}{more}", spelled(blocker.cause), self.age(blocker.since));
                tree.insert(&blocker.path, urgency(blocker.stuck), remark);
            }
        }
        self.gap();
        self.tree(&tree, None);
        self.left_out(blockers.len() - groups.iter().map(Vec::len).sum::<usize>());
        for (number, group) in (1..).zip(groups) {
            self.blocker(number, group[0], &group[1..]);
        }
    }

    fn blocker(&mut self, number: usize, blocker: &Blocker, alike: &[&Blocker]) {
        self.gap();
        self.prose(
            &format!("[{number}] "),
            BOLD,
            &format!("{} {}: {}", blocker.kind, blocker.name, blocker.message),
        );
        let outlook = match blocker.stuck_at {
            _ if blocker.stuck => ", and needs a person".into(),
            Some(at) => format!("; counts as stuck in {}", span(at.duration_since(self.now).as_secs())),
            None => String::new(),
        };
        let standing = format!(
            "{} ({}) for {}{outlook}",
            spelled(blocker.cause),
            in_words(blocker.basis),
            self.age(blocker.since)
        );
        self.prose("    ", urgency(blocker.stuck), &standing);
        for (at, evidence) in blocker.evidence.iter().enumerate() {
            let text = self.evidence(evidence, blocker);
            self.prose(if at == 0 { "    Evidence  - " } else { "              - " }, PLAIN, &text);
        }
        if let Some(workload) = self.workloads.remove(&(blocker.namespace.clone(), blocker.name.clone())) {
            self.workload(&workload);
        }
        self.remedies(&blocker.remedies);
        if let Some(prevention) = &blocker.prevention {
            self.prose("    Next time ", PLAIN, prevention);
        }
        if let Some(next) = alike.first() {
            let names = named(&blocker.kind, alike.iter().map(|other| other.name.as_str()));
            self.prose(
                "    Likewise  ",
                PLAIN,
                &format!("{names}. Their commands are in why --full, or in:"),
            );
            self.command(
                "              ",
                &self.flags.why(&next.kind, &next.name, next.namespace.as_deref()),
            );
        }
        let manual = match self.root.as_str() {
            "" => format!("{} manual {}", program(), spelled(blocker.cause)),
            root => format!("{root}{}", blocker.docs),
        };
        self.write(&[(DIM, "    Manual    "), (DIM, &manual)]);
    }

    fn evidence(&self, evidence: &Evidence, blocker: &Blocker) -> String {
        let Evidence { source, object, name, detail, time } = evidence;
        let is_own = *object.kind == blocker.kind && *object.name == blocker.name;
        let what = match source {
            EvidenceSource::Lookup => name.clone(),
            _ if is_own => format!("{} {name}", in_words(source)),
            _ => format!("{} {name} of {object}", in_words(source)),
        };
        let age = time.map_or(String::new(), |time| format!(" ({} ago)", self.age(time)));
        format!("{what}{age}: {detail}")
    }

    pub(super) fn remedies(&mut self, remedies: &[Remedy]) {
        const INDENT: &str = "                 ";
        for (number, remedy) in (1..).zip(remedies) {
            let label = if number == 1 { "Remedies" } else { "" };
            self.prose(&format!("    {label:10}{number}. "), PLAIN, &remedy.description);
            // The risk comes first, so that it is read before the command is pasted.
            if let Some(risk) = &remedy.risk {
                self.prose(INDENT, WARNING, &format!("Risk: {risk}"));
            }
            if let Some(command) = &remedy.command {
                self.block(INDENT, command);
            }
            if let Some(block) = &remedy.command_for_all {
                self.prose(INDENT, PLAIN, &format!("For all {} that are alike:", block.lines().count()));
                self.block(INDENT, block);
            }
        }
    }

    /// A long block is left out whole, since part of one must not be pasted.
    fn block(&mut self, indent: &str, block: &str) {
        let length = block.lines().count();
        if length > BLOCK_LINES_SHOWN && !self.full {
            return self.prose(
                indent,
                DIM,
                &format!("(a block of {length} lines to paste, which why --full shows)"),
            );
        }
        self.flags.add_to(block).lines().for_each(|line| self.command(indent, line));
    }

    pub(super) fn command(&mut self, indent: &str, command: &str) {
        self.write(&[(PLAIN, indent), (COMMAND, command)]);
    }

    pub(super) fn risks(&mut self, heading: &str, risks: &[Risk]) {
        if risks.is_empty() {
            return;
        }
        self.heading(&format!("{heading} ({})", count(risks.len(), "object")));
        self.some(RISKS_SHOWN, risks, |printer, risk| {
            let Risk { kind, name, message, cause, basis, .. } = risk;
            printer.prose(
                "  * ",
                PLAIN,
                &format!("{kind} {name}: {message} ({}, {})", spelled(cause), in_words(basis)),
            );
            printer.remedies(&risk.remedies);
        });
    }
}
