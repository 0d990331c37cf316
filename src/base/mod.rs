//! Reads the files that people write, and says where one is wrong.

pub(crate) mod markdown;
pub mod process;
mod write;

pub use write::write_file;

use std::{
    fmt::{self, Write as _},
    fs::{self, File},
    io::Read,
    ops::Range,
    path::{Path, PathBuf},
};

use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use toml::Spanned;

/// The largest TOML file that is read, in bytes.
pub const MAX_TOML_BYTES: usize = 1 << 20;
/// The largest source or expected-output file that is read, in bytes.
pub const MAX_FILE_BYTES: usize = 16 << 20;
/// Each name in another letter case costs one more parse; this many bytes are parsed at most.
const REPARSE_BUDGET: usize = 16 * MAX_TOML_BYTES;

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}{}: {message}", line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct InputError {
    /// The file's name as the user gave it.
    pub file: String,
    /// The line, from 1.
    pub line: Option<usize>,
    /// The cause.
    pub message: String,
}

impl InputError {
    /// An error about a whole file.
    pub fn new(file: impl AsRef<Path>, message: impl fmt::Display) -> Self {
        Self { file: file.as_ref().display().to_string(), line: None, message: message.to_string() }
    }
}

/// Source text: UTF-8 without its byte-order mark, or else Latin-1.
pub(crate) fn decode_source(bytes: Vec<u8>) -> String {
    let text = String::from_utf8(bytes)
        .unwrap_or_else(|error| error.as_bytes().iter().map(|byte| char::from(*byte)).collect());
    text.trim_start_matches('\u{feff}').to_owned()
}

/// The field that every stored format has.
#[derive(serde::Deserialize)]
pub(crate) struct Versioned {
    pub(crate) version: u32,
}

/// What to say of a file in a format version that is not the `supported` one.
pub(crate) fn other_version(found: u32, supported: u32) -> String {
    format!("format version {found}; this offsmith reads version {supported}")
}

/// The record in a JSON file, whose `version` must be `supported`.
pub fn read_json<T: DeserializeOwned>(path: &Path, supported: u32) -> Result<T, InputError> {
    let text = read_text(path)?;
    let malformed = |error| InputError::new(path, error);
    let Versioned { version } = serde_json::from_str(&text).map_err(malformed)?;
    if version != supported {
        return Err(InputError::new(path, other_version(version, supported)));
    }
    serde_json::from_str(&text).map_err(malformed)
}

/// A file's bytes; one larger than [`MAX_FILE_BYTES`] is refused.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, InputError> {
    read_at_most(path, MAX_FILE_BYTES)
}

/// A UTF-8 file's text, without a byte-order mark and with LF line ends.
pub fn read_text(path: &Path) -> Result<String, InputError> {
    decode(path, read_bytes(path)?).map(|text| normalise(&text))
}

fn read_at_most(path: &Path, limit: usize) -> Result<Vec<u8>, InputError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| InputError::new(path, error))?;
    if bytes.len() > limit {
        return Err(InputError::new(path, format!("larger than the limit of {} MiB", limit >> 20)));
    }
    Ok(bytes)
}

fn decode(path: &Path, bytes: Vec<u8>) -> Result<String, InputError> {
    String::from_utf8(bytes).map_err(|error| InputError {
        line: Some(line_at(error.as_bytes(), error.utf8_error().valid_up_to())),
        ..InputError::new(path, "not UTF-8 text")
    })
}

fn normalise(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

/// The entry of `folder` that is called `name`, in any letter case; the exact spelling wins.
pub fn find_file(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.exists() {
        return Some(exact);
    }
    let entries = fs::read_dir(folder).ok()?.flatten();
    entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(name)).map(|entry| entry.path()).min()
}

/// Says that `name` is no valid `kind` of thing, and which valid name is nearest.
pub fn unknown<S: AsRef<str>>(kind: &str, name: &str, valid: impl IntoIterator<Item = S>) -> String {
    let name: String = name.chars().take(100).collect();
    let folded = name.to_lowercase();
    let distance = |other: &S| strsim::osa_distance(&folded, &other.as_ref().to_lowercase());
    match valid.into_iter().min_by_key(distance) {
        Some(nearest) => format!("unknown {kind} `{name}`; did you mean `{}`?", nearest.as_ref()),
        None => format!("unknown {kind} `{name}`"),
    }
}

/// The measure of a program's length.
pub fn non_blank_lines(text: &str) -> usize {
    text.lines().filter(|line| !line.trim().is_empty()).count()
}

/// The first words of `text` as a file name, in lower case and joined by hyphens.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut length = 0;
    let fits = |word: &&str| {
        length += word.len() + 1;
        length <= 60
    };
    words.take_while(fits).collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

/// Sixteen hexadecimal digits that identify a sequence of byte strings, on every machine alike.
pub fn digest<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize()[..8].iter().fold(String::new(), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}

