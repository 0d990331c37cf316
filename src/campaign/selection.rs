//! Which cases the options ask for.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use super::{
    Campaign, CampaignError, CampaignEvent,
    event::{Listener, warn_of},
    fingerprint::current_epoch,
    plan::Seeds,
};
use crate::{
    base::{InputError, process::at_most},
    casebook::Casebook,
    generate::CaseId,
    ir::Dialect,
    journal::{Epoch, Manifest, read_cells},
};

/// Small cases are cheap to build and to reduce. At these weights the large ones have over a quarter of the lines.
const DEFAULT_STRATA: [(&str, u32); 2] = [("small", 9), ("all", 1)];
/// What joins them unless the seeds are a given range, whose cases must not depend on what is known.
const STEERED_STRATUM: (&str, u32) = ("near", 5);

/// The seeds that a campaign is to run, by stratum and dialect.
pub(super) type WantedSeeds = BTreeMap<(String, Dialect), Seeds>;

/// The epoch that this run's cells belong to, and its cases. A steered stratum has none yet.
pub(super) fn select(
    campaign: &Campaign,
    casebook: &Casebook<'_>,
    tell: Listener<'_>,
) -> Result<(Epoch, WantedSeeds), CampaignError> {
    let Campaign { options, catalog, lineup, .. } = campaign;
    let read = |like| Manifest::read(like)?.ok_or_else(|| InputError::new(like, "it holds no campaign"));
    let model = options.like.as_deref().map(read).transpose()?;
    let named = match &model {
        _ if !options.strata.is_empty() => options.strata.clone(),
        Some(model) => {
            let strata = model.epochs.iter().flat_map(|epoch| &epoch.strata);
            let latest: BTreeMap<_, _> =
                strata.map(|(name, stratum)| (name.clone(), stratum.weight)).collect();
            latest.into_iter().filter(|(name, _)| casebook.stratum(name).is_ok()).collect()
        }
        None => {
            let steers = options.is_endless && campaign.is_steered(STEERED_STRATUM.0);
            let usual = DEFAULT_STRATA.into_iter().chain(steers.then_some(STEERED_STRATUM));
            usual.map(|(name, weight)| (name.to_owned(), weight)).collect()
        }
    };
    let strata = named.iter().map(|(name, weight)| Ok((&**name, casebook.stratum(name)?, *weight)));
    let strata: Vec<_> = strata.collect::<Result<_, String>>().map_err(CampaignError::Options)?;
    let dialects = dialects(campaign, tell)?;
    let epoch = current_epoch(catalog, &strata, lineup);

    let wanted = if let Some((like, model)) = options.like.as_deref().zip(model) {
        let is_asked_for = |case: &CaseId| {
            (options.strata.is_empty() || epoch.strata.contains_key(&case.stratum))
                && dialects.contains(&case.dialect)
                && options.seeds.as_ref().is_none_or(|seeds| seeds.contains(&case.seed))
        };
        cases_of(like, &model, &epoch, is_asked_for, tell)?
    } else {
        let seeds = Seeds::from([options.seeds.clone().unwrap_or(1..=u64::MAX)]);
        let mut wanted = WantedSeeds::new();
        for stratum in epoch.strata.keys() {
            let own = dialects_of(campaign, casebook, stratum, &dialects, tell)?;
            let seeds = if campaign.is_steered(stratum) { Seeds::new() } else { seeds.clone() };
            wanted.extend(own.into_iter().map(|dialect| ((stratum.clone(), dialect), seeds.clone())));
        }
        wanted
    };
    Ok((epoch, wanted))
}

/// Those of `dialects` in which a stratum has cases, which aims it if it is to be. Never empty.
fn dialects_of(
    campaign: &Campaign,
    casebook: &Casebook<'_>,
    stratum: &str,
    dialects: &[Dialect],
    tell: Listener<'_>,
) -> Result<Vec<Dialect>, CampaignError> {
    let aimed =
        at_most(campaign.runner.jobs(), dialects, |dialect| (*dialect, casebook.gains(stratum, *dialect)));
    let (mut had, mut gained, mut reasons) = (Vec::new(), BTreeSet::new(), Vec::new());
    for (dialect, gains) in aimed {
        match gains {
            Ok(gains) => {
                had.push(dialect);
                gained.extend(gains);
            }
            Err(reason) => reasons.push((casebook.speaks(stratum, dialect), reason)),
        }
    }
    // That OpenACC lacks a clause of OpenMP is worth saying only if nothing else is.
    if !had.is_empty() || reasons.iter().any(|(speaks, _)| *speaks) {
        reasons.retain(|(speaks, _)| *speaks);
    }
    let reasons = Vec::from_iter(reasons.into_iter().map(|(_, reason)| reason));
    if had.is_empty() {
        return Err(CampaignError::Options(reasons.join("; ")));
    }
    reasons.into_iter().for_each(|reason| tell(CampaignEvent::Warning(reason)));
    if !gained.is_empty() {
        tell(CampaignEvent::Gained { stratum: stratum.to_owned(), features: Vec::from_iter(gained) });
    }
    Ok(had)
}

/// Those asked for that some toolchain has.
fn dialects(campaign: &Campaign, tell: Listener<'_>) -> Result<Vec<Dialect>, CampaignError> {
    let asked = &campaign.options.dialects;
    let (had, lacking): (Vec<_>, Vec<_>) = (if asked.is_empty() { &Dialect::ALL[..] } else { asked })
        .iter()
        .partition(|dialect| campaign.lineup.supports(**dialect));
    let names: Vec<_> = lacking.iter().map(Dialect::to_string).collect();
    let complaint = format!("no toolchain in use builds {}", names.join(" or "));
    if had.is_empty() {
        return Err(CampaignError::Options(complaint));
    }
    if !lacking.is_empty() && !asked.is_empty() {
        tell(CampaignEvent::Warning(complaint));
    }
    Ok(had)
}

/// The cases of the campaign in `like` that are the same programs here. Its compilers may differ.
fn cases_of(
    like: &Path,
    model: &Manifest,
    here: &Epoch,
    is_asked_for: impl Fn(&CaseId) -> bool,
    tell: Listener<'_>,
) -> Result<WantedSeeds, CampaignError> {
    let (mut wanted, mut left_out) = (WantedSeeds::new(), None);
    let damage = read_cells(like, |cell| {
        let Some((case, epoch)) = cell.case.parse().ok().filter(&is_asked_for).zip(model.epoch(&cell.epoch))
        else {
            return;
        };
        if epoch.shares_cases(here, &case.stratum) {
            wanted.entry((case.stratum, case.dialect)).or_default().insert(case.seed..=case.seed);
        } else if left_out.is_none() {
            let mut changes = epoch.changed_cases(here);
            changes.extend(
                (!here.strata.contains_key(&case.stratum))
                    .then(|| format!("there is no stratum {}", case.stratum)),
            );
            left_out =
                Some(format!("cases of {} cannot be made here: {}", like.display(), changes.join("; ")));
        }
    })?;
    warn_of(damage, tell);
    match left_out {
        None if wanted.is_empty() => {
            Err(CampaignError::Options(format!("{} has no such cases", like.display())))
        }
        Some(reason) if wanted.is_empty() => Err(CampaignError::Options(format!("the {reason}"))),
        Some(reason) => {
            tell(CampaignEvent::Warning(format!("some {reason}")));
            Ok(wanted)
        }
        None => Ok(wanted),
    }
}
