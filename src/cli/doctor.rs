//! `offsmith doctor`.

use std::io::{self, Write};

use super::{Error, Global, Result, Status};
use crate::run::{self, Survey};

#[derive(clap::Args)]
pub(super) struct DoctorArgs {
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: DoctorArgs, global: &Global) -> Result<Status> {
    let runner = global.runner()?;
    let registry = global.registry(&runner)?;
    let named = global.named(registry)?;
    let examined = run::examine_all(&runner, if named.is_empty() { registry.definitions() } else { &named })?;
    let survey =
        Survey::new(&examined, [registry.passed_over(), run::advice(registry.definitions())].concat());
    let text = if args.json { serde_json::to_string_pretty(&survey)? + "\n" } else { survey.to_string() };
    io::stdout().write_all(text.as_bytes())?;
    if examined.iter().all(|examination| examination.toolchain.is_err()) {
        return Err(Error::new("no toolchain works here"));
    }
    Ok(Status::Done)
}
