//! The results of a replay as JUnit XML.

use std::{collections::BTreeMap, path::Path};

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::replay::{detail, verdict};
use crate::{
    finding::Redactor,
    replay::{Grade, ReplayEnd, Replayed},
};

const NAME: &str = "offsmith replay";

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

    /// The XML. It has an error exactly if the replay is incomplete.
    pub(crate) fn finish(mut self, conclusion: &ReplayEnd) -> Result<String, SerializeError> {
        if let ReplayEnd::Incomplete(reason) = conclusion {
            let error = TestCaseStatus::non_success(NonSuccessKind::Error);
            self.push(NAME, test("the replay is complete", error, "incomplete", reason));
        }
        let mut report = Report::new(NAME);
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
