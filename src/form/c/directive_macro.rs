//! A directive as the argument of a macro, which makes a string of it for `_Pragma`.
//!
//! Macros in its clauses are expanded afterwards, as in any pragma.

use crate::{
    base::text::{Line, lines},
    form::{
        directive_text::DirectiveText,
        pen::Pen,
        recipe::{FormRecipe, IN_C, Writing},
    },
    ir::Stmt,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.directive-macro",
    "`#pragma` instead of a macro",
    IN_C,
    Writing::Statement { applies: |place| place.directive().is_some(), write },
);

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    let DirectiveText { model, words, rest } = DirectiveText::of(pen, stmt);
    pen.define("DIRECTIVE(...) _Pragma(#__VA_ARGS__)");
    [lines([format!("DIRECTIVE({model} {words})")]), rest].concat()
}
