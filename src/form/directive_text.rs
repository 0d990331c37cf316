//! A construct as text, with its directive set apart.

use super::pen::Pen;
use crate::{
    base::text::{Line, lines},
    ir::Stmt,
};

/// A construct or stand-alone directive as it is plainly written.
pub(super) struct DirectiveText {
    /// `omp` or `acc`.
    pub model: String,
    /// The directive's name and clauses.
    pub words: String,
    /// Its body, and Fortran's end directive.
    pub rest: Vec<Line>,
}

impl DirectiveText {
    /// That of a statement that starts with a directive.
    pub(super) fn of(pen: &dyn Pen, stmt: &Stmt) -> Self {
        let mut rest = pen.plainly(stmt);
        let first = rest.remove(0).text;
        let bare = first.trim_start_matches("#pragma ").trim_start_matches("!$");
        let (model, words) = bare.split_once(' ').unwrap_or((bare, ""));
        Self { model: model.to_owned(), words: words.to_owned(), rest }
    }
}

/// A statement that starts with a directive, after `change` to that one's name and clauses.
pub(super) fn reworded(pen: &dyn Pen, stmt: &Stmt, change: impl FnOnce(&str) -> String) -> Vec<Line> {
    let DirectiveText { words, rest, .. } = DirectiveText::of(pen, stmt);
    [lines([pen.directive_line(&change(&words))]), rest].concat()
}
