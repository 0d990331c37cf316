//! Runs a program again, and says what has changed since its record or against a baseline.

mod file;
mod verdicts;

pub use file::read_sample;
pub use verdicts::{Change, Replay, Replayed, ReplayedControl};
