//! What a written program should print, and which of its lines can be held against a toolchain.

use std::collections::BTreeSet;

use super::{
    hosts::HostBuilds,
    inspection::{Inspection, plain_run},
    panel::Deposition,
    unsteady::changing_forms,
};
use crate::{
    base::process::Cancelled,
    run::{Execution, Outcome, Runner, Sample, name_forms},
    toolchain::{Memory, Toolchain},
};

/// Whether `other` gives a program the same view of memory as `own`, or a stricter one.
pub(super) fn is_peer(own: &Toolchain, other: &Toolchain) -> bool {
    match (own.memory, other.memory) {
        (Memory::Shared | Memory::Unified, Memory::Shared | Memory::Unified)
        | (Memory::Managed, Memory::Separate) => true,
        (own, other) => own == other,
    }
}

pub(super) fn shares_memory(toolchain: &Toolchain) -> bool {
    matches!(toolchain.memory, Memory::Shared | Memory::Unified)
}

/// The results from which an expected output is worked out.
pub(super) struct Outputs<'o, 'a> {
    pub(super) runner: &'o Runner,
    pub(super) own: &'a Toolchain,
    pub(super) runs: &'o [Execution],
    pub(super) others: &'o [Deposition<'a>],
}

/// What became of the search for an expected output.
#[derive(Default)]
pub(super) struct Expectation<'a> {
    /// Whose it is, such as `gcc-12-host`, unless it was given.
    pub(super) source: Option<String>,
    /// A difference that nothing decides, in words.
    pub(super) disagreement: Option<String>,
    /// A check that the failing compiler has the same idea of the program, where only other families vouch for that.
    pub(super) plain: Option<Inspection<'a>>,
}

impl<'o, 'a> Outputs<'o, 'a> {
    /// The others that ran it to its end, and whose output says something about `own`'s.
    pub(super) fn comparable(&self) -> impl Iterator<Item = &'o Deposition<'a>> {
        let own = self.own;
        self.others.iter().filter(move |other| {
            other.result.outcome == Outcome::Correct
                && (is_peer(own, other.toolchain) || shares_memory(other.toolchain))
        })
    }

    fn has_ended_well(&self) -> bool {
        self.runs[0].outcome == Outcome::Correct
    }

    fn always_prints(&self, sample: &Sample, output: &str) -> bool {
        self.has_ended_well() && self.runs.iter().all(|run| sample.compare(output, &run.stdout).is_none())
    }

