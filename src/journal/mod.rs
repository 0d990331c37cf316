//! What a campaign keeps in its folder.

mod decision;
mod lines;
mod lock;
mod manifest;
mod shard;

pub use decision::Ruling;
pub use lines::{CELLS, DECISIONS, Journal, read_cells, read_journals};
pub use lock::{Lock, LockError};
pub use manifest::{Manifest, StratumRecord};
pub use shard::Shard;
