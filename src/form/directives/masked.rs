//! `single` as `masked` and a barrier, which is what `master` has become (OpenMP 5.2, 10.5).

use super::master::{applies, by_primary_thread};
use crate::form::recipe::{FormRecipe, IN_OPENMP, Writing};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.masked",
    "`single` instead of `masked`",
    IN_OPENMP,
    Writing::Statement { applies, write: |pen, stmt| by_primary_thread(pen, "masked", stmt) },
);
