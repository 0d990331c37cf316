//! The command line: arguments in, an exit status out. Each command has a file of its own.

mod cases;
mod corpus;
mod decide;
mod doctor;
mod features;
mod fuzz;
mod generate;
mod global;
mod init;
mod probe;
mod reduce;
mod reduce_files;
mod replay;
mod report;
mod submit;

use std::{
    fmt,
    io::{self, Write},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, Subcommand};
use global::Global;

/// Finds bugs in OpenMP-target and OpenACC compilers.
#[derive(Parser)]
#[command(name = "offsmith", version, after_help = EXIT_STATUSES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Options of every command")]
    global: Global,
}

const EXIT_STATUSES: &str = "Exit status: 0 when the work completed; 1 when `replay` met a failure that is not on \
record, or `--fail-on-new` a new finding; 2 for bad input, a harness fault, or when nothing could run.";

#[derive(Subcommand)]
enum Command {
    /// List the toolchains found, what each can do, and how to add more
    Doctor(doctor::Args),
    /// Write the toolchains found, or a vendor's, to offsmith.toml
    Init(init::Args),
    /// Print or write the programs of some cases
    Gen(generate::Args),
    /// Run cases on every toolchain, and turn the failures into findings
    Fuzz(fuzz::Args),
    /// Turn a failing case, or your own files, into a finding: a small reproducer with controls
    Reduce(reduce::Args),
    /// Run corpus entries, cases or files again, and say what has changed
    Replay(replay::Args),
    /// Try a minimal program for each feature, and say what each toolchain lacks
    Probe(probe::Args),
    /// Merge campaigns into pages to read, or pack a finding for its vendor
    Report(report::Args),
    /// Queue a campaign's shards and its report on a Slurm or Flux cluster
    Submit(submit::Args),
    /// Keep findings for replay, and list them
    Corpus(corpus::Args),
    /// List the features by dialect, or measure how well a stratum covers them
    Features(features::Args),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn run(self, global: &Global) -> Result<Status> {
        match self {
            Self::Doctor(args) => doctor::run(args, global),
            Self::Init(args) => init::run(args, global),
            Self::Gen(args) => generate::run(args, global),
            Self::Fuzz(args) => fuzz::run(args, global),
            Self::Reduce(args) => reduce::run(args, global),
            Self::Replay(args) => replay::run(args, global),
            Self::Probe(args) => probe::run(args, global),
            Self::Report(args) => report::run(args),
            Self::Submit(args) => submit::run(args, global),
            Self::Corpus(args) => corpus::run(args),
            Self::Features(args) => features::run(args, global),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "offsmith", &mut script);
                io::stdout().write_all(&script)?;
                Ok(Status::Done)
            }
        }
    }
}

/// Where campaigns and reductions go unless the user says otherwise.
const OUT: &str = "offsmith-out";

/// How a command that did its work ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Exit status 0.
    Done = 0,
    /// Exit status 1: a failure that is not on record, or a new finding that was asked about.
    Found = 1,
}

/// Why a command could not do its work: exit status 2. Every error converts to it.
struct Error {
    message: String,
    /// The reader of standard output has left, as `head` does, and needs no message.
    is_broken_pipe: bool,
}

type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn new(message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), is_broken_pipe: false }
    }
}

impl<E: std::error::Error + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        let error: &(dyn std::error::Error + 'static) = &error;
        let mut converted = Self { message: String::new(), is_broken_pipe: false };
        for cause in std::iter::successors(Some(error), |error| error.source()) {
            let text = cause.to_string();
            if !converted.message.contains(&text) {
                converted.message += if converted.message.is_empty() { "" } else { ": " };
                converted.message += &text;
            }
            converted.is_broken_pipe |=
                cause.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe);
        }
        converted
    }
}

/// The words of `--flags`, with the folders of `-I` and `-L` made to hold in any build folder.
fn split_flags(flags: Option<&str>) -> Result<Vec<String>> {
    let words = shlex::split(flags.unwrap_or_default());
    Ok(crate::source::with_absolute_folders(
        &words.ok_or_else(|| Error::new("--flags has a quote that is never closed"))?,
    ))
}

/// Runs the command that this process's arguments name.
pub fn main() -> ExitCode {
    const FAULT: u8 = 2;
    let Cli { command, global } = Cli::parse();
    // A panic has printed its message; it is a harness fault like any other.
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| command.run(&global))) {
        Ok(Ok(status)) => ExitCode::from(status as u8),
        Ok(Err(error)) if !error.is_broken_pipe => {
            let _ = writeln!(io::stderr(), "offsmith: {}", error.message);
            ExitCode::from(FAULT)
        }
        Ok(Err(_)) | Err(_) => ExitCode::from(FAULT),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_arguments_are_consistent() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
