//! What goes into triage.

use super::verdict::Audience;
use crate::{
    reduce::{Cases, Written},
    run::Cell,
    toolchain::Toolchain,
};

/// A failure with its programs, from a campaign, a probe or the command line.
pub enum Failure<'a> {
    /// A generated case, as it ran. One that was refused as unsupported teaches a hazard.
    Generated {
        /// What happened, and where.
        cell: &'a Cell,
        /// The variant that ran, or the members of the batch that alone shows the failure.
        cases: Cases,
        /// With [`Audience::Folder`] it is reduced even if a hazard explains it.
        is_new_to: Audience,
    },
    /// Sources that someone wrote.
    Written {
        /// The sources, with the checks that keep them valid.
        sources: &'a Written<'a>,
        /// Where they were examined.
        toolchain: &'a Toolchain,
    },
}
