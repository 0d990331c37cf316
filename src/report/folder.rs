//! Writes a report's folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    html::{self, INDEX},
    overview::{Overview, PAGES},
};
use crate::{
    base::{self, InputError, Ledger, OwnedFolder},
    finding::{self, Attachment},
};

const JSON: &str = "report.json";

impl Overview {
    /// Writes the HTML, Markdown and JSON into `folder`, which must be empty or hold an earlier report.
    /// Gives the page to open.
    pub(crate) fn write(&self, folder: &Path) -> Result<PathBuf, InputError> {
        let mut owned = OwnedFolder::open(folder)?;
        let files = self.files();
        if !owned.ledger.names().any(|name| name.to_string_lossy().starts_with("report.")) {
            make_way(folder, &owned.ledger, &files)?;
        }
        let index = files.iter().position(|file| file.name == INDEX).expect("a report has an index");
        Ok(owned.write(files.into_iter().map(|file| (file.name, file.text)))?.swap_remove(index))
    }

    fn files(&self) -> Vec<Attachment> {
        let mut files = Vec::new();
        for (bug, reproducer) in self.bugs().flat_map(|bug| bug.reproducers.iter().map(move |own| (bug, own)))
        {
            let (finding, page) = (&reproducer.finding, format!("{PAGES}/{}", reproducer.page));
            let own = finding.attachments().cloned().chain(finding::pages(finding));
            let own = own.chain([finding::record(finding)]);
            files.extend(own.map(|file| Attachment { name: format!("{page}/{}", file.name), ..file }));
            files.push(Attachment::new(format!("{page}.html"), html::finding(bug, reproducer)));
        }
        files.extend(html::site(self));
        files.extend([Attachment::new("report.md", self.markdown()), Attachment::new(JSON, self.json())]);
        files
    }
}

/// Prepares a folder that has no ledger of a report. Release 0.1.0 kept none, so nothing tells whether
/// its pages were edited: they move to a folder beside this one.
fn make_way(folder: &Path, ledger: &Ledger, files: &[Attachment]) -> Result<(), InputError> {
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
