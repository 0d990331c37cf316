//! `offsmith gen`.

use std::{
    collections::BTreeSet,
    io::{self, Write},
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use serde_json::json;

use super::{
    Error, Global, Result, Status,
    cases::{CaseOrigin, CaseRange},
};
use crate::{
    base, casebook::Casebook, emit, finding::Attachment, generate::CaseId, grammar::Catalog, ir::Language,
    oracle::Checked,
};

/// The version of `case.json`.
const FORMAT_VERSION: u32 = 1;
/// How many cases are generated before they are written.
const PORTION: usize = 256;

const EXAMPLES: &str = "Examples:
  offsmith gen core:omp-f:7                    print one program
  offsmith gen all:acc-c:1..100 --out cases    write a folder for each";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct GenArgs {
    /// STRATUM:DIALECT:SEED, where SEED may be a range such as 1..100
    #[arg(value_name = "CASE", required = true, value_parser = CaseRange::parse)]
    cases: Vec<CaseRange>,
    /// Write a folder for each case, with its expected output, instead of printing the sources
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    origin: CaseOrigin,
}

pub(super) fn run(args: GenArgs, global: &Global) -> Result<Status> {
    let catalog = global.catalog()?;
    let casebook = Casebook::new(&catalog);
    let strata = BTreeSet::from_iter(args.cases.iter().map(|cases| &cases.first.stratum));
    strata.into_iter().try_for_each(|name| casebook.sound_stratum(name).map(drop).map_err(Error::new))?;
    args.cases.iter().try_for_each(|cases| args.origin.prepare(&casebook, &cases.first))?;
    let pool = global.thread_pool()?;
    let mut all = args.cases.iter().flat_map(CaseRange::iter).peekable();
    let has_several = args.cases.iter().flat_map(CaseRange::iter).nth(1).is_some();
    let mut has_any = false;
    while all.peek().is_some() {
        let portion: Vec<_> = all.by_ref().take(PORTION).collect();
        let programs: Vec<_> =
            pool.install(|| portion.par_iter().map(|case| casebook.program(case)).collect());
        for (case, program) in portion.iter().zip(programs) {
            has_any |= program.is_ok();
            match (program, &args.out) {
                (Err(reason), _) => eprintln!("warning: {case} has no program: {reason}"),
                (Ok(program), Some(out)) => write(&catalog, case, &program, out)?,
                (Ok(program), None) => print(case, &program, has_several)?,
            }
        }
    }
    if has_any { Ok(Status::Done) } else { Err(Error::new("no case was generated")) }
}

/// Prints the sources. Where there are several, a comment before each says which it is.
fn print(case: &CaseId, program: &Checked, has_several: bool) -> io::Result<()> {
    let files = emit::standalone(program);
    let comment = if case.dialect.language() == Language::C { "//" } else { "!" };
    let mut stdout = io::stdout().lock();
    for file in &files {
        if has_several || files.len() > 1 {
            writeln!(stdout, "{comment} {case} {}", file.name)?;
        }
        stdout.write_all(&file.text)?;
    }
    Ok(())
}

fn write(catalog: &Catalog, case: &CaseId, program: &Checked, out: &Path) -> Result<()> {
    let sources = emit::standalone(program);
    let description = json!({
        "version": FORMAT_VERSION,
        "case": case.to_string(),
        "features": catalog.features(program.program(), program.traits()),
        "sources": sources.iter().map(|file| &file.name).collect::<Vec<_>>(),
    });
    let others = [
        Attachment::new("expected.txt", program.expected()),
        Attachment::new("case.json", serde_json::to_string_pretty(&description)? + "\n"),
    ];
    let folder = out.join(case.to_string().replace(':', "-"));
    let files: Vec<_> = sources.iter().map(Attachment::from).chain(others).collect();
    // All are looked at first, so that a folder never holds parts of two programs.
    let is_other = |file: &&Attachment| {
        let path = folder.join(&file.name);
        path.symlink_metadata().is_ok() && !base::holds(&path, file.text.as_ref())
    };
    if let Some(file) = files.iter().find(is_other) {
        let path = folder.join(&file.name);
        return Err(Error::new(format!(
            "{} holds something else; remove it, or use another --out",
            path.display()
        )));
    }
    Ok(files.iter().try_for_each(|file| file.write(&folder))?)
}
