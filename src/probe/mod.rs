//! Measures what a toolchain can do, instead of taking its word.

mod answer;
mod knowledge;
mod memo;
mod sample;
mod support;
mod table;

pub(crate) use answer::{Availability, ProbeAnswer};
pub use support::Support;
pub(crate) use support::probe_all;
pub(crate) use table::HazardNote;
pub use table::{Combination, Probed, SupportTable};
