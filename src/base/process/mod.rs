//! Runs children under limits, and leaves none behind.

mod cancel;
mod capture;
mod cleanup;
mod ending;
mod family;
mod job;
mod parallel;
mod quote;
#[cfg(test)]
mod tests;

pub use cancel::{Cancel, Cancelled};
pub use cleanup::Scratch;
pub use ending::{Ending, Finished};
pub use job::{Job, MEMORY_BYTES, STACK_KIB};
pub(crate) use parallel::{at_most, side_by_side};
pub use quote::{shell_join, shell_quote};
