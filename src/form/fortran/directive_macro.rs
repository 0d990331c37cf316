//! A directive whose name comes from a macro, in a file that is preprocessed.
//!
//! The macro is as long as its text, so no line grows. In fixed form, preprocessors differ on where a name ends.

use super::fixed_form;
use crate::{
    base::text::Line,
    form::{
        directive_text::reworded,
        pen::Pen,
        recipe::{FormRecipe, IN_FORTRAN, Writing},
    },
    ir::Stmt,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.fortran.directive-macro",
    "the directive's name instead of a macro",
    IN_FORTRAN,
    Writing::Statement { applies: |place| place.directive().is_some(), write },
)
.never_with(&[fixed_form::FORM.name]);

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    let name = pen.directive_name(stmt.directive().expect("the form applies to it"));
    let macro_name = name.to_uppercase().replace(' ', "_");
    pen.define(&format!("{macro_name} {name}"));
    reworded(pen, stmt, |words| words.replacen(&name, &macro_name, 1))
}
