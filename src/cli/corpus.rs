//! `offsmith corpus`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{Error, Global, OUT, Result, Status, mend, print_json_lines};
use crate::{
    finding::{self, Admission, Corpus, Entry, FINDING_FILE, FINDINGS, SET_ASIDE},
    known::Homes,
    report,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  offsmith corpus add out/findings/ID --ticket https://gcc.gnu.org/PR104949
  offsmith corpus set 86d543 --status confirmed --note 'A patch is on the list'
  offsmith corpus remove 86d543
  offsmith corpus list")]
pub(super) struct CorpusArgs {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    place: CorpusOption,
}

/// Where the corpus is.
#[derive(clap::Args)]
pub(super) struct CorpusOption {
    /// The corpus's folder [default: ./corpus if it exists, else the built-in corpus]
    #[arg(long, value_name = "DIR", global = true)]
    corpus: Option<PathBuf>,
}

impl CorpusOption {
    pub(super) fn corpus(&self) -> Corpus {
        match &self.corpus {
            Some(folder) => Corpus::new(folder),
            None if Path::new(FOLDER).exists() => Corpus::new(FOLDER),
            None => Corpus::built_in(FOLDER),
        }
    }
}

const FOLDER: &str = "corpus";
const BUILT_IN: &str = Corpus::BUILT_IN;

/// The error for an attempt to change a built-in entry.
pub(super) fn cannot_change(entry: &Entry) -> Error {
    Error::new(format!(
        "{} is built in, and cannot change; `offsmith corpus add {BUILT_IN}` first copies that corpus to ./{FOLDER}",
        entry.finding.id
    ))
}

#[derive(clap::Subcommand)]
enum Action {
    /// Keep findings, or take in what copies of entries have recorded
    Add {
        /// A finding's folder, a campaign's folder for all its findings, an ID, or `built-in`
        #[arg(required = true, value_name = "FINDING")]
        findings: Vec<String>,
        /// open, reported, confirmed, fixed or disputed [default: reported with --ticket, else open]
        #[arg(long, value_parser = parse_status)]
        status: Option<finding::BugStatus>,
        /// The vendor's ticket
        #[arg(long, value_name = "TEXT")]
        ticket: Option<String>,
    },
    /// Change an entry's status, ticket or note
    #[command(group(clap::ArgGroup::new("change").required(true).multiple(true)))]
    Set {
        /// An entry's ID or folder
        #[arg(value_name = "ID")]
        entry: String,
        /// open, reported, confirmed, fixed or disputed [default: reported with a first ticket]
        #[arg(long, group = "change", value_parser = parse_status)]
        status: Option<finding::BugStatus>,
        /// The vendor's ticket; '' removes it
        #[arg(long, group = "change", value_name = "TEXT")]
        ticket: Option<String>,
        /// Your words about it, for reports and not for tickets; '' removes them
        #[arg(long, group = "change", value_name = "TEXT")]
        note: Option<String>,
    },
    /// Delete entries; files that you added or changed move to the corpus's `removed/`
    Remove {
        /// An entry's ID or folder
        #[arg(required = true, value_name = "ID")]
        entries: Vec<String>,
    },
    /// Reduce entries again, for a better reproducer, controls, title and matrix; their ids stay
    Mend {
        /// An entry's ID or folder
        #[arg(required = true, value_name = "ID")]
        entries: Vec<String>,
    },
    /// List the entries
    List {
        /// Print each entry's finding.json on a line
        #[arg(long)]
        json: bool,
    },
}

fn parse_status(text: &str) -> std::result::Result<finding::BugStatus, &'static str> {
    text.parse().map_err(|_| "expected open, reported, confirmed, fixed or disputed")
}

