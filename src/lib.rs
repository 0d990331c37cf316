//! Finds bugs in OpenMP-target and OpenACC compilers.
//!
//! The modules form layers, each importing only from those before it; `docs/architecture.md`
//! lists them in order.

pub mod campaign;
pub mod cli;
pub mod edit;
pub mod emit;
pub mod generate;
pub mod grammar;
pub mod input;
pub mod ir;
pub mod oracle;
pub mod probe;
pub mod process;
pub mod report;
mod resolve;
pub mod run;
pub mod source;
pub mod store;
pub mod toolchain;
pub mod triage;
