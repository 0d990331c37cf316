//! Keeps written sources valid while they shrink. No oracle can read them, so a hearing first finds the evidence
//! that the original's failure is the toolchain's, and every check that the original passes then binds each candidate.

mod checks;
mod expectation;
mod hearing;
mod hosts;
mod inspection;
mod panel;
mod unsteady;
mod warrant;

pub(super) use checks::{Guard, Occasion};
pub(crate) use hearing::Unfit;
pub(crate) use hosts::calibrate;
pub(crate) use panel::Panel;
pub(crate) use unsteady::changing_forms;
