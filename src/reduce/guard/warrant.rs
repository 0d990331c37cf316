//! Why a written program's failure is, or is not, taken for a fault of the toolchain.

use super::inspection::Inspection;
use crate::reduce::remedy::Remedy;

/// What a finding rests on, besides the checks that its program passes.
pub(in crate::reduce) enum Warrant<'a> {
    /// A toolchain with the same kind of memory is correct, or the compiler breaks, which no program excuses.
    Evident,
    /// Only shared memory is correct, but this build of the same family has the failure with shared memory too.
    SharedToo(Inspection<'a>),
    /// This cures it.
    Cured(Remedy<'a>),
    /// Nothing, as this says. It is reduced, and set aside.
    Lacking(String),
}

impl Warrant<'_> {
    /// What it adds to a finding's evidence.
    pub(super) fn sentence(&self) -> Option<String> {
        match self {
            Self::Evident | Self::Lacking(_) => None,
            Self::SharedToo(sibling) => Some(format!(
                "{} fails with shared memory too, so no mapping error explains the failure.",
                sibling.toolchain.name
            )),
            Self::Cured(remedy) => Some(remedy.sentence()),
        }
    }
}
