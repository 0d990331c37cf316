//! Decides failures: one [`Failure`] goes in, one [`Verdict`] comes out, and the caller saves it.
//!
//! The steps are generic over a subject, so generated trees and written sources share them.

mod blame;
mod controls;
mod dossier;
mod duplicates;
mod failure;
mod gate;
mod judge;
mod lesson;
mod minimise;
mod missing;
mod neighbours;
mod normal_form;
mod pipeline;
mod route;
mod sieve;
mod verdict;

pub(crate) use blame::blame;
pub use failure::Failure;
pub use gate::sight;
pub(crate) use neighbours::serve;
pub use pipeline::decide;
pub use verdict::Audience;
