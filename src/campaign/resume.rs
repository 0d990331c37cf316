//! Works out from a campaign's folder what is left to do.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{
    Campaign, Tally,
    backlog::{Backlog, Waiting},
    event::{Listener, warn_of},
    plan::{Plan, Seeds, Stream},
    selection::WantedSeeds,
};
use crate::{
    base::InputError,
    generate::CaseId,
    ir::Dialect,
    journal::{CELLS, DECISIONS, Epoch, Manifest, Ruling, read_journals},
    run::{Cell, Outcome, Shift},
};

/// Where a campaign stands.
pub(super) struct Resumption {
    pub plan: Plan,
    pub tally: Tally,
    pub backlog: Backlog,
    /// Whether there are lines of cells that the environment spoilt.
    pub has_spoilt_cells: bool,
}

/// A cell of any epoch is done if `now` has the same program and the same toolchain under its names.
/// A failing one waits for triage either way; with a baseline, only a regression of these two builds does.
pub(super) fn resume(
    campaign: &Campaign,
    manifest: &Manifest,
    now: &Epoch,
    wanted: WantedSeeds,
    tell: Listener<'_>,
) -> Result<Resumption, InputError> {
    let (out, shard) = (&campaign.options.out, campaign.options.shard);
    let names: Vec<_> = campaign.lineup.toolchains.iter().map(|toolchain| toolchain.name.clone()).collect();
    let duties = &campaign.lineup.duties;
    let mut decided = HashSet::new();
    let damage = read_journals(out, DECISIONS, |Ruling { epoch, case, toolchain, .. }| {
        decided.insert([epoch, case, toolchain]);
    });
    warn_of(damage?, tell);

    let none = || vec![Seeds::new(); names.len()];
    let mut done: HashMap<_, _> = wanted.keys().map(|key| (key.clone(), none())).collect();
    let mut tally = Tally { toolchains: names.clone(), duties: duties.clone(), strata: BTreeMap::new() };
    let (mut backlog, mut has_spoilt_cells) = (Backlog::default(), false);
    let mut take = |cell: Cell| {
        let CaseId { stratum, dialect, seed } = cell.case.parse().ok()?;
        let (key, toolchain) = ((stratum, dialect), names.iter().position(|name| *name == cell.toolchain)?);
        if !shard.owns(seed) || !wanted.get(&key)?.contains(&seed) {
            return None;
        } else if cell.outcome == Outcome::Environment {
            has_spoilt_cells = true;
            return None;
        }
        let then = manifest.epoch(&cell.epoch)?;
        let is_current = then.shares_column(now, &cell.toolchain) && then.shares_cases(now, &key.0);
        if is_current {
            Some(&mut done.get_mut(&key)?[toolchain])
                .filter(|done| !done.contains(&seed))?
                .insert(seed..=seed);
            tally.of(&key.0, toolchain).add(&cell, 1);
        }
        let needs_triage = if now.baselines.is_empty() {
            cell.outcome.is_failure()
        } else {
            is_current && cell.shift() == Some(Shift::Regression)
        };
        let is_undecided = needs_triage && !decided.contains(&cell.key().map(str::to_owned));
        is_undecided.then_some(Waiting { is_current, ..Waiting::new(cell, dialect, toolchain) })
    };
    let damage =
        read_journals(out, CELLS, |cell| take(cell).into_iter().for_each(|failure| backlog.push(failure)));
    warn_of(damage?, tell);

    let mut streams: BTreeMap<Dialect, Vec<Stream>> = BTreeMap::new();
    for (key, wanted) in wanted {
        let (done, weight) = (done.remove(&key).unwrap_or_else(none), now.strata[&key.0].weight);
        let is_steered = campaign.is_steered(&key.0);
        streams.entry(key.1).or_default().push(Stream::new(key.0, weight, wanted, done).steered(is_steered));
    }
    Ok(Resumption { plan: Plan::new(streams, duties.clone(), shard), tally, backlog, has_spoilt_cells })
}
