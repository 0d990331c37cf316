//! Failing cells that wait for triage, with the unfamiliar ones first.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, VecDeque},
};

use super::Campaign;
use crate::{
    ir::Dialect,
    journal::Epoch,
    oracle::Checked,
    run::{Cell, Outcome, Signature},
};

/// No more failures of one kind are held in memory. The next run finds the others in the folder.
const MOST_WAITING: usize = 5000;
/// The same for refusals, which come again for as long as no hazard explains them.
const MOST_REFUSALS: usize = 8;
/// Failures that need a batch wait until every other kind has had this many turns. They are dear to
/// reduce, and most come from a bug that leaves data mapped, which single cases show too.
const BATCH_HANDICAP: usize = 8;

/// Failures that look alike before they are reduced.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FailureKind {
    signature: Signature,
    dialect: Dialect,
    batch_only: bool,
    /// Whether they are no failures, but `unsupported`.
    is_refusal: bool,
}

/// A cell that failed, or that the environment spoilt.
#[derive(Clone)]
pub(super) struct Waiting {
    pub cell: Cell,
    pub dialect: Dialect,
    /// Its toolchain's position.
    pub toolchain: usize,
    /// The program of an `unsupported` cell, which waits only to teach a hazard and is not stored.
    pub refused: Option<Box<Checked>>,
    /// Whether running its case now would try the same program on the same toolchain.
    pub is_current: bool,
    /// How many turns in triage have been too short for it.
    pub turns: u32,
}

fn is_slow(outcome: Outcome, batch_only: bool) -> bool {
    batch_only || matches!(outcome, Outcome::Hang | Outcome::CompileTimeout)
}

impl Waiting {
    /// A failing or spoilt cell that has just been made.
    pub(super) fn new(cell: Cell, dialect: Dialect, toolchain: usize) -> Self {
        Self { cell, dialect, toolchain, refused: None, is_current: true, turns: 0 }
    }

    /// Whether its triage takes minutes.
    pub(super) fn is_slow(&self) -> bool {
        is_slow(self.cell.outcome, self.cell.batch_only())
    }

    /// How many features its program has, which stands for its size.
    fn feature_count(&self) -> u32 {
        let Cell { features, variant_features, variant, .. } = &self.cell;
        Epoch::count(if variant.is_some() { variant_features } else { features })
    }

    /// Whether it showed as its program ran on a GPU.
    pub(super) fn needs_gpu(&self, campaign: &Campaign) -> bool {
        self.cell.outcome.executed() && campaign.lineup.toolchains[self.toolchain].target.is_gpu()
    }
}

/// The failures of one kind.
#[derive(Default)]
struct KindQueue {
    waiting: VecDeque<Waiting>,
    /// How many have no decision, whether or not they are held.
    undecided: usize,
    total: usize,
    started: usize,
    finished: usize,
    /// How many have come since its last turn.
    recent: usize,
    /// One to show when none waits.
    example: Option<Cell>,
}

impl KindQueue {
    fn attention(&self, kind: &FailureKind) -> usize {
        self.started + if kind.batch_only { BATCH_HANDICAP } else { 0 }
    }

    /// Whether it keeps cases from running at all, in spite of the hazards that its turns have led to.
    /// Each turn raises the bar, since some bugs cannot be avoided.
    fn is_in_the_way(&self, kind: &FailureKind) -> bool {
        (kind.is_refusal || kind.signature.outcome.is_build_failure())
            && !kind.batch_only
            && self.recent >= 2 * (self.started + 1)
    }
}

/// Failures by kind.
#[derive(Default)]
pub(super) struct Backlog {
    groups: BTreeMap<FailureKind, KindQueue>,
}

impl Backlog {
    pub(crate) fn push(&mut self, failure: Waiting) {
        let Waiting { cell, dialect, .. } = &failure;
        let signature = Signature::unexcused(cell.outcome, &cell.message);
        let is_refusal = failure.refused.is_some();
        let kind = FailureKind { signature, dialect: *dialect, batch_only: cell.batch_only(), is_refusal };
        let group = self.groups.entry(kind).or_default();
        (group.recent, group.total) = (group.recent + 1, group.total + 1);
        if is_refusal && group.waiting.len() == MOST_REFUSALS {
            // The oldest is the likeliest to have been explained meanwhile.
            group.waiting.pop_front();
        } else {
            group.undecided += 1;
        }
        if group.undecided == 1 || group.waiting.len() == MOST_WAITING {
            group.example = Some(failure.cell.clone());
        }
        if group.waiting.len() < MOST_WAITING {
            group.waiting.push_back(failure);
        }
    }

    pub(crate) fn undecided(&self) -> usize {
        self.failures().map(|group| group.undecided).sum()
    }

    /// How many of those are quick to decide. The others are no reason to hold up new cases.
    pub(super) fn pressing(&self) -> usize {
        self.quick().map(|group| group.undecided).sum()
    }

    /// Whether such a one has yet to have its turn.
    pub(super) fn has_quick_work(&self) -> bool {
        self.quick().any(|group| !group.waiting.is_empty())
    }

    fn quick(&self) -> impl Iterator<Item = &KindQueue> {
        let is_quick =
            |kind: &FailureKind| !kind.is_refusal && !is_slow(kind.signature.outcome, kind.batch_only);
        self.groups.iter().filter(move |(kind, _)| is_quick(kind)).map(|(_, group)| group)
    }

