//! `offsmith reduce FILE...`.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{
    Error, Global, Result, Status,
    decide::{conclude, decide, known},
};
use crate::{
    base,
    reduce::{Unfit, Workbench, Written, shrink_by_script},
    report::ReductionMeter,
    source::{self, Input, Purpose},
    toolchain::Toolchain,
    triage::Failure,
};

/// Where a script's result goes, under the output folder.
const REDUCED: &str = "reduced";

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "For files")]
pub(super) struct Options {
    /// What the program should print [default: what a reference toolchain prints]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    expect: Option<String>,
    /// Further compiler flags
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    flags: Option<String>,
    /// Keep what this script accepts, as C-Vise does, instead of a toolchain's failure
    #[arg(long, value_name = "SCRIPT")]
    test: Option<PathBuf>,
}

pub(super) fn run(files: &[PathBuf], options: &Options, out: &Path, global: &Global) -> Result<Status> {
    let flags = super::split_flags(options.flags.as_deref())?;
    let purpose = if options.test.is_some() { Purpose::Script } else { Purpose::Reduction };
    let mut input = source::read(files, &flags, purpose)?;
    let (catalog, runner) = (global.catalog()?, global.runner()?);
    let name = input.name();

    if let Some(script) = &options.test {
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
    if let Some(ambiguity) = &input.ambiguity {
        writeln!(io::stderr(), "note: {name}: {ambiguity}; --dialect chooses")?;
    }

    let chosen: Vec<Toolchain> = global.toolchains(&runner)?;
    let toolchains = global.all_toolchains(&runner)?;
    let (bench, known) = (Workbench::new(&runner, &toolchains, &catalog, out), known(global, out, &catalog)?);
    let mut passed = Vec::new();
    for toolchain in &chosen {
        let written = match Written::examine(&bench, &input, options.expect.clone(), toolchain) {
            Ok(written) => written.already_reduced(options.test.is_some()),
            Err(Unfit::NoFailure { toolchain, outcome }) => {
                passed.push(format!("{toolchain}: {outcome}"));
                continue;
            }
            Err(unfit) => return Err(Error::new(format!("{name} on {}: {unfit}", toolchain.name))),
        };
        if let Some(caveat) = written.caveat().filter(|_| options.test.is_none()) {
            writeln!(io::stderr(), "note: {caveat}")?;
        }
        let subject = format!("{name} on {}", toolchain.name);
        let failure = Failure::Written { sources: &written, toolchain };
        let (decision, entry) = decide(&bench, &known, &subject, failure)?;
        match conclude(&subject, &decision, entry)? {
            Some(_) => return Ok(Status::Done),
            None => passed.push(format!("{}: {decision}", toolchain.name)),
        }
    }
    let hint =
        if options.expect.is_none() { "; for a wrong answer, give the right one with --expect" } else { "" };
    let verdict = format!("{name} has no failure to reduce ({}){hint}", passed.join("; "));
    if options.test.is_none() {
        return Err(Error::new(verdict));
    }
    writeln!(io::stdout(), "No finding: {verdict}")?;
    Ok(Status::Done)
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
