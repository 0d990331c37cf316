//! `offsmith features`.

use std::{
    io::{self, Write},
    ops::RangeInclusive,
};

use super::{Error, Global, Result, Status, cases};
use crate::{generate::Coverage, ir::Dialect, report};

#[derive(clap::Args)]
pub(super) struct FeaturesArgs {
    /// Write a Markdown page, with each feature's spelling and rule
    #[arg(long, conflicts_with = "coverage")]
    markdown: bool,
    /// Generate this stratum's cases, and say which features and pairs of features they lack
    #[arg(long, value_name = "STRATUM")]
    coverage: Option<String>,
    /// The seeds to generate, the last included
    #[arg(long, value_name = "A..B", default_value = "1..1000", requires = "coverage", value_parser = cases::parse_seeds)]
    seeds: RangeInclusive<u64>,
    /// Generate only this dialect: omp-f, omp-c, acc-f or acc-c
    #[arg(long = "dialect", value_name = "D", value_delimiter = ',', requires = "coverage", value_parser = cases::parse_dialect)]
    dialects: Vec<Dialect>,
}

pub(super) fn run(args: FeaturesArgs, global: &Global) -> Result<Status> {
    let catalog = global.catalog()?;
    let Some(stratum) = &args.coverage else {
        let text =
            if args.markdown { report::feature_page(&catalog) } else { report::feature_table(&catalog) };
        io::stdout().write_all(text.as_bytes())?;
        return Ok(Status::Done);
    };
    let stratum = catalog.stratum(stratum).map_err(Error::new)?;
    let pool = global.thread_pool()?;
    for dialect in Dialect::ALL
        .into_iter()
        .filter(|d| args.dialects.is_empty() || args.dialects.contains(d))
        .filter(|d| stratum.speaks(*d) || args.dialects.contains(d))
    {
        let coverage = pool.install(|| Coverage::measure(&catalog, stratum, dialect, args.seeds.clone()))?;
        let title = format!("{}:{dialect}:{}..{}", stratum.name, args.seeds.start(), args.seeds.end());
        io::stdout().write_all(report::coverage_text(&title, &coverage).as_bytes())?;
    }
    Ok(Status::Done)
}
