//! Parses and edits programs that people wrote.
//!
//! tree-sitter reads the base language, with directives and preprocessor lines blanked out; those
//! have parsers of their own, and are tied to the statements by position. Edits splice the original
//! bytes, so what they do not touch keeps its layout.

mod caution;
mod clauses;
mod comments;
mod constructs;
mod controls;
mod cuts;
mod directive;
mod flags;
mod input;
mod lex;
mod names;
mod outline;
mod parse;
mod preprocessor;
mod reductions;
mod sources;
mod syntax;
#[cfg(test)]
mod tests;
mod vocabulary;

pub use caution::Caution;
pub use comments::without_comments;
pub use flags::{is_idle, options, with_absolute_folders};
pub use input::{Input, read, used_headers};
pub use reductions::{SourceEdit, SourcePass};
pub use sources::{Changed, SourceSize, Sources};
