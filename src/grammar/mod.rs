//! Features and strata: what programs may use, and what a given program does use.
//!
//! `grammars/` and `strata/` are built in; `docs/strata.md` describes their format.

mod catalog;
mod feature;
mod grammar_file;
mod menu;
mod stratum;
mod stratum_file;
mod uses;

pub use catalog::Catalog;
pub use feature::{Fallback, Feature};
pub use menu::Menu;
pub use stratum::{Sizes, Stratum};
pub use uses::{Use, uses};

/// The version of the grammar and stratum formats.
const FORMAT_VERSION: u32 = 1;
/// Weights stay below this, so that sums of them cannot overflow.
const MAX_WEIGHT: u32 = 100_000;

/// `name` in lower case, if it is fit to stand in case names, file names and globs.
fn checked_name(kind: &str, name: &str) -> Result<String, String> {
    let fit = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.len() <= 64
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    if fit {
        Ok(name.to_ascii_lowercase())
    } else {
        Err(format!("a {kind}'s name is a letter or digit, then at most 63 of those, `.`, `_` and `-`"))
    }
}
