//! `offsmith reduce`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{
    Error, Global, Result, Status,
    decide::{conclude, decide},
    reduce_files,
};
use crate::{
    campaign,
    finding::{Entry, Standing},
    generate::{self, CaseId},
    journal,
    reduce::Workbench,
    run::{Cell, Sample, Signature},
    toolchain::Toolchain,
    triage::{self, Failure},
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  offsmith reduce core:omp-f:1052 -t gcc-12-cpu
  offsmith reduce core:omp-f:1052 --from out      the variant or batch that failed there
  offsmith reduce bug.f90 -t gcc-12-host --expect 'sum 42'
  offsmith reduce a.c b.c --test interesting.sh

After Ctrl-C the best result is under DIR/reducing, and the same command carries on from it.")]
pub(super) struct ReduceArgs {
    /// A case, as STRATUM:DIALECT:SEED, or a program's Fortran or C files in compile order
    #[arg(value_name = "CASE|FILE", required = true)]
    program: Vec<PathBuf>,
    /// Reduce what failed in this campaign
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// Write the finding under DIR/findings [default: the campaign's folder, or offsmith-out]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    for_files: reduce_files::Options,
}

impl ReduceArgs {
    /// The case that it names, unless it names files.
    fn case(&self) -> Result<Option<CaseId>> {
        let as_case = |path: &PathBuf| {
            path.to_str().filter(|text| text.contains(':') && !path.exists()).map(str::parse)
        };
        match self.program.iter().find_map(as_case) {
            None if self.from.is_some() => Err(Error::new("--from is for a case, not for files")),
            None => Ok(None),
            Some(_) if self.program.len() > 1 => {
                Err(Error::new("reduce takes one case, or the files of one program"))
            }
            Some(_) if self.for_files != reduce_files::Options::default() => {
                Err(Error::new("--expect, --flags and --test are for files; a case has its own"))
            }
            Some(case) => case.map(Some).map_err(Error::new),
        }
    }
}

pub(super) fn run(args: ReduceArgs, global: &Global) -> Result<Status> {
    let out = args.out.as_deref().or(args.from.as_deref()).unwrap_or(Path::new(super::OUT));
    let Some(case) = args.case()? else {
        return reduce_files::run(&args.program, &args.for_files, out, global);
    };
    let catalog = global.catalog()?;
    let checked = generate::generate(&catalog, &case)?;
    let (name, runner) = (case.to_string(), global.runner()?);
    let recorded = args.from.as_deref().map(|campaign| recorded_cells(campaign, &name)).transpose()?;
    let ran_on: Vec<_> = recorded.iter().flatten().map(|cell| cell.toolchain.as_str()).collect();
    let chosen = global.toolchains_with(&runner, &ran_on)?;
    let toolchains = global.with_others(&runner, chosen.clone())?;
    let bench = Workbench::new(&runner, &toolchains, &catalog, out);
    let cells = match recorded {
        Some(cells) => cells_on(&chosen, cells, &name)?,
        None => triage::sight(&runner, &name, Sample::generated(&catalog, &checked), &chosen)?,
    };
    let (failing, others): (Vec<_>, Vec<_>) = cells.into_iter().partition(|cell| cell.outcome.is_failure());
    if failing.is_empty() {
        let results: Vec<_> = others
            .iter()
            .map(|cell| format!("{}: {} {}", cell.toolchain, cell.outcome, cell.message))
            .collect();
        let results: Vec<_> = results.iter().map(|result| result.trim_end()).collect();
        return Err(Error::new(format!("{name} has no failure to reduce ({})", results.join("; "))));
    }

    let mut found: Vec<Entry> = Vec::new();
    for cell in &failing {
        let covers = |Entry { finding, .. }: &&Entry| {
            finding.signature() == Signature::new(cell.outcome, &cell.message)
                && finding.row(&cell.toolchain).is_some_and(|row| row.standing == Standing::Incorrect)
        };
        if let Some(entry) = found.iter().find(covers) {
            writeln!(io::stdout(), "{name} on {}: it has {} too", cell.toolchain, entry.finding.id)?;
            continue;
        }
        let cases = campaign::programs_of(&catalog, cell).ok_or_else(|| {
            Error::new(format!("{name} cannot be made as it ran: the generator or grammar has changed"))
        })?;
        let subject = format!("{name} on {}", cell.toolchain);
        let (decision, entry) =
            decide(&bench, &subject, Failure::Generated { cell, cases, may_be_known: false })?;
        found.extend(conclude(&subject, &decision, entry)?);
    }
    Ok(Status::Done)
}

/// A case's cells in a campaign. Never empty.
fn recorded_cells(campaign: &Path, case: &str) -> Result<Vec<Cell>> {
    let mut cells = Vec::new();
    journal::read_cells(campaign, |cell| cells.extend((cell.case == case).then_some(cell)))?;
    if cells.is_empty() {
        return Err(Error::new(format!("{} has no cell of {case}", campaign.display())));
    }
    Ok(cells)
}

/// Those of a case's cells that ran on the toolchains in use. Never empty.
fn cells_on(toolchains: &[Toolchain], cells: Vec<Cell>, case: &str) -> Result<Vec<Cell>> {
    let (usable, others): (Vec<_>, Vec<_>) = cells
        .into_iter()
        .partition(|cell| toolchains.iter().any(|toolchain| toolchain.name == cell.toolchain));
    if usable.is_empty() {
        let ran_on: Vec<_> = others.iter().map(|cell| cell.toolchain.as_str()).collect();
        return Err(Error::new(format!("{case} ran on {}; choose one with --toolchain", ran_on.join(", "))));
    }
    Ok(usable)
}
