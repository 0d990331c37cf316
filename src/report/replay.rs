//! The results of a replay, for the terminal and as JUnit XML.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::{
    replay::{Change, Replayed},
    run::Outcome,
};

/// One program's results: its name, then a line for each toolchain and each control that fails.
pub fn replay_text(lines: &[Replayed]) -> String {
    let Some(first) = lines.first() else { return String::new() };
    let width = lines.iter().map(|line| line.cell.toolchain.chars().count()).max().unwrap_or(0);
    let mut text = format!("{}\n", first.cell.case);
    for line in lines {
        let said = |outcome: Outcome, message: &str, unexpected| {
            let separator = if message.is_empty() { "" } else { ": " };
            format!("{outcome}{separator}{message}{}", if unexpected { " (not on record)" } else { "" })
        };
        let detail =
            said(line.cell.outcome, &line.cell.message, line.unexpected && line.status != Change::Fails);
        let mut result = match line.status {
            Change::Correct | Change::Fixed | Change::NotAvailable => line.status.to_string(),
            Change::NoVerdict => detail,
            status => format!("{status}, {detail}"),
        };
        let correct = line.controls.iter().filter(|control| control.outcome == Outcome::Correct).count();
        if correct > 0 {
            result += &format!("; {correct} of {} controls correct", line.controls.len());
        }
        text += &format!("  {:width$}  {result}\n", line.cell.toolchain);
        for (index, control) in
            line.controls.iter().enumerate().filter(|(_, control)| control.outcome.is_failure())
        {
            let detail = said(control.outcome, &control.message, control.unexpected);
            text += &format!("  {:width$}  control {}: {detail}\n", "", index + 1);
        }
    }
    text
}

/// A test suite for each toolchain. A failure that is on record is a skipped test, as is a program
/// that says nothing there.
pub fn junit(lines: &[Replayed]) -> Result<String, quick_junit::SerializeError> {
    let mut suites: Vec<(&str, TestSuite)> = Vec::new();
    for line in lines {
        let (cell, toolchain) = (&line.cell, line.cell.toolchain.as_str());
        let mut own =
            test(&cell.case, cell.outcome, &format!("{}: {}", line.status, cell.message), line.unexpected);
        own.set_time(line.time);
        let controls = line.controls.iter().enumerate().map(|(index, control)| {
            let name = format!("{}, control {}: {}", cell.case, index + 1, control.description);
            test(&name, control.outcome, &control.message, control.unexpected)
        });
        let position = suites.iter().position(|(name, _)| *name == toolchain).unwrap_or_else(|| {
            suites.push((toolchain, TestSuite::new(toolchain)));
            suites.len() - 1
        });
        for mut case in [own].into_iter().chain(controls) {
            case.set_classname(toolchain);
            suites[position].1.add_test_case(case);
        }
    }
    let mut report = Report::new("offsmith replay");
    report.add_test_suites(suites.into_iter().map(|(_, suite)| suite));
    report.to_string()
}

fn test(name: &str, outcome: Outcome, message: &str, unexpected: bool) -> TestCase {
    let mut status = match outcome {
        Outcome::Correct | Outcome::Compiled => TestCaseStatus::success(),
        Outcome::Environment => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ if unexpected => TestCaseStatus::non_success(NonSuccessKind::Failure),
        _ => TestCaseStatus::skipped(),
    };
    status.set_type(outcome.to_string()).set_message(message);
    TestCase::new(name, status)
}
