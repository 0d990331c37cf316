//! What several commands have in common.

use std::io::{self, Write};

use serde::Serialize;

use super::{Error, Result};

/// Where campaigns and reductions go unless the user says otherwise.
pub(super) const OUT: &str = "offsmith-out";

/// The words of `--flags`, with the folders of `-I` and `-L` made to hold in any build folder.
pub(super) fn split_flags(flags: Option<&str>) -> Result<Vec<String>> {
    let words = shlex::split(flags.unwrap_or_default());
    Ok(crate::source::with_absolute_folders(
        &words.ok_or_else(|| Error::new("--flags has a quote that is never closed"))?,
    ))
}

/// Prints a line of JSON for each.
pub(super) fn print_json_lines(items: impl IntoIterator<Item = impl Serialize>) -> Result<()> {
    items.into_iter().try_for_each(|item| Ok(writeln!(io::stdout(), "{}", serde_json::to_string(&item)?)?))
}
