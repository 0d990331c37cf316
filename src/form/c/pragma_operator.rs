//! A directive through the operator `_Pragma`, which the preprocessor turns into the same pragma.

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
    "form.pragma-operator",
    "`#pragma` instead of `_Pragma`",
    IN_C,
    Writing::Statement { applies: |place| place.directive().is_some(), write },
);

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    let DirectiveText { model, words, rest } = DirectiveText::of(pen, stmt);
    [lines([format!("_Pragma(\"{model} {words}\")")]), rest].concat()
}
