//! What is known about a vendor's compilers, read from data files.

use std::{
    collections::BTreeMap,
    path::Path,
    sync::{Arc, OnceLock},
};

use regex::Regex;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::{
    messages::{self, Messages, Patterns},
    shortcut::ShortcutFlags,
};
use crate::{
    base::{self, Document, InputError},
    ir::{Dialect, Frontend, Model},
    toolchain::{Memory, Target},
};

pub(super) const COMMON: &str = "common";
const BUILT_IN: [(&str, &str); 7] = [
    ("gcc", include_str!("presets/gcc.toml")),
    ("llvm", include_str!("presets/llvm.toml")),
    ("nvhpc", include_str!("presets/nvhpc.toml")),
    ("cce", include_str!("presets/cce.toml")),
    ("afar", include_str!("presets/afar.toml")),
    ("intel", include_str!("presets/intel.toml")),
    (COMMON, include_str!("presets/common.toml")),
];

/// The dialects that a list of flags is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum FlagScope {
    Omp,
    Acc,
    Fortran,
    C,
    Cxx,
    OmpF,
    OmpC,
    AccF,
    AccC,
}

impl FlagScope {
    pub(super) fn covers(self, dialect: Dialect, frontend: Frontend) -> bool {
        match self {
            Self::Omp => dialect.model() == Model::OpenMp,
            Self::Acc => dialect.model() == Model::OpenAcc,
            Self::Fortran => frontend == Frontend::Fortran,
            Self::C => frontend == Frontend::C,
            Self::Cxx => frontend == Frontend::Cxx,
            Self::OmpF => dialect == Dialect::OmpF,
            Self::OmpC => dialect == Dialect::OmpC,
            Self::AccF => dialect == Dialect::AccF,
            Self::AccC => dialect == Dialect::AccC,
        }
    }
}

/// Settings that stack: a preset's base, its target, that target's memory mode, the user's own.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Layer {
    pub(super) dialects: Option<Vec<Dialect>>,
    pub(super) flags: Vec<String>,
    pub(super) flags_for: BTreeMap<FlagScope, Vec<String>>,
    /// Flags that go after the sources.
    pub(super) link: Vec<String>,
    pub(super) env: BTreeMap<String, String>,
    /// The architecture to build for when no GPU is seen.
    pub(super) arch: Option<String>,
    /// The only architectures that the compiler takes, oldest first.
    pub(super) arches: Vec<String>,
    pub(super) modes: BTreeMap<Memory, Layer>,
    /// Whether the run-time library compiles the device code, as the program starts.
    pub(super) compiles_at_start: bool,
    /// The oldest release that takes these flags.
    pub(super) since: Option<String>,
    /// What older ones take in place of `flags`. Without it, they are refused.
    pub(super) flags_before: Option<Vec<String>>,
}

/// How to find a release's own run-time libraries, so that programs do not load another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Runtime {
    /// The driver says where its libgomp is.
    Libgomp,
    /// They are beside the folder that the version banner names.
    InstalledDir,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct PresetFile {
    version: Spanned<u32>,
    title: String,
    pub(super) family: Option<String>,
    #[serde(default)]
    tried: bool,
    pub(super) fortran: Option<String>,
    pub(super) c: Option<String>,
    pub(super) cxx: Option<String>,
    /// Its spelling of `-ffree-form`, where that differs.
    pub(super) free_form: Option<String>,
    pub(super) target: Option<Target>,
    pub(super) runtime: Option<Runtime>,
    /// The variables whose values are needed to reproduce a result, and are no secret.
    #[serde(default)]
    settings: Vec<String>,
    /// Libraries among its `link` flags, without `lib` or `-l`, that are left out where they are not installed.
    #[serde(default)]
    pub(super) optional_libraries: Vec<String>,
    #[serde(default)]
    pub(super) unload: Vec<String>,
    /// For each search path, the folders under an installation's root that belong on it.
    #[serde(default)]
    pub(super) root: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    pub(super) base: Layer,
    #[serde(default)]
    pub(super) targets: BTreeMap<Target, Layer>,
    #[serde(default)]
    pub(super) shortcuts: ShortcutFlags,
    messages_of: Option<Spanned<String>>,
    header: Option<Spanned<String>>,
    banner: Option<Spanned<String>>,
    #[serde(default)]
    messages: Patterns,
    /// Variables with which a program says why its device code did not compile.
    #[serde(default)]
    explain_start: BTreeMap<String, String>,
    #[serde(default)]
    remedies: Vec<RemedyEntry>,
}

