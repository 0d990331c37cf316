//! Failing cells that wait for triage, with the unfamiliar ones first.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, VecDeque},
};

use crate::{ir::Dialect, oracle::Checked, store::Cell, triage::Signature};

/// No more failures of one kind are held in memory. The next run finds the others in the folder.
const MOST_WAITING: usize = 5000;
/// Failures that need a batch wait until every other kind has had this many turns. They are dear to
/// reduce, and most come from a bug that leaves data mapped, which single cases show too.
const BATCH_HANDICAP: usize = 8;

/// Failures that look alike before they are reduced.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Kind {
    signature: Signature,
    dialect: Dialect,
    batch_only: bool,
}

/// A cell that failed.
pub(super) struct Failure {
    pub cell: Cell,
    pub dialect: Dialect,
    /// Its toolchain's position.
    pub toolchain: usize,
    /// The program, if it is a probe and so cannot be generated again.
    pub probe: Option<Box<Checked>>,
}

/// The failures of one kind.
#[derive(Default)]
struct Group {
    waiting: VecDeque<Failure>,
    /// How many have no decision, whether or not they are held.
    undecided: usize,
    started: usize,
    finished: usize,
}

impl Group {
    fn attention(&self, kind: &Kind) -> usize {
        self.started + if kind.batch_only { BATCH_HANDICAP } else { 0 }
    }
}

/// Failures by kind.
#[derive(Default)]
pub(super) struct Backlog {
    groups: BTreeMap<Kind, Group>,
}

impl Backlog {
    pub fn push(&mut self, failure: Failure) {
        let Failure { cell, dialect, .. } = &failure;
        let signature = Signature::new(cell.outcome, &cell.message);
        let kind = Kind { signature, dialect: *dialect, batch_only: cell.batch_only() };
        let group = self.groups.entry(kind).or_default();
        group.undecided += 1;
        if group.waiting.len() < MOST_WAITING {
            group.waiting.push_back(failure);
        }
    }

    pub fn undecided(&self) -> usize {
        self.groups.values().map(|group| group.undecided).sum()
    }

    /// How many kinds have had no attention at all.
    pub fn untouched(&self) -> usize {
        self.groups.iter().filter(|(kind, group)| group.attention(kind) == 0).count()
    }

    /// A failure of the kind that has had the least attention, and among those the commonest.
    /// The first of a kind goes alone, and more go together as more are finished: most turn out to be
    /// the first one's duplicates, which are cheap only once it is a finding.
    pub fn start(&mut self) -> Option<(Kind, Failure)> {
        let has_room = |group: &Group| group.started - group.finished <= group.finished;
        let open = self.groups.iter_mut().filter(|(_, group)| !group.waiting.is_empty() && has_room(group));
        let (kind, group) =
            open.min_by_key(|(kind, group)| (group.attention(kind), Reverse(group.undecided)))?;
        group.started += 1;
        Some((kind.clone(), group.waiting.pop_front()?))
    }

    pub fn finish(&mut self, kind: &Kind, is_decided: bool) {
        if let Some(group) = self.groups.get_mut(kind) {
            group.finished += 1;
            group.undecided -= usize::from(is_decided);
        }
    }

    /// For each kind with failures that wait, how many are undecided and the first; the largest first.
    pub fn overview(&self) -> Vec<(usize, Cell)> {
        let first = |group: &Group| Some((group.undecided, group.waiting.front()?.cell.clone()));
        let mut kinds: Vec<_> = self.groups.values().filter_map(first).collect();
        kinds.sort_by_key(|(count, _)| Reverse(*count));
        kinds
    }
}
