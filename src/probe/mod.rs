//! Measures what a toolchain can do, instead of taking its word.

mod canary;
mod survey;

pub use canary::{Examination, Reading, examine, examine_all};
pub use survey::{Survey, advice, what_is_missing};
