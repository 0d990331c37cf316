//! What a campaign keeps in its folder.

mod decision;
mod epoch;
mod lines;
mod lock;
mod manifest;
mod programs;
mod shard;
mod stale;

pub use decision::Ruling;
pub use epoch::{Epoch, StratumRecord};
pub use lines::{CELLS, DECISIONS, Journal, LINE_VERSION, read_cells, read_journals};
pub use lock::{Lock, LockError};
pub use manifest::Manifest;
pub use programs::{load_tree, store_tree, tree_name};
pub use shard::Shard;
