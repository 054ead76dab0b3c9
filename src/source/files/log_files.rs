//! Controllers' logs, as files beside the objects.

use std::{fs::File, io, path::Path, sync::Arc};

use encoding_rs_io::DecodeReaderBytes;
use jiff::Timestamp;

use super::{Dump, unpacked};
use crate::{
    domain::object::{Class, ObjectRef, decode::Decoder},
    source::logs::{LogOrigin, LogScanner, outage_entry},
};

/// `manager.log`, also when it is rotated or packed: `manager.log.1`, `manager.log.gz`.
pub fn is_log(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz")
        .trim_end_matches(|c: char| c.is_ascii_digit() || ".-".contains(c))
        .ends_with(".log")
}

impl Dump {
    pub(super) fn add_log(&mut self, path: &Path, decoder: &Decoder) -> io::Result<()> {
        let newest = self
            .objects
            .values()
            .filter(|object| object.class.is_core())
            .find_map(|object| object.newest_time());
        let mut scanner = LogScanner::new(
            |id: &ObjectRef| self.objects.contains_key(id),
            newest.unwrap_or_else(Timestamp::now),
        );
        // A packed log that is cut off still has its beginning.
        if let Err(error) = scanner.read(DecodeReaderBytes::new(unpacked(path, File::open(path)?))) {
            tracing::warn!("cannot read all of {}: {error}", path.display());
        }
        let name = path.display().to_string();
        let origin = LogOrigin { name: &name, deployment: None };
        let end = scanner.end_time();
        let outage = scanner.last_fatal_line().and_then(|line| {
            // Every bundle has the Deployment's or its Pod's name in the path.
            let deployments = self.objects.values().filter(|object| object.class == Class::Deployment);
            let deployment =
                deployments.filter(|it| name.contains(&*it.id.name)).max_by_key(|it| it.id.name.len())?;
            outage_entry(origin, &deployment.id, &format!("its last error: {line}"), end, decoder)
        });
        let entries = scanner.into_entries(origin, decoder).into_iter().chain(outage);
        self.objects.extend(entries.map(|entry| (entry.id.clone(), Arc::new(entry))));
        self.logged_until = self.logged_until.max(end);
        Ok(())
    }
}
