//! Identifies a toolchain's files by their contents, and notices when they change.

use std::{
    collections::BTreeMap,
    fs,
    io::Read,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::OnceLock,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{
    Cache, Unusable,
    banner::Banner,
    parts::Candidates,
    shell::{Errand, Shell},
};
use crate::base::{
    self, digest,
    process::{Cancel, Cancelled, Finished},
};

/// How often the questions that cost a process are asked again.
const ASKING_INTERVAL: Duration = Duration::from_secs(10);
/// Files are read in pieces of this size. A smaller one's digest is not worth caching.
const PIECE: u64 = 1 << 20;

/// What changes when a file is written or replaced.
type Stamp = [i64; 6];

fn stamp(file: &Path) -> Option<Stamp> {
    let data = fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
    Some([
        data.size() as i64,
        data.ino() as i64,
        data.mtime(),
        data.mtime_nsec(),
        data.ctime(),
        data.ctime_nsec(),
    ])
}

/// `None` for a file that cannot be read.
fn contents_digest(file: &Path, cancel: &Cancel) -> Result<Option<String>, Cancelled> {
    let Ok(file) = base::open_file(file) else { return Ok(None) };
    let (mut digests, mut piece) = (Vec::new(), Vec::with_capacity(PIECE as usize));
    loop {
        cancel.check()?;
        piece.clear();
        match (&file).take(PIECE).read_to_end(&mut piece) {
            Ok(0) => return Ok(Some(digest(digests))),
            Ok(_) => digests.push(digest([&piece])),
            Err(_) => return Ok(None),
        }
    }
}

fn cached_digest(
    file: &Path,
    stamp: Stamp,
    cache: &Cache,
    cancel: &Cancel,
) -> Result<Option<String>, Cancelled> {
    // Toolchains that are prepared side by side share most of their files.
    static READING: Mutex<()> = Mutex::new(());
    if (stamp[0] as u64) < PIECE {
        return contents_digest(file, cancel);
    }
    let key = format!("file-{}", digest([format!("{:?} {stamp:?}", fs::canonicalize(file).ok())]));
    let _turn = READING.lock();
    if let Some(known) = cache.get(&key) {
        return Ok(Some(known));
    }
    Ok(contents_digest(file, cancel)?.inspect(|found| cache.put(&key, found)))
}

#[derive(Debug)]
struct WatchedFile {
    stamp: Stamp,
    /// Without one, as for a container's image, any new stamp is a change.
    digest: Option<String>,
}

/// A command, and what it has answered so far.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Question {
    /// A driver's version.
    Version { command: Vec<String>, line: String },
    /// The sizes and times of files inside a container.
    Listing { command: Vec<String>, text: String },
}

impl Question {
    fn command(&self) -> &[String] {
        let (Self::Version { command, .. } | Self::Listing { command, .. }) = self;
        command
    }

    /// No answer is an outage and not a change.
    fn change(&self, answer: Finished) -> Option<String> {
        match self {
            _ if !answer.succeeded() => None,
            Self::Version { line, .. } => {
                let banner = Banner::new(answer.stdout + &answer.stderr)?;
                (banner.line() != line).then(|| format!("it is now {}", banner.line()))
            }
            Self::Listing { text, .. } => {
                (answer.stdout != *text).then(|| "its container has other files".to_owned())
            }
        }
    }
}

/// What a toolchain was made of when it was prepared.
#[derive(Debug)]
pub(super) struct Watch {
    files: Mutex<BTreeMap<PathBuf, WatchedFile>>,
    questions: Mutex<Vec<Question>>,
    asked: Mutex<Instant>,
    change: OnceLock<String>,
}

