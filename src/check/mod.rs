//! Finds the places in people's sources that match hazards. It builds none of those sources.

mod reader;
mod reading;
mod signs;
mod survey;
mod text;
mod warnings;

pub use reading::outlines;
pub use survey::{CodeSurvey, SourcePlace};
pub use text::Codebase;
pub(crate) use warnings::{CheckResult, Warning};
