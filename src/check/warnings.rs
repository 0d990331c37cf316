//! Keeps the matches whose hazards hold on the user's toolchains.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::Arc,
};

use super::{
    survey::{CodeSurvey, SourcePlace},
    text::Codebase,
};
use crate::{
    base::process::{Cancelled, side_by_side},
    hazard::{Hazard, HazardKind},
    ir::Dialect,
    known::{Advice, Known},
    run::Runner,
    toolchain::Toolchain,
};

/// A place that resembles one bug or missing feature.
#[derive(Debug)]
pub(crate) struct Warning {
    pub place: SourcePlace,
    pub advice: Advice,
    /// Those on which it holds.
    pub toolchains: Vec<String>,
    /// The variables that it concerns.
    pub variables: BTreeSet<String>,
}

/// What `check` has to say.
#[derive(Debug)]
pub(crate) struct CheckResult {
    /// In the order of files and lines.
    pub warnings: Vec<Warning>,
    /// Its hazards that were not judged are those which may hold.
    pub survey: CodeSurvey,
    /// How many others of the codebase's dialects may hold.
    pub judged: usize,
    /// The dialects of the codebase that no toolchain builds.
    pub unserved: Vec<Dialect>,
}

impl CheckResult {
    /// A witness is run only if its hazard matches, and has no result on record.
    pub(crate) fn of(
        codebase: &Codebase,
        toolchains: &[Toolchain],
        known: &Known<'_>,
        runner: &Runner,
    ) -> Result<Self, Cancelled> {
        let concerns = |toolchain: &Toolchain, hazard: &Hazard| {
            let is_lasting = matches!(hazard.kind, HazardKind::Bug | HazardKind::Missing);
            is_lasting && toolchain.family == hazard.family && toolchain.supports(hazard.dialect())
        };
        let mut seen = HashSet::new();
        let mut hazards: Vec<Arc<Hazard>> = Vec::new();
        for toolchain in toolchains {
            let own = known.store.of_family(&toolchain.family).into_iter();
            let possible = own.filter(|hazard| {
                concerns(toolchain, hazard) && known.presumed(toolchain, hazard) != Some(false)
            });
            hazards.extend(possible.filter(|hazard| seen.insert(hazard.id.clone())));
        }
        let findings = known.store.findings(&hazards);
        let evidence: Vec<_> = findings.values().map(AsRef::as_ref).collect();
        let survey =
            CodeSurvey::of(codebase, &hazards, &evidence, known.catalog, (runner.jobs(), runner.cancel()))?;

        let matched: BTreeMap<_, _> =
            survey.matches.values().flatten().map(|(hazard, _)| (&hazard.id, hazard)).collect();
        let pairs = matched
            .values()
            .flat_map(|hazard| toolchains.iter().map(move |toolchain| (toolchain, &***hazard)));
        let holds = |(toolchain, hazard)| {
            let holds = known
                .presumed(toolchain, hazard)
                .map_or_else(|| known.measure(runner, toolchain, hazard), Ok)?;
            Ok(holds.then_some((toolchain, hazard)))
        };
        let tried = side_by_side(pairs.filter(|(toolchain, hazard)| concerns(toolchain, hazard)), holds);
        let holding: Vec<_> =
            tried.into_iter().filter_map(Result::transpose).collect::<Result<_, Cancelled>>()?;

        let mut warnings = Vec::new();
        for (place, matches) in &survey.matches {
            let mut here: BTreeMap<String, Warning> = BTreeMap::new();
            for (hazard, variable) in matches {
                for (toolchain, _) in holding.iter().filter(|(_, held)| held.id == hazard.id) {
                    let advice = Advice::of(hazard, &findings);
                    let (toolchains, variables) = Default::default();
                    let warning = here.entry(advice.id.clone()).or_insert(Warning {
                        place: place.clone(),
                        advice,
                        toolchains,
                        variables,
                    });
                    warning.variables.extend(variable.clone());
                    if !warning.toolchains.contains(&toolchain.name) {
                        warning.toolchains.push(toolchain.name.clone());
                    }
                }
            }
            warnings.extend(here.into_values());
        }
        let judged = hazards.iter().filter(|hazard| survey.dialects.contains(&hazard.dialect())).count()
            - survey.unjudged.len();
        let is_unserved =
            |dialect: &Dialect| !toolchains.iter().any(|toolchain| toolchain.supports(*dialect));
        let unserved = survey.dialects.iter().copied().filter(is_unserved).collect();
        Ok(Self { warnings, survey, judged, unserved })
    }
}
