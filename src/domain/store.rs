//! Every object that we know, how well we see each kind, and each cluster's tree.

mod arrangement;
mod catalog;
mod cluster_tree;
mod coverage;
mod index;
mod lookup;
mod membership;
mod role;
mod scope;
mod sharded_map;
mod situation;
mod tree_id;

pub use self::{
    arrangement::Placement,
    catalog::Catalog,
    cluster_tree::{ClusterTree, Position, TreeEntry},
    coverage::{Coverage, Gap, GapReason},
    index::{Index, Relation},
    lookup::Lookup,
    role::Role,
    scope::Scope,
    situation::Situation,
    tree_id::TreeId,
};
