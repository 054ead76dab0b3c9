//! Output. Text from a cluster, a file or a service must not be able to drive the terminal.

use std::{
    fmt::Write as _,
    io::{self, Write},
};

use anyhow::{Context, Result};

/// Control characters, and those that reorder or break the text around them.
fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text as one line, with those characters replaced.
pub fn clean(text: &str) -> String {
    let harmless = |character| match character {
        '\t' | '\n' => ' ',
        _ if is_unsafe(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(harmless).collect()
}

/// Writes to standard output. A closed pipe, as after `head`, is not an error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write the output"),
    }
}

/// Prints JSON, escaping the characters that a terminal would act on. The value stays the same.
pub fn print_json(json: &str) -> Result<()> {
    let mut escaped = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        match character {
            '\r' | '\t' => {}
            _ if character != '\n' && is_unsafe(character) => write!(escaped, "\\u{:04x}", character as u32)?,
            _ => escaped.push(character),
        }
    }
    print(&(escaped + "\n"))
}

/// Writes to standard error, whether or not anyone reads it.
pub fn tell(text: &str) {
    let lines: String = text.lines().map(|line| clean(line) + "\n").collect();
    let _ = io::stderr().write_all(lines.as_bytes());
}

/// Tells the user what the library warns of, such as a file that it leaves out.
pub fn tell_warnings() {
    let warnings = tracing_subscriber::fmt().with_max_level(tracing::Level::WARN).with_writer(|| Teller);
    warnings.without_time().with_target(false).with_ansi(false).init();
}

struct Teller;

impl Write for Teller {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        tell(String::from_utf8_lossy(bytes).trim_start());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
