//! `offsmith reduce FILE...`.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{
    Error, Global, Result, Status,
    decide::{conclude, decide, known},
    own_program::{FlagOptions, ProgramOptions, note_cleared_variables},
};
use crate::{
    base,
    finding::{Decision, Entry, StoredUsage},
    known::Known,
    reduce::{Panel, Unfit, Workbench, Written, shrink_by_script},
    report::ReductionMeter,
    run::{Request, Runner},
    source::{self, Input, Purpose},
    toolchain::Toolchain,
    triage::Failure,
};

/// Where a script's result goes, under the output folder.
const REDUCED: &str = "reduced";

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "For files")]
pub(super) struct Options {
    #[command(flatten)]
    program: ProgramOptions,
    #[command(flatten)]
    flags: FlagOptions,
    /// Keep what this script accepts, as C-Vise does, instead of a toolchain's failure
    #[arg(long, value_name = "SCRIPT")]
    test: Option<PathBuf>,
}

pub(super) fn run(files: &[PathBuf], options: &Options, out: &Path, global: &Global) -> Result<Status> {
    let purpose = if options.test.is_some() { Purpose::Script } else { Purpose::Reduction };
    let mut input = source::read(files, &options.flags.for_all()?, purpose)?;
    let (catalog, runner) = (global.catalog()?, global.runner()?);
    let name = input.name();

    if let Some(script) = &options.test {
        if options.program != ProgramOptions::default() {
            eprintln!(
                "note: the script runs the program itself; --expect, --input and their like are only for --toolchain"
            );
        }
        let meter = ReductionMeter::new(&name);
        let bench = Workbench::new(&runner, &[], &catalog, out);
        input = shrink_by_script(&bench.with_progress(&|progress| meter.show(progress)), &input, script)?;
        drop(meter);
        keep(&input, &out.join(REDUCED))?;
        if global.toolchains.is_empty() {
            return Ok(Status::Done);
        }
        input = input.for_compilers()?;
    }
    options.program.choose_dialect(&mut input)?;

    let chosen: Vec<Toolchain> = global.toolchains(&runner)?;
    let toolchains = global.all_toolchains(&runner)?;
    let (bench, known) = (Workbench::new(&runner, &toolchains, &catalog, out), known(global, out, &catalog)?);
    options.flags.check_families(&toolchains)?;
    note_cleared_variables(&chosen);
    let sample = options.program.complete(Written::as_sample(&input, &catalog), files, &options.flags)?;
    let (dialect, mut panel) = (sample.dialect, Panel::new(&bench, sample));
    let (mut reasons, mut has_failed) = (Vec::<(String, Vec<&str>)>::new(), false);
    for toolchain in &chosen {
        let reason = match Written::examine(&mut panel, &known, &input, toolchain) {
            Ok(written) => {
                let written = written.already_reduced(options.test.is_some());
                match reduce(&bench, &known, &written, toolchain)? {
                    Some(decision) => decision.to_string(),
                    None => return Ok(Status::Done),
                }
            }
            Err(Unfit::Cancelled(cancelled)) => return Err(cancelled.into()),
            Err(unfit) => {
                has_failed |= matches!(unfit, Unfit::Unproven(_));
                unfit.to_string()
            }
        };
        match reasons.iter_mut().find(|(other, _)| *other == reason) {
            Some((_, names)) => names.push(&toolchain.name),
            None => reasons.push((reason, vec![&toolchain.name])),
        }
    }
    let mut verdict = format!(
        "{name}, built as {}, {}",
        dialect.model(),
        if has_failed { "gives no finding" } else { "has no failure to reduce" }
    );
    for (reason, names) in reasons {
        verdict += &format!("\n  {}: {reason}", names.join(", "));
    }
    if options.program.expect.is_none() && !has_failed {
        verdict += "\nFor a wrong answer, give the right one with --expect. --dialect chooses between OpenMP and OpenACC.";
    }
    if options.test.is_none() {
        return Err(Error::new(verdict));
    }
    writeln!(io::stdout(), "No finding: {verdict}")?;
    Ok(Status::Done)
}

/// Takes the failure of `file` on a toolchain through triage, in the dialect and with the flags of `request`; or says why it will not do.
pub(super) fn decide_file(
    file: &Path,
    request: &Request,
    (toolchain, matrix): (&Toolchain, &[Toolchain]),
    out: &Path,
    (global, runner): (&Global, &Runner),
) -> Result<std::result::Result<Decision, Unfit>> {
    let mut input = source::read(&[file.to_owned()], &request.flags, Purpose::Reduction)?;
    input.dialect = request.dialect;
    let catalog = global.catalog()?;
    let (bench, known) = (Workbench::new(runner, matrix, &catalog, out), known(global, out, &catalog)?);
    let mut panel = Panel::new(&bench, Written::as_sample(&input, &catalog));
    Ok(match Written::examine(&mut panel, &known, &input, toolchain) {
        Ok(sources) => {
            Ok(decide(&bench, &known, &sources.name(), Failure::Written { sources: &sources, toolchain })?.0)
        }
        Err(unfit) => Err(unfit),
    })
}

/// Reduces a failure, and shows the reproducer. Without one, gives the decision.
fn reduce<'a>(
    bench: &Workbench<'a>,
    known: &Known<'_>,
    written: &'a Written<'a>,
    toolchain: &'a Toolchain,
) -> Result<Option<Decision>> {
    written.notes().iter().for_each(|note| eprintln!("note: {note}"));
    let subject = format!("{} on {}", written.name(), toolchain.name);
    let (decision, entry) = decide(bench, known, &subject, Failure::Written { sources: written, toolchain })?;
    let Some(Entry { finding, .. }) = conclude(&subject, &decision, entry)? else {
        return Ok(Some(decision));
    };
    let read = finding.usage.iter().flat_map(StoredUsage::files).map(|file| &*file.name);
    let read = Vec::from_iter(read).join(", ");
    if !read.is_empty() {
        eprintln!("note: its folder holds what the program reads, whole: {read}");
    }
    Ok(None)
}

/// Writes what a script has accepted, and shows it. Its files keep their names, which the script
/// needs, so a result that would replace another gets a folder of its own.
fn keep(input: &Input, reduced: &Path) -> Result<()> {
    let (mut folder, mut number) = (reduced.to_owned(), 1);
    let files = || input.headers.iter().chain(&input.files);
    let collides = |folder: &Path| {
        files().any(|file| fs::read(folder.join(&file.name)).is_ok_and(|there| there != *file.text))
    };
    while collides(&folder) {
        number += 1;
        folder = reduced.join(number.to_string());
    }
    for file in files() {
        let path = base::write_new(&folder.join(&file.name), &file.text, None)?;
        writeln!(
            io::stdout(),
            "{}, {} lines:\n\n{}",
            path.display(),
            base::non_blank_lines(&file.text),
            file.text
        )?;
    }
    Ok(())
}
