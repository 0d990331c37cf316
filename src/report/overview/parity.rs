//! Whether the toolchains ran the same cases, and what made their outcomes differ.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use serde::Serialize;

use super::columns::{CellFate, Column};
use crate::{
    ir::Dialect,
    run::{Cell, Outcome},
};

/// The cases, compared across the toolchains that have their dialect.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Parity {
    /// The cases that some toolchain with their dialect has no cell for.
    pub unshared: u64,
    /// Those that apply on several, and how many of them were alike on all those.
    pub shared: u64,
    pub same_program: u64,
    pub same_outcome: u64,
    pub pairs: Vec<ToolchainPair>,
    /// Those with a known cause first, and then the commonest.
    pub differences: Vec<Divergence>,
}

/// Two toolchains, in the dialects that both have.
#[derive(Debug, Default, Serialize)]
pub(crate) struct ToolchainPair {
    pub toolchains: [String; 2],
    /// The cases that only the one or the other has.
    pub only: [u64; 2],
    /// Those that apply on both.
    pub both: u64,
    pub same_program: u64,
    pub same_outcome: u64,
}

/// The cases that one toolchain did not pass for one reason, and that had another outcome elsewhere.
#[derive(Debug, Serialize)]
pub(crate) struct Divergence {
    pub toolchain: String,
    pub outcome: Outcome,
    /// For a failure, what triage made of it, and the finding or hazard that explains it.
    pub decision: Option<CellFate>,
    pub cause: Option<String>,
    pub cases: u64,
    /// Those whose other outcome was that of the very same program.
    pub same_program: u64,
    /// One of them.
    pub case: String,
}

/// A cell's outcome and, for a failure, its fate and the number of its cause.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CellResult {
    pub outcome: Outcome,
    pub verdict: Option<(CellFate, Option<u32>)>,
}

/// All that is kept of a cell, since there may be millions.
#[derive(Clone, Copy)]
struct Mark {
    /// The low half of its seed.
    seed: u32,
    /// A hash of its variant.
    program: u32,
    /// The number of its [`CellResult`].
    result: u32,
}

/// The cells' marks, by series and the high half of the seed, and then by column.
#[derive(Default)]
pub(super) struct Marks {
    cells: BTreeMap<(u32, u32), BTreeMap<usize, Vec<Mark>>>,
    results: Vec<CellResult>,
    numbers: HashMap<CellResult, u32>,
}

impl Marks {
    pub(super) fn add(&mut self, (series, seed): (u32, u64), column: usize, cell: &Cell, result: CellResult) {
        let result = *self.numbers.entry(result).or_insert_with(|| {
            self.results.push(result);
            self.results.len() as u32 - 1
        });
        // Release 0.1.0 did not always name the variant.
        let variant = (&cell.variant, cell.variant.is_none().then_some(&cell.removed));
        let program = BuildHasherDefault::<DefaultHasher>::default().hash_one(variant) as u32;
        let marks = self.cells.entry((series, (seed >> 32) as u32)).or_default().entry(column).or_default();
        // Doubling would leave as much again unused.
        if marks.len() == marks.capacity() {
            marks.reserve_exact(16 + marks.len() / 4);
        }
        marks.push(Mark { seed: seed as u32, program, result });
    }

    /// `series` has each one's stratum and dialect.
    pub(super) fn compare(self, columns: &[Column], series: &[(&str, Dialect)], causes: &[String]) -> Parity {
        let mut parity = Parity::default();
        let mut pairs: BTreeMap<(usize, usize), ToolchainPair> = BTreeMap::new();
        let mut differences: BTreeMap<(usize, u32), Divergence> = BTreeMap::new();
        let outcome = |mark: &Mark| self.results[mark.result as usize].outcome;
        // A toolchain that only compiles agrees with one that runs the program correctly.
        let agree =
            |a: &Mark, b: &Mark| outcome(a) == outcome(b) || (outcome(a).passed() && outcome(b).passed());
        for ((at, high), mut marks) in self.cells {
            let (stratum, dialect) = series[at as usize];
            let speakers =
                Vec::from_iter((0..columns.len()).filter(|column| columns[*column].speaks(dialect)));
            let mut stacks =
                Vec::from_iter(speakers.iter().map(|column| marks.remove(column).unwrap_or_default()));
            stacks.iter_mut().for_each(|stack| stack.sort_unstable_by_key(|mark| Reverse(mark.seed)));
            while let Some(seed) = stacks.iter().filter_map(|stack| Some(stack.last()?.seed)).min() {
                let taken = stacks.iter_mut().map(|stack| stack.pop_if(|mark| mark.seed == seed));
                let case = Vec::from_iter(speakers.iter().copied().zip(taken));
                let applies = |mark: &Mark| outcome(mark) != Outcome::NotApplicable;
                for (position, &(a, ours)) in case.iter().enumerate() {
                    for &(b, theirs) in &case[position + 1..] {
                        let pair = pairs.entry((a, b)).or_default();
                        pair.only[0] += u64::from(ours.is_some() && theirs.is_none());
                        pair.only[1] += u64::from(ours.is_none() && theirs.is_some());
                        if let Some((ours, theirs)) = ours.filter(applies).zip(theirs.filter(applies)) {
                            pair.both += 1;
                            pair.same_program += u64::from(ours.program == theirs.program);
                            pair.same_outcome += u64::from(agree(&ours, &theirs));
                        }
                    }
                }
                parity.unshared += u64::from(case.iter().any(|(_, mark)| mark.is_none()));
                let case = Vec::from_iter(
                    case.into_iter().filter_map(|(column, mark)| Some((column, mark.filter(applies)?))),
                );
                let [(_, first), _, ..] = &case[..] else { continue };
                parity.shared += 1;
                parity.same_program += u64::from(case.iter().all(|(_, mark)| mark.program == first.program));
                parity.same_outcome += u64::from(case.iter().all(|(_, mark)| agree(mark, first)));
                for (column, mark) in case.iter().filter(|(_, mark)| !outcome(mark).passed()) {
                    let others = || case.iter().map(|(_, other)| other).filter(|other| !agree(mark, other));
                    if others().next().is_none() {
                        continue;
                    }
                    let CellResult { outcome, verdict } = self.results[mark.result as usize];
                    let difference =
                        differences.entry((*column, mark.result)).or_insert_with(|| Divergence {
                            toolchain: columns[*column].name.clone(),
                            outcome,
                            decision: verdict.map(|(fate, _)| fate),
                            cause: verdict.and_then(|(_, cause)| Some(causes[cause? as usize].clone())),
                            cases: 0,
                            same_program: 0,
                            case: format!("{stratum}:{dialect}:{}", u64::from(high) << 32 | u64::from(seed)),
                        });
                    difference.cases += 1;
                    difference.same_program += u64::from(others().any(|other| other.program == mark.program));
                }
            }
        }
        let named = |((a, b), pair): ((usize, usize), _)| ToolchainPair {
            toolchains: [a, b].map(|at| columns[at].name.clone()),
            ..pair
        };
        parity.pairs = pairs.into_iter().map(named).collect();
        parity.differences = differences.into_values().collect();
        parity.differences.sort_by_key(|difference| (difference.cause.is_none(), Reverse(difference.cases)));
        parity
    }
}
