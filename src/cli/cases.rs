//! Arguments that name cases.

use std::{ops::RangeInclusive, path::PathBuf};

pub(super) use crate::generate::parse_dialect;
use crate::{
    base::InputError, casebook::Casebook, generate::CaseId, journal::load_parents, known::HazardStore,
};

/// One seed, or a range that includes its end.
pub(super) fn parse_seeds(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    match (first.parse(), last.trim_start_matches('=').parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        (Ok(_), Ok(_)) => Err(format!("the range {text} is empty: its first seed is above its last")),
        _ => Err(format!("`{text}` is not a seed or a range of seeds such as 1..100")),
    }
}

/// Cases that differ only in their seeds: `core:omp-f:1..100`.
#[derive(Clone)]
pub(super) struct CaseRange {
    pub(super) first: CaseId,
    last_seed: u64,
}

impl CaseRange {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let (start, seeds) = text
            .rsplit_once(':')
            .filter(|(start, _)| start.contains(':'))
            .ok_or("expected STRATUM:DIALECT:SEED, such as core:omp-f:7 or core:omp-f:1..100")?;
        let (first_seed, last_seed) = parse_seeds(seeds)?.into_inner();
        let first = format!("{start}:{first_seed}").parse::<CaseId>().map_err(|error| error.to_string())?;
        Ok(Self { first, last_seed })
    }

    pub(super) fn count(&self) -> u64 {
        (self.last_seed - self.first.seed).saturating_add(1)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = CaseId> {
        (self.first.seed..=self.last_seed).map(|seed| CaseId { seed, ..self.first.clone() })
    }
}

#[derive(clap::Args)]
pub(super) struct CaseOrigin {
    /// The campaign that ran a steered case, such as one of `near` [default: offsmith-out]
    #[arg(long, value_name = "DIR")]
    pub(super) from: Option<PathBuf>,
}

impl CaseOrigin {
    /// Gives `casebook` the parents that `case` may need: the built-in ones, and the campaign's.
    pub(super) fn prepare(&self, casebook: &Casebook<'_>, case: &CaseId) -> Result<(), InputError> {
        if casebook.is_steered(&case.stratum) {
            let built_in = HazardStore::built_in().filter_map(|hazard| hazard.as_parent().cloned());
            let kept = load_parents(self.from.as_deref().unwrap_or(super::OUT.as_ref()))?;
            built_in.chain(kept).for_each(|parent| _ = casebook.adopt(parent));
        }
        Ok(())
    }
}
