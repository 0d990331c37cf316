//! A directive as an attribute (OpenMP 5.2, 3.1).
//!
//! One statement may not have both attributes and pragmas, so braces keep it from those around it and inside it.

use super::language;
use crate::{
    base::text::{Line, enclose, lines},
    form::{
        directive_text::DirectiveText,
        pen::Pen,
        place::StatementPlace,
        recipe::{FormRecipe, IN_OPENMP_C, Writing},
    },
    ir::{Leaf, Stmt},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.attribute",
    "a pragma instead of an attribute",
    IN_OPENMP_C,
    Writing::Statement { applies, write },
)
.needing(&language::FORM);

fn applies(place: &StatementPlace<'_>) -> bool {
    place.directive().is_some_and(|directive| !directive.has(Leaf::Section) && !directive.has(Leaf::Sections))
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    let DirectiveText { words, rest, .. } = DirectiveText::of(pen, stmt);
    let attribute = format!("[[omp::directive({words})]]");
    let construct = match rest.first() {
        None => return lines([attribute + ";"]),
        Some(first) if first.text.starts_with("for ") || first.text.starts_with('{') => {
            [lines([attribute]), rest].concat()
        }
        Some(_) => enclose(attribute + " {", rest, "}"),
    };
    enclose("{", construct, "}")
}
