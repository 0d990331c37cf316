//! Learns why a toolchain refused a case, by taking its features out one at a time. A refusal comes
//! from the front end, so the tries that change nothing are quick.

use std::cmp::Reverse;

use super::{
    Support,
    knowledge::{Fault, Lesson},
    memo::lock,
    sample::{features_of, removable},
};
use crate::{
    base::process::Cancelled,
    edit,
    grammar::Feature,
    oracle::Checked,
    probe::Combination,
    run::{Execution, Launch, Outcome, Request, Runner, Signature},
};

/// The most ingredients of a combination that are looked for; each costs a whole build.
const INGREDIENTS: usize = 3;
/// How many of a case's features are taken out in turn.
const SUSPECTS: usize = 12;
/// After this many studies of one message that taught nothing, it is left alone.
const PATIENCE: usize = 3;

impl Support<'_> {
    /// One more feature to take out of a case that was refused, or `None` if nothing helps.
    pub fn explain(
        &self,
        runner: &Runner,
        case: &Checked,
        execution: &Execution,
    ) -> Result<Option<String>, Cancelled> {
        if !execution.outcome.is_refusal() {
            return Ok(None);
        }
        if let Some(feature) = self.recall(case, execution) {
            return Ok(Some(feature));
        }
        // A probe is cached for good, so the unclaimed features are tried by theirs, likeliest first.
        let dialect = case.program().dialect;
        for feature in
            self.suspects(case, execution).into_iter().filter(|feature| !self.claims(dialect, feature))
        {
            self.probe(runner, dialect, &[feature])?;
            if let Some(lacking) = self.lacks(case).into_iter().next() {
                return Ok(Some(lacking));
            }
        }
        // The given message may have an excuse before it, which differs from case to case.
        let refusal = self.try_case(runner, case, false)?;
        if !refusal.outcome.is_refusal() {
            return Ok(None);
        }
        let slot = self.studying.slot(&(dialect, Signature::of_result(&refusal).text));
        let mut fruitless = slot.lock();
        let mut feature = self.recall(case, &refusal);
        if feature.is_none() && fruitless.unwrap_or(0) < PATIENCE {
            feature = self.study(runner, case, &refusal)?;
            *fruitless.get_or_insert(0) += usize::from(feature.is_none());
        }
        Ok(feature)
    }

    fn try_case(&self, runner: &Runner, case: &Checked, compile_only: bool) -> Result<Execution, Cancelled> {
        let request = Request { compile_only, in_series: true, ..Request::for_case(case) };
        runner.run(self.toolchain, &request, &Launch::expecting(case.expected()))
    }

    /// An answer from what is known already.
    fn recall(&self, case: &Checked, refusal: &Execution) -> Option<String> {
        if let Some(feature) = self.lacks(case).into_iter().next() {
            return Some(feature);
        }
        let (dialect, present) = (case.program().dialect, features_of(self.catalog, case));
        let said = Signature::of_result(refusal).text;
        let fits = |lesson: &&Lesson| {
            let Combination { features, outcome, message, .. } = &lesson.combination;
            lesson.combination.dialect == dialect
                && features.iter().all(|feature| present.contains(feature))
                && said.ends_with(&Signature::new(*outcome, message).text)
        };
        let knowledge = lock(&self.knowledge);
        let Lesson { combination, fault } = knowledge.lessons.iter().find(fits)?;
        self.hand_on(dialect, &combination.features.join("+"), fault.as_ref());
        combination.features.first().cloned()
    }

    fn study(
        &self,
        runner: &Runner,
        case: &Checked,
        refusal: &Execution,
    ) -> Result<Option<String>, Cancelled> {
        let (dialect, signature) = (case.program().dialect, Signature::of_result(refusal));
        let mut cures: Vec<(&Feature, usize)> = Vec::new();
        for feature in self.suspects(case, refusal).into_iter().take(SUSPECTS) {
            let Some(variant) = edit::without(case, self.catalog, &feature.name) else { continue };
            let result = self.try_case(runner, &variant, refusal.run_time.is_zero())?;
            if result.outcome == Outcome::Environment {
                return Ok(None);
            } else if Signature::of_result(&result) == signature {
                continue;
            }
            self.probe(runner, dialect, &[feature])?;
            if lock(&self.knowledge).lacks(dialect, &feature.name) {
                return Ok(Some(feature.name.clone()));
            }
            cures.push((feature, features_of(self.catalog, &variant).len()));
            if cures.len() == INGREDIENTS {
                break;
            }
        }
        cures.sort_by_key(|&(_, features_left)| Reverse(features_left));
        if runner.vouch(self.toolchain, refusal.clone())?.outcome == Outcome::Environment {
            return Ok(None);
        }
        let is_claimed = cures.iter().all(|(feature, _)| self.claims(dialect, feature));
        let features: Vec<String> = cures.iter().map(|(feature, _)| feature.name.clone()).collect();
        let Some(first) = features.first().cloned() else { return Ok(None) };
        let fault = Fault::of(case, refusal).filter(|_| is_claimed);
        self.hand_on(dialect, &features.join("+"), fault.as_ref());
        let outcome = if is_claimed { refusal.outcome } else { Outcome::Unsupported };
        let combination = Combination { dialect, features, outcome, message: refusal.message.clone() };
        self.remember(runner, |knowledge| knowledge.lessons.push(Lesson { combination, fault }));
        Ok(Some(first))
    }

    /// A case's features, the likeliest causes first: those that the message names, unclaimed ones, new ones.
    fn suspects(&self, case: &Checked, refusal: &Execution) -> Vec<&Feature> {
        let dialect = case.program().dialect;
        // A compiler's own message comes after any excuse, and its log quotes the line at fault.
        let own = refusal.message.rsplit("; ").next().unwrap_or_default();
        let said = [own.to_lowercase(), refusal.log.to_lowercase()];
        let unnamed_in = |feature: &Feature, text: &String| {
            let words = feature.name.rsplit('.').next().unwrap_or_default().split('-');
            let words: Vec<bool> = words.map(|word| word.len() > 2 && text.contains(word)).collect();
            (!words.contains(&true), words.contains(&false))
        };
        let mut suspects = removable(self.catalog, case);
        suspects.sort_by_cached_key(|feature| {
            (
                said.each_ref().map(|text| unnamed_in(feature, text)),
                self.claims(dialect, feature),
                Reverse(feature.since(dialect)),
            )
        });
        suspects
    }
}
