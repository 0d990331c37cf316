//! Runs a program again, and says what has changed since its record or against a baseline.

mod baselines;
mod history;
mod judge;
mod line;
mod outputs;
mod program;
mod record;
mod tally;

pub use line::ReplayStatus;
pub(crate) use line::{Grade, Replayed};
pub use program::Replay;
pub(crate) use record::record;
pub(crate) use tally::{ReplayEnd, ReplayTally, ReplayTotals};
