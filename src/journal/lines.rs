//! Files of JSON lines that grow at the end and survive a kill at any moment.

use std::{
    collections::HashSet,
    fs::{self, File, OpenOptions},
    hash::{BuildHasher, RandomState},
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};

use super::{Shard, stale::despite_stale_handles};
use crate::{
    base::{self, InputError, Versioned},
    run::{Cell, Outcome},
};

/// What the names of a campaign's files of cells start with.
pub const CELLS: &str = "cells";
/// The same for its files of rulings.
pub const DECISIONS: &str = "decisions";
/// The format version of the lines that are written. Those of version 1 lack only some fields.
pub(crate) const LINE_VERSION: u32 = 2;
const EXTENSION: &str = "jsonl";

/// Shows `visit` every record in the files of one kind under `folder`, without holding them in
/// memory. A last line without its end was never recorded, and is passed over. Other lines that
/// cannot be read are returned, the first of each file.
pub fn read_journals<T: DeserializeOwned>(
    folder: &Path,
    stem: &str,
    mut visit: impl FnMut(T),
) -> Result<Vec<InputError>, InputError> {
    let known = [1, LINE_VERSION].map(|version| format!("{{\"version\":{version},"));
    let mut damage = Vec::new();
    for path in Shard::files(folder, stem, EXTENSION)? {
        let (mut number, mut first_damage, mut other_version) = (0, None, None);
        let read = for_each_line_once(
            || base::open_file(&path),
            |line| {
                number += 1;
                let at_line = |message| InputError { line: Some(number), ..InputError::new(&path, message) };
                if !known.iter().any(|start| line.starts_with(start.as_bytes()))
                    && let Ok(Versioned { version }) = serde_json::from_slice(line)
                    && !(1..=LINE_VERSION).contains(&version)
                {
                    other_version.get_or_insert_with(|| at_line(base::other_version(version, LINE_VERSION)));
                }
                match serde_json::from_slice(line) {
                    Ok(record) => visit(record),
                    Err(_) if line.trim_ascii().is_empty() => {}
                    Err(_) => {
                        _ = first_damage.get_or_insert_with(|| at_line("a damaged line is left out".into()))
                    }
                }
            },
        );
        read.map_err(|error| InputError::new(&path, error))?;
        other_version.map_or(Ok(()), Err)?;
        damage.extend(first_damage);
    }
    Ok(damage)
}

/// [`read_journals`] for the cells that count. One that the environment spoilt does not: it is run again.
pub fn read_cells(folder: &Path, mut visit: impl FnMut(Cell)) -> Result<Vec<InputError>, InputError> {
    read_journals(folder, CELLS, |cell: Cell| {
        if cell.outcome != Outcome::Environment {
            visit(cell);
        }
    })
}

/// Another shard may put a shorter file in place of the one that is being read. Where that spoils the
/// handle, reading goes on in the new file with the lines that have not been shown.
fn for_each_line_once<R: Read>(
    mut open: impl FnMut() -> io::Result<R>,
    mut visit: impl FnMut(&[u8]),
) -> io::Result<()> {
    let (hasher, mut shown) = (RandomState::new(), Vec::new());
    despite_stale_handles(|| {
        let before: HashSet<u64> = shown.iter().copied().collect();
        for_each_line(open()?, |line| {
            let hash = hasher.hash_one(line);
            if !before.contains(&hash) {
                shown.push(hash);
                visit(line);
            }
            Ok(())
        })
    })
}

fn for_each_line(file: impl Read, mut visit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(1 << 16, file);
    let mut line = Vec::new();
    while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        visit(&line)?;
        line.clear();
    }
    Ok(())
}

/// One shard's file of one kind, open for appending. Only the holder of the shard's lock has one.
#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    file: File,
    length: u64,
}

impl Journal {
    /// Opens or creates it, and cuts off a torn last line.
    pub fn open(folder: &Path, stem: &str, shard: Shard) -> Result<Self, InputError> {
        let path = folder.join(shard.file_name(stem, EXTENSION));
        Self::at(path.clone()).map_err(|error| InputError::new(path, error))
    }

