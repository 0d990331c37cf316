//! Forms: other ways to write a meaning that the oracle already knows.
//!
//! A form is one file, which says when it applies, how it is written, and why that means the same.
//! The oracle executes the tree as if there were none, and checks that each one applies.

mod bearers;
mod c;
mod cxx;
mod directive_text;
mod directives;
mod fortran;
mod maths;
mod omp6;
mod pen;
mod place;
mod procedure_text;
mod queries;
mod recipe;
mod struct_text;
mod table;
mod wrapping;

pub(crate) use bearers::{candidates, misfits, source_kind};
pub(crate) use pen::Pen;
pub(crate) use procedure_text::{ProcedureParts, ProcedureText};
pub(crate) use recipe::{FormRecipe, Writing};
pub(crate) use struct_text::struct_line;
pub(crate) use table::{recipe, recipes};
