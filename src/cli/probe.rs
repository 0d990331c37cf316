//! `offsmith probe`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use indicatif::ProgressBar;

use super::{
    Error, Global, Result, Status,
    cases::parse_dialect,
    decide::{decide, known, warn_of_store},
};
use crate::{
    base,
    grammar::{Catalog, Feature},
    ir::Dialect,
    probe::{self, Support, SupportTable},
    reduce::{Cases, Workbench},
    report,
    run::Cell,
    triage::{Audience, Failure},
};

#[derive(clap::Args)]
pub(super) struct ProbeArgs {
    /// Probe these features, or those of these strata [default: all]
    #[arg(value_name = "FEATURE|STRATUM")]
    names: Vec<String>,
    /// Probe only in this dialect
    #[arg(long = "dialect", value_name = "D", value_delimiter = ',', value_parser = parse_dialect)]
    dialects: Vec<Dialect>,
    /// Print each toolchain's whole table as a line of JSON
    #[arg(long)]
    json: bool,
    /// Do not turn failing probes into findings
    #[arg(long)]
    no_reduce: bool,
    /// Write findings under DIR/findings
    #[arg(long, value_name = "DIR", default_value = super::OUT)]
    out: PathBuf,
}

/// The features of a dialect that `names` ask for.
fn chosen<'c>(catalog: &'c Catalog, names: &[String], dialect: Dialect) -> Vec<&'c Feature> {
    let is_named = |feature: &Feature, name: &String| match catalog.stratum(name) {
        Ok(stratum) => catalog.menu(stratum, dialect).has(&feature.name),
        Err(_) => feature.name.eq_ignore_ascii_case(name),
    };
    let generated = catalog.all_features().iter().filter(|f| f.dialects.contains(&dialect) && f.weight > 0);
    generated.filter(|feature| names.is_empty() || names.iter().any(|name| is_named(feature, name))).collect()
}

pub(super) fn run(args: ProbeArgs, global: &Global) -> Result<Status> {
    let catalog = global.catalog()?;
    if let Some(name) =
        args.names.iter().find(|name| catalog.stratum(name).is_err() && catalog.feature(name).is_none())
    {
        let valid =
            catalog.all_features().iter().map(|f| &f.name).chain(catalog.strata().iter().map(|s| &s.name));
        return Err(Error::new(base::unknown("feature or stratum", name, valid)));
    }
    let runner = global.runner()?;
    let toolchains = global.toolchains(&runner)?;
    let dialects = Dialect::ALL.into_iter().filter(|dialect| {
        (args.dialects.is_empty() || args.dialects.contains(dialect))
            && toolchains.iter().any(|t| t.supports(*dialect))
    });
    let mut wanted: Vec<_> =
        dialects.map(|dialect| (dialect, chosen(&catalog, &args.names, dialect))).collect();
    wanted.retain(|(_, features)| !features.is_empty());
    if wanted.is_empty() {
        return Err(Error::new("nothing to probe: no toolchain builds a dialect that has those features"));
    }

    let supports: Vec<Support> = toolchains.iter().map(|t| Support::new(&runner, t, &catalog)).collect();
    let bar = ProgressBar::no_length();
    let probed = probe::probe_all(&runner, &supports, &wanted, &|done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    probed?;
    let tables: Vec<SupportTable> = supports.iter().map(Support::table).collect();
    if args.json {
        for table in &tables {
            writeln!(io::stdout(), "{}", serde_json::to_string(table)?)?;
        }
    } else {
        write!(io::stdout(), "{}", report::support_text(&tables, &wanted))?;
    }

    let known = known(global, &args.out, &catalog)?;
    for support in &supports {
        support.missing(&runner)?.iter().for_each(|hazard| known.store.remember(hazard));
    }
    warn_of_store(&known);
    let failures = supports
        .iter()
        .zip(&toolchains)
        .flat_map(|(s, t)| s.take_failures().into_iter().map(move |f| (t, f)));
    let failures: Vec<_> = failures.collect();
    if args.no_reduce || failures.is_empty() {
        return Ok(Status::Done);
    }
    let witnesses = global.all_toolchains(&runner)?;
    let bench = Workbench::new(&runner, &witnesses, &catalog, &args.out);
    for (toolchain, failure) in failures {
        let subject = format!("{} on {}", failure.name, toolchain.name);
        let cell =
            Cell::new(failure.name, &toolchain.name, failure.execution.outcome, failure.execution.message);
        let failure = Failure::Generated {
            cell: &cell,
            cases: Cases::one(failure.program),
            is_new_to: Audience::Folder,
        };
        let (decision, _) = decide(&bench, &known, &subject, failure)?;
        runner.cancel().check()?;
        writeln!(io::stderr(), "{subject}: {decision}")?;
    }
    Ok(Status::Done)
}
