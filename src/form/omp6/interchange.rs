//! Two collapsed loops under `interchange`, which swaps them. The nest is rectangular, and its iterations may run in any order.

use super::{
    loop_order::{transformed, unordered_loop},
    removed::REMOVED,
};
use crate::{
    form::{
        place::StatementPlace,
        queries::nested,
        recipe::{FormRecipe, IN_OPENMP_C, Writing},
    },
    ir::StmtKind,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.interchange",
    "no `interchange`",
    IN_OPENMP_C,
    Writing::Statement { applies, write: |pen, stmt| transformed(pen, "interchange", stmt) },
)
.never_with(REMOVED);

fn applies(place: &StatementPlace<'_>) -> bool {
    let is_rectangular = || match nested(std::slice::from_ref(place.stmt))[..] {
        [_, outer, inner, ..] => matches!(&outer.kind, StmtKind::Loop(own)
            if !inner.parts().iter().any(|bound| bound.mentions(own.counter))),
        _ => false,
    };
    unordered_loop(place).is_some_and(|directive| directive.loop_depth() == 2) && is_rectangular()
}
