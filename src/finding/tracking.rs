//! Where a bug stands with its vendor.

use serde::{Deserialize, Serialize};

use crate::run::Cell;

/// What is known of a bug after it was found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tracking {
    /// Where it stands.
    pub status: Status,
    /// The vendor's ticket.
    pub ticket: Option<String>,
    /// The oldest release that is known to have it.
    pub first_seen: Option<String>,
    /// The oldest later release that is known not to.
    pub fixed_in: Option<String>,
    /// The cells that `replay --record` added.
    pub cells: Vec<Cell>,
}

impl Tracking {
    /// Sets what is given. A first ticket makes an open bug a reported one.
    pub fn update(&mut self, status: Option<Status>, ticket: Option<String>) {
        let reported = (ticket.is_some() && self.status == Status::Open).then_some(Status::Reported);
        self.status = status.or(reported).unwrap_or(self.status);
        self.ticket = ticket.or(self.ticket.take());
    }
}

/// Where a bug stands.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Status {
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
