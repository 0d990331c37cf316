//! Languages, programming models and their specification versions.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A base language.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    /// Free-form Fortran 2008.
    Fortran,
    /// C11.
    C,
}

/// A directive-based programming model.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
pub enum Model {
    /// OpenMP with its device constructs.
    #[strum(to_string = "OpenMP")]
    OpenMp,
    /// OpenACC.
    #[strum(to_string = "OpenACC")]
    OpenAcc,
}

impl Model {
    /// The newest version whose rules the oracle follows.
    pub fn latest(self) -> Version {
        match self {
            Self::OpenMp => Version::new(5, 2),
            Self::OpenAcc => Version::new(3, 3),
        }
    }
}

/// A model in a language.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Dialect {
    /// OpenMP in Fortran.
    OmpF,
    /// OpenMP in C.
    OmpC,
    /// OpenACC in Fortran.
    AccF,
    /// OpenACC in C.
    AccC,
}

impl Dialect {
    /// Every dialect, in the order that tables list them.
    pub const ALL: [Self; 4] = [Self::OmpF, Self::OmpC, Self::AccF, Self::AccC];

    /// The dialect of a model in a language.
    pub fn new(model: Model, language: Language) -> Self {
        match (model, language) {
            (Model::OpenMp, Language::Fortran) => Self::OmpF,
            (Model::OpenMp, Language::C) => Self::OmpC,
            (Model::OpenAcc, Language::Fortran) => Self::AccF,
            (Model::OpenAcc, Language::C) => Self::AccC,
        }
    }

    /// Its base language.
    pub fn language(self) -> Language {
        match self {
            Self::OmpF | Self::AccF => Language::Fortran,
            Self::OmpC | Self::AccC => Language::C,
        }
    }

    /// Its programming model.
    pub fn model(self) -> Model {
        match self {
            Self::OmpF | Self::OmpC => Model::OpenMp,
            Self::AccF | Self::AccC => Model::OpenAcc,
        }
    }
}

/// A version of a model's specification, such as 5.2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Version {
    major: u8,
    minor: u8,
}

impl Version {
    /// The first version of OpenMP that has `teams` outside `target`.
    pub const HOST_TEAMS: Self = Self::new(5, 0);

    /// The version `major.minor`.
    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.split_once('.')
            .and_then(|(major, minor)| Some(Self::new(major.parse().ok()?, minor.parse().ok()?)))
            .ok_or_else(|| format!("`{text}` is not a specification version such as \"5.2\""))
    }
}

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}
