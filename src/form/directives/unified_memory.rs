//! `requires unified_shared_memory` (OpenMP 5.2, 8.2.1).
//!
//! The oracle's output holds whichever variables share storage. But maps become optional, so the program may not ask what they did.

use crate::{
    form::recipe::{FormRecipe, IN_OPENMP, Writing},
    ir::{Program, Requirement, StmtKind},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    Requirement::UnifiedSharedMemory.form(),
    "no `requires unified_shared_memory`",
    IN_OPENMP,
    Writing::Requirement { applies },
);

fn applies(program: &Program) -> bool {
    let asks = |kind: &StmtKind| matches!(kind, StmtKind::ObservePresence { .. } | StmtKind::Memory(_));
    !program.statements().iter().any(|stmt| asks(&stmt.kind))
}
