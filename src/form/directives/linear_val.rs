//! `linear` with the modifiers `val` and `step`, which say what it means without them (OpenMP 5.2, 5.4.6).

use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENMP, Writing},
    },
    ir::Clause,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.linear-modifiers",
    "`linear` without modifiers",
    IN_OPENMP,
    Writing::Clause { applies: |_, clause| matches!(clause, Clause::Linear(..)), write },
)
.with_spellings(2);

fn write(pen: &dyn Pen, _: &Clause, plain: &str) -> String {
    let (items, step) = plain.rsplit_once(": ").unwrap_or_default();
    format!("{items}: {}step({step})", ["val, ", ""][pen.spelling()])
}
