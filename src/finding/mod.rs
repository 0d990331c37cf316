//! One distinct bug: its record, its identity, its pages and its folder.

mod bundle;
mod corpus;
mod decision;
mod folder;
mod identity;
pub mod matrix;
mod merge;
pub(crate) mod pages;
mod record;
mod releases;
mod tracking;
mod tree;

pub use bundle::bundle;
pub use corpus::Corpus;
pub use decision::Decision;
pub use folder::{Entry, FINDING_FILE, FINDINGS, SET_ASIDE, cell_file_name};
pub use identity::{Facts, Newcomer, is_same_bug, is_same_program, kinship};
pub use merge::with_rows_of;
pub use pages::pages;
pub use record::{
    Attachment, Citation, Commands, Control, Finding, Legality, Listing, Origin, Reproduction, Row, SetAside,
    Standing, Translation,
};
pub use releases::release_order;
pub use tracking::{Status, Tracking};
pub use tree::Tree;