    fn at(path: PathBuf) -> io::Result<Self> {
        let file = OpenOptions::new().read(true).append(true).create(true).open(&path)?;
        let stored = file.metadata()?.len();
        let (mut length, mut last) = (stored, [0]);
        while length > 0 && file.read_exact_at(&mut last, length - 1).map(|()| last != *b"\n")? {
            length -= 1;
        }
        if length < stored {
            file.set_len(length)?;
        }
        Ok(Self { path, file, length })
    }

    /// Adds all of `records` or, if the disk is full, none.
    pub fn append<T: Serialize>(&mut self, records: &[T]) -> Result<(), InputError> {
        let mut text = Vec::new();
        for record in records {
            serde_json::to_writer(&mut text, record).map_err(|error| InputError::new(&self.path, error))?;
            text.push(b'\n');
        }
        if let Err(error) = self.file.write_all(&text) {
            // If this fails too, the next `open` cuts the torn line off.
            let _ = self.file.set_len(self.length);
            return Err(InputError::new(&self.path, error));
        }
        self.length += text.len() as u64;
        Ok(())
    }

    /// Takes out, in one step, the records that `is_obsolete` accepts.
    pub fn remove<T: DeserializeOwned>(
        &mut self,
        mut is_obsolete: impl FnMut(T) -> bool,
    ) -> Result<(), InputError> {
        let draft = self.path.with_extension("draft");
        let mut rewrite = || {
            let mut kept = BufWriter::new(File::create(&draft)?);
            for_each_line(base::open_file(&self.path)?, |line| {
                if serde_json::from_slice(line).is_ok_and(&mut is_obsolete) {
                    Ok(())
                } else {
                    kept.write_all(line)
                }
            })?;
            kept.into_inner()?.sync_all()?;
            fs::rename(&draft, &self.path)?;
            Self::at(self.path.clone())
        };
        *self = rewrite().map_err(|error| {
            let _ = fs::remove_file(&draft);
            InputError::new(&self.path, error)
        })?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cell(seed: u32, outcome: Outcome) -> Cell {
        Cell::new(format!("core:omp-c:{seed}"), "gcc", outcome, "")
    }

    fn read(folder: &Path) -> Result<(Vec<Cell>, Vec<Option<usize>>), InputError> {
        let mut cells = Vec::new();
        let damage = read_journals(folder, CELLS, |cell| cells.push(cell))?;
        Ok((cells, damage.iter().map(|error| error.line).collect()))
    }

    #[test]
    fn a_torn_line_is_cut_off_and_a_damaged_one_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let cells = [cell(1, Outcome::Correct), cell(2, Outcome::Environment), cell(3, Outcome::Crash)];
        let mut journal = Journal::open(folder.path(), CELLS, Shard::WHOLE).unwrap();
        journal.append(&cells[..2]).unwrap();
        journal.file.write_all(b"\0\0\n{\"version\":1,\"ca").unwrap();
        assert_eq!(read(folder.path()).unwrap(), (cells[..2].to_vec(), vec![Some(3)]));

        let mut journal = Journal::open(folder.path(), CELLS, Shard::WHOLE).unwrap();
        journal.remove(|cell: Cell| cell.outcome == Outcome::Environment).unwrap();
        journal.append(&cells[2..]).unwrap();
        assert_eq!(read(folder.path()).unwrap(), (vec![cells[0].clone(), cells[2].clone()], vec![Some(2)]));
    }

    #[test]
    fn a_stale_handle_loses_no_line_and_repeats_none() {
        struct Stale;
        impl Read for Stale {
            fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
                Err(rustix::io::Errno::STALE.into())
            }
        }
        let mut files: Vec<Box<dyn Read>> =
            vec![Box::new(&b"b\nc\nd\n"[..]), Box::new(b"a\nb\nc".chain(Stale))];
        let mut text = Vec::new();
        for_each_line_once(|| Ok(files.pop().unwrap()), |line| text.extend(line.to_vec())).unwrap();
        assert_eq!(text, b"a\nb\nc\nd\n");
    }

    #[test]
    fn another_format_version_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let newer = Cell { version: 12, ..cell(1, Outcome::Correct) };
        Journal::open(folder.path(), CELLS, "2/4".parse().unwrap()).unwrap().append(&[newer]).unwrap();
        let error = read(folder.path()).unwrap_err();
        assert!(error.file.ends_with("cells-2-of-4.jsonl") && error.message.starts_with("format version 12"));
    }
}
