//! Programs near one that has failed, since bugs come in families.
//!
//! A steered stratum's seed names that *parent*: it is `ROUND * 10^11 + PARENT * 10 + CHILD`. So such cases are named,
//! shared out and resumed like any others.

use std::ops::RangeInclusive;

use super::{CaseId, GenerateError, Statistics, choices::Choices, generate_from};
use crate::{
    base, edit,
    grammar::{Catalog, Stratum},
    ir::{Dialect, Meaning, Program, Scalar},
    oracle::{self, Checked},
};

/// What a round adds to a seed.
const ROUND: u64 = 100_000_000_000;
/// Rounds are counted modulo this, which keeps seeds within 64 bits. As a prime it keeps blocks of new seeds apart.
const ROUND_CYCLE: u64 = 99_999_989;
/// The children of a parent in one round and dialect.
const CHILDREN: u64 = 4;
/// So many of those are mutants, and the others are grown anew.
const MUTANTS: u64 = 2;
/// The most changes in a mutant, and the most that are drawn for it.
const CHANGES: usize = 4;
const DRAWS: usize = 40;
/// The weight of a parent's features in what is grown anew.
const HEAVY: u32 = 400;
/// Of so many programs, the one with most of those features for its length is taken.
const SEEDLINGS: u64 = 6;
/// What one such feature is worth, in statements.
const FEATURE_WORTH: isize = 10;

/// Names a parent by its contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ParentId(u32);

impl ParentId {
    pub(crate) fn of(program: &Program) -> Self {
        let digest = base::digest([serde_json::to_vec(program).expect("a tree is plain data")]);
        Self(u32::from_str_radix(&digest[..8], 16).expect("a digest is hexadecimal"))
    }

    /// The parent that a seed names, if it names any.
    pub(crate) fn in_seed(seed: u64) -> Option<Self> {
        u32::try_from(seed % ROUND / 10).ok().map(Self)
    }

    /// The seeds of its children in one round.
    pub fn seeds(self, round: u64) -> RangeInclusive<u64> {
        let first = round % ROUND_CYCLE * ROUND + u64::from(self.0) * 10;
        first..=first + CHILDREN - 1
    }
}

/// The program of a case whose seed names `parent`.
pub(crate) fn child(
    catalog: &Catalog,
    stratum: &Stratum,
    parent: &Checked,
    case: &CaseId,
) -> Result<Checked, GenerateError> {
    stratum.require_cases(case.dialect).map_err(GenerateError::Stratum)?;
    let menu = catalog.menu(stratum, case.dialect);
    let mut choices = Choices::bare(&menu, &format!("children of {}", stratum.name), case, 0);
    let moved = moved(parent, case.dialect);
    let is_fit = |mutant: &Checked| {
        let features = catalog.features(mutant.program(), mutant.traits());
        !mutant.expected().is_empty() && features.iter().all(|name| menu.has(name))
    };
    let start = moved.as_ref().filter(|_| case.seed % 10 < MUTANTS);
    match start.map(|start| mutated(catalog, start, &mut choices)).filter(is_fit) {
        Some(mutant) => Ok(mutant),
        None => regrown(catalog, stratum, moved.as_ref().unwrap_or(parent), case, &mut choices),
    }
}

/// `parent` in another language or model, if it can be had there.
fn moved(parent: &Checked, dialect: Dialect) -> Option<Checked> {
    let own = parent.program().dialect;
    let spoken = if own.language() == dialect.language() { parent.clone() } else { edit::translate(parent)? };
    if own.model() == dialect.model() {
        return Some(spoken);
    }
    oracle::check(edit::in_other_model(spoken.program())).ok()
}

/// `start` with a few changes, fit for a batch, and with all its data printed so that a silent fault shows.
fn mutated(catalog: &Catalog, start: &Checked, choices: &mut Choices<'_>) -> Checked {
    let legal = |program: Option<Program>| oracle::check(program?).ok();
    let mut mutant = legal(edit::as_procedure(start.program())).unwrap_or_else(|| start.clone());
    if choices.chance(50) {
        mutant = legal(Some(edit::enlarged(mutant.program()))).unwrap_or(mutant);
    }
    let mut due = 1 + choices.below(CHANGES);
    for _ in 0..DRAWS {
        let Some(changed) = legal(edit::mutant(mutant.program(), catalog, &mut |bound| choices.below(bound)))
        else {
            continue;
        };
        if changed.program() != mutant.program() && changed.program().entry == mutant.program().entry {
            (mutant, due) = (changed, due - 1);
        }
        if due == 0 {
            break;
        }
    }
    edit::with_all_printed(&mutant)
}

/// A new program that is dense in what `parent` needs. Reduction has left it nothing else that is not plain.
fn regrown(
    catalog: &Catalog,
    stratum: &Stratum,
    parent: &Checked,
    case: &CaseId,
    choices: &mut Choices<'_>,
) -> Result<Checked, GenerateError> {
    let menu = catalog.menu(stratum, case.dialect);
    let is_plain = |meaning| matches!(meaning, Meaning::Type(Scalar::I32) | Meaning::Binary(_));
    let mut wanted = catalog.features(parent.program(), parent.traits());
    wanted.retain(|name| {
        menu.has(name) && catalog.feature(name).is_some_and(|own| !own.essential && !is_plain(own.meaning))
    });
    // With all of them it would mostly be the parent's own bug, and be steered around.
    if wanted.len() > 1 {
        wanted.remove(choices.below(wanted.len()));
    }
    let mut bent = stratum.clone();
    wanted.iter().for_each(|name| bent.pin(name, HEAVY));
    let grow = |number| {
        let seedling =
            CaseId { seed: case.seed.wrapping_mul(SEEDLINGS).wrapping_add(number), ..case.clone() };
        generate_from(catalog, &bent, &seedling, &mut Statistics::default())
    };
    let likeness = |program: &Checked| {
        let features = catalog.features(program.program(), program.traits());
        let shared = features.iter().filter(|name| wanted.contains(name)).count();
        FEATURE_WORTH * shared.cast_signed() - program.program().statements().len().cast_signed()
    };
    let best = (1..SEEDLINGS).filter_map(|number| grow(number).ok()).max_by_key(likeness);
    best.map_or_else(|| grow(0), Ok)
}
