//! `parallel` with `severity` and `message`. They are for a `num_threads` that is `strict` and cannot be met, and none is strict.

use super::removed::{REMOVED, is_spelt_as_today};
use crate::{
    base::text::Line,
    form::{
        directive_text::reworded,
        pen::Pen,
        place::StatementPlace,
        recipe::{FormRecipe, IN_OPENMP, Writing},
    },
    ir::{Leaf, Stmt},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.message",
    "no `severity` and no `message`",
    IN_OPENMP,
    Writing::Statement { applies, write },
)
.with_spellings(SEVERITIES.len() as u8)
.never_with(REMOVED);

const SEVERITIES: [&str; 2] = ["warning", "fatal"];

fn applies(place: &StatementPlace<'_>) -> bool {
    is_spelt_as_today(place.program) && place.directive().is_some_and(|own| own.has(Leaf::Parallel))
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    reworded(pen, stmt, |words| format!("{words} severity({}) message(\"few\")", SEVERITIES[pen.spelling()]))
}
