//! The results of a replay on the terminal.

use crate::{
    replay::{Grade, ReplayStatus, Replayed},
    run::Outcome,
};

/// One program's results: its name, then a line for each toolchain and each control that fails.
pub(crate) fn replay_text(lines: &[Replayed]) -> String {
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
    text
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
