//! Objects from files, folders or standard input, as kubectl or `snapshot` wrote them.

mod documents;
mod folders;
mod log_files;
mod terminal_lines;

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
pub use documents::MAX_ALIAS_BYTES;
use documents::ParsedFile;
use flate2::read::MultiGzDecoder;
use futures::FutureExt;
use jiff::{SignedDuration, Timestamp};
use log_files::is_log;

use super::{Source, logs::RECONCILER_ERROR};
use crate::{
    domain::{
        object::{Class, Object, ObjectRef, decode::Decoder, keys},
        store::{Coverage, Scope},
    },
    fleet::{Change, Engine, Settings, SnapshotHeader, TimeSource},
};

/// The most that one file may hold, unpacked.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// How to judge files. `None` leaves a value to the files.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub now: Option<Timestamp>,
    pub stuck_after: Option<SignedDuration>,
}

/// The objects of one or more files.
#[derive(Default)]
pub struct Dump {
    objects: BTreeMap<ObjectRef, Arc<Object>>,
    headers: Vec<SnapshotHeader>,
    /// Kinds that count as listed because a plain dump has one of their objects or their CRD.
    listed: Vec<Scope>,
    /// When the newest of the files was last modified. Standard input has no such time.
    modified: Option<Timestamp>,
    has_standard_input: bool,
    /// When the last of its logs ends.
    logged_until: Option<Timestamp>,
}

/// Diagnoses the files once. `-` is standard input.
pub fn open(paths: &[PathBuf], decoder: &Decoder, options: Options) -> Result<Source> {
    let mut dump = Dump::default();
    let mut logs = Vec::new();
    for path in paths {
        if path.is_dir() {
            logs.extend(dump.add_folder(path, decoder)?);
        } else if is_log(path) {
            logs.push(path.clone());
        } else {
            dump.add_file(path, decoder, |_| true)?;
        }
    }
    // The objects come first, since they say which lines of a log matter.
    for path in logs {
        dump.add_log(&path, decoder).with_context(|| format!("cannot read {}", path.display()))?;
    }
    let fleet = dump.diagnose(options)?.fleet();
    Ok(Source { fleet, failure: std::future::pending().boxed() })
}

impl Dump {
    /// Adds the objects of a file, if `counts` accepts them.
    fn add_file(
        &mut self,
        path: &Path,
        decoder: &Decoder,
        counts: impl Fn(&ParsedFile) -> bool,
    ) -> Result<()> {
        let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
        let parsed = read(path)
            .and_then(|bytes| parse(&bytes, decoder))
            .with_context(|| format!("cannot read {name}"))?;
        if !counts(&parsed) {
            return Ok(());
        }
        self.add_parsed(parsed);
        // A pipe, as from the shell's <(kubectl ...), is as fresh as standard input.
        match fs::metadata(path) {
            Ok(file) if file.is_file() && path != "-" => {
                self.modified = self.modified.max(Some(file.modified()?.try_into()?));
            }
            _ => self.has_standard_input = true,
        }
        Ok(())
    }

    /// Adds one file's bytes.
    pub fn add(&mut self, bytes: &[u8], decoder: &Decoder) -> Result<()> {
        self.add_parsed(parse(bytes, decoder)?);
        Ok(())
    }

    /// Of two copies of an object, the one with the newer times stays.
    fn add_parsed(&mut self, ParsedFile { objects, headers }: ParsedFile) {
        for object in objects.into_iter().filter(|object| object.class != Class::Unrelated) {
            if headers.is_empty() {
                self.listed.extend(listed_by(&object).filter(|scope| !self.listed.contains(scope)));
            }
            if self
                .objects
                .get(&object.id)
                .is_none_or(|earlier| earlier.newest_time() <= object.newest_time())
            {
                self.objects.insert(object.id.clone(), Arc::new(object));
            }
        }
        self.headers.extend(headers);
    }

    /// An engine that has taken in the dump, and whose time stands still.
    pub fn diagnose(self, options: Options) -> Result<Engine> {
        let is_cluster_api =
            |scope: &Scope| scope.kind.is_cluster_api() || Class::of(&scope.kind) == Class::Installation;
        let has_members =
            self.objects.values().any(|object| object.cluster.is_some() || object.labels.has(keys::PROVIDER));
        if self.headers.is_empty() && !has_members && !self.listed.iter().any(is_cluster_api) {
            bail!("the input has no Cluster API objects; dump them with: kubectl get cluster-api -A -o yaml");
        }
        let taken_at = self.headers.iter().map(|header| header.taken_at).max();
        let now = options.now.or(taken_at).unwrap_or_else(|| self.guess_time());
        let recorded = self.headers.iter().filter_map(|header| header.stuck_after).max();
        let stuck_after = options.stuck_after.or(recorded).unwrap_or(Settings::STUCK_AFTER);
        let mut engine =
            Engine::new(Settings { time: TimeSource::Fixed(now), stuck_after, ..Settings::default() });
        engine.step(self.into_changes(now), now);
        Ok(engine)
    }

    /// When a dump that states no time was probably made. Its newest time would not do: stalled objects stop
    /// writing times, so every silent stall would look young.
    fn guess_time(&self) -> Timestamp {
        let (time, origin) = match self.modified {
            _ if let Some(end) = self.logged_until => (end, "when its logs end"),
            Some(modified) if !self.has_standard_input => (modified, "when it was last modified"),
            _ => (Timestamp::now(), "the present"),
        };
        let (time, origin) = match self.objects.values().filter_map(|object| object.newest_time()).max() {
            Some(newest) if newest > time => (newest, "the newest time in it"),
            _ => (time, origin),
        };
        tracing::warn!(
            "the input states no time, so it is judged at {time:.0}, {origin}; give another with --now"
        );
        time
    }

    pub fn into_changes(self, now: Timestamp) -> impl Iterator<Item = Change> {
        let recorded = self.headers.into_iter().flat_map(|header| header.coverage);
        let coverages =
            recorded.chain(self.listed.into_iter().map(move |scope| (scope, Coverage::current(now))));
        coverages
            .map(|(scope, coverage)| Change::Recorded(scope, coverage))
            .chain(self.objects.into_values().map(Change::Applied))
    }
}

/// The scope that counts as listed because a dump has this object. Of Deployments, webhooks and
/// their endpoints, people dump only some.
fn listed_by(object: &Object) -> Option<Scope> {
    let kind = object.id.group_kind();
    match object.class {
        Class::Crd => Some(Scope::all(&object.crd()?.kind())),
        Class::Secret | Class::Event => Some(Scope::within(&kind, Some(object.id.namespace.clone()?))),
        _ => (!kind.is_built_in()).then(|| Scope::all(&kind)),
    }
}

fn parse(bytes: &[u8], decoder: &Decoder) -> Result<ParsedFile> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    documents::parse(&text, decoder).map_err(|error| match text.contains(RECONCILER_ERROR) {
        true => error.context("if it is a controller's log, give it a name that ends in .log"),
        false => error,
    })
}

fn unpacked(path: &Path, file: File) -> Box<dyn Read> {
    if path.extension().is_some_and(|extension| extension == "gz") {
        Box::new(MultiGzDecoder::new(file))
    } else {
        Box::new(file)
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let too_large = || {
        format!(
            "it is larger than the limit of {} MiB; dump one namespace, or split it",
            MAX_FILE_BYTES >> 20
        )
    };
    let reader: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        let file = File::open(path)?;
        ensure!(file.metadata()?.len() <= MAX_FILE_BYTES, too_large());
        unpacked(path, file)
    };
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, too_large());
    Ok(bytes)
}
