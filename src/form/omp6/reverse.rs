//! A shared loop under `reverse`, which gives the same iterations from the last to the first. They may run in any order.

use super::{
    loop_order::{transformed, unordered_loop},
    removed::REMOVED,
};
use crate::form::{
    place::StatementPlace,
    recipe::{FormRecipe, IN_OPENMP_C, Writing},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.reverse",
    "no `reverse`",
    IN_OPENMP_C,
    Writing::Statement { applies, write: |pen, stmt| transformed(pen, "reverse", stmt) },
)
.never_with(REMOVED);

fn applies(place: &StatementPlace<'_>) -> bool {
    unordered_loop(place).is_some_and(|directive| directive.loop_depth() == 1)
}
