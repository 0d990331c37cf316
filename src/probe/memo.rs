//! Work that one thread does while the others that need it wait.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A lock and a value for each key.
#[derive(Debug)]
pub(super) struct Memo<K, V>(Mutex<BTreeMap<K, Slot<V>>>);

#[derive(Debug)]
pub(super) struct Slot<V>(Arc<Mutex<Option<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Ord + Clone, V> Memo<K, V> {
    pub(super) fn slot(&self, key: &K) -> Slot<V> {
        Slot(Arc::clone(&lock(&self.0).entry(key.clone()).or_insert_with(|| Slot(Arc::default())).0))
    }
}

impl<V> Slot<V> {
    pub(super) fn lock(&self) -> MutexGuard<'_, Option<V>> {
        lock(&self.0)
    }
}
