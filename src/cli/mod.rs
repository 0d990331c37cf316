//! The command line: arguments in, an exit status out. Each command has a file of its own.

mod cases;
mod check;
mod common;
mod corpus;
mod decide;
mod doctor;
mod features;
mod fuzz;
mod generate;
mod global;
mod init;
mod lineup;
mod mend;
mod own_program;
mod probe;
mod program_input;
mod reduce;
mod reduce_files;
mod replay;
mod replay_args;
mod report;
mod status;
mod submit;
mod ticket;

use std::{
    env,
    io::{self, Write},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, Subcommand};
use common::{OUT, print_json_lines, split_flags};
use global::Global;
use status::{Error, Result, Status};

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
record, `--fail-on-new` one that nothing known explains, `fuzz --baseline` a regression, or `check` a place to warn of; 2 for bad input, a harness fault, or when nothing was tested. `replay --bisect` gives 125 in place of 2.";

#[derive(Subcommand)]
enum Command {
    /// List the toolchains found, what each can do, and how to add more
    Doctor(doctor::DoctorArgs),
    /// Write the toolchains found, or a vendor's, to offsmith.toml
    Init(init::InitArgs),
    /// Print or write the programs of some cases
    Gen(generate::GenArgs),
    /// Run cases on every toolchain, and turn the failures into findings
    Fuzz(fuzz::FuzzArgs),
    /// Turn a failing case, or your own files, into a finding: a small reproducer with controls
    Reduce(reduce::ReduceArgs),
    /// Run corpus entries, cases or files again, and say what has changed
    Replay(replay_args::ReplayArgs),
    /// Say whether features work on each toolchain, and what to write instead
    Probe(probe::ProbeArgs),
    /// Name the places in your sources that resemble known bugs of your toolchains
    Check(check::CheckArgs),
    /// Merge campaigns into pages to read, or pack a finding for its vendor
    Report(report::ReportArgs),
    /// Write a finding as a ticket for its compiler's tracker, or as a test for its suite
    Ticket(ticket::TicketArgs),
    /// Queue a campaign's shards and its report on a Slurm or Flux cluster
    Submit(submit::SubmitArgs),
    /// Keep findings for replay, and track their tickets
    Corpus(corpus::CorpusArgs),
    /// List the features by dialect, or measure how well a stratum covers them
    Features(features::FeaturesArgs),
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
            Self::Check(args) => check::run(args, global),
            Self::Report(args) => report::run(args),
            Self::Ticket(args) => ticket::run(args, global),
            Self::Submit(args) => submit::run(args, global),
            Self::Corpus(args) => corpus::run(args, global),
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

/// Runs the command that this process's arguments name.
pub fn main() -> ExitCode {
    // `git bisect run` skips a commit for 125, and would take 2 for a bad one.
    let fault = if env::args_os().any(|word| word == "--bisect") { 125 } else { 2 };
    let Cli { command, global } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return ExitCode::from(if error.use_stderr() { fault } else { 0 });
        }
    };
    // A panic has printed its message; it is a harness fault like any other.
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| command.run(&global))) {
        Ok(Ok(status)) => ExitCode::from(status as u8),
        Ok(Err(error)) if !error.is_broken_pipe => {
            let _ = writeln!(io::stderr(), "offsmith: {}", error.message);
            ExitCode::from(fault)
        }
        Ok(Err(_)) | Err(_) => ExitCode::from(fault),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_arguments_are_consistent() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
