//! `offsmith check`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use super::{
    Error, Global, Result, Status,
    corpus::CorpusOption,
    decide::{known_with_corpus, warn_of_store},
    split_flags,
};
use crate::{
    base,
    check::{CheckResult, Codebase},
    report,
};

#[derive(clap::Args)]
pub(super) struct CheckArgs {
    /// C, C++ or Fortran files, folders of them, or a compile_commands.json
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Read the files as if compiled with these flags: -D, -U, -I, and those for Fortran's form
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    flags: Option<String>,
    /// Print a line of JSON for each place
    #[arg(long)]
    json: bool,
    /// Also write the places to FILE as SARIF 2.1.0
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    #[command(flatten)]
    place: CorpusOption,
}

pub(super) fn run(args: CheckArgs, global: &Global) -> Result<Status> {
    let codebase = Codebase::find(&args.paths, &split_flags(args.flags.as_deref())?)?;
    if let Some(file) = args.sarif.as_ref().filter(|file| codebase.has(file) || args.paths.contains(file)) {
        return Err(Error::new(format!(
            "{}: --sarif would replace a file that is being checked",
            file.display()
        )));
    }
    let (catalog, runner) = (global.catalog()?, global.runner()?);
    // What the witnesses show goes to the user's store, so there is no output folder.
    let out = runner.folder()?;
    let known = known_with_corpus(global, out.path(), &args.place.corpus(), &catalog)?;
    let result = CheckResult::of(&codebase, &global.toolchains(&runner)?, &known, &runner)?;
    warn_of_store(&known);
    if let Some(file) = &args.sarif {
        base::write_file(file, report::sarif(&result))?;
    }
    let text = if args.json { report::warnings_json(&result)? } else { report::warnings_text(&result) };
    io::stdout().write_all(text.as_bytes())?;
    let problems = &result.survey.problems;
    for line in
        problems.iter().map(|problem| format!("error: {problem}")).chain(report::check_remarks(&result))
    {
        writeln!(io::stderr(), "{line}")?;
    }
    match (problems.len(), result.warnings.len()) {
        (0, 0) => Ok(Status::Done),
        (0, _) => Ok(Status::Found),
        (unread, _) => Err(Error::new(format!("{unread} of the files could not be checked"))),
    }
}
