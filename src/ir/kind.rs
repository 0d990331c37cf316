//! Source files, the ways in which they are written, and the drivers that read them.

use std::path::Path;

use bstr::BString;
use serde::{Deserialize, Serialize};

use super::{Dialect, Language};

/// Asks for free form whatever a file's name is. A toolchain that spells it otherwise takes it too.
pub const FREE_FORM_FLAG: &str = "-ffree-form";

/// How one source file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SourceKind {
    /// C.
    C,
    /// C++, which is a form of the dialects of C.
    Cxx,
    /// Free-form Fortran.
    FreeForm,
    /// Fixed-form Fortran.
    FixedForm {
        /// The last column that a compiler reads.
        columns: usize,
    },
}

impl SourceKind {
    /// Fixed form as the standard has it.
    pub const FIXED_FORM: Self = Self::FixedForm { columns: 72 };

    /// What compilers take a file of this name for. `None` for a header.
    pub fn of_name(name: &str) -> Option<Self> {
        let suffix = Path::new(name).extension()?.to_str()?;
        match &*suffix.to_ascii_lowercase() {
            "c" | "i" if suffix != "C" => Some(Self::C),
            "c" | "cc" | "cp" | "cpp" | "cxx" | "c++" | "ii" => Some(Self::Cxx),
            "f90" | "f95" | "f03" | "f08" | "f18" | "i90" | "fii" => Some(Self::FreeForm),
            "f" | "for" | "ftn" | "f77" | "fpp" => Some(Self::FIXED_FORM),
            _ => None,
        }
    }

    /// The suffix that every compiler takes for it.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::C => "c",
            Self::Cxx => "cpp",
            Self::FreeForm => "f90",
            Self::FixedForm { .. } => "f",
        }
    }

    /// The driver that reads it.
    pub fn frontend(self) -> Frontend {
        match self {
            Self::C => Frontend::C,
            Self::Cxx => Frontend::Cxx,
            Self::FreeForm | Self::FixedForm { .. } => Frontend::Fortran,
        }
    }

    /// The language of its dialects.
    pub fn language(self) -> Language {
        self.frontend().language()
    }
}

impl From<Language> for SourceKind {
    fn from(language: Language) -> Self {
        match language {
            Language::Fortran => Self::FreeForm,
            Language::C => Self::C,
        }
    }
}

/// One of a toolchain's drivers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
pub enum Frontend {
    /// For both forms of Fortran.
    Fortran,
    /// For C.
    C,
    /// For C++.
    #[strum(to_string = "C++")]
    Cxx,
}

impl Frontend {
    /// The one that builds the sources with these names.
    pub fn of(dialect: Dialect, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut kinds = names.into_iter().map(|name| SourceKind::of_name(name.as_ref()));
        match dialect.language() {
            Language::C if kinds.any(|kind| kind == Some(SourceKind::Cxx)) => Self::Cxx,
            language => language.into(),
        }
    }

    /// The language of its dialects.
    pub fn language(self) -> Language {
        match self {
            Self::Fortran => Language::Fortran,
            Self::C | Self::Cxx => Language::C,
        }
    }
}

impl From<Language> for Frontend {
    fn from(language: Language) -> Self {
        match language {
            Language::Fortran => Self::Fortran,
            Language::C => Self::C,
        }
    }
}

/// One file of a program's text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SourceFile {
    /// Its path within the folder in which it is built.
    pub name: String,
    /// Its contents. What people wrote need not be UTF-8.
    #[serde(serialize_with = "string_or_bytes")]
    pub text: BString,
}

fn string_or_bytes<S: serde::Serializer>(text: &BString, serializer: S) -> Result<S::Ok, S::Error> {
    match str::from_utf8(text) {
        Ok(text) => serializer.serialize_str(text),
        Err(_) => serializer.serialize_bytes(text),
    }
}