/// A TOML file, kept so that later checks can point into it.
#[derive(Clone, Debug)]
pub struct Document {
    name: String,
    text: String,
}

impl Document {
    /// A document that is not on disk, such as a built-in one.
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        Self { name: name.into(), text: normalise(text) }
    }

    /// Reads a file of at most [`MAX_TOML_BYTES`].
    pub fn read(path: &Path) -> Result<Self, InputError> {
        Ok(Self::new(path.display().to_string(), &decode(path, read_at_most(path, MAX_TOML_BYTES)?)?))
    }

    /// The name that errors give.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text, with LF line ends.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Parses the document. Keys and enum values are accepted in any letter case. A misspelt key is
    /// caught only where `T` has `deny_unknown_fields`, and keeps its line only without `flatten`.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, InputError> {
        let mut text = self.text.clone();
        let mut parsed = 0;
        loop {
            let error = match toml::from_str(&text) {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            parsed += text.len();
            let name = UnknownName::in_message(error.message());
            let respelt = name.as_ref().zip(error.span()).and_then(|(name, span)| name.respell(&text, span));
            if let Some(respelt) = respelt.filter(|_| parsed < REPARSE_BUDGET) {
                text = respelt;
                continue;
            }
            let message = match name {
                Some(name) => unknown(name.kind, name.written, name.valid),
                None if error.message().contains("recurs") => "nested more than 80 levels deep".to_owned(),
                None => error.message().trim().to_owned(),
            };
            return Err(match error.span() {
                Some(span) => self.error_at(span, message),
                None => InputError::new(&self.name, message),
            });
        }
    }

    /// An error at the span of a [`Spanned`] value.
    pub fn error_at(&self, span: Range<usize>, message: impl fmt::Display) -> InputError {
        InputError {
            line: Some(line_at(self.text.as_bytes(), span.start)),
            ..InputError::new(&self.name, message)
        }
    }

    /// Refuses a format version other than the `supported` one.
    pub fn check_version(&self, version: &Spanned<u32>, supported: u32) -> Result<(), InputError> {
        if *version.get_ref() == supported {
            return Ok(());
        }
        Err(self.error_at(version.span(), other_version(*version.get_ref(), supported)))
    }
}

/// Serde's complaint about a field or variant, taken apart; it offers nothing but the text.
struct UnknownName<'a> {
    kind: &'static str,
    written: &'a str,
    valid: Vec<&'a str>,
}

impl<'a> UnknownName<'a> {
    fn in_message(message: &'a str) -> Option<Self> {
        let (kind, rest) = [("key", "unknown field `"), ("value", "unknown variant `")]
            .into_iter()
            .find_map(|(kind, opening)| Some((kind, message.strip_prefix(opening)?)))?;
        let (written, valid) = rest.rsplit_once("`, expected ")?;
        Some(Self { kind, written, valid: valid.split('`').skip(1).step_by(2).collect() })
    }

    /// `text` with the name in its proper letter case, which keeps every offset.
    fn respell(&self, text: &str, span: Range<usize>) -> Option<String> {
        let proper = self.valid.iter().find(|valid| valid.eq_ignore_ascii_case(self.written))?;
        let start = span.start + text.get(span)?.find(self.written)?;
        (*proper != self.written).then(|| [&text[..start], proper, &text[start + proper.len()..]].concat())
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;
    use crate::ir::Dialect;

    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Sample {
        weight: u32,
        dialects: Vec<Dialect>,
    }

    fn parse(text: &str) -> Result<Sample, String> {
        Document::new("s.toml", text).parse().map_err(|error| error.to_string())
    }

    #[test]
    fn accepts_crlf_a_byte_order_mark_and_any_letter_case() {
        let sample = parse("\u{feff}Weight = 2\r\nDIALECTS = ['omp-c', 'ACC-F']\r\n");
        assert_eq!(sample, Ok(Sample { weight: 2, dialects: vec![Dialect::OmpC, Dialect::AccF] }));
    }

    #[test]
    fn a_misspelling_gives_file_line_and_nearest_name() {
        assert_eq!(
            parse("dialects = []\n\nwieght = 1").unwrap_err(),
            "s.toml:3: unknown key `wieght`; did you mean `weight`?"
        );
        assert_eq!(
            parse("weight = 1\ndialects = ['ac-c']").unwrap_err(),
            "s.toml:2: unknown value `ac-c`; did you mean `acc-c`?"
        );
    }

    #[test]
    fn refuses_deep_nesting_and_endless_files() {
        let nested = format!("weight = {}", "[".repeat(100_000));
        assert_eq!(parse(&nested).unwrap_err(), "s.toml:1: nested more than 80 levels deep");
        let endless = Document::read(Path::new("/dev/zero")).unwrap_err();
        assert_eq!(endless.to_string(), "/dev/zero: larger than the limit of 1 MiB");
    }

    #[test]
    fn a_digest_tells_where_parts_end() {
        assert_ne!(digest(["ab", "c"]), digest(["a", "bc"]));
    }
}
