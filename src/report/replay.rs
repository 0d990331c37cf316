//! The results of a replay on the terminal.

use crate::{
    finding::ReleaseHistory,
    replay::{Grade, ReplayStatus, ReplayTotals, Replayed},
    run::Outcome,
};

/// One program's results: its name, then a line for each toolchain and each control that fails.
pub(crate) fn replay_text(lines: &[&Replayed]) -> String {
    let Some(first) = lines.first() else { return String::new() };
    let width = lines.iter().map(|line| line.cell.toolchain.chars().count()).max().unwrap_or(0);
    let mut text = format!("{}\n", first.cell.case);
    for line in lines {
        let mut result = verdict(line);
        let correct = line.controls.iter().filter(|control| control.outcome == Outcome::Correct).count();
        if correct > 0 {
            result += &format!("; {correct} of {} controls correct", line.controls.len());
        }
        text += &format!("  {:width$}  {result}\n", line.cell.toolchain);
        for (index, control) in
            line.controls.iter().enumerate().filter(|(_, control)| control.outcome.is_failure())
        {
            let detail = detail(control.outcome, &control.message, control.grade);
            text += &format!("  {:width$}  control {}: {detail}\n", "", index + 1);
        }
    }
    let mut histories = Vec::from_iter(lines.iter().filter_map(|line| history(line.history.as_ref()?)));
    histories.sort();
    histories.dedup();
    histories.iter().fold(text, |text, history| format!("{text}  {history}\n"))
}

/// With no correct release on either side there is nothing to tell.
fn history(ReleaseHistory { first_bad, last_good, fixed_in }: &ReleaseHistory) -> Option<String> {
    let fix = fixed_in.as_ref().map(|release| format!("; fixed in {release}"));
    match last_good {
        Some(good) => {
            Some(format!("A regression: last good {good}, first bad {first_bad}{}", fix.unwrap_or_default()))
        }
        None => Some(format!("First bad {first_bad}{}", fix?)),
    }
}

/// A line for each toolchain, after a replay of more than one program.
pub(crate) fn totals_text(totals: &ReplayTotals) -> String {
    use ReplayStatus::{Fixed, NewlyFails, StillFails};
    if totals.values().all(|counts| counts.values().sum::<u64>() < 2) {
        return String::new();
    }
    let width = totals.keys().map(|name| name.chars().count()).max().unwrap_or(0);
    totals.iter().fold("\nTotals\n".to_owned(), |text, (name, counts)| {
        let main = [Fixed, StillFails, NewlyFails];
        let [fixed, still, newly] = main.map(|status| counts.get(&status).copied().unwrap_or(0));
        let others = counts.iter().filter(|(status, _)| !main.contains(status));
        let others: String = others.map(|(status, count)| format!("; {status}: {count}")).collect();
        format!(
            "{text}  {name:width$}  {fixed} fixed, {still} still failing, {newly} newly failing{others}\n"
        )
    })
}

/// What a line says of the program itself.
pub(super) fn verdict(Replayed { cell, status, grade, note, .. }: &Replayed) -> String {
    let text = match status {
        ReplayStatus::Correct | ReplayStatus::Ran | ReplayStatus::Fixed | ReplayStatus::NotAvailable => {
            status.to_string()
        }
        ReplayStatus::Differs => format!("{status}: {}", cell.message),
        ReplayStatus::NoVerdict => detail(cell.outcome, &cell.message, *grade),
        // These words already say that it is unexpected.
        ReplayStatus::Fails | ReplayStatus::FailsAgain | ReplayStatus::NewlyFails => {
            format!("{status}, {}", detail(cell.outcome, &cell.message, Grade::Known))
        }
        ReplayStatus::FailsBeyondBaseline | ReplayStatus::FailsAnotherWay | ReplayStatus::StillFails => {
            format!("{status}, {}", detail(cell.outcome, &cell.message, *grade))
        }
    };
    note.iter().fold(text, |text, note| format!("{text} ({note})"))
}

pub(super) fn detail(outcome: Outcome, message: &str, grade: Grade) -> String {
    let separator = if message.is_empty() { "" } else { ": " };
    let remark = if grade == Grade::Unexpected { " (not on record)" } else { "" };
    format!("{outcome}{separator}{message}{remark}")
}
