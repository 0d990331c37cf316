//! Tells a feature that a compiler lacks from a bug in one that it has.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use super::minimise::Reduced;
use crate::{
    generate::{CaseId, generate},
    grammar::Feature,
    hazard::{Hazard, HazardKind, Outline},
    ir::{LoopForm, Program, Stmt, StmtKind},
    oracle::Checked,
    reduce::{Stop, Subject},
    run::{Outcome, Sample, Signature},
    toolchain::Toolchain,
};

/// How many other uses of a feature must be refused alike.
const USES: usize = 5;
/// How many are tried. The rest may be refused for something else.
const TRIES: usize = 12;
/// How many seeds are searched for them.
const SEEDS: u64 = 1000;

/// The name of a run-time routine. A refusal that names one that the program calls does not know it.
static ROUTINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b(acc|omp)_[a-z_]+[a-z]").expect("valid"));

impl<S: Subject> Reduced<'_, S> {
    /// Why it shows no bug, but something that `toolchain` lacks or does not claim. Its `hazards` then say so too.
    pub(super) fn lack(&self, hazards: &mut [Hazard], toolchain: &Toolchain) -> Result<Option<String>, Stop> {
        let (subject, catalog, result) =
            (self.judge.reducer.subject, self.judge.reducer.bench.catalog, &self.evidence.result);
        let (sample, tree) = (subject.sample(&self.program), subject.tree(&self.program));
        let excuse = sample.needs.excuse(sample.dialect, toolchain, result.outcome).map(|(_, reason)| reason);
        let mut reason =
            excuse.or_else(|| (result.outcome == Outcome::Unsupported).then(|| result.message.clone()));
        if let Some((tree, hazard)) = tree.zip(hazards.first()).filter(|_| self.evidence.stage().is_refusal())
        {
            let suspects = hazard.pattern.terms().into_iter().filter_map(|term| catalog.feature(term));
            let is_suspect = |feature: &&Feature| {
                !feature.essential && (feature.is_spelt_by_directives() || reason.is_some())
            };
            for feature in Vec::from_iter(suspects.filter(is_suspect)) {
                if self.is_always_refused(feature, tree)? {
                    hazards.iter_mut().for_each(|hazard| *hazard = hazard.of_missing(&feature.name, catalog));
                    reason.get_or_insert(format!("the compiler refuses every use of {}", feature.name));
                    break;
                }
            }
            if let Some(routine) = ROUTINE.find_iter(&result.message).find(|routine| {
                sample.sources.iter().any(|file| file.text.contains_str(format!("{}(", routine.as_str())))
            }) {
                reason.get_or_insert(format!("the compiler does not have {}", routine.as_str()));
            }
            if is_bare_construct(tree.program()) {
                reason.get_or_insert(
                    "the compiler refuses this construct however plainly it is used".to_owned(),
                );
            }
        }
        let bugs = hazards.iter_mut().filter(|hazard| reason.is_some() && hazard.kind == HazardKind::Bug);
        bugs.for_each(|hazard| hazard.kind = HazardKind::Missing);
        Ok(reason)
    }

    /// Whether generated cases that have nothing in common with `tree` but this feature are all refused as it is.
    fn is_always_refused(&self, feature: &Feature, tree: &Checked) -> Result<bool, Stop> {
        let (bench, dialect) = (self.judge.reducer.bench, tree.program().dialect);
        let catalog = bench.catalog;
        let Some(stratum) = catalog.densest_stratum(feature, dialect) else { return Ok(false) };
        let case = |seed| generate(catalog, &CaseId { stratum: stratum.name.clone(), dialect, seed }).ok();
        let seeds = (1..=SEEDS).take_while(|_| !bench.runner.cancel().is_cancelled());
        // A case with many uses would most likely have the one that a bug needs.
        let count = |case: &Checked| Outline::of(case, catalog).count(&feature.name);
        let few = 1..=2 * count(tree);
        let uses = seeds.filter_map(case).filter(|case| few.contains(&count(case)));
        let (rig, mut refusals) = (self.judge.route.rig(bench, &self.evidence), 0);
        for case in uses.take(TRIES) {
            let result = rig.repeat(&Sample::generated(catalog, &case)).next()?.unless_outage()?;
            refusals += usize::from(Signature::of_result(&result) == self.evidence.failure.signature);
            if result.outcome.passed() || refusals == USES {
                break;
            }
        }
        Ok(refusals == USES)
    }
}

/// Whether it is one directive without clauses, around nothing but the plain loop that it may need.
fn is_bare_construct(program: &Program) -> bool {
    let is_plain_loop = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Loop(inner) if inner.step == 1 && inner.form == LoopForm::Plain && inner.body.is_empty());
    let [Stmt { kind: StmtKind::Construct { directive, body }, .. }] = &program.body[..] else {
        return false;
    };
    directive.clauses.is_empty() && body.iter().all(is_plain_loop) && program.vars.len() == body.len()
}
