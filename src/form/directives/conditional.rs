//! `lastprivate` with `conditional`, which takes the value of the last iteration that assigns one (OpenMP 5.2, 5.4.5).
//!
//! That is the very last one wherever the oracle lets the value be read. Only an assignment to the scalar itself may change it.

use crate::{
    base::text::Line,
    form::{
        directive_text::reworded,
        pen::Pen,
        place::StatementPlace,
        queries::{may_run_constructs, nested},
        recipe::{FormRecipe, IN_OPENMP, Writing},
    },
    ir::{Leaf, ListKind, Path, Scalar, SlotRole, Stmt, StmtKind},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.lastprivate-conditional",
    "`lastprivate` without `conditional`",
    IN_OPENMP,
    Writing::Statement { applies, write },
);

fn applies(place: &StatementPlace<'_>) -> bool {
    let StmtKind::Construct { directive, body } = &place.stmt.kind else { return false };
    let is_only_assigned = |item: &Path| {
        let changes_otherwise = |stmt: &&Stmt| {
            !matches!(stmt.kind, StmtKind::Assign { .. })
                && stmt
                    .parts_in(&[SlotRole::Written, SlotRole::Aliased])
                    .any(|part| part.var() == Some(item.var))
        };
        // To OpenMP, Fortran's characters are no scalars.
        place.program.vars.get(&item.var).and_then(|var| var.ty.scalar()).is_some_and(|ty| ty != Scalar::Char)
            && !nested(body).iter().any(changes_otherwise)
    };
    let items = || directive.items(ListKind::Lastprivate);
    items().next().is_some()
        && !directive.has(Leaf::Distribute)
        && !may_run_constructs(body)
        && items().all(is_only_assigned)
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    reworded(pen, stmt, |words| words.replace(" lastprivate(", " lastprivate(conditional: "))
}
