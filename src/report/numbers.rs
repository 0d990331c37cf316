//! Counts, shares and times, as a reader gets them.

/// `12,345`.
pub(super) fn number(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `1 cell`, `12,345 cells`.
pub(super) fn count(how_many: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(how_many), if how_many == 1 { "" } else { "s" })
}

/// Rounded down, so that 100% means all.
pub(super) fn percent(part: u64, whole: u64) -> String {
    let tenths = (1000 * part).checked_div(whole);
    tenths.map_or("n/a".to_owned(), |tenths| format!("{}.{}%", tenths / 10, tenths % 10))
}

/// An RFC 3339 time, to the minute.
pub(super) fn minute(time: &str) -> String {
    time.get(..16).map_or_else(|| time.to_owned(), |time| time.replacen('T', " ", 1))
}
