//! How someone builds, runs and judges a program of their own, beyond its sources and flags.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    fs::{self, File},
    io::{self, Seek, Write},
    path::Path,
    sync::Arc,
};

use bstr::BString;

use super::Leeway;
use crate::{base, ir::SourceFile};

/// Flags that only the compilers of one family get, by family.
pub(crate) type FamilyFlags = BTreeMap<String, Vec<String>>;

/// What a written program has and a generated one lacks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    /// Flags for some compilers only.
    pub flags_for: FamilyFlags,
    /// The files that it reads, named from the folder where it runs.
    pub inputs: Vec<Arc<SourceFile>>,
    /// Its standard input.
    pub stdin: Option<Arc<BString>>,
    /// How its output is compared.
    pub leeway: Leeway,
}

/// A folder made ready for one run. What the run adds is removed when this is dropped, so that the next one starts alike.
pub(super) struct Furnished<'f> {
    folder: &'f Path,
    before: BTreeSet<OsString>,
}

fn names_in(folder: &Path) -> io::Result<BTreeSet<OsString>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
}

impl Usage {
    /// Identifies what the user has chosen of it.
    pub(crate) fn digest(&self) -> String {
        let choices = format!("{:?}", (&self.flags_for, self.leeway.tolerance, &self.leeway.only));
        let inputs = self.inputs.iter().flat_map(|file| [file.name.as_bytes(), &file.text]);
        base::digest(
            [choices.as_bytes()]
                .into_iter()
                .chain(inputs)
                .chain(self.stdin.iter().map(|text| &***text as &[u8])),
        )
    }

    /// Writes the input files into `folder`, and opens the standard input.
    pub(super) fn furnish<'f>(&self, folder: &'f Path) -> io::Result<(Furnished<'f>, Option<File>)> {
        let furnished = Furnished { folder, before: names_in(folder)? };
        for input in &self.inputs {
            let file = folder.join(&input.name);
            fs::create_dir_all(file.parent().unwrap_or(folder))?;
            fs::write(file, &input.text)?;
        }
        let open = |text: &Arc<BString>| {
            let mut file = tempfile::tempfile_in(folder)?;
            file.write_all(text)?;
            file.rewind().map(|()| file)
        };
        Ok((furnished, self.stdin.as_ref().map(open).transpose()?))
    }
}

impl Drop for Furnished<'_> {
    fn drop(&mut self) {
        for name in names_in(self.folder).unwrap_or_default().difference(&self.before) {
            let path = self.folder.join(name);
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
    }
}
