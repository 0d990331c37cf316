//! Finds the files that someone's program reads, since it runs in a folder of its own.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Component, Path, PathBuf},
    sync::{Arc, LazyLock},
};

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::{Error, Result};
use crate::{
    base::{self, InputError},
    finding::is_plain_name,
    ir::{SourceFile, SourceKind},
    run::{REPRODUCER, Sample},
};

/// The most files, and the most bytes in all of them. Each run gets a fresh copy.
const MOST: (usize, usize) = (1000, 256 << 20);

/// The files that are `given`, and those that a string in the sources names from the current folder or from beside one of `paths`.
pub(super) fn gather(sample: &Sample, paths: &[PathBuf], given: &[PathBuf]) -> Result<Vec<Arc<SourceFile>>> {
    let (names, mut found) = (strings(sample), BTreeMap::new());
    let homes = [Path::new("")].into_iter().chain(paths.iter().filter_map(|path| path.parent()));
    let homes = Vec::from_iter(homes.map(Path::to_owned));
    for path in given {
        add(&mut found, path, name_for(path, &names, &homes)?)?;
    }
    for name in names.iter().filter(|_| !sample.compile_only) {
        let Some(path) = homes.iter().map(|home| home.join(name)).find(|path| path.is_file()) else {
            continue;
        };
        if found.contains_key(name) || SourceKind::of_name(name).is_some() || is_taken(name) {
            continue;
        }
        match base::read_exactly(&path, base::MAX_FILE_BYTES) {
            Ok(text) => {
                eprintln!("note: the program gets a copy of {}, which its source names", path.display());
                found.insert(name.clone(), Arc::new(SourceFile { name: name.clone(), text }));
            }
            Err(error) => eprintln!("note: the program runs without a file that its source names: {error}"),
        }
    }
    Ok(found.into_values().collect())
}

/// Whether the build has a file of that name.
fn is_taken(name: &str) -> bool {
    Path::new(name).iter().next() == Some(REPRODUCER.as_ref())
}

/// `path` without `./`, if it stays inside its folder and a finding can hold it.
fn plain(path: &Path) -> Option<String> {
    let path: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    path.to_str().filter(|name| is_plain_name(name)).map(str::to_owned)
}

/// The strings in the sources that could name a file, other than an included one.
fn strings(sample: &Sample) -> BTreeSet<String> {
    static STRING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)(?i:include\s*["'].*)|"([^"\n]*)"|'([^'\n]*)'"#).expect("valid"));
    let found =
        sample.sources.iter().chain(&sample.includes).flat_map(|file| STRING.captures_iter(&file.text));
    found.filter_map(|found| plain(found.get(1).or(found.get(2))?.as_bytes().to_path().ok()?)).collect()
}

/// What the program calls a file that was given: as its source does, or by its path from one of `homes`, or by its name.
fn name_for(path: &Path, names: &BTreeSet<String>, homes: &[PathBuf]) -> Result<String> {
    let absolute = |path: &Path| std::path::absolute(Path::new(".").join(path)).ok();
    let named = names.iter().filter(|name| path.ends_with(name)).max_by_key(|name| name.len()).cloned();
    let within = || homes.iter().find_map(|home| plain(absolute(path)?.strip_prefix(absolute(home)?).ok()?));
    let name =
        named.or_else(within).or_else(|| plain(path.file_name()?.as_ref())).filter(|name| !is_taken(name));
    let why = "an input cannot be hidden, start with `-` or `@`, or be called `repro`";
    Ok(name.ok_or_else(|| InputError::new(path, why))?)
}

fn add(found: &mut BTreeMap<String, Arc<SourceFile>>, path: &Path, name: String) -> Result<()> {
    if path.is_dir() {
        for entry in fs::read_dir(path).map_err(|error| InputError::new(path, error))? {
            let inner = entry.map_err(|error| InputError::new(path, error))?.path();
            match plain(&Path::new(&name).join(inner.file_name().unwrap_or_default())) {
                Some(name) if !(inner.is_symlink() && inner.is_dir()) => add(found, &inner, name)?,
                _ => eprintln!("note: {} is hidden or a link to a folder, and is left out", inner.display()),
            }
        }
        return Ok(());
    }
    let file =
        Arc::new(SourceFile { name: name.clone(), text: base::read_exactly(path, base::MAX_FILE_BYTES)? });
    if found.insert(name.clone(), Arc::clone(&file)).is_some_and(|other| other != file) {
        return Err(InputError::new(path, format!("two inputs would be called {name}")).into());
    }
    if found.len() > MOST.0 || found.values().map(|file| file.text.len()).sum::<usize>() > MOST.1 {
        return Err(Error::new(format!("--input takes at most {} files and {} MiB", MOST.0, MOST.1 >> 20)));
    }
    Ok(())
}
