//! Finds bugs in OpenMP-target and OpenACC compilers.
//!
//! The modules form layers, each importing only from those before it; `docs/architecture.md`
//! lists them in order.

#![deny(unreachable_pub)]

mod base;
mod campaign;
mod casebook;
mod check;
pub mod cli;
mod cluster;
mod edit;
mod emit;
mod finding;
mod form;
mod generate;
mod grammar;
mod hazard;
#[doc(hidden)]
pub mod internal;
mod ir;
mod journal;
mod known;
mod oracle;
mod probe;
mod reduce;
mod replay;
mod report;
mod resolve;
mod run;
mod source;
mod ticket;
mod toolchain;
mod triage;