pub(super) fn run(args: CorpusArgs, global: &Global) -> Result<Status> {
    let corpus = args.place.corpus();
    let mut out = io::stdout();
    match args.action {
        Action::Add { findings, status, ticket } => {
            let named = findings.iter().map(|name| named(&corpus, name)).collect::<Result<Vec<_>>>()?;
            for copy in named.concat() {
                let (folder, admission) = corpus.add(&copy)?;
                Entry::update(&folder, |finding| finding.tracking.update(status, ticket.clone()))?;
                let verb = match admission {
                    Admission::Added => "added",
                    Admission::Known if status.is_none() && ticket.is_none() => "already has",
                    Admission::Known | Admission::Updated => "updated",
                    Admission::OtherProgram => "keeps its own reproducer and matrix in",
                };
                writeln!(out, "{verb} {}", folder.display())?;
            }
        }
        Action::Set { entry, status, ticket, note } => {
            let Entry { folder, .. } = Entry::update(&changeable(&corpus, &entry)?.folder, |finding| {
                let tracking = &mut finding.tracking;
                tracking.update(status, ticket);
                tracking.note = note.or(tracking.note.take()).filter(|note| !note.is_empty());
            })?;
            writeln!(out, "updated {}", folder.display())?;
        }
        Action::Remove { entries } => {
            for name in &entries {
                if let Some(entry) = corpus.entry(name).ok().filter(Entry::is_built_in) {
                    return Err(cannot_change(&entry));
                }
                let (folder, rest) = corpus.remove(name)?;
                let rest = rest.map(|rest| format!("; your files are in {}", rest.display()));
                writeln!(out, "removed {}{}", folder.display(), rest.unwrap_or_default())?;
            }
        }
        Action::Mend { entries } => {
            let entries = entries.iter().map(|name| changeable(&corpus, name)).collect::<Result<Vec<_>>>()?;
            mend::run(&entries, global)?;
        }
        Action::List { json: true } => {
            print_json_lines(corpus.entries()?.iter().map(|entry| &entry.finding))?
        }
        Action::List { json: false } => match &corpus.entries()?[..] {
            [] => writeln!(out, "{} has no entries.", corpus.folder().display())?,
            entries => write!(out, "{}", report::corpus_text(entries))?,
        },
    }
    Ok(Status::Done)
}

fn changeable(corpus: &Corpus, name: &str) -> Result<Entry> {
    let entry = corpus.entry(name)?;
    if entry.is_built_in() { Err(cannot_change(&entry)) } else { Ok(entry) }
}

/// The finding with a folder or an ID. Commands print the IDs of the usual campaign and of the user's store too.
pub(super) fn look_up(corpus: &Corpus, name: &str) -> Result<Entry> {
    let homes = [PathBuf::from(OUT)].into_iter().chain(Homes::usual(Vec::new()).user);
    let parents: Vec<_> = homes.flat_map(|home| [home.join(FINDINGS), home.join(SET_ASIDE)]).collect();
    Ok(corpus.look_up(name, &parents)?)
}

/// The entries in a finding's or a campaign's folder, or in a folder of entries, or else the one
/// with an id.
pub(super) fn entries(corpus: &Corpus, name: &str) -> Result<Vec<Entry>> {
    let folder = PathBuf::from(name);
    if name == BUILT_IN && !folder.exists() {
        return Ok(Corpus::built_in(FOLDER).entries()?);
    }
    if !folder.is_dir() || Entry::is_folder(&folder) {
        return Ok(vec![look_up(corpus, name)?]);
    }
    let entries = [Entry::read_all(&folder)?, Entry::read_all(&folder.join(FINDINGS))?].concat();
    if entries.is_empty() {
        return Err(Error::new(format!(
            "{name} holds no finding: there is no {FINDING_FILE} in or under it"
        )));
    }
    Ok(entries)
}

fn named(corpus: &Corpus, name: &str) -> Result<Vec<Entry>> {
    let entries = entries(corpus, name)?;
    // A folder with this entry alone would hide all the others.
    if let Some(entry) = entries.iter().find(|entry| entry.is_built_in() && name != BUILT_IN) {
        return Err(cannot_change(entry));
    }
    let is_kept = |entry: &Entry| entry.is_built_in() || corpus.folder().join(&entry.finding.id).exists();
    match entries.iter().find(|entry| entry.finding.set_aside.is_some() && !is_kept(entry)) {
        Some(entry) => Err(Error::new(format!(
            "{} was set aside, and is no finding: see its README.md",
            entry.folder.display()
        ))),
        None => Ok(entries),
    }
}
