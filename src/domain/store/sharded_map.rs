//! A hash map whose clones share their entries.

use std::{
    hash::{BuildHasher, Hash},
    sync::Arc,
};

use foldhash::{HashMap, fast::FixedState};

const SHARDS: usize = 64;

/// While a clone lives, a write first copies the shard that it falls into. Otherwise this is as small and as quick as
/// a plain map, which a persistent tree is not.
#[derive(Clone)]
pub struct ShardedMap<K, V>(Arc<[Arc<HashMap<K, V>>; SHARDS]>);

impl<K, V> Default for ShardedMap<K, V> {
    fn default() -> Self {
        let empty = Arc::default();
        Self(Arc::new(std::array::from_fn(|_| Arc::clone(&empty))))
    }
}

impl<K: Clone + Eq + Hash, V: Clone> ShardedMap<K, V> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.0[shard_of(key)].get(key)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.0.iter().flat_map(|shard| shard.values())
    }

    /// The part of the map that this key belongs in.
    pub fn shard_mut(&mut self, key: &K) -> &mut HashMap<K, V> {
        Arc::make_mut(&mut Arc::make_mut(&mut self.0)[shard_of(key)])
    }
}

fn shard_of(key: &impl Hash) -> usize {
    FixedState::default().hash_one(key) as usize % SHARDS
}
