//! Gives the project's hazards their results on more toolchains, so that no campaign has to run their witnesses first.
//!
//! Run `cargo run --release --example record_hazards -- TOOLCHAIN...` in the project's root. It also names the hazards
//! that hold there and would change many cases, whose patterns may be too wide.

use std::{env, error::Error, fs, path::Path};

use offsmith::internal::{
    generate::{CaseId, generate},
    grammar::Catalog,
    hazard::{Hazard, Outline},
    ir::Dialect,
    known::{HazardStore, Homes, Known},
    run::{Runner, Settings, examine},
    toolchain::{Config, Registry},
};

/// How many `small` cases of each dialect a pattern is tried on, and how many of those are many.
const CASES: u64 = 200;
const MANY: usize = 24;

fn main() -> Result<(), Box<dyn Error>> {
    let (catalog, scratch, runner) =
        (Catalog::builtin(), tempfile::tempdir()?, Runner::new(Settings::default())?);
    let known = Known::new(HazardStore::open(scratch.path(), Homes::default(), &catalog)?, &catalog);
    let registry =
        Registry::new(&Config::empty(Path::new("offsmith.toml"))?, runner.jobs(), runner.cancel())?;
    let mut cases = Vec::new();
    for (dialect, seed) in Dialect::ALL.into_iter().flat_map(|own| (1..=CASES).map(move |seed| (own, seed))) {
        let case = generate(&catalog, &CaseId { stratum: "small".to_owned(), dialect, seed })?;
        cases.push((dialect, Outline::of(&case, &catalog)));
    }
    for name in env::args().skip(1) {
        let toolchain = examine(&runner, &registry.find(&name)?)?.toolchain?;
        let record = toolchain.record();
        for file in fs::read_dir("hazards")? {
            let path = file?.path();
            let mut hazard: Hazard = serde_json::from_slice(&fs::read(&path)?)?;
            if hazard.family != record.family || record.setting(hazard.dialect()).is_none() {
                continue;
            }
            if hazard.on_record(&record).is_none() {
                hazard.record(&record, known.witness(&runner, &toolchain, &hazard)?.is_some());
                fs::write(&path, hazard.to_json())?;
            }
            let own = cases.iter().filter(|(dialect, _)| *dialect == hazard.dialect());
            let matches = own.filter(|(_, outline)| hazard.pattern.matches(outline)).count();
            if hazard.on_record(&record) == Some(true) && hazard.is_avoidable(&catalog) && matches >= MANY {
                println!("{name}: {} is in {matches} of {CASES} cases: {}", hazard.id, hazard.pattern);
            }
        }
    }
    Ok(())
}
