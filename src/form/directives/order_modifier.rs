//! `order(concurrent)` with a modifier. It only says whether two loops get the same schedule, on which no program relies
//! (OpenMP 5.2, 10.3).

use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENMP, Writing},
    },
    ir::{Clause, Directive, Flag},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.order-modifier",
    "`order` without a modifier",
    IN_OPENMP,
    Writing::Clause { applies, write },
)
.with_spellings(2);

fn applies(_: &Directive, clause: &Clause) -> bool {
    *clause == Clause::Flag(Flag::OrderConcurrent)
}

fn write(pen: &dyn Pen, _: &Clause, _: &str) -> String {
    format!("order({}: concurrent)", ["reproducible", "unconstrained"][pen.spelling()])
}
