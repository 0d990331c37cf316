//! `gang` on `parallel loop` with `dim:1`, which is the default. `kernels` chooses its own dimensions.

use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENACC, Writing},
    },
    ir::{Clause, Directive, Leaf, Level},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.acc.gang-dimension",
    "`gang` without a dimension",
    IN_OPENACC,
    Writing::Clause { applies, write },
);

fn applies(directive: &Directive, clause: &Clause) -> bool {
    directive.has(Leaf::AccParallel) && *clause == Clause::Level(Level::Gang, None)
}

fn write(_: &dyn Pen, _: &Clause, plain: &str) -> String {
    format!("{plain}(dim:1)")
}
