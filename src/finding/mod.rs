//! One distinct bug: its record, its identity, its pages and its folder.

mod built_in;
mod bundle;
mod corpus;
mod decision;
mod folder;
mod identity;
mod lookup;
pub mod matrix;
mod merge;
mod notes;
pub(crate) mod pages;
mod record;
mod releases;
mod stored;
mod tracking;
mod tree;

pub use built_in::built_in;
pub use bundle::bundle;
pub use corpus::{Admission, Corpus};
pub use decision::Decision;
pub use folder::{Entry, FINDINGS, SET_ASIDE, cell_file_name};
pub use identity::{Facts, Newcomer, is_same_bug, is_same_program, kinship};
pub use lookup::select;
pub use merge::with_rows_of;
pub use pages::pages;
pub use record::{
    Attachment, Citation, Commands, Control, Finding, Legality, Listing, Origin, Reproduction, Row, SetAside,
    Standing, Translation,
};
pub use releases::{difference, release_order};
pub use stored::{FINDING_FILE, record};
pub use tracking::{BugStatus, Tracking};
pub use tree::Tree;
