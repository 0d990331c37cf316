//! What a run knows: the hazards in every home, and which of them hold on each toolchain.

mod advice;
mod beliefs;
mod homes;
mod store;
mod study;

pub(crate) use advice::Advice;
pub use beliefs::Known;
pub(crate) use beliefs::Steered;
pub use homes::Homes;
pub use store::HazardStore;
