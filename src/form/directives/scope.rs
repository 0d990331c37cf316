//! An assignment in `scope`, which every thread of the team runs before a barrier (OpenMP 5.2, 11.2).
//!
//! It is a worksharing construct, so all threads must meet it: it stands directly in `parallel`, or where `target` has one thread.

use crate::{
    form::{
        place::StatementPlace,
        recipe::{FormRecipe, IN_OPENMP, Writing},
        wrapping::{inside, is_free_assignment},
    },
    ir::Leaf,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.scope",
    "no `scope`",
    IN_OPENMP,
    Writing::Statement { applies, write: |pen, stmt| inside(pen, "scope", "", stmt) },
);

fn applies(place: &StatementPlace<'_>) -> bool {
    let parent = place.around.last().and_then(|outer| outer.directive());
    let is_in_team = parent.is_some_and(|outer| outer.leaves.last() == Some(&Leaf::Parallel));
    let is_alone = place.enclosing().next_back().is_some_and(|outer| outer.leaves == [Leaf::Target]);
    is_free_assignment(place) && (is_in_team || is_alone)
}
