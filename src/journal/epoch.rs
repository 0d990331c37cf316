//! All that decides what a cell means.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{base, toolchain::ToolchainRecord};

/// The generator, grammar, strata and toolchains with which some of a campaign's cells were made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Epoch {
    /// What cells know it by. It is empty for format version 1, which had only one.
    #[serde(default)]
    pub id: String,
    /// The release of offsmith that began it.
    pub offsmith: String,
    /// When it began, in RFC 3339.
    pub started: String,
    /// A digest of some sample cases.
    pub generator: String,
    /// A digest of the generator's sources, which shows the changes that no sample does. Version 1 had none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sources: Option<String>,
    /// A digest of the grammars.
    pub grammar: String,
    /// Its strata by name.
    pub strata: BTreeMap<String, StratumRecord>,
    /// Its toolchains.
    pub toolchains: Vec<ToolchainRecord>,
    /// For each of those that is compared with another, the name of that.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub baselines: BTreeMap<String, String>,
    /// The sorted names of the grammars' features, to which its cells refer by position.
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

impl Epoch {
    /// Itself under an id that comes from its digests, so that shards agree on it without a word.
    pub fn with_id(self) -> Self {
        let mut builds: Vec<_> = self.toolchains.iter().map(|t| [&t.name, &t.identity]).collect();
        builds.sort();
        let strata = self.strata.iter().map(|(name, stratum)| [name, &stratum.digest]);
        let common = [&self.generator, &self.grammar].into_iter().chain(&self.sources);
        let pairs = self.baselines.iter().map(|(name, baseline)| [name, baseline]);
        Self { id: base::digest(common.chain(strata.chain(builds).chain(pairs).flatten())), ..self }
    }

    /// Its toolchain of this name.
    pub fn toolchain(&self, name: &str) -> Option<&ToolchainRecord> {
        self.toolchains.iter().find(|record| record.name == name)
    }

    /// Whether both have the very same toolchain under this name.
    pub fn shares_toolchain(&self, other: &Self, name: &str) -> bool {
        self.toolchain(name).zip(other.toolchain(name)).is_some_and(|(a, b)| a.identity == b.identity)
    }

    /// Whether a toolchain's cells mean the same in both: it is the very same, and so is any that it is compared with.
    pub fn shares_column(&self, other: &Self, name: &str) -> bool {
        let pair = self.pair(name);
        pair == other.pair(name)
            && pair.unwrap_or([name; 2]).iter().all(|name| self.shares_toolchain(other, name))
    }

    /// The toolchain and the baseline of which `name` is one.
    fn pair(&self, name: &str) -> Option<[&str; 2]> {
        self.baselines.iter().map(|(now, before)| [&**now, before]).find(|pair| pair.contains(&name))
    }

    /// Whether both have this stratum, and each of its seeds gives the same program in both.
    pub fn shares_cases(&self, other: &Self, stratum: &str) -> bool {
        let both = self.strata.get(stratum).zip(other.strata.get(stratum));
        both.is_some_and(|(a, b)| a.digest == b.digest)
            && self.shares_generator(other)
            && self.grammar == other.grammar
    }

    fn shares_generator(&self, other: &Self) -> bool {
        let sources = self.sources.as_ref().zip(other.sources.as_ref());
        self.generator == other.generator && sources.is_none_or(|(a, b)| a == b)
    }

    /// Why a case's name means another program in `later`, in words.
    pub fn changed_cases(&self, later: &Self) -> Vec<String> {
        if !self.shares_generator(later) {
            return vec![format!(
                "the generator has changed (offsmith {}, now {})",
                self.offsmith, later.offsmith
            )];
        } else if self.grammar != later.grammar {
            return vec!["the grammar has changed".to_owned()];
        }
        let common = self.strata.keys().filter(|name| later.strata.contains_key(*name));
        let changed = common.filter(|name| !self.shares_cases(later, name));
        changed.map(|name| format!("the stratum {name} has changed")).collect()
    }

    /// That, and the toolchains that are others in `later`.
    pub fn changes(&self, later: &Self) -> Vec<String> {
        let change = |old: &ToolchainRecord| {
            let new = later.toolchain(&old.name).filter(|new| new.identity != old.identity)?;
            Some(format!("the toolchain {} has changed ({})", old.name, difference(old, new)))
        };
        self.changed_cases(later).into_iter().chain(self.toolchains.iter().filter_map(change)).collect()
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

    /// How many features a packed set has.
    pub(crate) fn count(packed: &str) -> u32 {
        packed.chars().filter_map(|digit| digit.to_digit(16)).map(u32::count_ones).sum()
    }

    /// The positions in [`Epoch::features`] of a packed set.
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
        None => "its programs, libraries or settings".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn epoch(strata: &[(&str, &str)], sources: Option<&str>) -> Epoch {
        let record = |digest: &str| StratumRecord { digest: digest.into(), weight: 1 };
        Epoch {
            id: String::new(),
            offsmith: "1.0.0".into(),
            started: "2030-01-01T00:00:00Z".into(),
            generator: "g".into(),
            sources: sources.map(String::from),
            grammar: "f".into(),
            strata: strata.iter().map(|(name, digest)| (name.to_string(), record(digest))).collect(),
            toolchains: Vec::new(),
            baselines: BTreeMap::new(),
            features: ["a", "b", "c", "d", "e", "f"].map(String::from).into(),
        }
    }

    #[test]
    fn only_a_changed_stratum_has_other_cases() {
        let old = epoch(&[("core", "1"), ("alloc", "2")], None);
        let new = epoch(&[("core", "1"), ("alloc", "3"), ("types", "4")], Some("s"));
        assert_eq!(old.changes(&new), ["the stratum alloc has changed"]);
        assert_eq!(["core", "alloc", "types"].map(|name| old.shares_cases(&new, name)), [true, false, false]);
    }

    #[test]
    fn a_change_that_no_sample_shows_is_another_generator() {
        let [old, new] = ["s", "t"].map(|sources| epoch(&[("core", "1")], Some(sources)).with_id());
        assert!(old.id != new.id && !old.shares_cases(&new, "core"));
    }

    #[test]
    fn features_are_packed_by_position() {
        let epoch = epoch(&[], None);
        assert_eq!(epoch.pack(&["a", "d", "f"].map(String::from)), "92");
        assert_eq!(epoch.unpack("92f").collect::<Vec<_>>(), [0, 3, 5]);
    }
}
