//! Remembers what was measured about a toolchain. Losing it costs only time.

use std::{
    env, fs,
    io::Write,
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};

/// A folder of measurements, which several processes may share.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// `$OFFSMITH_CACHE`, or the user's cache folder; `fallback` where neither can be written.
    pub fn of_user(fallback: &Path) -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let folder = variable("OFFSMITH_CACHE")
            .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("offsmith")))
            .or_else(|| Some(variable("HOME")?.join(".cache/offsmith")));
        folder.and_then(|folder| Self::at(&folder)).unwrap_or_else(|| Self { folder: fallback.to_owned() })
    }

    /// The cache in `folder`, if that can be written.
    pub fn at(folder: &Path) -> Option<Self> {
        // The last part is the version of the layout.
        let folder = std::path::absolute(folder).ok()?.join("v1");
        fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)).ok()?;
        Some(Self { folder })
    }

    /// Its folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// What was stored under `key`, unless it is missing or damaged.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.file(key)).ok()?).ok()
    }

    /// Stores a value whole, or not at all.
    pub fn put(&self, key: &str, value: &impl Serialize) {
        let write = || -> Option<()> {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder).ok()?;
            file.write_all(&serde_json::to_vec(value).ok()?).ok()?;
            file.persist(self.file(key)).ok().map(drop)
        };
        write();
    }

    fn file(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{key}.json"))
    }
}
