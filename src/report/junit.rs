//! The results of a replay, or of a campaign with a baseline, as JUnit XML.

use std::{collections::BTreeMap, path::Path};

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::{
    contrast::shift_text,
    replay::{detail, verdict},
};
use crate::{
    campaign::Contrast,
    finding::Redactor,
    replay::{Grade, Replayed},
    run::Shift,
};

/// A test suite for each toolchain, with a test for each program and control.
#[derive(Debug, Default)]
pub(crate) struct Junit {
    suites: BTreeMap<String, TestSuite>,
}

impl Junit {
    /// The most programs that one file takes, since it is written whole.
    pub(crate) const MOST_PROGRAMS: u64 = 100_000;

    /// Adds one program on one toolchain.
    pub(crate) fn add(&mut self, line: &Replayed) {
        let cell = &line.cell;
        let path = Path::new(&cell.case);
        let program = match path.file_name() {
            Some(name) if path.is_absolute() || path.starts_with("..") => name.to_string_lossy(),
            _ => cell.case.as_str().into(),
        };
        let mut own = test(&program, status(line.grade), &cell.outcome.to_string(), &verdict(line));
        own.set_time(line.time);
        self.push(&cell.toolchain, own);
        for (control, number) in line.controls.iter().zip(1..) {
            let name = format!("{program}, control {number}: {}", control.description);
            let reason = detail(control.outcome, &control.message, control.grade);
            self.push(
                &cell.toolchain,
                test(&name, status(control.grade), &control.outcome.to_string(), &reason),
            );
        }
    }

    /// Adds a test for each case. Only a regression fails, and one that the toolchain does not get right otherwise is skipped.
    pub(crate) fn add_contrast(&mut self, contrast: &Contrast) {
        let shifted = contrast.shifted.iter().map(|(cell, decision)| (cell, decision.as_ref()));
        for (cell, decision) in shifted.chain(contrast.others.iter().map(|cell| (cell, None))) {
            let (grade, reason) = match (cell.shift(), &cell.baseline) {
                (Some(Shift::Regression), _) => {
                    let decision = decision.map(|decision| format!("; {decision}")).unwrap_or_default();
                    (
                        Grade::Unexpected,
                        format!(
                            "a regression from {}: {}{decision}",
                            contrast.baseline.name,
                            shift_text(cell)
                        ),
                    )
                }
                (_, Some(before)) if !cell.outcome.passed() => (
                    Grade::Known,
                    format!(
                        "{}; on the baseline: {}",
                        detail(cell.outcome, &cell.message, Grade::Known),
                        before.outcome
                    ),
                ),
                _ => (Grade::Passed, String::new()),
            };
            let mut own = test(&cell.case, status(grade), &cell.outcome.to_string(), &reason);
            if cell.shift() == Some(Shift::Fix) {
                own.set_system_out(text(&format!("fixed: {}", shift_text(cell))));
            }
            self.push(&cell.toolchain, own);
        }
    }

    /// The XML of a run of `command`. It has an error exactly if there is a reason why that is `incomplete`.
    pub(crate) fn finish(
        mut self,
        command: &str,
        incomplete: Option<&str>,
    ) -> Result<String, SerializeError> {
        let name = format!("offsmith {command}");
        if let Some(reason) = incomplete {
            let error = TestCaseStatus::non_success(NonSuccessKind::Error);
            self.push(
                &name,
                test(
                    &format!("the {} is complete", if command == "fuzz" { "campaign" } else { command }),
                    error,
                    "incomplete",
                    reason,
                ),
            );
        }
        let mut report = Report::new(name);
        report.add_test_suites(self.suites.into_values());
        report.to_string()
    }

    fn push(&mut self, suite: &str, mut test: TestCase) {
        test.set_classname(text(suite));
        self.suites
            .entry(suite.to_owned())
            .or_insert_with(|| TestSuite::new(text(suite)))
            .add_test_case(test);
    }
}

fn status(grade: Grade) -> TestCaseStatus {
    match grade {
        Grade::Passed => TestCaseStatus::success(),
        Grade::Unexpected => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Grade::Known | Grade::Untested => TestCaseStatus::skipped(),
    }
}

/// Some readers show the attribute `message`, and others the element's text.
fn test(name: &str, mut status: TestCaseStatus, kind: &str, reason: &str) -> TestCase {
    status.set_type(kind).set_message(text(reason)).set_description(text(reason));
    TestCase::new(text(name), status)
}

/// `raw` without what names the site, and with only the characters that XML 1.0 allows.
fn text(raw: &str) -> String {
    let is_allowed = |c| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..);
    Redactor::here().text(raw).replace(|c| !is_allowed(c), "\u{fffd}")
}
