//! The records that are kept on disk.

mod cell;
mod corpus;
mod finding;
mod finding_folder;
mod journal;
mod manifest;
mod needs;
mod shard;
mod support;
mod toolchain;

pub use cell::{BatchMember, Cell, Outcome};
pub use corpus::Corpus;
pub use finding::{
    Attachment, Commands, Control, Finding, Legality, Listing, Origin, Reproduction, Row, Rule, SetAside,
    Standing, Status, Tracking, Translation, non_blank_lines, release_order,
};
pub use finding_folder::{Entry, FINDING_FILE, FINDINGS, Pages, SET_ASIDE, cell_file_name, write_file};
pub use journal::{CELLS, DECISIONS, Journal, Ruling, read_cells, read_journals};
pub use manifest::{Manifest, StratumRecord};
pub use needs::Needs;
pub use shard::Shard;
pub use support::{Combination, Probed, SupportTable};
pub use toolchain::{CompilerRecord, Memory, Target, ToolchainRecord};
