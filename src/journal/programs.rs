//! `programs/` and `parents/`: the trees of failing cells and of what cases were steered by, compressed and named by their contents.

use std::{
    fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use serde::{Deserialize, Serialize};

use super::stale::despite_stale_handles;
use crate::{
    base::{self, InputError, Versioned},
    finding::Tree,
    ir::Program,
};

const VERSION: u32 = 1;
const PROGRAMS: &str = "programs";
const PARENTS: &str = "parents";
const EXTENSION: &str = ".json.gz";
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

fn path(shelf: &Path, name: &str) -> PathBuf {
    shelf.join(base::slug(name) + EXTENSION)
}

/// The name under which a tree is stored.
pub(crate) fn tree_name(tree: &Tree) -> String {
    base::digest([text(tree)])
}

/// Keeps a tree in a campaign's folder, whole or not at all, and gives its name.
pub fn store_tree(folder: &Path, tree: &Tree) -> Result<String, InputError> {
    store(&folder.join(PROGRAMS), tree)
}

/// Keeps the parent of steered cases in a campaign's folder, unless it is there.
pub(crate) fn store_parent(folder: &Path, parent: &Program) -> Result<(), InputError> {
    let (shelf, tree) = (folder.join(PARENTS), Tree::One(Box::new(parent.clone())));
    if path(&shelf, &tree_name(&tree)).exists() { Ok(()) } else { store(&shelf, &tree).map(drop) }
}

/// The parents that a campaign has kept. No oracle has seen them yet.
pub fn load_parents(folder: &Path) -> Result<Vec<Program>, InputError> {
    let (shelf, mut parents) = (folder.join(PARENTS), Vec::new());
    let files = match fs::read_dir(&shelf) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(parents),
        files => files.and_then(Iterator::collect::<io::Result<Vec<_>>>),
    };
    for file in files.map_err(|error| InputError::new(&shelf, error))? {
        let name = file.file_name();
        // Half-written files are hidden.
        let name = name.to_str().filter(|name| !name.starts_with('.'));
        if let Some(name) = name.and_then(|name| name.strip_suffix(EXTENSION))
            && let Tree::One(parent) = load(&shelf, name)?
        {
            parents.push(*parent);
        }
    }
    Ok(parents)
}

fn store(shelf: &Path, tree: &Tree) -> Result<String, InputError> {
    let text = text(tree);
    let name = base::digest([&text]);
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    let packed = packer.write_all(&text).and_then(|()| packer.finish());
    let path = path(shelf, &name);
    base::write_file(&path, packed.map_err(|error| InputError::new(&path, error))?)?;
    Ok(name)
}

/// The tree that was stored under `name`, and never another. No oracle has seen it yet.
pub(crate) fn load_tree(folder: &Path, name: &str) -> Result<Tree, InputError> {
    load(&folder.join(PROGRAMS), name)
}

fn load(shelf: &Path, name: &str) -> Result<Tree, InputError> {
    let path = path(shelf, name);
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
