//! `offsmith report`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{Error, Result, Status, corpus::CorpusOption};
use crate::{
    finding::Entry,
    journal::Manifest,
    report::{Overview, PriorArt},
    ticket,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  offsmith report night                    write night/report/index.html
  offsmith report cray nvidia --out both   merge the campaigns of two machines
  offsmith report night --since 12h        only what last night found is new
  offsmith report night --bundle gcc-acc   pack the finding whose id starts so")]
pub(super) struct ReportArgs {
    /// Campaigns, corpora, findings or `built-in` [default: offsmith-out]
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Write into this folder [default: DIR/report for one campaign, else offsmith-report; . for a bundle]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Count as new only what was found since: 12h, 2030-01-31 or "2030-01-31 18:00" (UTC)
    #[arg(long, value_name = "TIME", value_parser = parse_since)]
    since: Option<SystemTime>,
    /// Print the report as JSON, and write nothing without --out
    #[arg(long, group = "instead")]
    json: bool,
    /// Print the report as Markdown, and write nothing without --out
    #[arg(long, group = "instead")]
    markdown: bool,
    /// Pack a finding, named by its folder, its id, or the start or last six characters of that, for the vendor
    #[arg(long, value_name = "ID", group = "instead")]
    bundle: Option<String>,
    #[command(flatten)]
    place: CorpusOption,
}

fn parse_since(text: &str) -> std::result::Result<SystemTime, &'static str> {
    let ago = humantime::parse_duration(text).ok().and_then(|ago| SystemTime::now().checked_sub(ago));
    let completed = |rest| humantime::parse_rfc3339_weak(&format!("{text}{rest}")).ok();
    let time = ago.or_else(|| ["", ":00", " 00:00:00"].into_iter().find_map(completed));
    time.ok_or("expected a time ago such as 12h, or a date such as 2030-01-31 or \"2030-01-31 18:00\"")
}

pub(super) fn run(args: ReportArgs) -> Result<Status> {
    if let Some(name) = &args.bundle {
        return bundle(&args, name);
    }
    let folders = if args.folders.is_empty() { &[PathBuf::from(super::OUT)][..] } else { &args.folders };
    let overview = gather(&args, folders)?;
    let printed = args.json.then(|| overview.json()).or_else(|| args.markdown.then(|| overview.markdown()));
    let out = match (args.out, folders) {
        (Some(out), _) => Some(out),
        _ if printed.is_some() => None,
        (None, [folder]) if folder.is_dir() && Manifest::read(folder)?.is_some() => {
            Some(folder.join("report"))
        }
        (None, _) => Some("offsmith-report".into()),
    };
    let index = out.map(|out| overview.write(&out)).transpose()?;
    let summary = |index: PathBuf| format!("{}\nOpen {}\n", overview.headline(), index.display());
    io::stdout().write_all(printed.or(index.map(summary)).unwrap_or_default().as_bytes())?;
    Ok(Status::Done)
}

fn gather(args: &ReportArgs, folders: &[PathBuf]) -> Result<Overview> {
    let overview =
        Overview::gather(folders, PriorArt { corpus: Some(&args.place.corpus()), before: args.since })?;
    overview.whole_warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(overview)
}

/// Without folders, the finding is looked for in the usual campaign and the corpus.
fn bundle(args: &ReportArgs, name: &str) -> Result<Status> {
    let corpus = args.place.corpus();
    let (mut folders, mut id) = (args.folders.clone(), name.to_owned());
    let mut built_in = None;
    if Entry::is_folder(Path::new(name)) {
        id = corpus.entry(name)?.finding.id;
        folders.insert(0, name.into());
    } else if folders.is_empty() {
        let mut kept = corpus.entry(name).ok();
        built_in = kept.take_if(|entry| entry.is_built_in()).map(|entry| entry.finding);
        folders.extend(kept.map(|entry| entry.folder));
        if folders.is_empty() || Path::new(super::OUT).exists() {
            folders.push(super::OUT.into());
        }
    }
    let merged = gather(args, &folders).and_then(|overview| overview.find(&id).map_err(Error::new));
    let finding = &merged.or_else(|error| built_in.ok_or(error))?;
    if finding.set_aside.is_some() {
        return Err(Error::new(format!(
            "{} was set aside, and is no finding: its page says why",
            finding.id
        )));
    }
    let archive = ticket::bundle(finding, args.out.as_deref().unwrap_or(Path::new(".")))?;
    writeln!(io::stdout(), "{}", archive.display())?;
    Ok(Status::Done)
}
