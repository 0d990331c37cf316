//! An atomic construct whose memory order comes from `requires` (OpenMP 5.2, 8.2.1).
//!
//! Sequential consistency allows no result that a weaker order does not, so the file's other atomics may have it too.

use crate::{
    base::text::Line,
    form::{
        pen::Pen,
        place::StatementPlace,
        recipe::{FormRecipe, IN_OPENMP_C, Writing},
    },
    ir::{Stmt, StmtKind},
};

pub(super) const FORM: FormRecipe =
    FormRecipe::new("form.omp.requires", "no `requires`", IN_OPENMP_C, Writing::Statement { applies, write });

fn applies(place: &StatementPlace<'_>) -> bool {
    matches!(&place.stmt.kind, StmtKind::Atomic { hints, .. } if hints.is_empty())
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    pen.declare(&["#pragma omp requires atomic_default_mem_order(seq_cst)"]);
    pen.plainly(stmt)
}
