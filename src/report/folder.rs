//! Writes a report's folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    html::{self, FindingPage, INDEX},
    overview::{Bug, Overview, PAGES, Reproducer},
};
use crate::{
    base::{self, InputError, Ledger, OwnedFolder},
    finding::{self, Attachment},
    ticket::Ticket,
};

const JSON: &str = "report.json";

impl Overview {
    /// Writes the HTML, Markdown and JSON into `folder`, which must be empty or hold an earlier report.
    /// Gives the page to open.
    pub(crate) fn write(&self, folder: &Path) -> Result<PathBuf, InputError> {
        let mut owned = OwnedFolder::open(folder)?;
        if !owned.ledger.names().any(|name| name.to_string_lossy().starts_with("report.")) {
            make_way(folder, &owned.ledger, self.files())?;
        }
        Ok(owned.write(self.files().map(|file| (file.name, file.text)))?.swap_remove(0))
    }

    /// The index comes first. A finding's files are made when their turn comes.
    fn files(&self) -> impl Iterator<Item = Attachment> {
        let summaries = [Attachment::new("report.md", self.markdown()), Attachment::new(JSON, self.json())];
        let bugs = self.bugs().map(|bug| (bug, true)).chain(self.met_before.iter().map(|bug| (bug, false)));
        let pages = bugs.flat_map(move |(bug, has_folder)| {
            bug.reproducers.iter().flat_map(move |reproducer| self.files_of(bug, reproducer, has_folder))
        });
        html::site(self).into_iter().chain(summaries).chain(pages)
    }

    fn files_of(&self, bug: &Bug, reproducer: &Reproducer, has_folder: bool) -> Vec<Attachment> {
        let (finding, page) = (self.whole(&reproducer.finding), format!("{PAGES}/{}", reproducer.page));
        let ticket = Ticket::new(&finding, &[]).ok();
        let shown = FindingPage { bug, reproducer, ticket: ticket.as_ref(), has_folder };
        let mut files = vec![Attachment::new(format!("{page}.html"), shown.html(self))];
        if has_folder {
            let own = finding
                .attachments()
                .cloned()
                .chain(finding::pages(&finding))
                .chain([finding::record(&finding)]);
            files.extend(own.map(|file| Attachment { name: format!("{page}/{}", file.name), ..file }));
            files.extend(ticket.map(|ticket| Attachment::new(format!("{page}.tar.gz"), ticket.archive())));
        }
        files
    }
}

/// Prepares a folder that has no ledger of a report. Release 0.1.0 kept none, so nothing tells whether
/// its pages were edited: they move to a folder beside this one.
fn make_way(
    folder: &Path,
    ledger: &Ledger,
    files: impl Iterator<Item = Attachment>,
) -> Result<(), InputError> {
    let unusable = |error| InputError::new(folder, error);
    let mut names = fs::read_dir(folder).map_err(unusable)?.flatten().map(|file| file.file_name());
    if names.all(|name| ledger.owns(folder, Path::new(&name))) {
        return Ok(());
    }
    // Other tools write a `report.json` too.
    let json = base::read_at_most(&folder.join(JSON), 1 << 30).unwrap_or_default();
    if !serde_json::from_slice::<serde_json::Value>(&json).is_ok_and(|report| report["offsmith"].is_string())
    {
        return Err(InputError::new(folder, "this folder holds something else than a report"));
    }
    if !folder.join(INDEX).exists() {
        return Ok(());
    }
    let mut earlier = fs::canonicalize(folder).map_err(unusable)?;
    while earlier.exists() {
        earlier.as_mut_os_string().push(".old");
    }
    for file in files {
        let (from, to) = (base::inside(folder, &file.name)?, earlier.join(&file.name));
        if from.exists() {
            let parent = to.parent().unwrap_or(&earlier);
            fs::create_dir_all(parent)
                .and_then(|()| fs::rename(from, &to))
                .map_err(|error| InputError::new(&to, error))?;
        }
    }
    eprintln!("note: the earlier report, which may have been edited, is now in {}", earlier.display());
    Ok(())
}
