//! `offsmith ticket`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use super::{Error, Global, Result, Status, corpus};
use crate::ticket::{self, SuiteTest, Ticket};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  offsmith ticket 86d543                    print the text for the compiler's tracker
  offsmith ticket night/findings/ID --out mail    write it with its attachments
  offsmith ticket 86d543 -t gcc-12-cpu      tell it of this toolchain
  offsmith ticket 86d543 --as dejagnu       a test for GCC's suite")]
pub(super) struct TicketArgs {
    /// A finding's folder, its id, or the start or last six characters of that
    #[arg(value_name = "ID")]
    finding: String,
    /// Write the text, the sources and run.sh, or the test, into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Give a self-checking test for GCC's or LLVM's suite instead
    #[arg(long = "as", value_name = "SUITE", ignore_case = true)]
    suite: Option<Suite>,
    #[command(flatten)]
    place: corpus::CorpusOption,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Suite {
    Dejagnu,
    Lit,
}

pub(super) fn run(args: TicketArgs, global: &Global) -> Result<Status> {
    let finding = corpus::look_up(&args.place.corpus(), &args.finding)?.finding;
    let ticket = Ticket::new(&finding, &global.toolchains).map_err(Error::new)?;
    let mut out = io::stdout();
    if let Some(suite) = args.suite {
        let export = match suite {
            Suite::Dejagnu => ticket::dejagnu,
            Suite::Lit => ticket::lit,
        };
        let SuiteTest { home, files } = export(&ticket).map_err(Error::new)?;
        match (&args.out, &files[..]) {
            (Some(folder), _) => {
                ticket::write_all(folder, &files)?;
                writeln!(out, "{} belongs in {home}/", folder.join(&files[0].name).display())?;
            }
            (None, [test]) => {
                out.write_all(&test.text)?;
                eprintln!("note: this belongs in {home}/{}", test.name);
            }
            (None, _) => return Err(Error::new("this test has several files; name a folder with --out")),
        }
        return Ok(Status::Done);
    }
    if let Some(earlier) = &finding.tracking.ticket {
        eprintln!("note: this has been reported already, as {}", earlier.escape_debug());
    }
    let attachments = ticket.attachment_names().join(", ");
    match &args.out {
        Some(folder) => {
            ticket.write(folder)?;
            writeln!(out, "Send {}, and attach {attachments}.", folder.join(ticket.file_name()).display())?;
        }
        None => {
            out.write_all(ticket.text().as_bytes())?;
            eprintln!("note: `--out DIR` writes what is to be attached: {attachments}");
        }
    }
    Ok(Status::Done)
}
