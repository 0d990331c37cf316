//! Where a bug stands with its vendor.

use serde::{Deserialize, Serialize};

use crate::run::Cell;

/// What is known of a bug after it was found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tracking {
    /// Where it stands.
    pub status: BugStatus,
    /// While a release's result makes it fixed: the status that returns if the bug does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before_fix: Option<BugStatus>,
    /// The vendor's ticket.
    pub ticket: Option<String>,
    /// The keeper's own words about it. They are no part of a ticket.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The oldest release that is known to have it.
    pub first_seen: Option<String>,
    /// The newest earlier release that is known not to, which makes it a regression.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_good: Option<String>,
    /// The oldest later release that is known not to.
    pub fixed_in: Option<String>,
    /// The cells that `replay --record` added.
    pub cells: Vec<Cell>,
}

impl Tracking {
    /// Sets what is given; an empty ticket is none. A first ticket makes an open bug a reported one.
    pub fn update(&mut self, status: Option<BugStatus>, ticket: Option<String>) {
        if let Some(status) = status {
            self.status = status;
            self.before_fix = (status == BugStatus::Fixed && self.fixed_in.is_some()).then_some(status);
        } else if ticket.as_ref().is_some_and(|ticket| !ticket.is_empty()) {
            let statuses = [&mut self.status].into_iter().chain(&mut self.before_fix);
            statuses
                .filter(|status| **status == BugStatus::Open)
                .for_each(|status| *status = BugStatus::Reported);
        }
        self.ticket = ticket.or(self.ticket.take()).filter(|ticket| !ticket.is_empty());
    }

    /// Takes the status, the ticket and the note of another copy of the bug.
    pub fn follow(&mut self, other: &Self) {
        (self.status, self.before_fix) =
            (other.status, Some(other.own_status()).filter(|_| other.is_fix_on_record()));
        self.ticket = other.ticket.clone().or(self.ticket.take());
        self.note = other.note.clone().or(self.note.take());
    }

    /// The status that does not come from the matrix.
    pub(super) fn own_status(&self) -> BugStatus {
        // Release 0.1.0 did not keep it.
        let likely = if self.ticket.is_some() { BugStatus::Reported } else { BugStatus::Open };
        if self.is_fix_on_record() { self.before_fix.unwrap_or(likely) } else { self.status }
    }

    fn is_fix_on_record(&self) -> bool {
        self.status == BugStatus::Fixed && (self.fixed_in.is_some() || self.before_fix.is_some())
    }

    /// Notes which release has the fix, if any does. A disputed bug stays so.
    pub(super) fn set_fixed_in(&mut self, release: Option<String>) {
        if release == self.fixed_in {
            return;
        }
        let own = self.own_status();
        let is_fixed = release.is_some() && own != BugStatus::Disputed;
        self.status = if is_fixed { BugStatus::Fixed } else { own };
        self.before_fix = is_fixed.then_some(own);
        self.fixed_in = release;
    }
}

/// Where a bug stands.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum BugStatus {
    /// Nobody has been told.
    #[default]
    Open,
    /// The vendor has been told.
    Reported,
    /// The vendor agrees.
    Confirmed,
    /// A release no longer has it.
    Fixed,
    /// The vendor holds the program to be illegal, or the behaviour to be allowed.
    Disputed,
}
