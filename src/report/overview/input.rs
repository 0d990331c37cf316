//! What a report is made of.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::Serialize;

use crate::{base::InputError, finding::Corpus, journal::Manifest};

/// What makes a finding an old one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PriorArt<'a> {
    /// That this corpus has it.
    pub corpus: Option<&'a Corpus>,
    /// That it was found before this time.
    pub before: Option<SystemTime>,
}

/// One of the folders that a report is made of.
#[derive(Debug, Serialize)]
pub(crate) struct InputFolder {
    pub folder: String,
    pub started: Option<String>,
    /// Those that no earlier folder had.
    pub cells: u64,
    #[serde(skip)]
    pub(super) path: PathBuf,
    #[serde(skip)]
    pub(super) is_built_in: bool,
    /// A folder of findings alone has none.
    #[serde(skip)]
    pub(super) manifest: Option<Manifest>,
}

impl InputFolder {
    pub(super) fn open(path: &Path) -> Result<Self, InputError> {
        let is_built_in = path == Path::new(Corpus::BUILT_IN) && !path.exists();
        let mut manifest = None;
        if !is_built_in {
            fs::read_dir(path).map_err(|error| InputError::new(path, error))?;
            manifest = Manifest::read(path)?;
        }
        let started = manifest.as_ref().map(|manifest| manifest.epochs[0].started.clone());
        Ok(Self {
            folder: path.display().to_string(),
            started,
            cells: 0,
            path: path.to_owned(),
            is_built_in,
            manifest,
        })
    }
}
