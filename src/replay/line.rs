//! What a replay says of one program on one toolchain.

use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::{
    finding::{Attachment, ReleaseHistory, Row},
    run::{Cell, Outcome},
};

/// How a toolchain's result compares with what was known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum ReplayStatus {
    /// It fails, and did not before.
    #[strum(to_string = "newly fails")]
    NewlyFails,
    /// It has a failure that is marked as fixed.
    #[strum(to_string = "fails again")]
    FailsAgain,
    /// It fails, and there is nothing to compare with.
    #[strum(to_string = "fails")]
    Fails,
    /// It fails, and the baseline does not get as far as running it.
    #[strum(to_string = "fails beyond the baseline")]
    FailsBeyondBaseline,
    /// A file ends well, and prints something else than on the baseline.
    #[strum(to_string = "differs from the baseline")]
    Differs,
    /// It has a failure other than the one in question.
    #[strum(to_string = "fails another way")]
    FailsAnotherWay,
    /// It has the same failure.
    #[strum(to_string = "still fails")]
    StillFails,
    /// It had the failure in these circumstances, and is correct.
    #[strum(to_string = "fixed")]
    Fixed,
    /// It is correct, and is not known to have failed in these circumstances.
    #[strum(to_string = "correct")]
    Correct,
    /// A file exits with status 0, and there is nothing to compare its output with.
    #[strum(to_string = "runs to its end")]
    Ran,
    /// The outcome says neither that it fails nor that it is correct.
    #[strum(to_string = "no verdict")]
    NoVerdict,
    /// A toolchain that had the failure is not on this machine.
    #[strum(to_string = "not available here")]
    NotAvailable,
}

/// What a result counts as. The terminal, JSON, JUnit and the exit status all go by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grade {
    /// It did all that was asked of it.
    Passed,
    /// It has a failure that is on record, or is no regression.
    Known,
    /// It has any other failure.
    Unexpected,
    /// It says nothing about the toolchain.
    Untested,
}

fn as_unexpected<S: Serializer>(grade: &Grade, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(*grade == Grade::Unexpected)
}

/// One program on one toolchain: a line of `replay --json`.
#[derive(Clone, Debug, Serialize)]
pub struct Replayed {
    /// What happened.
    #[serde(flatten)]
    pub cell: Cell,
    /// How that compares.
    pub status: ReplayStatus,
    /// What the program's own result counts as.
    #[serde(rename = "unexpected", serialize_with = "as_unexpected")]
    pub grade: Grade,
    /// What a correct result leaves open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// What became of each control.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub controls: Vec<ReplayedControl>,
    /// When the failure came and went in this toolchain's family.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<ReleaseHistory>,
    /// Whether its outcome is another than its baseline's.
    #[serde(skip)]
    pub(super) departs_from_baseline: bool,
    /// How long it took.
    #[serde(skip)]
    pub time: Duration,
    /// For a finding: its row of the matrix, and the files that the row's commands need.
    #[serde(skip)]
    pub(super) row: Option<(Row, Vec<Attachment>)>,
}

/// One control on one toolchain.
#[derive(Clone, Debug, Serialize)]
pub struct ReplayedControl {
    /// Its change.
    pub description: String,
    /// What happened.
    pub outcome: Outcome,
    /// One line that says why.
    pub message: String,
    /// What that counts as.
    #[serde(rename = "unexpected", serialize_with = "as_unexpected")]
    pub grade: Grade,
}

impl Replayed {
    pub(super) fn new(cell: Cell, status: ReplayStatus, grade: Grade) -> Self {
        Self {
            cell,
            status,
            grade,
            note: None,
            controls: Vec::new(),
            history: None,
            departs_from_baseline: false,
            time: Duration::ZERO,
            row: None,
        }
    }

    /// Whether it is news, good or bad.
    pub fn has_changed(&self) -> bool {
        self.status == ReplayStatus::Fixed || self.departs_from_baseline || self.is_alarming()
    }

    /// Whether the program or a control has a failure that is not on record.
    pub fn is_alarming(&self) -> bool {
        self.controls.iter().map(|control| control.grade).chain([self.grade]).any(|g| g == Grade::Unexpected)
    }
}
