//! Packs a finding for a vendor.

use std::{
    io,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use flate2::{Compression, write::GzEncoder};

use super::{
    pages::{pages, scripts, words},
    privacy::cleaned,
};
use crate::{
    base::{self, InputError},
    finding::{Attachment, Finding},
};

/// Writes `ID.tar.gz` into `folder`: the programs, the README, the compilers' versions and a
/// `run.sh`. It replaces no other archive.
pub fn bundle(finding: &Finding, folder: &Path) -> Result<PathBuf, InputError> {
    let path = folder.join(format!("{}.tar.gz", finding.id));
    let archive =
        pack(finding, &contents(&cleaned(finding.clone()))).map_err(|error| InputError::new(&path, error))?;
    base::write_new(&path, archive, None)
}

fn contents(finding: &Finding) -> Vec<Attachment> {
    let mut files = pages(finding);
    files.extend(scripts::run(finding).map(|text| Attachment::new("run.sh", text)));
    files.push(Attachment::new("versions.txt", versions(finding)));
    files.extend(finding.attachments().cloned());
    files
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

/// The same finding always gives the same bytes.
fn pack(finding: &Finding, files: &[Attachment]) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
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
