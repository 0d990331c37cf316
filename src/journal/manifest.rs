//! `campaign*.json`: all that decides what a campaign's cells mean.

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, Serialize};

use super::Shard;
use crate::{
    base::{self, InputError},
    toolchain::ToolchainRecord,
};

const STEM: &str = "campaign";
const EXTENSION: &str = "json";

/// The generator, strata and toolchains of a campaign. Each shard keeps a copy of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// The format version, [`Manifest::VERSION`].
    pub version: u32,
    /// The release of offsmith that began it.
    pub offsmith: String,
    /// When it began, in RFC 3339.
    pub started: String,
    /// A digest of some sample cases, which changes with the generator.
    pub generator: String,
    /// A digest of the grammars.
    pub grammar: String,
    /// Its strata by name.
    pub strata: BTreeMap<String, StratumRecord>,
    /// Its toolchains.
    pub toolchains: Vec<ToolchainRecord>,
    /// The sorted names of the grammars' features, to which cells refer by position.
    pub features: Vec<String>,
}

/// A stratum's part in a campaign.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StratumRecord {
    /// A digest of its definition and of some of its cases.
    pub digest: String,
    /// Its share of the cases, relative to the others'.
    pub weight: u32,
}

impl Manifest {
    /// The format version that is written and read.
    pub const VERSION: u32 = 1;

    /// The manifests of all the shards in `folder` as one; `None` if it holds no campaign.
    pub fn read(folder: &Path) -> Result<Option<Self>, InputError> {
        let mut merged: Option<Self> = None;
        for path in Shard::files(folder, STEM, EXTENSION)? {
            let next: Self = base::read_json(&path, Self::VERSION)?;
            merged = Some(match merged {
                None => next,
                Some(known) => known.extend(next).map_err(|changes| {
                    InputError::new(&path, format!("it disagrees with another shard: {changes}"))
                })?,
            });
        }
        Ok(merged)
    }

    /// Writes it as the manifest of `shard`.
    pub fn write(&self, folder: &Path, shard: Shard) -> Result<(), InputError> {
        let json = serde_json::to_string_pretty(self).map_err(|error| InputError::new(folder, error))?;
        base::write_file(&folder.join(shard.file_name(STEM, EXTENSION)), json + "\n")
    }

    /// This campaign with the strata and toolchains that `later` adds, or what `later` has changed.
    pub fn extend(mut self, later: Self) -> Result<Self, String> {
        let mut changes = Vec::new();
        if self.generator != later.generator {
            changes.push(format!(
                "the generator has changed (offsmith {}, now {})",
                self.offsmith, later.offsmith
            ));
        }
        if self.grammar != later.grammar {
            changes.push("the grammar has changed".to_owned());
        }
        for (name, stratum) in later.strata {
            if self.strata.get(&name).is_some_and(|known| known.digest != stratum.digest) {
                changes.push(format!("the stratum {name} has changed"));
            }
            self.strata.insert(name, stratum);
        }
        for toolchain in later.toolchains {
            match self.toolchains.iter().find(|known| known.name == toolchain.name) {
                None => self.toolchains.push(toolchain),
                Some(known) if known.identity == toolchain.identity => {}
                Some(known) => {
                    changes.push(format!(
                        "the toolchain {} has changed ({})",
                        known.name,
                        difference(known, &toolchain)
                    ));
                }
            }
        }
        self.started = self.started.min(later.started);
        if changes.is_empty() { Ok(self) } else { Err(changes.join("; ")) }
    }

    /// A set of features in few bytes: hexadecimal digits, of which digit `n / 4` has the bit
    /// `n % 4` set for the feature at position `n`.
    pub fn pack(&self, features: &[String]) -> String {
        let mut digits = vec![0; self.features.len().div_ceil(4)];
        for position in features.iter().filter_map(|name| self.features.binary_search(name).ok()) {
            digits[position / 4] |= 1 << (position % 4);
        }
        digits.into_iter().filter_map(|digit| char::from_digit(digit, 16)).collect()
    }

    /// The positions in [`Manifest::features`] of a packed set.
    pub fn unpack(&self, packed: &str) -> impl Iterator<Item = usize> {
        let positions = packed.chars().enumerate().flat_map(|(at, digit)| {
            let bits = digit.to_digit(16).unwrap_or(0);
            (0..4).filter(move |bit| bits >> bit & 1 == 1).map(move |bit| 4 * at + bit)
        });
        positions.take_while(|position| *position < self.features.len())
    }
}

/// The first thing that tells two records of one toolchain apart.
fn difference(old: &ToolchainRecord, new: &ToolchainRecord) -> String {
    let compilers =
        old.compilers.iter().filter_map(|(dialect, old)| Some((old, new.compilers.get(dialect)?)));
    let pairs = compilers.flat_map(|(old, new)| {
        [
            ("version", old.version.clone(), new.version.clone()),
            ("driver", old.command.clone(), new.command.clone()),
            ("flags", old.flags.join(" "), new.flags.join(" ")),
        ]
    });
    let mut pairs = pairs.chain([("modules", old.modules.join(" "), new.modules.join(" "))]);
    match pairs.find(|(_, old, new)| old != new) {
        Some((what, old, new)) => format!("{what} `{old}`, now `{new}`"),
        None => "its drivers, environment or other settings".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn manifest(stratum: &str, digest: &str) -> Manifest {
        Manifest {
            version: Manifest::VERSION,
            offsmith: "1.0.0".into(),
            started: "2030-01-01T00:00:00Z".into(),
            generator: "g".into(),
            grammar: "f".into(),
            strata: [(stratum.into(), StratumRecord { digest: digest.into(), weight: 1 })].into(),
            toolchains: Vec::new(),
            features: ["a", "b", "c", "d", "e", "f"].map(String::from).into(),
        }
    }

    #[test]
    fn a_campaign_takes_new_strata_and_names_changed_ones() {
        let both = manifest("core", "1").extend(manifest("alloc", "2")).unwrap();
        assert_eq!(both.strata.len(), 2);
        let changed = Manifest { grammar: "other".into(), ..manifest("alloc", "3") };
        assert_eq!(
            both.extend(changed).unwrap_err(),
            "the grammar has changed; the stratum alloc has changed"
        );
    }

    #[test]
    fn features_are_packed_by_position() {
        let manifest = manifest("core", "1");
        assert_eq!(manifest.pack(&["a", "d", "f"].map(String::from)), "92");
        assert_eq!(manifest.unpack("92f").collect::<Vec<_>>(), [0, 3, 5]);
    }
}
