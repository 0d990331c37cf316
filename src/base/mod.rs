//! What every other module needs: errors, files, digests, words and child processes.

mod any_case;
mod digest;
mod document;
mod error;
mod json;
pub(crate) mod markdown;
mod owned;
pub(crate) mod process;
mod read;
pub(crate) mod text;
mod turn;
mod words;
mod write;

pub(crate) use digest::digest;
pub(crate) use document::Document;
pub use error::InputError;
pub(crate) use json::{Versioned, parse_json, read_json};
pub(crate) use owned::{Ledger, OwnedFolder};
pub(crate) use read::{
    MAX_FILE_BYTES, find_file, open_file, read_at_most, read_bytes, read_exactly, read_text,
};
pub use words::non_blank_lines;
pub(crate) use words::{other_version, slug, unknown};
pub use write::write_file;
pub(crate) use write::{holds, inside, write_new};
