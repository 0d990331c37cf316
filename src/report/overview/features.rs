//! Each feature as programmers write it: whether it works on each toolchain, and the bugs that involve it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use super::{Bug, Column, Overview, Reproducer};
use crate::{finding::pages::words::CATALOG, ir::Dialect, report::numbers::count, run::Outcome};

/// One feature in one dialect.
pub(crate) struct FeatureRow<'o> {
    /// With code in backquotes.
    pub label: String,
    /// The ways to write it, without their numbers.
    pub spellings: BTreeSet<String>,
    /// For each toolchain that has the dialect.
    pub states: Vec<(&'o Column, FeatureState<'o>)>,
    /// Those with a reproducer whose controls blame it.
    pub bugs: Vec<(&'o Bug, &'o Reproducer)>,
}

/// What a report knows of a feature on one toolchain.
#[derive(Clone, Copy)]
pub(crate) enum FeatureState<'o> {
    Buggy {
        bugs: u64,
        correct: u64,
    },
    /// With the compiler's message.
    Missing(&'o str),
    /// In this many cases; in none if only its probe has run.
    Works(u64),
    /// Its probe fails in this way, or no case with it was correct.
    Fails(Option<Outcome>),
    Untested,
}

impl fmt::Display for FeatureState<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Buggy { bugs, correct: 0 } => f.write_str(&count(bugs, "bug")),
            Self::Buggy { bugs, correct } => {
                write!(f, "works in {}, with {}", count(correct, "case"), count(bugs, "bug"))
            }
            Self::Missing(_) => write!(f, "not supported"),
            Self::Works(0) => write!(f, "works in its probe"),
            Self::Works(cases) => write!(f, "works in {}", count(cases, "case")),
            Self::Fails(Some(outcome)) => write!(f, "its probe fails ({outcome})"),
            Self::Fails(None) => write!(f, "no case with it was correct"),
            Self::Untested => write!(f, "not tested"),
        }
    }
}

impl Overview {
    /// By dialect, the features that have a bug or a result; those with bugs first.
    pub(crate) fn features(&self) -> BTreeMap<Dialect, Vec<FeatureRow<'_>>> {
        let mut bugs: BTreeMap<(Dialect, &str), Vec<(&Bug, &Reproducer)>> = BTreeMap::new();
        for bug in self.bugs().chain(&self.met_before).filter(|bug| bug.reason.is_none()) {
            for reproducer in &bug.reproducers {
                let causes = || reproducer.finding.causes.iter().flatten();
                for (dialect, name) in
                    reproducer.dialects().flat_map(|dialect| causes().map(move |name| (dialect, name)))
                {
                    if CATALOG.feature(name).is_none_or(|feature| feature.dialects.contains(&dialect)) {
                        let known = bugs.entry((dialect, name)).or_default();
                        known.extend(
                            known.iter().all(|(other, _)| other.id != bug.id).then_some((bug, reproducer)),
                        );
                    }
                }
            }
        }
        for column in &self.toolchains {
            let generated = column
                .parity
                .iter()
                .flat_map(|(dialect, all)| all.keys().map(move |name| (*dialect, &**name)));
            let probed = column
                .support
                .iter()
                .flat_map(|(dialect, all)| all.keys().map(move |name| (*dialect, &**name)));
            generated.chain(probed).for_each(|key| _ = bugs.entry(key).or_default());
        }
        let mut features: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for ((dialect, name), mut bugs) in bugs {
            bugs.sort_by_key(|(bug, _)| bug.gravity());
            let feature = CATALOG.feature(name);
            let plain = || name.rsplit('.').next().unwrap_or(name).replace('-', " ");
            let spellings = feature
                .iter()
                .flat_map(|feature| feature.spellings(dialect.language(), dialect.model().latest()));
            let columns = self.toolchains.iter().filter(|column| column.speaks(dialect));
            features.entry(dialect).or_default().push(FeatureRow {
                label: feature.and_then(|feature| feature.in_words(dialect)).unwrap_or_else(plain),
                spellings: spellings
                    .map(|text| {
                        text.trim_end_matches(|c: char| c.is_ascii_digit() || "(), ".contains(c)).to_owned()
                    })
                    .collect(),
                states: columns.map(|column| (column, state(column, dialect, name, &bugs))).collect(),
                bugs,
            });
        }
        let is_missing = |row: &FeatureRow<'_>| {
            row.states.iter().any(|(_, state)| matches!(state, FeatureState::Missing(_)))
        };
        features
            .values_mut()
            .for_each(|rows| rows.sort_by_key(|row| (row.bugs.is_empty(), !is_missing(row))));
        features
    }
}

fn state<'o>(
    column: &'o Column,
    dialect: Dialect,
    name: &str,
    bugs: &[(&Bug, &Reproducer)],
) -> FeatureState<'o> {
    let counts = column.parity.get(&dialect).and_then(|all| all.get(name)).copied().unwrap_or_default();
    let probed = column
        .support
        .get(&dialect)
        .and_then(|all| all.get(name))
        .filter(|probed| probed.blocked_by.is_none());
    match (bugs.iter().filter(|(bug, _)| bug.strikes(column)).count() as u64, probed) {
        (_, Some(probed)) if probed.outcome == Outcome::Unsupported => FeatureState::Missing(&probed.message),
        (bugs @ 1.., _) => FeatureState::Buggy { bugs, correct: counts.correct },
        (_, Some(probed)) if probed.outcome.is_failure() => FeatureState::Fails(Some(probed.outcome)),
        _ if counts.correct > 0 => FeatureState::Works(counts.correct),
        (_, Some(probed)) if probed.outcome == Outcome::Correct => FeatureState::Works(0),
        _ if counts.failed > 0 => FeatureState::Fails(None),
        _ => FeatureState::Untested,
    }
}
