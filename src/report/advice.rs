//! What is known of a hazard, in lines for a terminal.

use crate::known::Advice;

/// How many of a finding's controls are offered.
const WORKAROUNDS: usize = 3;

/// Compilers' messages and people's notes may hold line ends and a terminal's escapes.
pub(super) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// What to write instead, and where to read on.
pub(super) fn notes(advice: &Advice) -> Vec<String> {
    let workarounds = advice.workarounds[..advice.workarounds.len().min(WORKAROUNDS)].join("; or ");
    let label = if advice.has_finding { "workaround, as in the reproducer" } else { "workaround" };
    let ticket =
        advice.ticket.as_ref().map_or("no ticket yet".to_owned(), |ticket| format!("ticket {ticket}"));
    let fix = advice.fixed_in.as_ref().map(|release| format!("; fixed in {release}")).unwrap_or_default();
    let standing = advice
        .has_finding
        .then(|| format!("{ticket}{fix}; `offsmith replay {}` runs the reproducer", advice.id));
    [format!("{label}: {workarounds}")].into_iter().chain(standing).map(|line| one_line(&line)).collect()
}
