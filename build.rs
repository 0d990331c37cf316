//! Lists the files of `corpus/` for the binary, with each shared file once.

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

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=corpus");
    let mut names = BTreeMap::new();
    walk(Path::new("corpus"), &mut names)?;
    let mut table = String::from("&[\n");
    for (file, names) in names {
        let names = names.iter().map(|name| name.strip_prefix("corpus")).collect::<Result<Vec<_>, _>>()?;
        writeln!(table, "(&{names:?}, include_bytes!({file:?})),")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("corpus.rs"), table + "]")?)
}
