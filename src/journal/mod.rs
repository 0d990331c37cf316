//! What a campaign keeps in its folder.

mod decision;
mod epoch;
mod fresh_seeds;
mod lines;
mod lock;
mod manifest;
mod programs;
mod shard;
mod stale;

pub use decision::Ruling;
pub use epoch::{Epoch, StratumRecord};
pub(crate) use fresh_seeds::fresh_seeds;
pub(crate) use lines::LINE_VERSION;
pub use lines::{CELLS, DECISIONS, Journal, read_cells, read_journals};
pub(crate) use lock::{Lock, LockError};
pub use manifest::Manifest;
pub use programs::{load_parents, store_tree};
pub(crate) use programs::{load_tree, store_parent, tree_name};
pub use shard::Shard;