    fn failures(&self) -> impl Iterator<Item = &KindQueue> {
        self.groups.iter().filter(|(kind, _)| !kind.is_refusal).map(|(_, group)| group)
    }

    /// How many failures it has been given, decided or not.
    pub(crate) fn total(&self) -> usize {
        self.failures().map(|group| group.total).sum()
    }

    /// A failure of a kind that is in the way, or else of the commonest among those with the least attention.
    /// The first of a kind goes alone, and more go together as more are finished: most turn out to be
    /// the first one's duplicates, which are cheap only once it is a finding. So when time runs out, the commonest go first.
    pub(crate) fn start(
        &mut self,
        can_run: impl Fn(&Waiting) -> bool,
        is_closing: bool,
    ) -> Option<(FailureKind, Waiting)> {
        let has_room = |group: &KindQueue| group.started - group.finished <= group.finished;
        let open =
            self.groups.iter_mut().filter(|(_, group)| has_room(group) && group.waiting.iter().any(&can_run));
        let (kind, group) = open.min_by_key(|(kind, group)| {
            let obstruction = group.is_in_the_way(kind).then_some(group.recent);
            if is_closing {
                return (
                    Reverse(None),
                    usize::from(kind.batch_only || kind.is_refusal),
                    Reverse(group.waiting.len()),
                );
            }
            (Reverse(obstruction), group.attention(kind), Reverse(group.undecided))
        })?;
        // The newest is one that the hazards so far did not help.
        let needs_newest = group.started > 0 && group.is_in_the_way(kind);
        let mut runnable = group.waiting.iter().enumerate().filter(|(_, failure)| can_run(failure));
        // Otherwise the plainest is the quickest to reduce, and its hazard explains the others.
        let (position, _) = if needs_newest {
            runnable.next_back()
        } else {
            runnable.min_by_key(|(_, failure)| (Reverse(failure.turns), failure.feature_count()))
        }?;
        let failure = group.waiting.remove(position);
        (group.started, group.recent) = (group.started + 1, 0);
        Some((kind.clone(), failure?))
    }

    /// Ends a turn that was too short. Its failure keeps its place.
    pub(super) fn adjourn(&mut self, kind: &FailureKind, failure: Waiting) {
        if let Some(group) = self.groups.get_mut(kind) {
            group.finished += 1;
            group.waiting.push_front(Waiting { turns: failure.turns + 1, ..failure });
        }
    }

    /// Ends a turn, with its cell if that stays undecided.
    pub(crate) fn finish(&mut self, kind: &FailureKind, undecided: Option<Cell>) {
        if let Some(group) = self.groups.get_mut(kind) {
            (group.finished, group.recent) = (group.finished + 1, 0);
            group.undecided -= usize::from(undecided.is_none());
            group.example = undecided.or(group.example.take());
        }
    }

    /// For each kind with undecided failures, how many and one of them; the largest first.
    pub(crate) fn overview(&self) -> Vec<(usize, Cell)> {
        let first = |group: &KindQueue| {
            let cell = group.waiting.front().map(|failure| &failure.cell).or(group.example.as_ref())?;
            (group.undecided > 0).then(|| (group.undecided, cell.clone()))
        };
        let mut kinds: Vec<_> = self.failures().filter_map(first).collect();
        kinds.sort_by_key(|(count, _)| Reverse(*count));
        kinds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_failure_goes_first_for_as_long_as_it_keeps_coming() {
        fn add(backlog: &mut Backlog, outcome: Outcome, seeds: std::ops::Range<u32>) {
            for seed in seeds {
                let cell = Cell::new(seed.to_string(), "gcc", outcome, "");
                backlog.push(Waiting::new(cell, Dialect::OmpC, 0));
            }
        }
        fn next(backlog: &mut Backlog) -> String {
            let (kind, failure) = backlog.start(|_| true, false).unwrap();
            backlog.finish(&kind, None);
            failure.cell.case
        }
        let backlog = &mut Backlog::default();
        add(backlog, Outcome::Crash, 100..130);
        add(backlog, Outcome::Ice, 0..20);
        assert_eq!(next(backlog), "0");
        add(backlog, Outcome::Ice, 20..24);
        assert_eq!([next(backlog), next(backlog)], ["23", "100"]);
    }

    #[test]
    fn the_plainest_failure_of_a_kind_goes_first() {
        let mut backlog = Backlog::default();
        for (case, features) in [("rich", "ff1"), ("plain", "801"), ("middling", "0f0")] {
            let cell = Cell { features: features.to_owned(), ..Cell::new(case, "gcc", Outcome::Hang, "") };
            backlog.push(Waiting::new(cell, Dialect::OmpC, 0));
        }
        assert_eq!(backlog.start(|_| true, false).unwrap().1.cell.case, "plain");
    }

    #[test]
    fn a_failure_whose_turn_was_cut_short_is_still_listed() {
        let (mut backlog, cell) = (Backlog::default(), Cell::new("1", "gcc", Outcome::Ice, ""));
        backlog.push(Waiting::new(cell.clone(), Dialect::OmpC, 0));
        assert!(backlog.start(|_| false, false).is_none());
        let (kind, failure) = backlog.start(|_| true, false).unwrap();
        backlog.adjourn(&kind, failure);
        let (kind, failure) = backlog.start(|failure| failure.turns == 1, false).unwrap();
        backlog.finish(&kind, Some(failure.cell));
        assert_eq!(backlog.overview(), [(1, cell)]);
    }
}
