//! The `device` clause with `device_num`, its default modifier (OpenMP 5.2, 13.2). Before 5.2 only `target` took one.

use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENMP, Writing},
    },
    ir::{Clause, Directive, Flag, Leaf},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.device-modifier",
    "`device` without a modifier",
    IN_OPENMP,
    Writing::Clause { applies, write },
);

fn applies(directive: &Directive, clause: &Clause) -> bool {
    directive.has(Leaf::Target) && *clause == Clause::Flag(Flag::CurrentDevice)
}

fn write(_: &dyn Pen, _: &Clause, plain: &str) -> String {
    plain.replacen('(', "(device_num: ", 1)
}
