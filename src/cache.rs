//! Three kinds of cache for values that are a function of their keys. None can change an answer.

use std::{
    hash::{BuildHasher, Hash},
    sync::{Arc, Mutex, OnceLock, Weak},
};

use bevy::platform::{collections::HashMap, hash::FixedHasher};

use crate::parallel::lock;

/// Finds the values that are in use elsewhere, and keeps none alive itself.
pub(crate) struct WeakCache<K, V>(Mutex<HashMap<K, Weak<V>>>);

impl<K: Hash + Eq, V> WeakCache<K, V> {
    pub const fn new() -> Self {
        Self(Mutex::new(HashMap::new()))
    }

    /// The value that is in use, or else a new one. Also says whether it is new.
    pub fn share(&self, key: K, make: impl FnOnce() -> V) -> (Arc<V>, bool) {
        if let Some(value) = lock(&self.0).get(&key).and_then(Weak::upgrade) {
            return (value, false);
        }
        let (value, mut values) = (Arc::new(make()), lock(&self.0));
        if values.len() == values.capacity() {
            values.retain(|_, value| value.strong_count() > 0);
            let held = values.len();
            values.reserve(held);
        }
        values.insert(key, Arc::downgrade(&value));
        (value, true)
    }
}

/// Keeps each value until it has gone unused for a while.
pub(crate) struct AgingCache<K, V>(Mutex<HashMap<K, Aging<V>>>);

struct Aging<V> {
    value: Arc<OnceLock<V>>,
    age: u32,
}

impl<K, V> Default for AgingCache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> AgingCache<K, V> {
    /// If another thread is making the value, this waits for it.
    pub fn get_or_init(&self, key: K, make: impl FnOnce() -> V) -> V {
        let value = {
            let mut values = lock(&self.0);
            let entry =
                values.entry(key).or_insert_with(|| Aging { value: Arc::default(), age: 0 });
            entry.age = 0;
            entry.value.clone()
        };
        value.get_or_init(make).clone()
    }

    /// Frees the values that have not been asked for over `limit` calls of this.
    pub fn age(&self, limit: u32) {
        let mut values = lock(&self.0);
        values.retain(|_, entry| {
            entry.age += 1;
            entry.age <= limit
        });
        let held = values.len();
        values.shrink_to(2 * held);
    }
}

/// A map that only grows, and so lends its values with no lock. It is a hash trie.
pub(crate) struct OnceMap<K, V>([OnceLock<Box<Entry<K, V>>>; BRANCHES]);

const BRANCHES: usize = 16;

struct Entry<K, V> {
    key: K,
    value: OnceLock<V>,
    others: OnceMap<K, V>,
}

impl<K, V> Default for OnceMap<K, V> {
    fn default() -> Self {
        Self([const { OnceLock::new() }; BRANCHES])
    }
}

impl<K: Hash + Eq + Copy, V> OnceMap<K, V> {
    #[inline]
    pub fn get_or_init(&self, key: K, make: impl FnOnce() -> V) -> &V {
        let (mut map, mut hash) = (self, FixedHasher.hash_one(key) as usize);
        loop {
            let new = || Box::new(Entry { key, value: OnceLock::new(), others: Self::default() });
            let entry = map.0[hash % BRANCHES].get_or_init(new);
            if entry.key == key {
                return entry.value.get_or_init(make);
            }
            (map, hash) = (&entry.others, hash / BRANCHES);
        }
    }
}
