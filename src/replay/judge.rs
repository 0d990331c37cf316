//! Compares a result with the baseline's, or else with the record.

use super::line::{Grade, ReplayStatus};
use crate::{
    finding::{Finding, Row, Standing, difference, release_order},
    ir::Dialect,
    run::{Execution, Outcome, Signature},
    toolchain::ToolchainRecord,
};

/// What a program and its controls did on one toolchain.
pub(super) struct Showing {
    pub toolchain: ToolchainRecord,
    pub result: Execution,
    pub controls: Vec<Execution>,
}

/// One toolchain's results, and what they are compared with.
pub(super) struct Comparison<'a> {
    pub dialect: Dialect,
    pub finding: Option<&'a Finding>,
    pub now: &'a Showing,
    /// It may be `now` itself.
    pub baseline: Option<&'a Showing>,
}

impl Comparison<'_> {
    pub(crate) fn verdict(&self) -> (ReplayStatus, Grade) {
        let outcome = self.now.result.outcome;
        if outcome.is_failure() {
            return self.of_failure();
        }
        let earlier = self.earlier_failure();
        let in_question =
            self.finding.map(Finding::signature).or(earlier.clone().map(|(_, failure)| failure));
        if !in_question.map_or(outcome.passed(), |failure| rules_out(outcome, &failure)) {
            return (ReplayStatus::NoVerdict, Grade::Untested);
        }
        let is_fixed = earlier.is_some_and(|(then, failure)| {
            difference(then, &self.now.toolchain, self.dialect, &failure).is_none()
        });
        let change = match outcome {
            _ if is_fixed => ReplayStatus::Fixed,
            Outcome::Correct => ReplayStatus::Correct,
            _ => ReplayStatus::NoVerdict,
        };
        (change, Grade::Passed)
    }

    /// Why a correct result is no fix, where the family has the failure.
    pub(crate) fn caveat(&self) -> Option<String> {
        let now = &self.now.toolchain;
        let (then, failure) = self.earlier_failure().or_else(|| {
            let finding = self.finding.filter(|finding| !finding.would_show_on(now))?;
            Some((&finding.home()?.toolchain, finding.signature()))
        })?;
        let what = difference(then, now, self.dialect, &failure).filter(|_| then.family == now.family)?;
        Some(format!("the failure showed on {}, with {what}", then.name))
    }

    /// A program that does not apply to one of the two has not changed.
    pub(crate) fn departs_from_baseline(&self) -> bool {
        let outcome = self.now.result.outcome;
        self.baseline.is_some_and(|baseline| {
            baseline.result.outcome != outcome
                && ![baseline.result.outcome, outcome].contains(&Outcome::NotApplicable)
        })
    }

    pub(crate) fn control(&self, index: usize) -> Grade {
        let outcome = self.now.controls[index].outcome;
        let recorded = self.precedent().and_then(|row| row.controls.get(index).copied());
        match self.baseline.map(|baseline| baseline.controls[index].outcome) {
            _ if outcome.passed() => Grade::Passed,
            _ if !outcome.is_failure() => Grade::Untested,
            Some(before) if rules_out(before, &Signature::of_result(&self.now.controls[index])) => {
                Grade::Unexpected
            }
            before if [before, recorded].contains(&Some(outcome)) => Grade::Known,
            _ => Grade::Unexpected,
        }
    }

    fn of_failure(&self) -> (ReplayStatus, Grade) {
        let Showing { toolchain, result, .. } = self.now;
        let signature = Signature::of_result(result);
        let is_the_bug = self.is_the_bug(result);
        let known =
            (if is_the_bug { ReplayStatus::StillFails } else { ReplayStatus::FailsAnotherWay }, Grade::Known);
        let unexpected = |change| (change, Grade::Unexpected);
        if self.is_baseline() {
            return known;
        }
        if is_the_bug && self.finding.is_some_and(|finding| finding.is_marked_fixed_for(toolchain)) {
            return unexpected(ReplayStatus::FailsAgain);
        }
        match self.baseline.map(|baseline| &baseline.result) {
            Some(before) if rules_out(before.outcome, &signature) => {
                return unexpected(ReplayStatus::NewlyFails);
            }
            Some(before) if Signature::of_result(before) == signature => return known,
            _ => {}
        }
        if self.finding.is_none() {
            return match self.baseline.map(|baseline| baseline.result.outcome) {
                None | Some(Outcome::Environment | Outcome::HostFallback) => unexpected(ReplayStatus::Fails),
                Some(before) if before.executed() => unexpected(ReplayStatus::FailsAnotherWay),
                Some(_) => (ReplayStatus::FailsBeyondBaseline, Grade::Known),
            };
        }
        match self.precedent() {
            Some(row)
                if is_the_bug && row.toolchain.release != toolchain.release && self.a_later_one_has_it() =>
            {
                known
            }
            Some(row) if Signature::new(row.outcome, &row.message) != signature => {
                let is_other = row.outcome.is_failure() && !is_the_bug;
                unexpected(if is_other { ReplayStatus::FailsAnotherWay } else { ReplayStatus::NewlyFails })
            }
            Some(row) if row.standing == Standing::Incorrect => (ReplayStatus::StillFails, Grade::Known),
            Some(_) => (ReplayStatus::FailsAnotherWay, Grade::Known),
            None => {
                unexpected(if is_the_bug { ReplayStatus::NewlyFails } else { ReplayStatus::FailsAnotherWay })
            }
        }
    }

    /// Then a release that is tried for the first time shows only how old the bug is.
    fn a_later_one_has_it(&self) -> bool {
        let now = &self.now.toolchain;
        let mut affected = self.finding.into_iter().flat_map(|finding| finding.rows(Standing::Incorrect));
        affected.any(|Row { toolchain: then, .. }| {
            then.family == now.family && release_order(&then.release) > release_order(&now.release)
        })
    }

    fn is_baseline(&self) -> bool {
        self.baseline.is_some_and(|baseline| baseline.toolchain.name == self.now.toolchain.name)
    }

    /// Without a finding, any failure is the one in question.
    fn is_the_bug(&self, result: &Execution) -> bool {
        self.finding.is_none_or(|finding| finding.signature() == Signature::of_result(result))
    }

    /// Where the failure in question showed before. A later release does not count: this one may never
    /// have had it.
    fn earlier_failure(&self) -> Option<(&ToolchainRecord, Signature)> {
        let now = &self.now.toolchain;
        let order = |then: &ToolchainRecord| release_order(&then.release).cmp(&release_order(&now.release));
        match self.baseline.filter(|_| !self.is_baseline()) {
            Some(Showing { result, .. }) if result.outcome == Outcome::Correct => None,
            Some(Showing { toolchain, result, .. })
                if result.outcome.is_failure() && self.is_the_bug(result) =>
            {
                order(toolchain).is_le().then_some((toolchain, Signature::of_result(result)))
            }
            _ => {
                let row = self.precedent().filter(|row| row.standing == Standing::Incorrect)?;
                let then = &row.toolchain;
                let is_rebuilt = then.name == now.name && order(then).is_eq();
                (is_rebuilt || order(then).is_lt())
                    .then_some((then, Signature::new(row.outcome, &row.message)))
            }
        }
    }

    /// The row that says what to expect: one of the same circumstances if there is any, the toolchain's
    /// own before its family's, and the nearest release.
    fn precedent(&self) -> Option<&Row> {
        let (finding, now) = (self.finding?, &self.now.toolchain);
        let (release, failure) = (release_order(&now.release), finding.signature());
        let is_telling = |row: &&Row| {
            let then = &row.toolchain;
            // With other memory a run-time bug may never have shown.
            let is_alike = failure.shows_in_build() || then.memory == now.memory;
            row.standing.is_telling() && (then.name == now.name || (then.family == now.family && is_alike))
        };
        finding.matrix.iter().filter(is_telling).max_by_key(|row| {
            let then = &row.toolchain;
            let (theirs, is_own) = (release_order(&then.release), then.name == now.name);
            (
                difference(then, now, self.dialect, &failure).is_none() && theirs <= release,
                is_own,
                then.target == now.target,
                (theirs <= release).then_some(theirs),
                !is_own && row.standing == Standing::Incorrect,
            )
        })
    }
}

/// Whether `outcome` shows that `failure` is not there. A good build says nothing about a run.
pub(super) fn rules_out(outcome: Outcome, failure: &Signature) -> bool {
    outcome == Outcome::Correct || (outcome == Outcome::Compiled && failure.shows_in_build())
}
