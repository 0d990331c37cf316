//! Which releases have a bug, and which one fixed it.

use serde::Serialize;

use super::{BugStatus, Finding, Row, Standing};
use crate::{ir::Dialect, run::Signature, toolchain::ToolchainRecord};

/// When a failure came and went, among the releases that were tried. Each is named as `gcc 12.2.0`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ReleaseHistory {
    /// The oldest release that has it.
    pub first_bad: String,
    /// The newest earlier one that is correct, which makes it a regression.
    pub last_good: Option<String>,
    /// The oldest correct one after all that have it.
    pub fixed_in: Option<String>,
}

impl ReleaseHistory {
    /// That of a `failure` which shows on `bad`, if on any. One of `good` counts only in the circumstances of a bad one.
    pub(crate) fn of(
        bad: &[&ToolchainRecord],
        good: &[&ToolchainRecord],
        dialect: Dialect,
        failure: &Signature,
    ) -> Option<Self> {
        let order = |toolchain: &&&ToolchainRecord| release_order(&toolchain.release);
        let name = |toolchain: &&ToolchainRecord| format!("{} {}", toolchain.family, toolchain.release);
        let (oldest, newest) = (bad.iter().min_by_key(order)?, bad.iter().max_by_key(order)?);
        let telling = || {
            good.iter().filter(|good| bad.iter().any(|bad| difference(bad, good, dialect, failure).is_none()))
        };
        Some(Self {
            first_bad: name(oldest),
            last_good: telling().filter(|good| order(good) < order(&oldest)).max_by_key(order).map(name),
            fixed_in: telling().filter(|good| order(good) > order(&newest)).min_by_key(order).map(name),
        })
    }
}

impl Finding {
    /// What the matrix says of the bug's releases.
    pub fn history(&self) -> Option<ReleaseHistory> {
        let those = |standing| Vec::from_iter(self.rows(standing).map(|row| &row.toolchain));
        let (bad, good) = (those(Standing::Incorrect), those(Standing::Correct));
        ReleaseHistory::of(&bad, &good, self.reproducer.dialect, &self.signature())
    }

    /// Each release of its family that has a verdict, in order. A correct one counts only where the bug would show.
    pub(crate) fn standing_by_release(&self) -> Vec<(&str, Standing)> {
        let is_telling = |row: &&Row| match row.standing {
            Standing::Incorrect => true,
            other => other.is_telling() && self.would_show_on(&row.toolchain),
        };
        let mut releases = Vec::from_iter(
            self.matrix.iter().filter(is_telling).map(|row| (&*row.toolchain.release, row.standing)),
        );
        releases.sort_by_key(|&(release, standing)| (release_order(release), standing));
        releases.dedup_by_key(|(release, _)| *release);
        releases
    }

    /// Brings the tracking up to date with that.
    pub fn update_releases(&mut self) {
        let Some(ReleaseHistory { first_bad, last_good, fixed_in }) = self.history() else { return };
        (self.tracking.first_seen, self.tracking.last_good) = (Some(first_bad), last_good);
        self.tracking.set_fixed_in(fixed_in);
    }

    /// Whether the bug has shown in a toolchain's circumstances, so that its absence there means something.
    pub fn would_show_on(&self, toolchain: &ToolchainRecord) -> bool {
        let (dialect, failure) = (self.reproducer.dialect, self.signature());
        self.rows(Standing::Incorrect)
            .any(|row| difference(&row.toolchain, toolchain, dialect, &failure).is_none())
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
    failure: &Signature,
) -> Option<&'static str> {
    let runs = !failure.shows_in_build();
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