impl Watch {
    /// `images` are files that stand for much else, and are too large to read.
    pub(super) fn new<'a>(images: impl Iterator<Item = &'a Path>) -> Self {
        let watched =
            |image: &Path| Some((image.to_owned(), WatchedFile { stamp: stamp(image)?, digest: None }));
        let (files, asked) = (Mutex::new(images.filter_map(watched).collect()), Mutex::new(Instant::now()));
        Self { files, asked, questions: Mutex::default(), change: OnceLock::new() }
    }

    pub(super) fn add_version(&self, command: [&str; 2], banner: &Banner) {
        let (command, line) = (command.map(str::to_owned).to_vec(), banner.line().to_owned());
        self.questions.lock().push(Question::Version { command, line });
    }

    /// Watches the first of each part's candidates that exists, and gives their digests.
    pub(super) fn add(
        &self,
        errand: &Errand<'_>,
        parts: Candidates,
    ) -> Result<BTreeMap<PathBuf, String>, Unusable> {
        if errand.shell.is_container() {
            return self.add_inside(errand, parts);
        }
        let mut digests = BTreeMap::new();
        let first = |places: Vec<PathBuf>| places.into_iter().find_map(|file| Some((stamp(&file)?, file)));
        for (stamp, file) in parts.into_iter().filter_map(first) {
            let digest = cached_digest(&file, stamp, errand.cache, errand.cancel)?;
            // A program that may be run and not read is still told from its successor.
            digests
                .insert(file.clone(), digest.clone().unwrap_or_else(|| format!("{} {}", stamp[0], stamp[2])));
            self.files.lock().insert(file, WatchedFile { stamp, digest });
        }
        Ok(digests)
    }

    fn add_inside(
        &self,
        errand: &Errand<'_>,
        parts: Candidates,
    ) -> Result<BTreeMap<PathBuf, String>, Unusable> {
        let with = |start: &[&str], files: &[PathBuf]| -> Vec<String> {
            let files = files.iter().map(|file| file.display().to_string());
            start.iter().map(|&word| word.to_owned()).chain(files).collect()
        };
        const STAT: [&str; 4] = ["stat", "-L", "-c", "%n %s %Y"];
        let listing = errand.run(&with(&STAT, &parts.concat()))?.stdout;
        let line = |file: &PathBuf| {
            listing.split_inclusive('\n').find(|line| line.rsplitn(3, ' ').nth(2) == file.to_str())
        };
        let first = |places: Vec<PathBuf>| places.into_iter().find_map(|file| Some((line(&file)?, file)));
        let (text, files): (String, Vec<_>) = parts.into_iter().filter_map(first).unzip();
        if files.is_empty() {
            return Ok(BTreeMap::new());
        }
        let key = format!("files-{}", digest(errand.shell.prefix("").iter().chain([&text])));
        let sums: String = match errand.cache.get(&key) {
            Some(sums) => sums,
            None => {
                let summed = errand.run(&with(&["cksum"], &files))?;
                if !summed.succeeded() {
                    return Err(Unusable::Because(format!(
                        "`cksum` failed in its container: {}",
                        summed.ending
                    )));
                }
                errand.cache.put(&key, &summed.stdout);
                summed.stdout
            }
        };
        self.questions.lock().push(Question::Listing { command: with(&STAT, &files), text });
        Ok(files.into_iter().zip(sums.lines().map(|line| digest(line.split(' ').take(2)))).collect())
    }

    /// What has changed, if anything. A script can turn to another compiler while no known file changes,
    /// so the `script` that has just been run is asked for its version each time.
    pub(super) fn change(
        &self,
        shell: &Shell,
        script: Option<&str>,
        folder: &Path,
        cancel: &Cancel,
    ) -> Result<Option<&str>, Cancelled> {
        if self.change.get().is_none()
            && let Some(change) = self
                .changed_file(cancel)?
                .map_or_else(|| self.changed_answer(shell, script, folder, cancel), |file| Ok(Some(file)))?
        {
            self.change.get_or_init(|| change);
        }
        Ok(self.change.get().map(String::as_str))
    }

    fn changed_file(&self, cancel: &Cancel) -> Result<Option<String>, Cancelled> {
        for (file, known) in self.files.lock().iter_mut() {
            match stamp(file) {
                Some(now) if now == known.stamp => {}
                Some(now) if known.digest.is_some() && contents_digest(file, cancel)? == known.digest => {
                    known.stamp = now
                }
                _ => {
                    return Ok(Some(format!(
                        "{} is another file",
                        file.file_name().unwrap_or_default().display()
                    )));
                }
            }
        }
        Ok(None)
    }

    fn changed_answer(
        &self,
        shell: &Shell,
        script: Option<&str>,
        folder: &Path,
        cancel: &Cancel,
    ) -> Result<Option<String>, Cancelled> {
        let is_due = {
            let mut asked = self.asked.lock();
            (asked.elapsed() > ASKING_INTERVAL).then(|| *asked = Instant::now()).is_some()
        };
        let questions = self.questions.lock().clone();
        for question in questions.iter().filter(|question| is_due || script == Some(&question.command()[0])) {
            let change = question.change(shell.job(question.command(), folder).run(cancel)?);
            if change.is_some() {
                return Ok(change);
            }
        }
        Ok(None)
    }
}
