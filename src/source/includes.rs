//! Which files a file includes, and where a compiler finds them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::ir::SourceFile;

/// One `#include`, or Fortran's `include`.
pub(super) struct Inclusion<'t> {
    /// `None` if a macro gives it.
    pub name: Option<&'t Path>,
    /// Whether the search starts beside the file that has it.
    pub is_quoted: bool,
}

impl<'t> Inclusion<'t> {
    pub(super) fn on(line: &'t [u8]) -> Option<Self> {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
            let named = r#"(?:#\s*include\s*["<]|(?i:include)\s*["'])([^"'>]+)(["'>])"#;
            Regex::new(&format!(r"(?-u)^(?:\xEF\xBB\xBF)?\s*(?:{named}|#\s*include\s+\w)"))
                .expect("a valid pattern")
        });
        let found = PATTERN.is_match(line).then(|| PATTERN.captures(line))??;
        let name = found.get(1).map(|name| Path::new(OsStr::from_bytes(name.as_bytes())));
        Some(Self { name, is_quoted: found.get(2).is_none_or(|close| close.as_bytes() != b">") })
    }

    pub(super) fn all(text: &'t [u8]) -> impl Iterator<Item = Self> {
        text.lines().filter_map(Self::on)
    }

    /// The file that it means in the one at `from`, and whether that is found beside `from`.
    pub(super) fn find(&self, from: &Path, folders: &[PathBuf]) -> Option<(PathBuf, bool)> {
        let (name, beside) = (self.name?, from.parent().filter(|_| self.is_quoted));
        let places = beside
            .map(|folder| (folder, true))
            .into_iter()
            .chain(folders.iter().map(|folder| (&**folder, false)));
        places.map(|(folder, is_beside)| (folder.join(name), is_beside)).find(|(file, _)| file.is_file())
    }

    /// Whether it may mean the file with this path.
    pub(super) fn may_mean(&self, path: &str) -> bool {
        let below = |name: &Path| {
            plain(name).components().skip_while(|part| *part == Component::ParentDir).collect::<PathBuf>()
        };
        self.name.is_some_and(|name| {
            Path::new(path).file_name() == name.file_name() && Path::new(path).ends_with(below(name))
        })
    }
}

/// `path` without `.`, and without `..` but at its start.
pub(super) fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part == Component::ParentDir && plain.file_name().is_some() {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

/// Whether a header belongs to an installed library, which whoever gets a finding has too.
pub(crate) fn is_installed(path: &Path) -> bool {
    path.starts_with("/usr") || path.starts_with("/opt")
}

/// Those of `headers` that `files` include, directly or not.
pub(crate) fn used_headers(files: &[SourceFile], headers: &[SourceFile]) -> Vec<SourceFile> {
    let (mut pending, mut unused) = (Vec::from_iter(files), Vec::from_iter(headers));
    while let Some(file) = pending.pop().filter(|_| !unused.is_empty()) {
        for inclusion in Inclusion::all(&file.text) {
            pending.extend(unused.extract_if(.., |header| inclusion.may_mean(&header.name)));
        }
    }
    headers.iter().filter(|header| unused.iter().all(|other| other.name != header.name)).cloned().collect()
}
