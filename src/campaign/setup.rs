//! What a campaign is given.

use std::{num::NonZeroUsize, ops::RangeInclusive, path::PathBuf, time::Instant};

use super::Lineup;
use crate::{grammar::Catalog, ir::Dialect, journal::Shard, known::Homes, run::Runner, toolchain::Toolchain};

/// What to run, for how long, and where the results go.
#[derive(Clone, Debug)]
pub(crate) struct CampaignOptions {
    /// The strata's names, each with its weight. None stands for the usual ones, or for those of `like`.
    pub strata: Vec<(String, u32)>,
    /// None stands for all that a toolchain has.
    pub dialects: Vec<Dialect>,
    /// Without them, seeds go from 1 upward.
    pub seeds: Option<RangeInclusive<u64>>,
    /// Whether only time ends it.
    pub is_endless: bool,
    /// Runs only the cases of the campaign in this folder.
    pub like: Option<PathBuf>,
    /// The part to run.
    pub shard: Shard,
    /// The cases in one executable; without it, as many as suit each toolchain.
    pub batch: Option<NonZeroUsize>,
    /// When to stop.
    pub deadline: Option<Instant>,
    /// Whether failures go to triage.
    pub reduces: bool,
    /// Where hazards come from and go to.
    pub homes: Homes,
    /// The campaign's folder.
    pub out: PathBuf,
}

/// A campaign, ready to begin or continue.
pub(crate) struct Campaign {
    /// Builds and runs its programs. Cancelling it stops the campaign cleanly.
    pub runner: Runner,
    /// Its grammars and strata.
    pub catalog: Catalog,
    /// The toolchains that run its cases.
    pub lineup: Lineup,
    /// The toolchains that run every finding: those without their levels, and any others.
    pub matrix: Vec<Toolchain>,
    /// What it runs.
    pub options: CampaignOptions,
}

impl Campaign {
    /// Whether a stratum's cases follow the bugs that are known here. Under `like` they are given.
    pub(super) fn is_steered(&self, stratum: &str) -> bool {
        self.options.like.is_none() && self.catalog.stratum(stratum).is_ok_and(|stratum| stratum.is_steered)
    }

    /// How many threads take jobs. One that waits for a GPU or a stuck program needs no core, so
    /// there are more threads than cores.
    pub(super) fn workers(&self) -> usize {
        let on_gpus = |toolchain: &Toolchain| toolchain.runs_per_gpu() * toolchain.gpu_count().max(1);
        let with_gpus = self.lineup.toolchains.iter().filter(|t| t.target.is_gpu() && t.can_run());
        self.runner.jobs() + with_gpus.map(on_gpus).fold(self.runner.jobs(), usize::max)
    }
}
