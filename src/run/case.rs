//! One generated program, alone.

use std::time::Duration;

use super::{Build, Company, Execution, Launch, Request, Runner, patience::Stake};
use crate::{
    base::process::Cancelled,
    emit,
    grammar::Catalog,
    ir::Trait,
    oracle::Checked,
    run::{Needs, Outcome},
    toolchain::Toolchain,
};

/// No program is taken to hang sooner.
const SHORTEST_WAIT: Duration = Duration::from_secs(3);

/// The result of a case that has no defined one on this toolchain, and is not worth building.
pub(crate) fn not_applicable(toolchain: &Toolchain, catalog: &Catalog, case: &Checked) -> Option<Execution> {
    let dialect = case.program().dialect;
    Execution::without_driver(toolchain, dialect, case.source_kind().frontend()).or_else(|| {
        let needs = Needs::of(catalog, case.program(), case.traits());
        needs
            .excuse(dialect, toolchain, Outcome::Correct)
            .map(|(outcome, reason)| Execution::new(outcome, reason))
    })
}

impl Execution {
    /// A refusal of what the compiler does not claim is `unsupported`. Other failures stay as they
    /// are, because only reduction can show whether the unclaimed feature has a part in them.
    pub(crate) fn with_refusal_excused(
        self,
        toolchain: &Toolchain,
        catalog: &Catalog,
        case: &Checked,
    ) -> Self {
        if !self.outcome.is_refusal() && self.outcome != Outcome::HostFallback {
            return self;
        }
        self.excused(&Needs::of(catalog, case.program(), case.traits()), case.program().dialect, toolchain)
    }
}

impl Request {
    /// The build of a case alone: exactly what `gen` writes.
    pub fn for_case(case: &Checked) -> Self {
        Self::new(case.program().dialect, emit::standalone(case))
    }
}

impl Runner {
    /// Builds and runs one case alone.
    pub fn run_case(
        &self,
        toolchain: &Toolchain,
        catalog: &Catalog,
        case: &Checked,
    ) -> Result<Execution, Cancelled> {
        self.vouch(toolchain, self.run_case_in_series(toolchain, catalog, case, Company::UnlessLate)?)
    }

    pub(super) fn run_case_in_series(
        &self,
        toolchain: &Toolchain,
        catalog: &Catalog,
        case: &Checked,
        company: Company,
    ) -> Result<Execution, Cancelled> {
        if let Some(execution) = not_applicable(toolchain, catalog, case) {
            return Ok(execution);
        }
        let mut limit = run_limits(toolchain, &[case]).alone;
        if company == Company::Unwelcome && toolchain.shares_gpus() && !case.traits().contains(&Trait::Large)
        {
            limit = limit.min(hang_wait(toolchain));
        }
        let launch = Launch { limit: Some(limit), company, ..Launch::expecting(case.expected()) };
        let (build, _) = self.build_cases(toolchain, Request::for_case(case), Stake::Verdict)?;
        Ok(build.run(&launch)?.with_refusal_excused(toolchain, catalog, case))
    }

    /// Builds generated cases within the time that such builds take, and says how long that was.
    pub(super) fn build_cases<'a>(
        &self,
        toolchain: &'a Toolchain,
        request: Request,
        stake: Stake,
    ) -> Result<(Build<'a>, Duration), Cancelled> {
        let limit = self.patience.limit(toolchain, &request, stake);
        let request = Request { limit: Some(limit), in_series: true, ..request };
        let build = self.build(toolchain, &request)?;
        self.patience.learn(toolchain, &request, build.result());
        Ok((build, limit))
    }
}

/// How long a process of `cases` may take to start, and then for each. Small cases take milliseconds,
/// and a campaign would spend its time waiting for hangs; the gate allows the toolchain's whole limit
/// before it confirms one.
pub(crate) fn run_limits(toolchain: &Toolchain, cases: &[&Checked]) -> RunLimits {
    let whole = toolchain.limits().run;
    let part = |divisor| (whole / divisor).max(SHORTEST_WAIT).min(whole);
    if cases.iter().any(|case| case.traits().contains(&Trait::Large)) {
        RunLimits { start: whole, in_batch: whole, alone: whole }
    } else if !toolchain.definition().starts_slowly() {
        RunLimits { start: part(6), in_batch: part(20), alone: part(6) }
    } else if let [_] = cases {
        // The driver compiles the program as it loads, which a lone case may put off until it runs.
        RunLimits { start: part(4), in_batch: part(6), alone: part(6) }
    } else {
        RunLimits { start: whole, in_batch: part(20), alone: part(6) }
    }
}

/// How long to wait for a small program that is likely to hang. One that has a GPU to itself is not slowed, and keeps all others waiting.
pub(crate) fn hang_wait(toolchain: &Toolchain) -> Duration {
    let whole = toolchain.limits().run;
    (whole / if toolchain.shares_gpus() { 15 } else { 4 }).max(SHORTEST_WAIT).min(whole)
}

/// See [`run_limits`].
pub(crate) struct RunLimits {
    pub(crate) start: Duration,
    /// For each case between markers. It is short, since a case that passes it runs again alone.
    pub(super) in_batch: Duration,
    alone: Duration,
}
