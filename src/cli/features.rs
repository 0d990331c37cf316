//! `offsmith features`.

use std::io::{self, Write};

use super::{Global, Result, Status};
use crate::report;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Write a Markdown page, with each feature's spelling and rule
    #[arg(long)]
    markdown: bool,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Status> {
    let catalog = global.catalog()?;
    let text = if args.markdown { report::feature_page(&catalog) } else { report::feature_table(&catalog) };
    io::stdout().write_all(text.as_bytes())?;
    Ok(Status::Done)
}
