//! Which releases have a bug, and which one fixed it.

use super::{Finding, Row, Standing, Status};

impl Finding {
    /// Works out from the matrix which release first had the bug, and which no longer has it.
    pub fn update_releases(&mut self) {
        let order = |row: &&Row| release_order(&row.toolchain.release);
        let name = |row: &Row| format!("{} {}", row.toolchain.family, row.toolchain.release);
        let Some(newest) = self.rows(Standing::Incorrect).max_by_key(order) else { return };
        let (affected, release) = (&newest.toolchain, order(&newest));
        // A toolchain that runs regions elsewhere may never have had the bug.
        let is_comparable = |row: &&Row| {
            let was_affected = |old: &Row| {
                (old.toolchain.target, old.toolchain.memory) == (row.toolchain.target, row.toolchain.memory)
            };
            row.toolchain.family == affected.family
                && order(row) > release
                && self.rows(Standing::Incorrect).any(was_affected)
        };
        let fixed_in = self.rows(Standing::Correct).filter(is_comparable).min_by_key(order).map(name);
        self.tracking.first_seen = self.rows(Standing::Incorrect).min_by_key(order).map(name);
        self.tracking.status = match (self.tracking.status, &fixed_in) {
            (Status::Disputed, _) => Status::Disputed,
            (_, Some(_)) => Status::Fixed,
            (Status::Fixed, None) if self.tracking.fixed_in.is_some() => Status::Open,
            (status, None) => status,
        };
        self.tracking.fixed_in = fixed_in;
    }
}

/// The numbers of a release such as `12.2.0`, which sort as releases do.
pub fn release_order(release: &str) -> Vec<u64> {
    release.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
}