/// What to do about a toolchain whose trouble matches `when`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct RemedyEntry {
    when: Spanned<String>,
    then: String,
}

/// A vendor's drivers, flags, memory modes and messages.
#[derive(Debug)]
pub struct Preset {
    pub(super) file: PresetFile,
    messages: Messages,
    /// What its drivers' `--version` must say, where other compilers go by their names too.
    pub(super) banner: Option<Regex>,
    remedies: Vec<(Regex, String)>,
}

impl Preset {
    /// The names of the built-in vendor presets.
    pub fn names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|&(name, _)| name).filter(|&name| name != COMMON)
    }

    /// The families of the built-in presets.
    pub(crate) fn built_in_families() -> impl Iterator<Item = String> {
        BUILT_IN.iter().filter_map(|(name, _)| Self::built_in(name).ok()?.file.family.clone())
    }

    /// A built-in preset, or the text of the error for an unknown name.
    pub fn built_in(name: &str) -> Result<Arc<Self>, String> {
        static LOADED: [OnceLock<Result<Arc<Preset>, InputError>>; BUILT_IN.len()] =
            [const { OnceLock::new() }; BUILT_IN.len()];
        let index = BUILT_IN
            .iter()
            .position(|(known, _)| known.eq_ignore_ascii_case(name))
            .ok_or_else(|| base::unknown("preset", name, Self::names()))?;
        let (name, text) = BUILT_IN[index];
        let loaded = LOADED[index].get_or_init(|| Self::parse(&Document::new(name, text), name != COMMON));
        loaded.clone().map_err(|error| error.to_string())
    }

    /// A preset of the user's.
    pub(super) fn read(path: &Path) -> Result<Arc<Self>, InputError> {
        Self::parse(&Document::read(path)?, true)
    }

    fn parse(document: &Document, inherits: bool) -> Result<Arc<Self>, InputError> {
        let mut file: PresetFile = document.parse()?;
        document.check_version(&file.version, 1)?;
        let mut messages = Messages::new(document, &file.messages)?;
        messages.header =
            file.header.as_ref().map(|header| messages::compile(document, header)).transpose()?;
        let remedy =
            |RemedyEntry { when, then }: &RemedyEntry| Ok((messages::compile(document, when)?, then.clone()));
        let mut remedies = file.remedies.iter().map(remedy).collect::<Result<Vec<_>, InputError>>()?;
        if inherits {
            let parent = file.messages_of.clone().unwrap_or_else(|| Spanned::new(0..0, COMMON.to_owned()));
            let found =
                Self::built_in(parent.get_ref()).map_err(|error| document.error_at(parent.span(), error))?;
            messages.extend(&found.messages);
            remedies.extend(found.remedies.iter().cloned());
            file.settings.extend(found.file.settings.iter().cloned());
        }
        let banner = file.banner.as_ref().map(|banner| messages::compile(document, banner)).transpose()?;
        Ok(Arc::new(Self { file, messages, banner, remedies }))
    }

    /// The product's name.
    pub fn title(&self) -> &str {
        &self.file.title
    }

    /// Whether the preset has been run against the real compiler.
    pub fn tried(&self) -> bool {
        self.file.tried
    }

    /// Whether results may show the value of this variable.
    pub(super) fn lists(&self, variable: &str) -> bool {
        self.file.settings.iter().any(|name| name == variable)
    }

    /// What to do about a toolchain that does not work, going by the words of its `trouble`.
    pub(crate) fn remedy(&self, trouble: &str) -> Option<&str> {
        self.remedies.iter().find(|(when, _)| when.is_match(trouble)).map(|(_, then)| then.as_str())
    }

    /// The variables with which a program says why its device code did not compile.
    pub(crate) fn explaining_variables(&self) -> Vec<(String, String)> {
        self.file.explain_start.clone().into_iter().collect()
    }

    /// Its message patterns, with those that it inherits.
    pub fn messages(&self) -> &Messages {
        &self.messages
    }
}
