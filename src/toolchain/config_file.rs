//! The format of `offsmith.toml`.

use std::{
    collections::BTreeMap,
    fmt,
    num::{NonZeroU32, NonZeroUsize},
    path::PathBuf,
    str::FromStr,
    time::Duration,
};

use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use toml::Spanned;

use super::preset::FlagScope;
use crate::{
    ir::{Dialect, Version},
    toolchain::{Memory, Target},
};

/// The configuration file that is read from the current folder.
pub(crate) const CONFIG_NAME: &str = "offsmith.toml";
pub(super) const CONFIG_VERSION: u32 = 1;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct ConfigFile {
    pub(super) version: Spanned<u32>,
    pub(super) discover: Option<bool>,
    /// The toolchains to use when the command line names none.
    pub(super) default: Option<Vec<Spanned<String>>>,
    pub(super) scratch: Option<PathBuf>,
    /// Folders with grammars and strata of the user's.
    #[serde(default)]
    pub(super) grammars: Vec<PathBuf>,
    /// Folders with a team's hazards or findings.
    #[serde(default)]
    pub(super) known: Vec<PathBuf>,
    #[serde(default)]
    pub(super) toolchain: Vec<ToolchainEntry>,
}

/// A time such as `90s` or `2m`.
#[derive(Clone, Copy, Debug, SerializeDisplay, DeserializeFromStr)]
pub(super) struct Limit(pub(super) Duration);

impl FromStr for Limit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);
        match humantime::parse_duration(text) {
            Ok(time) if !time.is_zero() && time <= WEEK => Ok(Self(time)),
            _ => Err(format!("`{text}` is not a time limit such as \"90s\" or \"2m\", of a week at most")),
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(f)
    }
}

/// A value that no file holds, so that it has no place to point at.
pub(super) fn unplaced(text: impl Into<String>) -> Spanned<String> {
    Spanned::new(0..0, text.into())
}

/// Declares [`ToolchainEntry`] and its inheritance from one list of keys.
macro_rules! entry {
    ($($key:ident: $type:ty,)*) => {
        /// One `[[toolchain]]` table. Discovery yields these too; `docs/toolchains.md` explains each key.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case")]
        pub(super) struct ToolchainEntry {
            pub(super) name: Spanned<String>,
            pub(super) like: Option<Spanned<String>>,
            pub(super) variants: Option<Vec<Spanned<String>>>,
            $(pub(super) $key: Option<$type>,)*
        }

        impl ToolchainEntry {
            pub(super) fn named(name: impl Into<String>) -> Self {
                Self { name: unplaced(name), like: None, variants: None, $($key: None,)* }
            }

            /// Takes from `base` every key that is not set.
            pub(super) fn inherit(&mut self, base: &Self) {
                $(if self.$key.is_none() { self.$key.clone_from(&base.$key); })*
            }
        }
    };
}

entry! {
    preset: Spanned<String>,
    family: String,
    fortran: String,
    c: String,
    cxx: String,
    target: Target,
    arch: String,
    memory: Memory,
    dialects: Vec<Dialect>,
    optimize: String,
    debug: bool,
    eager_queues: bool,
    flags: Vec<String>,
    link: Vec<String>,
    openmp: Version,
    openacc: Version,
    root: String,
    system_libraries: bool,
    setup: Vec<String>,
    modules: Vec<String>,
    unload: Vec<String>,
    prefix: Vec<String>,
    launcher: Vec<String>,
    gpu: String,
    gpus: Vec<u32>,
    runs_per_gpu: NonZeroUsize,
    compile_limit: Limit,
    run_limit: Limit,
    queue_limit: Limit,
    memory_limit_mib: NonZeroU32,
    flags_for: BTreeMap<FlagScope, Vec<String>>,
    env: BTreeMap<String, String>,
}

impl ToolchainEntry {
    /// This entry with the suffix's settings: `O3`, `g`, `eager` or `O0-g`. `None` for any other suffix.
    pub(super) fn variant(&self, suffix: &str) -> Option<Self> {
        let mut variant = Self::named(self.name.get_ref());
        for part in suffix.split('-') {
            let part = match part.to_ascii_lowercase().as_bytes() {
                b"g" => {
                    variant.debug = Some(true);
                    "g".to_owned()
                }
                b"eager" => {
                    variant.eager_queues = Some(true);
                    "eager".to_owned()
                }
                &[b'o', level @ (b'0'..=b'3' | b's' | b'g')] => {
                    variant.optimize = Some(format!("-O{}", char::from(level)));
                    format!("O{}", char::from(level))
                }
                _ => return None,
            };
            variant.name = Spanned::new(self.name.span(), format!("{}-{part}", variant.name));
        }
        variant.inherit(self);
        Some(variant)
    }
}
