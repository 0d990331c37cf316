//! `if` with the name of the construct that it applies to (OpenMP 5.2, 3.4).
//!
//! A combined `target` always has the name. Beside `parallel` the clause no longer reaches `simd`, whose lanes no program can count.

use crate::{
    base::text::Line,
    form::{
        directive_text::reworded,
        pen::Pen,
        place::StatementPlace,
        recipe::{FormRecipe, IN_OPENMP, Writing},
    },
    ir::{Directive, Leaf, Setting, Stmt},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.if-modifier",
    "`if` without a modifier",
    IN_OPENMP,
    Writing::Statement { applies, write },
);

/// The construct to name.
fn subject(directive: &Directive) -> Option<Leaf> {
    match directive.leaves[..] {
        [Leaf::Simd] => None,
        [only] => Some(only),
        _ => (directive.has(Leaf::Parallel) && !directive.has(Leaf::Target)).then_some(Leaf::Parallel),
    }
}

fn applies(place: &StatementPlace<'_>) -> bool {
    place.directive().is_some_and(|own| own.setting(Setting::If).is_some() && subject(own).is_some())
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    let leaf = stmt.directive().and_then(subject).expect("the form applies to it");
    let name = pen.directive_name(&Directive::new([leaf], []));
    reworded(pen, stmt, |words| words.replace(" if(", &format!(" if({name}: ")))
}
