//! `requires unified_address` (OpenMP 5.2, 8.2.1).
//!
//! It adds guarantees about pointers and takes none away: memories may stay separate, and every clause keeps its meaning.

use crate::{
    form::recipe::{FormRecipe, IN_OPENMP, Writing},
    ir::Requirement,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    Requirement::UnifiedAddress.form(),
    "no `requires unified_address`",
    IN_OPENMP,
    Writing::Requirement { applies: |_| true },
)
.never_with(&[Requirement::UnifiedSharedMemory.form()]);
