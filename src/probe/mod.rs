//! Measures what a toolchain can do, instead of taking its word.

mod knowledge;
mod memo;
mod refusal;
mod sample;
mod support;
mod table;

use std::{env, fs, sync::LazyLock};

pub use support::{ProbeFailure, Support, probe_all};
pub use table::{Combination, Probed, SupportTable};

use crate::{base::digest, grammar::Catalog};

/// What decides the probes' programs: the grammars, the strata, and this build of the generator.
fn method(catalog: &Catalog) -> String {
    static BUILD: LazyLock<String> = LazyLock::new(|| {
        let file = env::current_exe().and_then(fs::metadata);
        format!("{:?}", file.map(|file| (file.len(), file.modified().ok())).ok())
    });
    let strata = catalog.strata().iter().map(|stratum| stratum.digest());
    digest([BUILD.clone(), catalog.digest()].into_iter().chain(strata))
}
