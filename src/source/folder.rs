//! A copy of the folder in which the user builds, as far as the program needs it.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use bstr::{BString, ByteSlice};
use regex::bytes::Regex;

use super::flags::include_folder;
use super::includes::{Inclusion, is_installed, plain};
use crate::base::{self, InputError};
use crate::ir::SourceFile;

/// Files under the paths that they have for the user.
pub(super) struct BuildFolder {
    root: PathBuf,
    /// Those that the user named, in order.
    pub named: Vec<SourceFile>,
    /// The others under the root that those include.
    pub found: Vec<SourceFile>,
    /// The user's headers elsewhere, which stay where they are.
    pub outside: Vec<SourceFile>,
    /// Where included files are looked for.
    pub search: Vec<PathBuf>,
    /// The flags, with which a compiler in the copy finds what it finds in the original.
    pub flags: Vec<String>,
}

impl BuildFolder {
    /// `flags` have absolute folders. `suits` tells whether a file may have a path.
    pub(super) fn read(
        paths: &[PathBuf],
        flags: &[String],
        suits: impl Fn(&Path) -> bool,
    ) -> Result<Self, InputError> {
        let absolute = |path: &Path| {
            std::path::absolute(path).map(|path| plain(&path)).map_err(|error| InputError::new(path, error))
        };
        let here = absolute(Path::new("."))?;
        let places = paths.iter().map(|path| absolute(path)).collect::<Result<Vec<_>, _>>()?;
        let holds_all = |root: &&Path| places.iter().all(|place| place.strip_prefix(root).is_ok_and(&suits));
        let above = places.iter().take(1).flat_map(|first| first.ancestors().skip(1));
        let common = above.clone().find(|root| places.iter().all(|place| place.starts_with(root)));
        let typed = paths.iter().all(|path| path.is_relative()).then_some(&*here);
        let root = typed.into_iter().chain(above).find(holds_all).or(common).unwrap_or(&here).to_owned();

        let search = flags
            .iter()
            .filter_map(|flag| include_folder(flag))
            .map(|folder| plain(Path::new(folder)))
            .collect();
        let (named, found, outside) = Default::default();
        let mut folder = Self { root, named, found, outside, search, flags: Vec::new() };
        for (path, place) in paths.iter().zip(&places) {
            let file = SourceFile { name: folder.name_of(place), text: read_text_file(path)? };
            if folder.named.iter().any(|other| other.name == file.name) {
                return Err(InputError::new(path, "this file is named twice"));
            }
            folder.named.push(file);
        }
        let mut further = folder.follow_includes(&places);
        further
            .extend(folder.module_folders(places.iter().filter_map(|place| place.parent()).chain([&*here])));
        let mut seen = HashSet::new();
        further.retain(|other| seen.insert(other.clone()));
        let further = further.iter().map(|other| format!("-I{}", other.display()));
        folder.flags = flags.iter().cloned().chain(further).flat_map(|flag| folder.with_copy(flag)).collect();
        Ok(folder)
    }

    fn name_of(&self, place: &Path) -> String {
        place.strip_prefix(&self.root).unwrap_or(place).to_string_lossy().into_owned()
    }

