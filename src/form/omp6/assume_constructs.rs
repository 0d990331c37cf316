//! An assignment under the assumption that it runs no construct.

use super::removed::{REMOVED, is_spelt_as_today};
use crate::form::{
    recipe::{FormRecipe, IN_OPENMP, Writing},
    wrapping::{inside, is_free_assignment},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.no_openmp_constructs",
    "no `assume`",
    IN_OPENMP,
    Writing::Statement {
        applies: |place| is_spelt_as_today(place.program) && is_free_assignment(place),
        write: |pen, stmt| inside(pen, "assume", "no_openmp_constructs", stmt),
    },
)
.never_with(REMOVED);
