//! What every other module needs: errors, files, digests, words and child processes.

mod any_case;
mod digest;
mod document;
mod error;
mod json;
pub(crate) mod markdown;
mod owned;
pub mod process;
mod read;
mod turn;
mod words;
mod write;

pub use digest::digest;
pub use document::{Document, MAX_TOML_BYTES};
pub use error::InputError;
pub(crate) use json::Versioned;
pub use json::{parse_json, read_json};
pub use owned::{Ledger, OwnedFolder};
pub use read::{MAX_FILE_BYTES, find_file, open_file, read_at_most, read_bytes, read_text};
pub(crate) use words::other_version;
pub use words::{non_blank_lines, slug, unknown};
pub use write::{holds, inside, write_file, write_new};
