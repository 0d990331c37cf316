//! Reads and writes the files of a finding, which may be someone else's.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use super::{Attachment, Finding, StoredUsage, lean};
use crate::base::{self, InputError};

/// The file that makes a folder a finding.
pub(crate) const FINDING_FILE: &str = "finding.json";
/// Where a corpus keeps the support files that its entries share, each under its digest.
pub(super) const SUPPORT: &str = "support";

/// The finding in `folder`, just as it was stored.
pub(super) fn read(folder: &Path) -> Result<Finding, InputError> {
    let path = plain_file(folder, Path::new(FINDING_FILE))?;
    let mut finding: Finding = base::read_json(&path, Finding::VERSION)?;
    if !is_plain_name(&finding.id) || finding.id.contains('/') || finding.id == SUPPORT {
        return Err(InputError::new(&path, format!("the id `{}` cannot name a folder", finding.id)));
    }
    if finding.reproducer.sources.is_empty() {
        return Err(InputError::new(&path, "the reproducer has no source file"));
    }
    for file in finding.attachments_mut() {
        if !is_plain_name(&file.name) {
            let why = "is outside the finding's folder, is hidden, or would be taken for an option";
            return Err(InputError::new(&path, format!("`{}` {why}", file.name)));
        }
        file.text = base::read_text(&plain_file(folder, Path::new(&file.name))?)?;
    }
    // What a program reads need not be text.
    for file in finding.usage.iter_mut().flat_map(StoredUsage::files_mut) {
        file.text = base::read_exactly(&folder.join(&file.name), base::MAX_FILE_BYTES)?;
    }
    lean::add_device(&mut finding);
    Ok(finding)
}

/// A finding's `finding.json`.
pub fn record(finding: &Finding) -> Attachment {
    Attachment::new(
        FINDING_FILE,
        serde_json::to_string_pretty(finding).expect("every key is a string") + "\n",
    )
}

/// Whether a finding's file or folder may have this name.
pub(crate) fn is_plain_name(name: &str) -> bool {
    let is_plain =
        |part| matches!(part, Component::Normal(part) if !part.as_encoded_bytes().starts_with(b"."));
    !name.is_empty()
        && !name.starts_with(['-', '@'])
        && !name.contains(char::is_control)
        && Path::new(name).components().all(is_plain)
}

/// The path of a finding's file, unless reading it could block or would leave the finding.
pub(super) fn plain_file(folder: &Path, name: &Path) -> Result<PathBuf, InputError> {
    let path = folder.join(name);
    let resolve = |path: &Path| fs::canonicalize(path).map_err(|error| InputError::new(path, error));
    let (target, home) = (resolve(&path)?, resolve(folder)?);
    let is_shared = target.strip_prefix(home.with_file_name(SUPPORT)).is_ok_and(|rest| {
        let digest = rest.iter().next().unwrap_or_default().as_encoded_bytes();
        digest.len() == 16 && digest.iter().all(u8::is_ascii_hexdigit)
    });
    if !target.starts_with(&home) && !is_shared {
        return Err(InputError::new(path, "a link that leaves the finding's folder, which is not followed"));
    }
    if !target.is_file() {
        return Err(InputError::new(path, "not a regular file"));
    }
    Ok(path)
}
