//! The files that go with a ticket, in a folder or an archive.

use std::{
    io,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use flate2::{Compression, write::GzEncoder};

use super::{Ticket, tracker::Tracker};
use crate::{
    base::{self, InputError},
    finding::{
        Attachment, Finding,
        pages::{pages, scripts, words},
    },
};

/// Writes `ID.tar.gz` into `folder`: a ticket's files. It replaces no other archive.
pub fn bundle(finding: &Finding, folder: &Path) -> Result<PathBuf, InputError> {
    let path = folder.join(format!("{}.tar.gz", finding.id));
    let ticket = Ticket::new(finding, &[]).map_err(|reason| InputError::new(&path, reason))?;
    base::write_new(&path, ticket.archive(), None)
}

/// Writes files under `folder`, unless the name of one is taken by something else.
pub(crate) fn write_all(folder: &Path, files: &[Attachment]) -> Result<(), InputError> {
    let paths = files.iter().map(|file| base::inside(folder, &file.name)).collect::<Result<Vec<_>, _>>()?;
    let is_taken = |(path, file): &(&PathBuf, &Attachment)| {
        path.symlink_metadata().is_ok() && !base::holds(path, &file.text)
    };
    match paths.iter().zip(files).find(is_taken) {
        Some((path, _)) => {
            Err(InputError::new(path, "this holds something else; remove it, or name another folder"))
        }
        None => files.iter().try_for_each(|file| file.write(folder)),
    }
}

impl Ticket {
    /// The archive that it refers to, where single attachments will not do.
    pub(super) fn archive_name(&self) -> Option<String> {
        let finding = &self.finding;
        let has_several = finding.reproducer.sources.len() > 1
            || !finding.includes.is_empty()
            || !finding.support.is_empty();
        let has_input = finding.usage.iter().any(|usage| usage.files().next().is_some());
        (self.tracker() == Tracker::Vendor || has_several || has_input)
            .then(|| "reproducer.tar.gz".to_owned())
    }

    /// What its sender attaches.
    pub(crate) fn attachment_names(&self) -> Vec<String> {
        let text = self.text();
        let named =
            self.finding.attachments().map(|file| file.name.clone()).filter(|name| text.contains(name));
        self.archive_name().map_or_else(|| named.chain(["README.md".to_owned()]).collect(), |name| vec![name])
    }

    /// Writes its text, its files, and any archive of those.
    pub(crate) fn write(&self, folder: &Path) -> Result<(), InputError> {
        let mut files = self.files();
        files.extend(self.archive_name().map(|name| Attachment::new(name, self.archive())));
        write_all(folder, &files)
    }

    /// Its files as a `.tar.gz`. The same finding always gives the same bytes.
    pub(crate) fn archive(&self) -> Vec<u8> {
        pack(&self.finding, &self.files()).expect("the names are plain, and memory takes any write")
    }

    fn files(&self) -> Vec<Attachment> {
        let finding = &self.finding;
        let mut files = vec![
            Attachment::new(self.file_name(), self.text()),
            Attachment::new("run.sh", scripts::run(finding, &self.rows_to_try())),
            Attachment::new("versions.txt", versions(finding)),
        ];
        files.extend(pages(finding));
        files.extend(finding.attachments().cloned());
        files
    }
}

fn versions(finding: &Finding) -> String {
    let mut text = String::new();
    for row in &finding.matrix {
        let toolchain = &row.toolchain;
        let Some(compiler) = toolchain.compiler(finding.reproducer.dialect, finding.reproducer.frontend())
        else {
            continue;
        };
        text += &format!("{}: {}\n  compiler: {}\n", toolchain.name, words::result(row), compiler.version);
        text += &format!("  regions run on: {}\n", words::device(toolchain));
        if !toolchain.modules.is_empty() {
            text += &format!("  modules: {}\n", toolchain.modules.join(" "));
        }
    }
    text
}

fn pack(finding: &Finding, files: &[Attachment]) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    let found = humantime::parse_rfc3339(&finding.found).unwrap_or(UNIX_EPOCH);
    for file in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(file.text.len() as u64);
        header.set_mode(if file.text.starts_with(b"#!") { 0o755 } else { 0o644 });
        header.set_mtime(found.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs());
        header.set_uid(0);
        header.set_gid(0);
        archive.append_data(&mut header, Path::new(&finding.id).join(&file.name), file.text.as_slice())?;
    }
    archive.into_inner()?.finish()
}