    /// Says that it prints what it should, if that is plain without a closer look.
    pub(super) fn agreement(&self, sample: &Sample) -> Option<String> {
        if let Some(expected) = &sample.expected {
            return self.always_prints(sample, expected).then(|| self.in_words(sample, expected, None));
        }
        let agrees = |other: &&Deposition<'_>| self.always_prints(sample, &other.result.stdout);
        let is_witness = |other: &&Deposition<'_>| {
            other.toolchain.family != self.own.family && is_peer(self.own, other.toolchain)
        };
        let unanimous = || {
            let other = self.comparable().min_by_key(|other| other.toolchain.family == self.own.family);
            // A compiler's other target shares its mistakes.
            other.filter(|other| {
                other.toolchain.family != self.own.family && self.comparable().all(|other| agrees(&other))
            })
        };
        let other = self.comparable().filter(is_witness).find(agrees).or_else(unanimous)?;
        Some(self.in_words(sample, &other.result.stdout, Some(&other.toolchain.name)))
    }

    /// For runs that agree with `expected`, which is `source`'s or was given.
    pub(super) fn in_words(&self, sample: &Sample, expected: &str, source: Option<&str>) -> String {
        let (leeway, own) = (sample.leeway(), &self.runs[0].stdout);
        let whose = source.map_or("the expected output".to_owned(), |source| format!("that of {source}"));
        let verdict = match leeway.rounding(expected, own) {
            _ if source.is_some() && own.trim().is_empty() => {
                "it runs to its end and prints nothing".to_owned()
            }
            _ if !own.trim().is_empty() && !leeway.counts_any(own) => {
                "nothing was compared, as no line of its output counts".to_owned()
            }
            Some(slight) if leeway.tolerance.is_some() => {
                format!("its output is within the tolerance of {whose}: {slight}")
            }
            Some(slight) => format!("its output differs only by rounding from {whose}: {slight}"),
            None if source.is_none() => Outcome::Correct.to_string(),
            None => format!("its output is {whose}"),
        };
        match leeway.trimmed_to([expected, own]).left_out {
            forms if forms.is_empty() => verdict,
            forms => format!("{verdict}; lines like {} are left out", name_forms(&forms)),
        }
    }

    /// Gives `sample` an expected output if it has none, and leaves out the lines for which nothing speaks.
    pub(super) fn settle(
        &self,
        hosts: &HostBuilds<'a>,
        sample: &mut Sample,
    ) -> Result<Expectation<'a>, Cancelled> {
        let (given, own) = (sample.expected.clone(), self.own);
        let model = given.as_deref().or(hosts.output());
        let distance = |other: &Deposition<'_>| {
            model.map_or(0, |model| sample.leeway().differing_forms(model, &other.result.stdout).len())
        };
        let best = self.comparable().min_by_key(|other| {
            let is_stranger = !is_peer(own, other.toolchain);
            (
                // One that prints the same raises no question, and a failure of another kind needs only a peer.
                given.is_none() && self.always_prints(sample, &other.result.stdout),
                !self.has_ended_well() && is_stranger,
                distance(other),
                is_stranger,
                other.toolchain.family == own.family,
                other.toolchain.target.is_gpu(),
            )
        });
        // What changes on a toolchain that is wrong itself may be the very failure.
        if let Some(best) =
            best.filter(|best| distance(best) == 0 || hosts.output().is_none() || !self.has_ended_well())
        {
            let changing = changing_forms(self.runner, best.toolchain, sample)?;
            sample.leeway_mut().left_out.extend(changing);
        }
        if let Some(given) = given {
            // These are more than was asked for, and none can be a wrong value of what was.
            let leeway = sample.leeway_mut();
            let changing =
                self.runs.iter().flat_map(|run| leeway.differing_forms(&self.runs[0].stdout, &run.stdout));
            let further = &BTreeSet::from_iter(changing) - &leeway.forms(&given);
            leeway.left_out.extend(further);
            return Ok(Expectation::default());
        }
        let best = best.filter(|best| {
            let host_objects = hosts.output().is_some_and(|host| !self.always_prints(sample, host));
            !(host_objects && self.always_prints(sample, &best.result.stdout))
        });
        let (source, expected) = match (best, hosts.run.as_ref().zip(hosts.output())) {
            (Some(best), _) => (best.toolchain.name.clone(), &*best.result.stdout),
            (None, Some(((host, _), output))) => (format!("{} with the directives off", host.name), output),
            (None, None) => return Ok(Expectation::default()),
        };
        sample.expected = Some(expected.to_owned());
        let mut expectation = Expectation { source: Some(source), ..Expectation::default() };
        if self.has_ended_well() && !self.always_prints(sample, expected) {
            self.keep_what_is_backed(hosts, sample, expected, &mut expectation)?;
        }
        Ok(expectation)
    }

    /// One toolchain's word is no better than another's. A line counts if a second family or the host build has it too,
    /// and if the compiler in question does without the directives: or else it may be a random number, say.
    fn keep_what_is_backed(
        &self,
        hosts: &HostBuilds<'a>,
        sample: &mut Sample,
        expected: &str,
        expectation: &mut Expectation<'a>,
    ) -> Result<(), Cancelled> {
        let difference = self.runs.iter().find_map(|run| sample.compare(expected, &run.stdout));
        let backers =
            self.comparable().filter(|other| sample.compare(expected, &other.result.stdout).is_none());
        let mut families = BTreeSet::from_iter(backers.map(|other| &other.toolchain.family));
        let mut reason = "nothing shows which is right";
        if families.len() < 2 {
            if hosts.output().is_some_and(|host| self.always_prints(sample, host)) {
                reason = "a host build with the directives off sides with this one";
            }
            let host = hosts.output().unwrap_or(&self.runs[0].stdout);
            sample.leeway_mut().leave_out(expected, host);
            families.extend(hosts.run.as_ref().map(|(host, _)| &host.family));
        }
        if !families.contains(&self.own.family)
            && !self.always_prints(sample, expected)
            && let Some((check, result)) = plain_run(self.runner, self.own, sample)?
            && result.outcome == Outcome::Correct
        {
            sample.leeway_mut().leave_out(expected, &result.stdout);
            expectation.plain = Some(check);
            reason = "they do so even with the directives off";
        }
        let source = expectation.source.as_deref().unwrap_or_default();
        expectation.disagreement =
            difference.filter(|_| self.always_prints(sample, expected)).map(|difference| {
                format!(
                    "the compilers disagree, and {reason}: it prints `{}` where {source} prints `{}`",
                    difference.observed, difference.expected
                )
            });
        Ok(())
    }
}
