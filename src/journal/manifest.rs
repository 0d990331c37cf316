//! `campaign*.json`: a campaign's epochs.

use std::{fs, path::Path};

use serde::{Deserialize, Serialize};

use super::{Epoch, Shard, stale::despite_stale_handles};
use crate::base::{self, InputError, Versioned};

const STEM: &str = "campaign";
const EXTENSION: &str = "json";

/// The epochs of a campaign. Each shard writes a copy of its own, and readers take all together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    /// The oldest first.
    pub epochs: Vec<Epoch>,
}

impl Manifest {
    const VERSION: u32 = 2;

    /// One with these epochs.
    pub fn new(epochs: Vec<Epoch>) -> Self {
        Self { version: Self::VERSION, epochs }
    }

    /// The manifests of all the shards in `folder` as one; `None` if it holds no campaign.
    pub fn read(folder: &Path) -> Result<Option<Self>, InputError> {
        let mut merged = Self::new(Vec::new());
        for path in Shard::files(folder, STEM, EXTENSION)? {
            let mut add_all = || epochs_in(&path)?.into_iter().try_for_each(|epoch| merged.add(epoch));
            add_all().map_err(|message| InputError::new(&path, message))?;
        }
        merged.epochs.sort_by(|a, b| a.started.cmp(&b.started));
        Ok(Some(merged).filter(|merged| !merged.epochs.is_empty()))
    }

    /// Writes it as the manifest of `shard`.
    pub fn write(&self, folder: &Path, shard: Shard) -> Result<(), InputError> {
        let json = serde_json::to_string_pretty(self).map_err(|error| InputError::new(folder, error))?;
        base::write_file(&folder.join(shard.file_name(STEM, EXTENSION)), json + "\n")
    }

    /// The epoch that a cell names.
    pub fn epoch(&self, id: &str) -> Option<&Epoch> {
        self.epochs.iter().find(|epoch| epoch.id == id)
    }

    /// Adds an epoch, or joins it to its copy. Only those of version 1 can differ in more than their weights.
    pub fn add(&mut self, epoch: Epoch) -> Result<(), String> {
        let Some(known) = self.epochs.iter_mut().find(|known| known.id == epoch.id) else {
            self.epochs.push(epoch);
            return Ok(());
        };
        if let changes @ [_, ..] = &known.changes(&epoch)[..] {
            return Err(format!("it disagrees with another shard: {}", changes.join("; ")));
        }
        known.strata.extend(epoch.strata);
        let added = epoch.toolchains.into_iter().filter(|record| known.toolchain(&record.name).is_none());
        known.toolchains.extend(added.collect::<Vec<_>>());
        known.started = epoch.started.min(known.started.clone());
        Ok(())
    }
}

fn epochs_in(path: &Path) -> Result<Vec<Epoch>, String> {
    if !path.is_file() {
        return Err("not a regular file".to_owned());
    }
    let text = despite_stale_handles(|| fs::read(path)).map_err(|error| error.to_string())?;
    let epochs = base::parse_json(&text).and_then(|Versioned { version }| match version {
        1 => base::parse_json(&text).map(|epoch| vec![without_environment(epoch)]),
        Manifest::VERSION => base::parse_json(&text).map(|manifest: Manifest| manifest.epochs),
        _ => Err(serde::de::Error::custom(base::other_version(version, Manifest::VERSION))),
    });
    epochs.map_err(|error| error.to_string())
}

/// Version 1 recorded whatever `env` and `setup` had set, which may be secret.
fn without_environment(mut epoch: Epoch) -> Epoch {
    epoch.toolchains.iter_mut().for_each(|record| record.environment.clear());
    epoch
}
