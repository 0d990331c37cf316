//! Lists the files of `corpus/` for the binary, with each shared file once, joins those of `hazards/`, and digests the generator.

use std::{
    collections::BTreeMap,
    env,
    fmt::Write,
    fs, io,
    path::{Path, PathBuf},
};

/// Pages are written again from `finding.json`, which names no hidden file.
fn is_needed(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    !name.starts_with('.') && !["README.md", "test.sh", "cells"].contains(&&*name)
}

/// Adds each file under `folder` to the names of its contents.
fn walk(folder: &Path, names: &mut BTreeMap<PathBuf, Vec<PathBuf>>) -> io::Result<()> {
    let mut paths = fs::read_dir(folder)?.map(|file| Ok(file?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths.into_iter().filter(|path| is_needed(path)) {
        if path.is_dir() {
            walk(&path, names)?;
        } else {
            names.entry(path.canonicalize()?).or_default().push(path);
        }
    }
    Ok(())
}

/// A digest of the sources that decide which program a seed gives. Samples would miss a rare change.
fn generator_digest() -> io::Result<u64> {
    let mut names = BTreeMap::new();
    for module in ["ir", "grammar", "resolve", "oracle", "emit", "generate"] {
        println!("cargo::rerun-if-changed=src/{module}");
        walk(&Path::new("src").join(module), &mut names)?;
    }
    let mut sources = names.into_values().flatten().filter(|path| {
        path.extension().is_some_and(|extension| extension == "rs")
            && !path.to_string_lossy().contains("/tests")
    });
    // FNV-1a, since the standard library's hasher may differ between releases of Rust.
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    sources.try_fold(0xcbf2_9ce4_8422_2325, |hash, path| Ok(fs::read(path)?.into_iter().fold(hash, mix)))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rustc-env=GENERATOR_SOURCES={:016x}", generator_digest()?);
    println!("cargo::rerun-if-changed=corpus");
    let mut names = BTreeMap::new();
    walk(Path::new("corpus"), &mut names)?;
    println!("cargo::rerun-if-changed=hazards");
    let (mut hazards, mut lines) = (BTreeMap::new(), String::new());
    walk(Path::new("hazards"), &mut hazards)?;
    for file in hazards.keys() {
        lines += &(fs::read_to_string(file)?.replace('\n', "") + "\n");
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("hazards.jsonl"), lines)?;
    let mut table = String::from("&[\n");
    for (file, names) in names {
        let names = names.iter().map(|name| name.strip_prefix("corpus")).collect::<Result<Vec<_>, _>>()?;
        writeln!(table, "(&{names:?}, include_bytes!({file:?})),")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("corpus.rs"), table + "]")?)
}
