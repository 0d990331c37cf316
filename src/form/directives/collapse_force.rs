//! OpenACC's `collapse` with `force`. It moves the code between the loops, and the oracle allows none there.

use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENACC, Writing},
    },
    ir::{Clause, Directive},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.acc.collapse-force",
    "`collapse` without `force`",
    IN_OPENACC,
    Writing::Clause { applies, write },
);

fn applies(_: &Directive, clause: &Clause) -> bool {
    matches!(clause, Clause::Collapse(_))
}

fn write(_: &dyn Pen, _: &Clause, plain: &str) -> String {
    plain.replacen('(', "(force:", 1)
}
