//! What the file of a form defines.

use super::{
    pen::Pen,
    place::StatementPlace,
    procedure_text::{ProcedureParts, ProcedureText},
};
use crate::{
    base::text::Line,
    ir::{Clause, Dialect, Directive, Expr, ProcId, Program, RecordId, SourceKind, Stmt, VarId},
};

/// One form.
pub(crate) struct FormRecipe {
    /// The name of its feature.
    pub name: &'static str,
    /// What resetting it does, for a control's description.
    pub reset: &'static str,
    /// The dialects that have it.
    pub dialects: &'static [Dialect],
    /// A form of the program that it cannot do without.
    pub needs: Option<&'static str>,
    /// The forms that no program has beside it. One of the two says so.
    pub rivals: &'static [&'static str],
    /// How many spellings it has. [`Pen::spelling`] tells which to write.
    pub spellings: u8,
    pub writing: Writing,
}

impl FormRecipe {
    /// A form with one spelling, which needs no other.
    pub(super) const fn new(
        name: &'static str,
        reset: &'static str,
        dialects: &'static [Dialect],
        writing: Writing,
    ) -> Self {
        Self { name, reset, dialects, needs: None, rivals: &[], spellings: 1, writing }
    }

    pub(super) const fn with_spellings(self, spellings: u8) -> Self {
        Self { spellings, ..self }
    }

    pub(super) const fn needing(self, other: &Self) -> Self {
        Self { needs: Some(other.name), ..self }
    }

    pub(super) const fn never_with(self, rivals: &'static [&'static str]) -> Self {
        Self { rivals, ..self }
    }

    /// Whether the program as a whole bears it.
    pub(crate) fn is_of_program(&self) -> bool {
        matches!(self.writing, Writing::Source { .. } | Writing::Body { .. } | Writing::Requirement { .. })
    }

    /// Whether it decides how the program's files are written.
    pub(crate) fn is_source(&self) -> bool {
        matches!(self.writing, Writing::Source { .. })
    }

    /// Whether it writes a directive, or a part of one.
    pub(crate) fn is_directive(&self) -> bool {
        self.name.starts_with("form.omp.") || self.name.starts_with("form.acc.")
    }
}

/// Prints a procedure without its form.
pub(crate) type PlainProcedure<'a> = &'a dyn Fn() -> ProcedureText;

/// What bears a form, when it applies there, and how it is written. `applies` must not panic on an ill-formed tree.
pub(crate) enum Writing {
    /// The program's files.
    Source { applies: fn(&Program) -> bool, kind: SourceKind },
    /// A `requires` directive, which the printer puts into every unit of the executable.
    Requirement { applies: fn(&Program) -> bool },
    /// The C function that holds the program's body.
    Body { applies: fn(&Program) -> bool, write: fn(&dyn Pen, PlainProcedure<'_>) -> Vec<Line> },
    /// A record's definition.
    Record { applies: fn(&Program, RecordId) -> bool, write: fn(&dyn Pen, RecordId) -> Vec<Line> },
    /// A C variable's declaration.
    Variable { applies: fn(&Program, VarId) -> bool, write: fn(&dyn Pen, VarId) -> String },
    /// A C pointer's declaration, and the statements that allocate so many elements for it and that free them.
    Storage {
        applies: fn(&Program, VarId) -> bool,
        write: fn(&dyn Pen, VarId) -> String,
        allocate: fn(&dyn Pen, VarId, &Expr) -> Vec<String>,
        free: fn(&dyn Pen, VarId) -> Vec<String>,
    },
    /// A procedure, and what its calls have in place of its name.
    Procedure {
        applies: fn(&Program, ProcId) -> bool,
        write: fn(&dyn Pen, ProcId, PlainProcedure<'_>) -> ProcedureParts,
        callee: Option<fn(&dyn Pen, ProcId) -> String>,
    },
    /// A statement. In C the text is one statement too, or for a stand-alone directive one line.
    Statement { applies: fn(&StatementPlace<'_>) -> bool, write: fn(&dyn Pen, &Stmt) -> Vec<Line> },
    /// Each clause of a construct that it applies to, given its plain text.
    Clause { applies: fn(&Directive, &Clause) -> bool, write: fn(&dyn Pen, &Clause, &str) -> String },
    /// Each operation in an assignment that it applies to. The text must need no parentheses around it.
    Operation { applies: fn(&Program, &Expr) -> bool, write: fn(&dyn Pen, &Expr) -> String },
}

pub(super) const EVERY_DIALECT: &[Dialect] = &Dialect::ALL;
pub(super) const IN_C: &[Dialect] = &[Dialect::OmpC, Dialect::AccC];
pub(super) const IN_FORTRAN: &[Dialect] = &[Dialect::OmpF, Dialect::AccF];
pub(super) const IN_OPENMP: &[Dialect] = &[Dialect::OmpF, Dialect::OmpC];
pub(super) const IN_OPENACC: &[Dialect] = &[Dialect::AccF, Dialect::AccC];
pub(super) const IN_OPENMP_C: &[Dialect] = &[Dialect::OmpC];
pub(super) const IN_OPENMP_FORTRAN: &[Dialect] = &[Dialect::OmpF];
