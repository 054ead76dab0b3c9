//! `capi-status manual`, for those who have only the binary.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use regex_lite::{Captures, Regex};

use super::{WrongUsage, program, terminal};

const PAGE: &str = include_str!("../../docs/troubleshooting.md");

#[derive(Args)]
pub struct Arguments {
    /// A cause, such as DRAIN, or another section [default: all of them]
    topic: Option<String>,
}

pub fn run(Arguments { topic }: Arguments) -> Result<ExitCode> {
    let text = match topic {
        None => PAGE,
        Some(topic) => section(&topic).ok_or_else(|| {
            let topics: Vec<_> = sections().map(|(topic, _)| topic).collect();
            WrongUsage(format!("the manual has no section {topic:?}; it has {}", topics.join(", ")))
        })?,
    };
    terminal::print(&format!("{}\n", without_links(text).trim()))?;
    Ok(ExitCode::SUCCESS)
}

/// Each section with its topic, which is the anchor of its heading.
fn sections() -> impl Iterator<Item = (String, &'static str)> {
    PAGE.split("\n##").skip(1).map(|section| {
        let section = section.trim_start_matches(['#', ' ']);
        (anchor(section.lines().next().unwrap_or_default()), section)
    })
}

fn section(topic: &str) -> Option<&'static str> {
    sections().find(|(own, _)| *own == anchor(topic)).map(|(_, section)| section)
}

fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace(',', "")
}

/// A link to another section becomes the command that prints it. One to another page keeps only its words.
fn without_links(text: &str) -> String {
    let link = Regex::new(r"\[([^\]]+)\]\(([^)]+)\)").expect("the pattern is valid");
    let replace = |link: &Captures| match link[2].strip_prefix('#') {
        Some(topic) => format!("{} (`{} manual {topic}`)", &link[1], program()),
        None if link[2].contains("://") => link[0].to_owned(),
        None => link[1].to_owned(),
    };
    link.replace_all(text, replace).into_owned()
}
