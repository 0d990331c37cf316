//! `defaultmap` with the category `all`, which is the default (OpenMP 5.2, 5.8.7).

use crate::{
    form::recipe::{FormRecipe, IN_OPENMP, Writing},
    ir::Clause,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.defaultmap-all",
    "`defaultmap` without a category",
    IN_OPENMP,
    Writing::Clause {
        applies: |_, clause| matches!(clause, Clause::Defaultmap(_, None)),
        write: |_, _, plain| plain.replace(')', ": all)"),
    },
);
