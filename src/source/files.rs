//! Objects from files, folders or standard input, as kubectl or `snapshot` wrote them.

mod documents;
mod terminal_lines;

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
use documents::ParsedFile;
use flate2::read::MultiGzDecoder;
use futures::FutureExt;
use jiff::{SignedDuration, Timestamp};

use super::Source;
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
}

/// Diagnoses the files once. `-` is standard input.
pub fn open(paths: &[PathBuf], decoder: &Decoder, options: Options) -> Result<Source> {
    let mut dump = Dump::default();
    for path in paths {
        dump.add_path(path, decoder)?;
    }
    let fleet = dump.diagnose(options)?.fleet();
    Ok(Source { fleet, failure: std::future::pending().boxed() })
}

impl Dump {
    fn add_path(&mut self, path: &Path, decoder: &Decoder) -> Result<()> {
        if path.is_dir() {
            return self.add_folder(path, decoder);
        }
        let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
        read(path)
            .and_then(|bytes| self.add(&bytes, decoder))
            .with_context(|| format!("cannot read {name}"))?;
        // A pipe, as from the shell's <(kubectl ...), is as fresh as standard input.
        match fs::metadata(path) {
            Ok(file) if file.is_file() && path != "-" => {
                self.modified = self.modified.max(Some(file.modified()?.try_into()?));
            }
            _ => self.has_standard_input = true,
        }
        Ok(())
    }

    /// A folder may hold other YAML and JSON too. A file that does not parse may hold the blocker, so that is an error.
    fn add_folder(&mut self, folder: &Path, decoder: &Decoder) -> Result<()> {
        let entries = fs::read_dir(folder).and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
        let mut entries = entries.with_context(|| format!("cannot read {}", folder.display()))?;
        entries.sort_by_key(fs::DirEntry::path);
        for entry in entries {
            let name = entry.file_name().to_string_lossy().to_lowercase();
            let is_manifest = [".yaml", ".yml", ".json"]
                .iter()
                .any(|ending| name.trim_end_matches(".gz").ends_with(ending));
            if name.starts_with('.') || !(is_manifest || entry.file_type()?.is_dir()) {
                continue;
            }
            match self.add_path(&entry.path(), decoder) {
                Err(error) if error.is::<documents::NoObjects>() => {
                    tracing::warn!("{error:#}; it is left out")
                }
                other => other?,
            }
        }
        Ok(())
    }

    /// Adds one file's bytes. Of two copies of an object, the one with the newer times stays.
    pub fn add(&mut self, bytes: &[u8], decoder: &Decoder) -> Result<()> {
        let ParsedFile { objects, headers } = documents::parse(&encoding_rs::UTF_8.decode(bytes).0, decoder)?;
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
        Ok(())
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
        if path.extension().is_some_and(|extension| extension == "gz") {
            Box::new(MultiGzDecoder::new(file))
        } else {
            Box::new(file)
        }
    };
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, too_large());
    Ok(bytes)
}
