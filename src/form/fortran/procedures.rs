//! What the forms of Fortran procedures ask.

use crate::ir::{Placement, ProcId, Program};

/// Whether a procedure is in the module, to which its form may then add.
pub(super) fn is_in_module(program: &Program, id: ProcId) -> bool {
    program.procedures[&id].placement == Placement::Module
}
