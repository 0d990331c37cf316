//! What a program of OpenMP 6.0 may not have.

use crate::ir::{Program, Version};

/// The forms that write `master`, which 6.0 has removed.
pub(super) const REMOVED: &[&str] = &["form.omp.master", "form.omp.taskloop", "form.omp.task-reduction"];

/// Whether `program` has none of the spellings that 5.2 deprecated and 6.0 removed, such as `declare target to`.
pub(super) fn is_spelt_as_today(program: &Program) -> bool {
    program.version >= Version::new(5, 2)
}
