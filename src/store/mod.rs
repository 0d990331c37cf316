//! The records that are kept on disk.

mod cell;

pub use cell::{BatchMember, Cell, CompilerRecord, Memory, Outcome, Target, ToolchainRecord};
