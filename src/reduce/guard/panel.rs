//! What each toolchain does with an original.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use super::{
    super::Workbench,
    inspection::{Inspection, Method},
};
use crate::{
    base::process::{Cancelled, side_by_side},
    run::{Execution, Launch, Outcome, REPRODUCER, Sample},
    source,
    toolchain::Toolchain,
};

/// How often the toolchain in question runs the original at most, so that a rare failure shows, and for how long.
const OWN_RUNS: (usize, Duration) = (21, Duration::from_secs(2));

/// One toolchain's result.
pub(super) struct Deposition<'a> {
    pub(super) toolchain: &'a Toolchain,
    pub(super) result: Execution,
}

/// A program before all toolchains, each of which may be the one in question in turn.
pub(crate) struct Panel<'a> {
    pub(in crate::reduce) bench: Workbench<'a>,
    /// Its leeway grows with what host builds show.
    pub(super) sample: Sample,
    /// By toolchain and flags.
    results: HashMap<(&'a str, Vec<String>), Execution>,
}

impl<'a> Panel<'a> {
    pub(crate) fn new(bench: &Workbench<'a>, sample: Sample) -> Self {
        Self { bench: *bench, sample: sample.named(REPRODUCER), results: HashMap::new() }
    }

    /// The different results on `own`, of which a failure is the only one. No output is compared.
    pub(super) fn own_runs(&self, own: &Toolchain) -> Result<Vec<Execution>, Cancelled> {
        let build = self.bench.runner.build(own, &self.sample.request())?;
        let (began, launch) = (Instant::now(), Launch { expected: None, ..self.sample.launch() });
        let mut runs: Vec<Execution> = Vec::new();
        for _ in (0..OWN_RUNS.0).take_while(|run| *run == 0 || began.elapsed() < OWN_RUNS.1) {
            let result = build.run(&launch)?;
            if result.outcome != Outcome::Correct {
                return Ok(vec![result]);
            } else if runs.iter().all(|run| run.stdout != result.stdout) {
                runs.push(result);
            }
        }
        Ok(runs)
    }

    /// The results of the other toolchains. An option of `sample` that one of them does not know becomes one of
    /// `own`'s family alone, and is among those returned.
    pub(super) fn others(
        &mut self,
        own: &Toolchain,
        sample: &mut Sample,
    ) -> Result<(Vec<Deposition<'a>>, Vec<String>), Cancelled> {
        let mut moved = Vec::new();
        loop {
            let others = self.ask(own, sample)?;
            let refusals = others.iter().filter(|other| other.toolchain.family != own.family);
            let refusals =
                Vec::from_iter(refusals.map(|other| &other.result).filter(|result| !result.outcome.passed()));
            let (unknown, known): (Vec<_>, Vec<_>) = source::options(&sample.flags)
                .partition(|option| refusals.iter().any(|result| result.refuses_option(&option[0])));
            if unknown.is_empty() {
                return Ok((others, moved));
            }
            let (unknown, known) = (unknown.concat(), known.concat());
            let flags_for = &mut sample.usage.get_or_insert_default().flags_for;
            flags_for.entry(own.family.clone()).or_default().splice(..0, unknown.clone());
            sample.flags = known;
            moved.extend(unknown);
        }
    }

    fn ask(&mut self, own: &Toolchain, sample: &Sample) -> Result<Vec<Deposition<'a>>, Cancelled> {
        let (request, Workbench { runner, toolchains, .. }) = (sample.request(), self.bench);
        let key = |toolchain: &'a Toolchain| (toolchain.name.as_str(), request.flags_on(&toolchain.family));
        let is_other =
            |other: &&Toolchain| other.name != own.name && other.builds(sample.dialect, sample.frontend());
        let others = Vec::from_iter(toolchains.iter().filter(is_other));
        let new =
            Vec::from_iter(others.iter().copied().filter(|other| !self.results.contains_key(&key(other))));
        let run =
            |other: &&'a Toolchain| Inspection::new(Method::Reference, other, Vec::new()).run(runner, sample);
        for (other, result) in new.iter().zip(side_by_side(&new, run)) {
            self.results.insert(key(other), result?);
        }
        let deposition = |toolchain| Deposition { toolchain, result: self.results[&key(toolchain)].clone() };
        Ok(others.into_iter().map(deposition).collect())
    }
}
