//! What the targets that take objects have in common.

use capi_status::{
    domain::{diagnosis::members, object::decode::Decoder},
    fleet::{Audience, Visible},
    source::files::Dump,
};

/// Reads a file and, if it is accepted, asks what a caller could ask.
pub fn of_file(bytes: &[u8]) {
    let mut dump = Dump::default();
    let read = dump.add(bytes, &Decoder::default());
    let Ok(engine) = read.and_then(|()| dump.diagnose(Default::default())) else { return };
    let (fleet, all) = (engine.fleet(), &Visible::All);
    let view = fleet.view();
    let clusters = view.clusters(&Default::default(), all).map(|page| page.items);
    let trees = clusters.iter().flatten().filter_map(|cluster| cluster.tree.as_ref());
    let trees: Vec<_> =
        trees.map(|tree| members(tree, None, &Default::default()).collect::<Vec<_>>()).collect();
    let deletions: Vec<_> = view.all_deletions().collect();
    let others = (
        view.common_causes(&Default::default(), all).ok(),
        view.providers(all).ok(),
        fleet
            .snapshot(&Default::default(), Audience::Operator)
            .ok()
            .map(|it| it.pieces().collect::<String>()),
    );
    serde_json::to_vec(&(clusters.ok(), trees, deletions, others)).unwrap();
}
