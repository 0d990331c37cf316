//! Which releases have a bug, and which one fixed it.

use super::{BugStatus, Finding, Row, Standing};
use crate::{ir::Dialect, run::Outcome, toolchain::ToolchainRecord};

impl Finding {
    /// Works out from the matrix which release first had the bug, and which no longer has it.
    pub fn update_releases(&mut self) {
        let order = |row: &&Row| release_order(&row.toolchain.release);
        let name = |row: &Row| format!("{} {}", row.toolchain.family, row.toolchain.release);
        let Some(newest) = self.rows(Standing::Incorrect).map(|row| order(&row)).max() else { return };
        let is_fix = |row: &&Row| order(row) > newest && self.would_show_on(&row.toolchain);
        let fixed_in = self.rows(Standing::Correct).filter(is_fix).min_by_key(order).map(name);
        self.tracking.first_seen = self.rows(Standing::Incorrect).min_by_key(order).map(name);
        let oldest = self.rows(Standing::Incorrect).map(|row| order(&row)).min().unwrap_or_default();
        let is_earlier = |row: &&Row| order(row) < oldest && self.would_show_on(&row.toolchain);
        self.tracking.last_good = self.rows(Standing::Correct).filter(is_earlier).max_by_key(order).map(name);
        self.tracking.set_fixed_in(fixed_in);
    }

    /// Whether the bug has shown in a toolchain's circumstances, so that its absence there means something.
    pub fn would_show_on(&self, toolchain: &ToolchainRecord) -> bool {
        self.rows(Standing::Incorrect)
            .any(|row| difference(&row.toolchain, toolchain, self.reproducer.dialect, self.outcome).is_none())
    }

    /// Whether it is marked as fixed for a toolchain: from the release on record, or else in all.
    pub fn is_marked_fixed_for(&self, toolchain: &ToolchainRecord) -> bool {
        let release = self.tracking.fixed_in.as_ref().and_then(|name| name.rsplit(' ').next());
        self.tracking.status == BugStatus::Fixed
            && self.rows(Standing::Incorrect).any(|row| row.toolchain.family == toolchain.family)
            && release.is_none_or(|release| release_order(release) <= release_order(&toolchain.release))
    }
}

/// What, other than the release, could make a `failure` show on one toolchain and not on another.
pub(crate) fn difference(
    a: &ToolchainRecord,
    b: &ToolchainRecord,
    dialect: Dialect,
    failure: Outcome,
) -> Option<&'static str> {
    let runs = !failure.is_build_failure();
    let is_set_otherwise = |(name, value): (&String, &String)| {
        (name.starts_with("OMP_") || name.starts_with("ACC_"))
            && b.environment.get(name).is_some_and(|other| other != value)
    };
    let differences = [
        (a.family != b.family, "another compiler"),
        (a.memory != b.memory, "another memory mode"),
        (a.target != b.target || (runs && a.gpu != b.gpu), "another device"),
        (!code_flags(a, dialect).eq(code_flags(b, dialect)), "other flags"),
        (runs && a.environment.iter().any(is_set_otherwise), "other run-time settings"),
    ];
    differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
}

/// The flags without those that follow from where and how a release is installed, and without warnings.
fn code_flags(toolchain: &ToolchainRecord, dialect: Dialect) -> impl Iterator<Item = &String> {
    // The CPU device passes the last two to the releases that take them.
    const INCIDENTAL: [&str; 7] =
        ["-l", "-L", "-I", "-B", "-W", "-fno-builtin-omp_is_initial_device", "-fno-builtin-acc_on_device"];
    let flags = toolchain.compilers.get(&dialect).into_iter().flat_map(|compiler| &compiler.flags);
    flags.filter(|flag| {
        let is_passed_on = flag.starts_with("-Wp,") || flag.starts_with("-Wa,");
        let is_incidental = INCIDENTAL.iter().any(|start| flag.starts_with(start)) && !is_passed_on;
        !(is_incidental || flag.contains("=-l") || flag.contains(['/', '$']))
    })
}

/// The numbers of a release such as `12.2.0`, which sort as releases do.
pub(crate) fn release_order(release: &str) -> Vec<u64> {
    release.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
}
