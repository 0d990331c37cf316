//! Runs a program again, and says what has changed since its record or against a baseline.

mod file;
mod judge;
mod line;
mod program;
mod record;
mod tally;

pub use file::read_sample;
pub use line::{Grade, ReplayStatus, Replayed, ReplayedControl};
pub use program::Replay;
pub use record::record;
pub use tally::{ReplayEnd, ReplayTally};
