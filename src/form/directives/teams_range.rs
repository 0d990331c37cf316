//! `num_teams` with a lower bound of 1. The oracle takes the number as a maximum anyway (OpenMP 5.2, 10.2.1).

use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENMP, Writing},
    },
    ir::{Clause, Directive, Setting},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.teams-range",
    "`num_teams` without a lower bound",
    IN_OPENMP,
    Writing::Clause { applies, write },
);

fn applies(_: &Directive, clause: &Clause) -> bool {
    matches!(clause, Clause::Setting(Setting::NumTeams, _))
}

fn write(_: &dyn Pen, _: &Clause, plain: &str) -> String {
    plain.replacen('(', "(1 : ", 1)
}
