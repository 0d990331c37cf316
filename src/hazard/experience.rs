//! What the latest programs did on a toolchain, which shows whether a pattern is too wide.

use std::collections::VecDeque;

use super::{fact::Fact, outline::Outline, pattern::Pattern, record::Hazard};
use crate::{grammar::Catalog, run::Signature};

/// How many programs are remembered.
const RECENT: usize = 600;
/// Fewer correct programs than this say nothing about a pattern.
const FEW_PASSES: usize = 4;
/// With this many failures, a fact that all of them share is no accident.
const MANY_FAILURES: usize = 6;
/// Without that many, a pattern is too wide from this many correct programs for each failure.
const TOO_WIDE: usize = 4;
/// From this many, avoiding it costs more than its failures do.
const NOT_WORTH_IT: usize = 20;

/// The latest programs of one dialect on one toolchain, each with its failure if it had one.
#[derive(Debug, Default)]
pub struct Experience {
    recent: VecDeque<(Outline, Option<Signature>)>,
}

/// What experience makes of a hazard's pattern.
#[derive(Debug)]
pub enum Review {
    /// Enough of the programs that have it fail.
    Fair,
    /// Most pass, and this revision leaves many of those out.
    Narrowed(Box<Hazard>),
    /// Nearly all pass, and no fact of the witness tells them from those that fail.
    Useless,
}

impl Experience {
    /// Takes note of a program that passed, or failed in this way.
    pub fn add(&mut self, outline: Outline, failure: Option<Signature>) {
        if self.recent.len() == RECENT {
            self.recent.pop_front();
        }
        self.recent.push_back((outline, failure));
    }

    /// The programs with `pattern` that passed, and those that failed with `signature`.
    fn matching(&self, pattern: &Pattern, signature: &Signature) -> (Vec<&Outline>, Vec<&Outline>) {
        let ending = |wanted: Option<&Signature>| {
            let alike = self
                .recent
                .iter()
                .filter(|(outline, failure)| failure.as_ref() == wanted && pattern.matches(outline));
            alike.map(|(outline, _)| outline).collect()
        };
        (ending(None), ending(Some(signature)))
    }

    /// Whether `wider` takes in more correct programs than its failures are worth.
    pub fn is_too_wide(&self, wider: &Pattern, signature: &Signature) -> bool {
        let (passed, failed) = self.matching(wider, signature);
        passed.len() >= FEW_PASSES + TOO_WIDE * failed.len()
    }

    /// Narrows a hazard that fails with `signature` here, by facts of its witness, while most of its
    /// programs pass.
    pub fn review(&self, hazard: &Hazard, signature: &Signature, catalog: &Catalog) -> Review {
        let mut pattern = hazard.pattern.clone();
        let mut witness = None;
        loop {
            let (passed, failed) = self.matching(&pattern, signature);
            let is_wide = passed.len() >= FEW_PASSES + TOO_WIDE * failed.len()
                || (failed.len() >= MANY_FAILURES && passed.len() > failed.len());
            let narrower = is_wide.then(|| {
                let witness = witness
                    .get_or_insert_with(|| hazard.witness(catalog).map(|own| Outline::of(&own, catalog)));
                narrower(&pattern, witness.as_ref()?, &passed, &failed)
            });
            match narrower.flatten() {
                Some(narrower) => pattern = narrower,
                None if pattern != hazard.pattern => {
                    return Review::Narrowed(Box::new(
                        hazard.revised(Pattern::tightest(&pattern.0, catalog)),
                    ));
                }
                None if passed.len() >= NOT_WORTH_IT * (failed.len() + 1) => return Review::Useless,
                None => return Review::Fair,
            }
        }
    }
}

/// `pattern` with the fact of `witness` that leaves out most of `passed`, at least half, and keeps
/// nine in ten of `failed`: some of those may have had another bug.
fn narrower(
    pattern: &Pattern,
    witness: &Outline,
    passed: &[&Outline],
    failed: &[&Outline],
) -> Option<Pattern> {
    let with = |fact: Fact| Pattern(pattern.0.iter().cloned().chain([fact]).collect());
    let kept = |pattern: &Pattern, programs: &[&Outline]| {
        programs.iter().filter(|outline| pattern.matches(outline)).count()
    };
    let candidates = witness.facts(pattern.places(witness).next()?).into_iter().map(with);
    let sound = candidates.filter(|narrower| 10 * kept(narrower, failed) >= 9 * failed.len());
    let (left, best) =
        sound.map(|narrower| (kept(&narrower, passed), narrower)).min_by_key(|(left, _)| *left)?;
    (2 * left <= passed.len()).then_some(best)
}
