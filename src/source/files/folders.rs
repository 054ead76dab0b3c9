//! Folders of dumps, and the bundles that people are sent: Cluster API's e2e artifacts, must-gather, crust-gather
//! and troubleshoot.sh. They differ only in their layout, so every one is simply searched.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::{
    Dump,
    documents::{NoObjects, ParsedFile},
    log_files::is_log,
    read,
};
use crate::domain::object::{CORE_GROUP, decode::Decoder};

impl Dump {
    /// Adds a folder's objects, and returns its logs.
    pub(super) fn add_folder(&mut self, folder: &Path, decoder: &Decoder) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        list_files(folder, &mut files).with_context(|| format!("cannot read {}", folder.display()))?;
        let (logs, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|path| is_log(path));
        // A bundle also has templates and manifests, whose objects may never have been created, or be gone.
        let is_bundle = !logs.is_empty();
        let counts = |file: &ParsedFile| {
            !is_bundle || file.objects.iter().any(|object| !object.uid.is_empty() || object.created.is_some())
        };
        for path in others.iter().filter(|path| is_manifest(path)) {
            match self.add_file(path, decoder, counts) {
                Err(_) if is_bundle && !may_hold_a_blocker(path) => {}
                Err(error) if error.is::<NoObjects>() => tracing::warn!("{error:#}; it is left out"),
                other => other?,
            }
        }
        Ok(logs)
    }
}

/// In order. Links to folders are not followed, so that there is no loop.
fn list_files(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::path);
    for entry in entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
        if entry.file_type()?.is_dir() {
            list_files(&entry.path(), files)?;
        } else if entry.path().is_file() {
            files.push(entry.path());
        }
    }
    Ok(())
}

fn is_manifest(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    [".yaml", ".yml", ".json"].iter().any(|ending| name.trim_end_matches(".gz").ends_with(ending))
}

/// Whether a file that does not parse looks like a dump of Cluster API's objects. Leaving that out could
/// turn an object that is there into one that is gone.
fn may_hold_a_blocker(path: &Path) -> bool {
    let has = |bytes: &[u8], word: &str| memchr::memmem::find(bytes, word.as_bytes()).is_some();
    read(path)
        .map_or(true, |bytes| has(&bytes, &format!("{CORE_GROUP}/v1")) && has(&bytes, "resourceVersion"))
}
