//! What the formats of grammars and strata share.

/// The version of the grammar and stratum formats.
pub(super) const FORMAT_VERSION: u32 = 1;
/// Weights stay below this, so that sums of them cannot overflow.
pub(super) const MAX_WEIGHT: u32 = 100_000;

/// `name` in lower case, if it is fit to stand in case names, file names and globs.
pub(super) fn checked_name(kind: &str, name: &str) -> Result<String, String> {
    let fit = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.len() <= 64
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    if fit {
        Ok(name.to_ascii_lowercase())
    } else {
        Err(format!("a {kind}'s name is a letter or digit, then at most 63 of those, `.`, `_` and `-`"))
    }
}
