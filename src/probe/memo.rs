//! Work that one thread does while the others that need it wait.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;

type Slot<V> = Arc<Mutex<Option<V>>>;

/// A lock and a value for each key.
#[derive(Debug)]
pub(super) struct Memo<K, V>(Mutex<BTreeMap<K, Slot<V>>>);

impl<K: Ord, V> Memo<K, V> {
    pub(super) const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub(super) fn slot(&self, key: K) -> Slot<V> {
        Arc::clone(self.0.lock().entry(key).or_default())
    }
}
