//! `nowait` on a device directive with a constant argument that holds, as the clause's default does.

use super::removed::{REMOVED, is_spelt_as_today};
use crate::{
    base::text::Line,
    form::{
        directive_text::reworded,
        pen::Pen,
        place::StatementPlace,
        recipe::{FormRecipe, IN_OPENMP, Writing},
    },
    ir::{Flag, Leaf, Stmt},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.nowait-argument",
    "`nowait` without an argument",
    IN_OPENMP,
    Writing::Statement { applies, write },
)
.never_with(REMOVED);

fn applies(place: &StatementPlace<'_>) -> bool {
    use Leaf::{Target, TargetEnterData, TargetExitData, TargetUpdate};
    is_spelt_as_today(place.program)
        && place.directive().is_some_and(|own| {
            own.has_flag(Flag::Nowait)
                && matches!(own.leaves[..], [Target | TargetEnterData | TargetExitData | TargetUpdate, ..])
        })
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    reworded(pen, stmt, |words| words.replace(" nowait", &format!(" nowait({})", pen.truth(true))))
}
