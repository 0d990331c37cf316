//! Remembers what was measured about a toolchain. Losing it costs only time.

use std::{
    env, fs,
    io::Write,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};

use crate::base::{self, digest};

/// The largest entry that is read.
const MAX_ENTRY_BYTES: usize = 256 << 20;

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
        serde_json::from_slice(&self.read(key)?).ok()
    }

    /// Stores a value whole, or not at all.
    pub fn put(&self, key: &str, value: &impl Serialize) {
        serde_json::to_vec(value).ok().and_then(|bytes| self.write(key, &bytes));
    }

    /// Copies the program that was stored under `key` to `file`, unless it is missing or damaged.
    pub(crate) fn get_program(&self, key: &str, file: &Path) -> Option<()> {
        fs::write(file, self.read(key)?).ok()?;
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).ok()
    }

    pub(crate) fn put_program(&self, key: &str, file: &Path) {
        fs::read(file).ok().and_then(|bytes| self.write(key, &bytes));
    }

    /// An entry is a line with the digest of its contents, and those.
    fn read(&self, key: &str) -> Option<Vec<u8>> {
        let entry = base::read_at_most(&self.folder.join(key), MAX_ENTRY_BYTES).ok()?;
        let (seal, contents) = entry.split_at(entry.iter().position(|&byte| byte == b'\n')? + 1);
        (seal.trim_ascii() == digest([contents]).as_bytes()).then(|| contents.to_owned())
    }

    fn write(&self, key: &str, contents: &[u8]) -> Option<()> {
        fs::create_dir_all(&self.folder).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder).ok()?;
        file.write_all(&[digest([contents]).as_bytes(), b"\n", contents].concat()).ok()?;
        file.persist(self.folder.join(key)).ok().map(drop)
    }
}
