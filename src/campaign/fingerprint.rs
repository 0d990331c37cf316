//! The digests that tell programs, and the generators that make them, apart.

use std::{sync::LazyLock, time::SystemTime};

use super::Lineup;
use crate::{
    base, emit,
    generate::{CaseId, generate},
    grammar::{Catalog, Stratum},
    ir::Dialect,
    journal::{Epoch, StratumRecord},
    oracle::Checked,
    toolchain::Toolchain,
};

/// The built-in stratum whose cases stand for the generator.
const SAMPLED_STRATUM: &str = "core";
/// A stratum with this share of large cases takes too long to sample.
const MOSTLY_LARGE: f64 = 0.25;

pub(super) fn program_digest(program: &Checked) -> String {
    base::digest(emit::standalone(program).into_iter().map(|file| file.text))
}

/// The epoch of the cells that would be made now, of these strata with their names and weights. One that is aimed has a name of its own.
pub(super) fn current_epoch(catalog: &Catalog, strata: &[(&str, &Stratum, u32)], lineup: &Lineup) -> Epoch {
    static GENERATOR: LazyLock<String> =
        LazyLock::new(|| sample_digest(&Catalog::builtin(), SAMPLED_STRATUM));
    let record = |&(name, stratum, weight): &(&str, &Stratum, u32)| {
        let samples =
            (stratum.sizes.large_share < MOSTLY_LARGE).then(|| sample_digest(catalog, &stratum.name));
        let digest = base::digest([stratum.digest()].into_iter().chain(samples));
        (name.to_ascii_lowercase(), StratumRecord { digest, weight })
    };
    let epoch = Epoch {
        id: String::new(),
        offsmith: env!("CARGO_PKG_VERSION").to_owned(),
        started: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        generator: GENERATOR.clone(),
        sources: Some(env!("GENERATOR_SOURCES").to_owned()),
        grammar: catalog.digest(),
        strata: strata.iter().map(record).collect(),
        toolchains: lineup.toolchains.iter().map(Toolchain::record).collect(),
        baselines: lineup.pairs().map(|[now, before]| (now.name.clone(), before.name.clone())).collect(),
        features: catalog.all_features().iter().map(|feature| feature.name.clone()).collect(),
    };
    epoch.with_id()
}

/// Format version 1 has only such samples to compare with, so they must stay as they are.
fn sample_digest(catalog: &Catalog, stratum: &str) -> String {
    let case = |dialect, seed| generate(catalog, &CaseId { stratum: stratum.to_owned(), dialect, seed });
    let samples = Dialect::ALL.into_iter().flat_map(|dialect| [case(dialect, 1), case(dialect, 2)]);
    base::digest(samples.flatten().flat_map(|case| emit::standalone(&case)).map(|file| file.text))
}
