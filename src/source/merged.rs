//! A program with the user's included files written into it, so that it stands by itself.

use std::path::{Path, PathBuf};

use bstr::{BString, ByteSlice};

use super::comments::without_comments;
use super::flags::include_folder;
use super::folder::{BuildFolder, read_text_file};
use super::includes::{Inclusion, is_installed, plain};
use super::{kinds, lex};
use crate::base::InputError;
use crate::ir::{SourceFile, SourceKind};

/// The most text that a file may grow to with everything that it includes.
pub(super) const MAX_SOURCE_BYTES: usize = 8 << 20;
/// The longest chain of included files.
const MAX_INCLUDE_LEVELS: usize = 64;

/// What a reduction tries first, in place of the program as it was given.
#[derive(Clone, Debug)]
pub(crate) struct Merged {
    /// The sources, with their quoted includes written into them.
    pub files: Vec<SourceFile>,
    /// The headers that they include as `<name>` from the user's folders, without their comments.
    pub headers: Vec<SourceFile>,
    /// The flags, without the folders that are no longer needed.
    pub flags: Vec<String>,
}

impl Merged {
    /// `sources` are files of `folder`, each with the path that the user gave.
    pub(super) fn new(
        folder: &BuildFolder,
        sources: &[(&Path, &SourceFile, SourceKind)],
    ) -> Result<Self, InputError> {
        let mut merged = Self { files: Vec::new(), headers: Vec::new(), flags: folder.flags.clone() };
        for &(source, SourceFile { name, .. }, kind) in sources {
            let (open, once) = Default::default();
            let text =
                Includer { source, folders: &folder.search, kind, open, once, bytes: 0 }.expand(source)?;
            merged.add_headers(&text, &folder.search, kind)?;
            merged.files.push(SourceFile { name: name.clone(), text });
        }
        let mut flags = std::mem::take(&mut merged.flags);
        flags.retain(|flag| include_folder(flag).is_none_or(|folder| merged.needs(Path::new(folder))));
        merged.flags =
            (!merged.headers.is_empty()).then(|| "-I.".to_owned()).into_iter().chain(flags).collect();
        Ok(merged)
    }

    /// Copies the headers that `text` still includes from `folders`, directly or not.
    fn add_headers(&mut self, text: &[u8], folders: &[PathBuf], kind: SourceKind) -> Result<(), InputError> {
        let mut pending = vec![(PathBuf::new(), PathBuf::new(), BString::from(text))];
        while let Some((own_name, from, text)) = pending.pop() {
            for inclusion in Inclusion::all(&text) {
                let (Some(name), Some((path, is_beside))) = (inclusion.name, inclusion.find(&from, folders))
                else {
                    continue;
                };
                let name = plain(&if is_beside { own_name.with_file_name(name) } else { name.to_owned() });
                let shown = name.to_string_lossy().into_owned();
                let is_plain =
                    shown.split('/').all(|part| part.starts_with(|c: char| c.is_alphanumeric() || c == '_'));
                if is_plain && !is_installed(&path) && self.headers.iter().all(|header| header.name != shown)
                {
                    let text = without_comments(&read_text_file(&path)?, kind);
                    self.headers.push(SourceFile { name: shown, text: text.clone() });
                    pending.push((name, path, text));
                }
            }
        }
        Ok(())
    }

    /// Whether `folder` holds Fortran modules, or may hold a file that is included and has not been copied.
    fn needs(&self, folder: &Path) -> bool {
        let is_left = |name: &Path| {
            folder.join(name).is_file()
                && self.headers.iter().all(|header| Path::new(&header.name) != plain(name))
        };
        let mut inclusions =
            self.files.iter().chain(&self.headers).flat_map(|file| Inclusion::all(&file.text));
        let mut entries = folder.read_dir().into_iter().flatten().flatten();
        folder.is_absolute()
            && (inclusions.any(|inclusion| inclusion.name.is_none_or(is_left))
                || entries.any(|entry| entry.path().extension().is_some_and(|suffix| suffix == "mod")))
    }
}

struct Includer<'f> {
    source: &'f Path,
    folders: &'f [PathBuf],
    kind: SourceKind,
    /// The files being read.
    open: Vec<PathBuf>,
    /// The files read so far that say `#pragma once`.
    once: Vec<PathBuf>,
    bytes: usize,
}

impl Includer<'_> {
    /// A file with its quoted includes written into it.
    fn expand(&mut self, path: &Path) -> Result<BString, InputError> {
        let identity = path.canonicalize().map_err(|error| InputError::new(path, error))?;
        if self.open.contains(&identity) || self.once.contains(&identity) {
            return Ok(BString::default());
        }
        let text = read_text_file(path)?;
        let text = &text[lex::after_byte_order_mark(&text, &(0..text.len()))..];
        self.bytes += text.len() + self.open.len().min(1);
        if self.bytes > MAX_SOURCE_BYTES {
            let why = format!("larger with its includes than the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
            return Err(InputError::new(self.source, why));
        } else if self.open.len() > MAX_INCLUDE_LEVELS {
            return Err(InputError::new(
                path,
                format!("included more than {MAX_INCLUDE_LEVELS} levels deep"),
            ));
        }
        self.open.push(identity.clone());
        let tokens = kinds::tokens(text, 0..text.len(), self.kind);
        let (mut expanded, mut start) = (BString::default(), 0);
        for line in text.lines_with_terminator() {
            let first = start + line.len() - line.trim_ascii_start().len();
            let is_code = tokens.binary_search_by_key(&first, |token| token.span.start).is_ok();
            start += line.len();
            let quoted = Inclusion::on(line).filter(|inclusion| is_code && inclusion.is_quoted);
            match quoted.and_then(|inclusion| inclusion.find(path, self.folders)) {
                Some((file, _)) => expanded.extend(self.expand(&file)?.iter().chain(b"\n")),
                None if line.fields_with(char::is_whitespace).eq([&b"#pragma"[..], b"once"]) => {
                    self.once.push(identity.clone())
                }
                None => expanded.extend_from_slice(line),
            }
        }
        self.open.pop();
        Ok(expanded)
    }
}
