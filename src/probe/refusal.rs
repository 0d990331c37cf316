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
    edit,
    grammar::Feature,
    oracle::Checked,
    process::Cancelled,
    run::{Execution, Launch, Request, Runner, Signature},
    store::{Combination, Outcome},
};

/// The most ingredients of a combination that are looked for; each costs a whole build.
const INGREDIENTS: usize = 3;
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
        if let Some(feature) = self.recall(runner, case, execution)? {
            return Ok(Some(feature));
        }
        // The given message may have an excuse before it, which differs from case to case.
        let refusal = self.try_case(runner, case, false)?;
        if !refusal.outcome.is_refusal() {
            return Ok(None);
        }
        let slot = self.studying.slot(&(case.program().dialect, Signature::of_result(&refusal).text));
        let mut fruitless = slot.lock();
        let mut feature = self.recall(runner, case, &refusal)?;
        if feature.is_none() && fruitless.unwrap_or(0) < PATIENCE {
            feature = self.study(runner, case, &refusal)?;
            *fruitless.get_or_insert(0) += usize::from(feature.is_none());
        }
        Ok(feature)
    }

    fn try_case(&self, runner: &Runner, case: &Checked, compile_only: bool) -> Result<Execution, Cancelled> {
        let request = Request { compile_only, ..Request::for_case(case) };
        runner.run(self.toolchain, &request, &Launch::expecting(case.expected()))
    }

    /// An answer from what is known already.
    fn recall(
        &self,
        runner: &Runner,
        case: &Checked,
        refusal: &Execution,
    ) -> Result<Option<String>, Cancelled> {
        let can_go = |name: &String| edit::without(case, self.catalog, name).is_some();
        if let Some(feature) = self.lacks(runner, case)?.into_iter().find(can_go) {
            return Ok(Some(feature));
        }
        let (dialect, present) = (case.program().dialect, features_of(self.catalog, case));
        let said = Signature::of_result(refusal).text;
        let fits = |lesson: &&Lesson| {
            let Combination { features, outcome, message, .. } = &lesson.combination;
            lesson.combination.dialect == dialect
                && features.iter().all(|feature| present.contains(feature))
                && said.ends_with(&Signature::new(*outcome, message).text)
        };
        let lessons: Vec<Lesson> = lock(&self.knowledge).lessons.iter().filter(fits).cloned().collect();
        Ok(lessons.into_iter().find_map(|Lesson { combination, fault }| {
            self.hand_on(dialect, &combination.features.join("+"), fault.as_ref());
            combination.features.into_iter().find(can_go)
        }))
    }

    fn study(
        &self,
        runner: &Runner,
        case: &Checked,
        refusal: &Execution,
    ) -> Result<Option<String>, Cancelled> {
        let (dialect, signature) = (case.program().dialect, Signature::of_result(refusal));
        let mut cures: Vec<(&Feature, usize)> = Vec::new();
        for feature in self.suspects(case, refusal) {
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
        let said = refusal.message.to_lowercase();
        let is_named = |feature: &Feature| {
            let mut words = feature.name.split(|c: char| !c.is_alphanumeric() && c != '_');
            words.any(|word| word.len() > 3 && said.contains(word))
        };
        let mut suspects = removable(self.catalog, case);
        suspects.sort_by_key(|feature| {
            (!is_named(feature), self.claims(dialect, feature), Reverse(feature.since(dialect)))
        });
        suspects
    }
}
