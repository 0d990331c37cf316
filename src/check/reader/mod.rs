//! Reads words as a program tree, so that the code which finds a generated program's facts finds a written one's.
//!
//! The tree is a likeness that no oracle would accept. It has the directives, the variables with their types and
//! storage, and which of those each statement names. It lacks the operators, and whatever the text leaves in doubt.

mod c_declarations;
mod c_statements;
mod clauses;
mod directives;
mod expressions;
mod finish;
mod fortran_declarations;
mod fortran_statements;
mod fortran_units;
mod implications;
mod lexicon;
mod state;

pub(super) use finish::{Transcription, transcribe};
pub(super) use fortran_units::module_words;
pub(super) use lexicon::Lexicon;
pub(super) use state::{ReadingAids, UNKNOWN};
