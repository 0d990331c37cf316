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

pub use cancel::Cancel;
pub(crate) use cancel::Cancelled;
pub(crate) use cleanup::Scratch;
pub(crate) use ending::Ending;
pub use ending::Finished;
pub use job::Job;
pub(crate) use job::{MEMORY_BYTES, STACK_KIB};
pub(crate) use parallel::{at_most, side_by_side};
pub(crate) use quote::shell_join;
pub use quote::shell_quote;
