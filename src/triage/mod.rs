//! Turns a failure into a finding: gate, reducer, controls and duplicates.

mod search;
mod signature;

pub use search::{Reduction, Search, Shrink, Test};
pub use signature::{Failure, Signature};
