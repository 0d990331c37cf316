//! TOML files that people write.

use std::{fmt, ops::Range, path::Path};

use serde::de::DeserializeOwned;
use toml::Spanned;

use super::{InputError, any_case::AnyCase, other_version, read_at_most, unknown};

/// The largest TOML file that is read, in bytes.
const MAX_TOML_BYTES: usize = 1 << 20;

/// A TOML file, kept so that later checks can point into it.
#[derive(Clone, Debug)]
pub struct Document {
    name: String,
    text: String,
}

impl Document {
    /// A document that is not on disk, such as a built-in one.
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        Self { name: name.into(), text: text.replace("\r\n", "\n") }
    }

    /// Reads a file of at most [`MAX_TOML_BYTES`].
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let bytes = read_at_most(path, MAX_TOML_BYTES)?;
        let text = str::from_utf8(&bytes)
            .map_err(|error| InputError::at(path, &bytes, error.valid_up_to(), "not UTF-8 text"))?;
        Ok(Self::new(path.display().to_string(), text))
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
        let parsed = toml::Deserializer::parse(&self.text).and_then(|table| T::deserialize(AnyCase(table)));
        parsed.map_err(|error| match error.span() {
            Some(span) => self.error_at(span, reworded(error.message())),
            None => InputError::new(&self.name, reworded(error.message())),
        })
    }

    /// An error at the span of a [`Spanned`] value.
    pub fn error_at(&self, span: Range<usize>, message: impl fmt::Display) -> InputError {
        InputError::at(&self.name, self.text.as_bytes(), span.start, message)
    }

    /// Refuses a format version other than the `supported` one.
    pub fn check_version(&self, version: &Spanned<u32>, supported: u32) -> Result<(), InputError> {
        if *version.get_ref() == supported {
            return Ok(());
        }
        Err(self.error_at(version.span(), other_version(*version.get_ref(), supported)))
    }
}

/// The parser's complaint, with the nearest valid name or the limit; it offers nothing but the text.
fn reworded(message: &str) -> String {
    let misspelt = [("key", "unknown field `"), ("value", "unknown variant `")].into_iter().find_map(
        |(kind, opening)| {
            let (written, valid) = message.strip_prefix(opening)?.rsplit_once("`, expected ")?;
            Some(unknown(kind, written, valid.split('`').skip(1).step_by(2)))
        },
    );
    let too_deep = || message.contains("recurs").then(|| "nested more than 80 levels deep".to_owned());
    misspelt.or_else(too_deep).unwrap_or_else(|| message.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::Deserialize;

    use super::*;
    use crate::ir::Dialect;

    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Sample {
        weight: u32,
        dialects: Vec<Dialect>,
        #[serde(default)]
        env: BTreeMap<Spanned<String>, String>,
    }

    fn parse(text: &str) -> Result<Sample, String> {
        Document::new("s.toml", text).parse().map_err(|error| error.to_string())
    }

    #[test]
    fn accepts_crlf_a_byte_order_mark_and_any_letter_case() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = "\u{feff}Weight = 2\r\nDIALECTS = ['omp-c', 'ACC-F']\r\nEnv.WEIGHT = 'ACC-F'\r\n";
        std::fs::write(&file, text).unwrap();
        let sample: Sample = Document::read(file.path()).unwrap().parse().unwrap();
        assert_eq!((sample.weight, sample.dialects), (2, vec![Dialect::OmpC, Dialect::AccF]));
        assert_eq!(sample.env["WEIGHT"], "ACC-F", "the user's own names and text keep their case");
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
        assert_eq!(endless.to_string(), "/dev/zero: not a regular file");
    }
}
