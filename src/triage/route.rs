//! The cheapest way to see a failure: a toolchain of the same compiler, and a shortcut in its build.

use super::gate::Evidence;
use crate::{
    reduce::{Specimen, Stop, Workbench},
    run::{Outcome, Rig},
    toolchain::{LastStage, Shortcut, Target, Toolchain, ToolchainRecord},
};

/// Where and how candidates are built.
#[derive(Clone, Copy)]
pub(super) struct Route<'a> {
    pub(super) toolchain: &'a Toolchain,
    pub(super) shortcut: Shortcut,
    /// Whether candidates may share an executable.
    pub(super) batches: bool,
}

impl<'a> Route<'a> {
    /// Just as the failure was seen.
    pub(super) fn direct(toolchain: &'a Toolchain) -> Self {
        Self { toolchain, shortcut: Shortcut::default(), batches: false }
    }

    /// Itself with batches, where they pay. A compiler stops at its first crash, so each failing member costs a build.
    pub(super) fn batching_for(self, outcome: Outcome) -> Self {
        let is_dear = self.toolchain.target.is_gpu() && self.shortcut.stage == LastStage::Link;
        Self {
            batches: outcome.executed()
                || outcome == Outcome::Rejected
                || (outcome == Outcome::Ice && is_dear),
            ..self
        }
    }

    pub(super) fn is_direct_to(&self, home: &Toolchain) -> bool {
        self.toolchain.name == home.name && self.shortcut == Shortcut::default() && !self.batches
    }

    /// The circumstances for a failure like that of `evidence`.
    pub(super) fn rig(&self, bench: &Workbench<'a>, evidence: &Evidence) -> Rig<'a> {
        Rig { shortcut: self.shortcut, ..Rig::watching_for(bench.runner, self.toolchain, evidence.stage()) }
    }

    /// The first of the ways that cost less than `home`'s on which `specimen` fails as it did there.
    pub(super) fn cheapest(
        bench: &Workbench<'a>,
        home: &'a Toolchain,
        specimen: &Specimen,
        evidence: &Evidence,
    ) -> Result<Self, Stop> {
        let outcome = evidence.stage();
        // Timing decides these, and any change disturbs it.
        if evidence.reproduction.is_flaky() || outcome == Outcome::CompileTimeout {
            return Ok(Self::direct(home));
        }
        for route in Self::candidates(bench, home, specimen, outcome) {
            let rig = Rig { run_limit: Some(route.toolchain.limits().run / 4), ..route.rig(bench, evidence) };
            if specimen.shows(&evidence.failure, &rig.repeat(&specimen.sample).next()?) {
                return Ok(route);
            }
        }
        Ok(Self::direct(home).batching_for(outcome))
    }

    fn candidates(
        bench: &Workbench<'a>,
        home: &'a Toolchain,
        specimen: &Specimen,
        outcome: Outcome,
    ) -> Vec<Self> {
        let (dialect, record) = (specimen.sample.dialect, home.record());
        // A run needs the device's separate memory, and the host is enough for a front end.
        let cheaper = if outcome.executed() && home.target.is_gpu() { Target::Cpu } else { Target::Host };
        let is_sibling = |other: &&Toolchain| {
            let command = |record: &ToolchainRecord| Some(record.compilers.get(&dialect)?.command.clone());
            other.target == cheaper
                && home.target > cheaper
                && other.can_run()
                && (home.target.is_gpu() || !outcome.executed())
                && command(&other.record()) == command(&record)
        };
        let stages: &[LastStage] = match outcome {
            Outcome::Ice | Outcome::Rejected => &[LastStage::Syntax, LastStage::Compile, LastStage::Link],
            _ => &[LastStage::Link],
        };
        let sibling = bench.toolchains.iter().find(is_sibling);
        let mut routes = Vec::new();
        for toolchain in sibling.into_iter().chain([home]) {
            // The front end is the same for every target, and a link for the host has nothing to add.
            let is_new = |stage: &&LastStage| match stage {
                LastStage::Syntax => sibling.is_none() || toolchain.name != home.name,
                LastStage::Compile => true,
                LastStage::Link => toolchain.name == home.name || outcome.executed(),
            };
            for (is_unoptimised, &stage) in [true, false]
                .into_iter()
                .flat_map(|level| stages.iter().filter(is_new).map(move |stage| (level, stage)))
            {
                let shortcut = Shortcut { stage, is_unoptimised: is_unoptimised && toolchain.optimises() };
                let is_repeated = !is_unoptimised && (stage == LastStage::Syntax || !toolchain.optimises());
                let route = Self { toolchain, shortcut, batches: false };
                if !is_repeated && !route.is_direct_to(home) && toolchain.shortcut_flags(shortcut).is_some() {
                    routes.push(route.batching_for(outcome));
                }
            }
        }
        routes
    }
}
