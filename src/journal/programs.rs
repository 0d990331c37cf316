//! `programs/`: the trees of failing cells, compressed and named by their contents.

use std::{
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use serde::{Deserialize, Serialize};

use super::stale::despite_stale_handles;
use crate::{
    base::{self, InputError, Versioned},
    finding::Tree,
};

const VERSION: u32 = 1;
/// The most that a file may hold once it is unpacked.
const MOST_BYTES: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
struct StoredTree<T> {
    version: u32,
    program: T,
}

fn text(tree: &Tree) -> Vec<u8> {
    serde_json::to_vec(&StoredTree { version: VERSION, program: tree }).expect("a tree is plain data")
}

fn path(folder: &Path, name: &str) -> PathBuf {
    folder.join("programs").join(format!("{}.json.gz", base::slug(name)))
}

/// The name under which a tree is stored.
pub(crate) fn tree_name(tree: &Tree) -> String {
    base::digest([text(tree)])
}

/// Keeps a tree in a campaign's folder, whole or not at all, and gives its name.
pub fn store_tree(folder: &Path, tree: &Tree) -> Result<String, InputError> {
    let text = text(tree);
    let name = base::digest([&text]);
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    let packed = packer.write_all(&text).and_then(|()| packer.finish());
    let path = path(folder, &name);
    base::write_file(&path, packed.map_err(|error| InputError::new(&path, error))?)?;
    Ok(name)
}

/// The tree that was stored under `name`, and never another. No oracle has seen it yet.
pub(crate) fn load_tree(folder: &Path, name: &str) -> Result<Tree, InputError> {
    let path = path(folder, name);
    let load = || -> io::Result<Tree> {
        let mut text = Vec::new();
        GzDecoder::new(base::open_file(&path)?).take(MOST_BYTES + 1).read_to_end(&mut text)?;
        if text.len() as u64 > MOST_BYTES {
            return Err(io::Error::other("it unpacks to more than the limit of 1 GiB"));
        } else if base::digest([&text]) != name {
            return Err(io::Error::other("it is not the program that was stored"));
        }
        match base::parse_json(&text)? {
            Versioned { version: VERSION } => Ok(base::parse_json::<StoredTree<Tree>>(&text)?.program),
            Versioned { version } => Err(io::Error::other(base::other_version(version, VERSION))),
        }
    };
    despite_stale_handles(load).map_err(|error| InputError::new(&path, error))
}
