//! A data directive under its name with underscores, such as `target_enter_data`. Both names mean the same.

use super::removed::{REMOVED, is_spelt_as_today};
use crate::{
    base::text::Line,
    form::{
        pen::Pen,
        place::StatementPlace,
        recipe::{FormRecipe, IN_OPENMP, Writing},
    },
    ir::{Leaf, Stmt},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.underscores",
    "blanks instead of underscores in the directive's name",
    IN_OPENMP,
    Writing::Statement { applies, write },
)
.never_with(REMOVED);

fn applies(place: &StatementPlace<'_>) -> bool {
    use Leaf::{TargetData, TargetEnterData, TargetExitData, TargetUpdate};
    is_spelt_as_today(place.program)
        && place.directive().is_some_and(|own| {
            matches!(own.leaves[..], [TargetData | TargetEnterData | TargetExitData | TargetUpdate])
        })
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    let name = pen.directive_name(stmt.directive().expect("the form applies to it"));
    let mut text = pen.plainly(stmt);
    let end = pen.is_fortran().then(|| text.len() - 1);
    for at in [0].into_iter().chain(end) {
        text[at].text = text[at].text.replacen(&name, &name.replace(' ', "_"), 1);
    }
    text
}
