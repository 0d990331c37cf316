//! One part of a campaign, and the files that it alone writes.

use std::{
    fmt, fs, io,
    ops::RangeInclusive,
    path::{Path, PathBuf},
    str::FromStr,
};

use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::stale::despite_stale_handles;
use crate::base::InputError;

/// Part `I` of `N`: the seeds that leave the same remainder as `I` when divided by `N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct Shard {
    /// From 1 to `count`.
    index: u64,
    count: u64,
}

impl Shard {
    /// A campaign in one part.
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// Whether it runs the cases with this seed.
    pub fn owns(self, seed: u64) -> bool {
        seed % self.count == self.index % self.count
    }

    /// Its first seed that is not below `seed`.
    pub fn next_seed(self, seed: u64) -> Option<u64> {
        seed.checked_add((self.index + self.count - seed % self.count) % self.count)
    }

    /// How many of `seeds` it owns.
    pub fn share_of(self, seeds: &RangeInclusive<u64>) -> u64 {
        let span = self.next_seed(*seeds.start()).and_then(|first| seeds.end().checked_sub(first));
        span.map_or(0, |span| (span / self.count).saturating_add(1))
    }

    /// Whether two shards may run the same case.
    pub fn overlaps(self, other: Self) -> bool {
        self == other || self.count != other.count
    }

    /// The name of its file of one kind: `cells.jsonl`, or `cells-2-of-4.jsonl`.
    pub fn file_name(self, stem: &str, extension: &str) -> String {
        if self == Self::WHOLE {
            format!("{stem}.{extension}")
        } else {
            format!("{stem}-{}-of-{}.{extension}", self.index, self.count)
        }
    }

    /// Every shard's file of one kind, by name; none if the folder does not exist.
    pub fn files(folder: &Path, stem: &str, extension: &str) -> Result<Vec<PathBuf>, InputError> {
        let listed = despite_stale_handles(|| fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = match listed {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            listed => listed.map_err(|error| InputError::new(folder, error))?,
        };
        paths.retain(|path| {
            path.extension().is_some_and(|found| found == extension)
                && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(stem.as_bytes()))
        });
        paths.sort();
        Ok(paths)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = String;

    /// Shard 0 is shard `N`, so that job arrays may count from 0 or from 1.
    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(i, n)| Some((i.parse::<u32>().ok()?, n.parse().ok()?)));
        match numbers {
            Some((index, count @ 1..)) if index <= count => {
                Ok(Self { index: if index == 0 { count } else { index }.into(), count: count.into() })
            }
            _ => Err(format!("`{text}` is not a shard such as 2/4, the second of four")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_seed_has_one_shard_whether_they_count_from_0_or_1() {
        for first in [0, 1] {
            let shards: Vec<Shard> = (first..first + 3).map(|i| format!("{i}/3").parse().unwrap()).collect();
            for seed in 0..10 {
                assert_eq!(shards.iter().filter(|shard| shard.owns(seed)).count(), 1);
                assert_eq!(shards[0].next_seed(seed), (seed..).find(|seed| shards[0].owns(*seed)));
                assert_eq!(shards.iter().map(|shard| shard.share_of(&(2..=seed + 2))).sum::<u64>(), seed + 1);
            }
        }
        assert!(["4/3", "0/0", "1", "-1/2"].iter().all(|text| text.parse::<Shard>().is_err()));
    }
}