    /// Reads what the files at `places` include. Gives the folders that a compiler must be told of in the copy.
    fn follow_includes(&mut self, places: &[PathBuf]) -> Vec<PathBuf> {
        let beside_named =
            Vec::from_iter(places.iter().filter_map(|place| place.parent()).map(Path::to_owned));
        let mut pending =
            Vec::from_iter(places.iter().cloned().zip(self.named.iter().map(|file| file.text.clone())));
        let (mut seen, mut further) = (HashSet::<_>::from_iter(places.iter().cloned()), Vec::new());
        while let Some((from, text)) = pending.pop() {
            let own_folder =
                from.parent().filter(|folder| folder.starts_with(&self.root)).map(Path::to_owned);
            for inclusion in Inclusion::all(&text) {
                let Some(name) = inclusion.name else {
                    further.extend(own_folder.clone());
                    continue;
                };
                if inclusion.find(&from, &self.search).is_none()
                    && let Some(folder) =
                        beside_named.iter().find(|folder| places.contains(&folder.join(name)))
                {
                    self.search.push(folder.clone());
                    further.push(folder.clone());
                }
                let Some((path, is_beside)) = inclusion.find(&from, &self.search) else { continue };
                let place = plain(&path);
                let is_copied = place.starts_with(&self.root) && name.is_relative();
                // The copy may lack the `a` of `a/../b.h`.
                let mut way = name.components().skip_while(|part| !matches!(part, Component::Normal(_)));
                if is_beside && (!is_copied || way.any(|part| part == Component::ParentDir)) {
                    further.extend(own_folder.clone());
                }
                if (is_copied || !is_installed(&place)) && seen.insert(place.clone()) {
                    // The compiler says what is wrong with a file that is not text, if it needs it at all.
                    let Ok(text) = read_text_file(&path) else {
                        further.extend(own_folder.clone());
                        continue;
                    };
                    let file = SourceFile { name: self.name_of(&place), text: text.clone() };
                    if is_copied { &mut self.found } else { &mut self.outside }.push(file);
                    pending.push((place, text));
                }
            }
        }
        further
    }

    /// Those of `folders` that have a compiled module which the files use, and do not define.
    fn module_folders<'f>(&self, folders: impl Iterator<Item = &'f Path>) -> Vec<PathBuf> {
        static MENTION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?im-u)^[ \t]*(use|module)(?:[ \t]*(?:,[ \t]*\w+[ \t]*)?::|[ \t])[ \t]*(\w+)")
                .expect("a valid pattern")
        });
        let mentions =
            self.named.iter().chain(&self.found).flat_map(|file| MENTION.captures_iter(&file.text));
        let (used, defined): (Vec<_>, Vec<_>) =
            mentions.partition(|found| found[1].eq_ignore_ascii_case(b"use"));
        let [used, defined] = [used, defined]
            .map(|all| HashSet::<_>::from_iter(all.iter().map(|found| found[2].to_ascii_lowercase())));
        let has_one = |folder: &&Path| {
            used.difference(&defined).any(|name| folder.join(format!("{}.mod", name.as_bstr())).is_file())
        };
        folders.filter(has_one).map(Path::to_owned).collect()
    }

    /// A flag; and before it the same for the copy, if it names a folder that has been copied from.
    fn with_copy(&self, flag: String) -> Vec<String> {
        let copy = include_folder(&flag).and_then(|folder| {
            let inside = plain(Path::new(folder)).strip_prefix(&self.root).ok()?.to_owned();
            let shown = if inside.as_os_str().is_empty() { Path::new(".") } else { &inside };
            let is_used =
                self.named.iter().chain(&self.found).any(|file| Path::new(&file.name).starts_with(&inside));
            is_used.then(|| format!("{}{}", &flag[..flag.len() - folder.len()], shown.display()))
        });
        copy.into_iter().chain([flag]).collect()
    }
}

/// Whether a finding may hold a file of this path, and a program be built beside it.
pub(super) fn suits_a_finding(path: &Path) -> bool {
    let is_plain =
        |part: Component<'_>| !matches!(part.as_os_str().as_encoded_bytes(), [b'.' | b'-' | b'@', ..]);
    !path.starts_with("repro") && path.parent().is_none_or(|folder| folder.components().all(is_plain))
}

/// A file's bytes, just as they are.
pub(super) fn read_text_file(path: &Path) -> Result<BString, InputError> {
    let text = base::read_exactly(path, base::MAX_FILE_BYTES)?;
    if text.contains(&0) {
        return Err(InputError::new(
            path,
            "not a text file: it has NUL bytes, as binary files and UTF-16 do",
        ));
    }
    Ok(text)
}
