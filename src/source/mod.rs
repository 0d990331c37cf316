//! Parses and edits programs that people wrote.
//!
//! tree-sitter reads the base language, with directives and preprocessor lines blanked out; those
//! have parsers of their own, and are tied to the statements by position. Edits splice the original
//! bytes, so what they do not touch keeps its layout.

mod cause;
mod caution;
mod clauses;
mod comments;
mod constructs;
mod controls;
mod cuts;
mod cxx_edits;
mod directive;
mod fixed_form;
mod flags;
mod folder;
mod fortran_calls;
mod includes;
mod input;
mod kinds;
#[cfg(test)]
mod language_tests;
mod layout;
mod lex;
mod library;
mod merged;
mod model;
mod names;
mod operands;
mod outline;
mod parse;
mod plain_text;
mod preprocessor;
mod reductions;
mod sources;
mod syntax;
#[cfg(test)]
mod tests;
mod top_level;
mod vocabulary;
mod words;

pub(crate) use cause::{Cause, Topic};
pub(crate) use caution::Caution;
pub(crate) use comments::without_comments;
pub(crate) use flags::{include_folder, is_idle, options, with_absolute_folders, with_folders_from};
pub(crate) use includes::{is_installed, used_headers};
pub(crate) use input::{Input, Purpose, read};
pub(crate) use kinds::kind_of;
pub(crate) use reductions::{SourceEdit, SourcePass};
pub(crate) use sources::{Changed, SourceSize, Sources};
pub(crate) use vocabulary::Body;
pub(crate) use words::{DirectiveName, Splitter, Word, WordKind};
