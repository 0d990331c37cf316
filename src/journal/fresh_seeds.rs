//! `seeds.json`: the seeds that `--seeds new` stands for in one folder.

use std::{fs, io, ops::RangeInclusive, path::Path};

use serde::{Deserialize, Serialize};

use crate::base::{self, InputError};

const FILE: &str = "seeds.json";
const VERSION: u32 = 1;
/// More seeds than any campaign runs. The first block is left to those who count from 1.
const BLOCK: u64 = 100_000_000;
const BLOCKS: u64 = 100_000_000;

#[derive(Serialize, Deserialize)]
struct FreshSeeds {
    version: u32,
    first: u64,
}

/// A block of seeds that is drawn once for a folder, so that its shards and later runs agree. Being
/// one of a hundred million, it needs no record of the user's other campaigns.
pub(crate) fn fresh_seeds(folder: &Path) -> Result<RangeInclusive<u64>, InputError> {
    let path = folder.join(FILE);
    let draw = || {
        fs::create_dir_all(folder)?;
        let draft = tempfile::NamedTempFile::new_in(folder)?;
        serde_json::to_writer(
            &draft,
            &FreshSeeds { version: VERSION, first: rand::random_range(1..BLOCKS) * BLOCK + 1 },
        )?;
        draft.persist_noclobber(&path).map(drop).map_err(io::Error::from)
    };
    match draw() {
        Err(error) if !path.exists() => Err(InputError::new(&path, error)),
        _ => base::read_json(&path, VERSION)
            .map(|FreshSeeds { first, .. }| first..=first.saturating_add(BLOCK - 1)),
    }
}
