//! Finds the places in people's sources that match hazards. It builds none of those sources.

mod lookout;
mod reader;
mod reading;
mod signs;
mod survey;
mod text;
mod warnings;

pub(crate) use lookout::Lookout;
pub use reading::outlines;
pub use survey::{CodeSurvey, SourcePlace};
pub use text::Codebase;
pub(crate) use warnings::{CheckResult, Warning};
