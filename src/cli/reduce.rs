//! `offsmith reduce`.

use std::{
    cmp::Reverse,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{
    Error, Global, Result, Status,
    cases::CaseOrigin,
    decide::{conclude, decide, known},
    reduce_files,
};
use crate::{
    campaign::Archive,
    casebook::Casebook,
    finding::{Entry, Standing},
    generate::CaseId,
    grammar::Catalog,
    journal::{self, Manifest},
    reduce::{Cases, Workbench},
    report::ReductionMeter,
    run::{Cell, Sample, Signature},
    toolchain::Toolchain,
    triage::{self, Audience, Failure},
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  offsmith reduce core:omp-f:1052 -t gcc-12-cpu
  offsmith reduce core:omp-f:1052 --from out      the variant or batch that failed there
  offsmith reduce bug.f90 -t gcc-12-host --expect 'sum 42'
  offsmith reduce a.c b.c --test interesting.sh

After Ctrl-C the best result is under DIR/reducing, and the same command carries on from it.")]
pub(super) struct ReduceArgs {
    /// A case, as STRATUM:DIALECT:SEED, or a program's Fortran, C or C++ files in compile order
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
                Err(Error::new("--expect, --flags, --test and their like are for files; a case has its own"))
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
    match &args.from {
        Some(campaign) => reduce_recorded(&case.to_string(), campaign, out, global),
        None => reduce_generated(&case, out, global),
    }
}

fn reduce_generated(case: &CaseId, out: &Path, global: &Global) -> Result<Status> {
    let catalog = global.catalog()?;
    let casebook = Casebook::new(&catalog);
    CaseOrigin { from: Some(out.to_owned()) }.prepare(&casebook, case)?;
    let checked = casebook.program(case)?;
    let (name, runner) = (case.to_string(), global.runner()?);
    let chosen = global.toolchains(&runner)?;
    let toolchains = global.with_others(&runner, chosen.clone())?;
    let (bench, known) = (Workbench::new(&runner, &toolchains, &catalog, out), known(global, out, &catalog)?);
    let cells = triage::sight(&runner, &name, Sample::generated(&catalog, &checked), &chosen)?;
    let mut found = Vec::new();
    for cell in &failing(cells, &name)? {
        let subject = format!("{name} on {}", cell.toolchain);
        if !is_covered(&found, cell, &subject)? {
            let failure =
                Failure::Generated { cell, cases: Cases::one(checked.clone()), is_new_to: Audience::Folder };
            let (decision, entry) = decide(&bench, &known, &subject, failure)?;
            found.extend(conclude(&subject, &decision, entry)?);
        }
    }
    Ok(Status::Done)
}

/// Reduces what failed under this name in each of a campaign's epochs, the latest first.
fn reduce_recorded(name: &str, campaign: &Path, out: &Path, global: &Global) -> Result<Status> {
    let folders = global.load_config()?.grammar_folders();
    let catalog = Catalog::load(&folders).or_else(|error| {
        eprintln!("warning: only stored programs and built-in strata can be used: {error}");
        Catalog::load_grammars(&folders)
    })?;
    let recorded = recorded_cells(campaign, name)?;
    let manifest = Manifest::read(campaign)?.unwrap_or(Manifest::new(Vec::new()));
    let (archive, runner) = (Archive::new(campaign, &manifest, &catalog), global.runner()?);
    let ran_on = recorded.iter().filter_map(|cell| manifest.epoch(&cell.epoch)?.toolchain(&cell.toolchain));
    let chosen = global.toolchains_with(&runner, &Vec::from_iter(ran_on))?;
    let toolchains = global.with_others(&runner, chosen.clone())?;
    let (bench, known) = (Workbench::new(&runner, &toolchains, &catalog, out), known(global, out, &catalog)?);
    let mut cells = failing(cells_on(&chosen, recorded, name)?, name)?;
    cells.sort_by_key(|cell| Reverse(manifest.epochs.iter().position(|epoch| epoch.id == cell.epoch)));

    let mut refusals = Vec::new();
    for cells in cells.chunk_by(|a, b| a.epoch == b.epoch) {
        let mut found = Vec::new();
        let began = manifest.epoch(&cells[0].epoch).filter(|_| manifest.epochs.len() > 1);
        let epoch = began.map(|epoch| format!(" (epoch of {})", epoch.started)).unwrap_or_default();
        for cell in cells {
            let subject = format!("{name} on {}{epoch}", cell.toolchain);
            let toolchain = chosen.iter().find(|toolchain| toolchain.name == cell.toolchain);
            let Some(toolchain) = toolchain else { continue };
            if is_covered(&found, cell, &subject)? {
                continue;
            }
            let meter = ReductionMeter::new(&subject);
            let heard = archive.decide(
                &bench.with_progress(&|progress| meter.show(progress)),
                &known,
                cell,
                toolchain,
                Audience::Folder,
            );
            drop(meter);
            match heard? {
                Ok((decision, entry)) => found.extend(conclude(&subject, &decision, entry)?),
                Err(reason) => refusals.push(format!("{subject} cannot be reduced, because {reason}")),
            }
        }
    }
    if refusals.is_empty() { Ok(Status::Done) } else { Err(Error::new(refusals.join("\n"))) }
}

/// Those of a case's cells that failed. Never empty.
fn failing(cells: Vec<Cell>, name: &str) -> Result<Vec<Cell>> {
    let (failing, others): (Vec<_>, Vec<_>) = cells.into_iter().partition(|cell| cell.outcome.is_failure());
    if failing.is_empty() {
        let result = |cell: &Cell| {
            format!("{}: {} {}", cell.toolchain, cell.outcome, cell.message).trim_end().to_owned()
        };
        let results: Vec<_> = others.iter().map(result).collect();
        return Err(Error::new(format!("{name} has no failure to reduce ({})", results.join("; "))));
    }
    Ok(failing)
}

/// Says so if a finding that the case has just given shows a cell's failure too.
fn is_covered(found: &[Entry], cell: &Cell, subject: &str) -> Result<bool> {
    let covers = |Entry { finding, .. }: &&Entry| {
        finding.signature() == Signature::new(cell.outcome, &cell.message)
            && finding.row(&cell.toolchain).is_some_and(|row| row.standing == Standing::Incorrect)
    };
    let Some(entry) = found.iter().find(covers) else { return Ok(false) };
    writeln!(io::stdout(), "{subject}: it has {} too", entry.finding.id)?;
    Ok(true)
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
