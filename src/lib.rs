//! Finds bugs in OpenMP-target and OpenACC compilers.
//!
//! The modules form layers, each importing only from those before it; `docs/architecture.md`
//! lists them in order.

pub mod base;
pub mod campaign;
pub mod cli;
pub mod cluster;
pub mod edit;
pub mod emit;
pub mod finding;
pub mod generate;
pub mod grammar;
pub mod ir;
pub mod journal;
pub mod oracle;
pub mod probe;
pub mod reduce;
pub mod replay;
pub mod report;
mod resolve;
pub mod run;
pub mod source;
pub mod toolchain;
pub mod triage;
