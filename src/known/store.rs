//! Hazards on disk. Each is a file that is replaced in one step, so any number of processes may
//! share a folder, and a kill leaves nothing half written.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap, HashSet},
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use parking_lot::{Mutex, RwLock};

use super::{
    advice::FindingsById,
    homes::{HAZARDS, Homes},
};
use crate::{
    base::{self, InputError},
    finding::{self, Entry, FINDING_FILE, FINDINGS, Finding, SET_ASIDE},
    grammar::Catalog,
    hazard::{Hazard, HazardKind},
};

/// The files of the project's `hazards/`, one a line.
const BUILT_IN: &str = include_str!(concat!(env!("OUT_DIR"), "/hazards.jsonl"));
/// How often the folders are searched for what other processes have learnt.
const REFRESH: Duration = Duration::from_secs(5);

/// The hazards of an output folder and of the other homes.
#[derive(Debug)]
pub struct HazardStore {
    out: PathBuf,
    homes: Homes,
    hazards: RwLock<BTreeMap<String, Arc<Hazard>>>,
    built_in: HashSet<String>,
    /// When the folders were last searched, and the files as they were then.
    searched: Mutex<(Instant, HashMap<PathBuf, Option<SystemTime>>)>,
    /// Each warning, and whether it has been taken.
    warnings: Mutex<BTreeMap<String, bool>>,
}

impl HazardStore {
    /// The hazards in the binary.
    pub fn built_in() -> impl Iterator<Item = Hazard> {
        BUILT_IN.lines().map(|line| serde_json::from_str(line).expect("a test reads the built-in hazards"))
    }

    /// Reads every home. A finding without a hazard, as in a corpus or an older campaign, gets one.
    pub fn open(out: &Path, homes: Homes, catalog: &Catalog) -> Result<Self, InputError> {
        if let Some(absent) = homes.team.iter().find(|folder| !folder.is_dir()) {
            return Err(InputError::new(absent, "`known` names this folder, and it does not exist"));
        }
        let is_wanted = |hazard: &Hazard| !homes.rediscovers || hazard.kind == HazardKind::Missing;
        let built_in: BTreeMap<_, _> = if homes.built_in {
            Self::built_in().filter(is_wanted).map(|hazard| (hazard.id.clone(), Arc::new(hazard))).collect()
        } else {
            BTreeMap::new()
        };
        let store = Self {
            out: out.to_owned(),
            built_in: built_in.keys().cloned().collect(),
            hazards: RwLock::new(built_in),
            homes,
            searched: Mutex::new((Instant::now(), HashMap::new())),
            warnings: Mutex::default(),
        };
        store.search(&mut store.searched.lock().1);
        for finding in store.homes.team.iter().flat_map(|home| store.findings_without_hazards(home)) {
            finding.hazards(catalog).into_iter().for_each(|hazard| store.take_in(hazard, false));
        }
        for finding in store.findings_without_hazards(out) {
            finding.hazards(catalog).into_iter().try_for_each(|hazard| store.learn(hazard))?;
            store.keep(&finding);
        }
        Ok(store)
    }

    /// The output folder.
    pub fn out(&self) -> &Path {
        &self.out
    }

    /// Those of a family of compilers, with what other processes have learnt meanwhile.
    pub fn of_family(&self, family: &str) -> Vec<Arc<Hazard>> {
        if let Some(mut searched) = self.searched.try_lock().filter(|searched| searched.0.elapsed() > REFRESH)
        {
            self.search(&mut searched.1);
            searched.0 = Instant::now();
        }
        self.hazards.read().values().filter(|hazard| hazard.family == family).cloned().collect()
    }

    /// Those of every family.
    pub fn all(&self) -> Vec<Arc<Hazard>> {
        self.hazards.read().values().cloned().collect()
    }

    /// The one with this id.
    pub fn get(&self, id: &str) -> Option<Arc<Hazard>> {
        self.hazards.read().get(id).cloned()
    }

    pub(crate) fn is_built_in(&self, hazard: &Hazard) -> bool {
        self.built_in.contains(&hazard.id)
    }

    /// The finding of a hazard, if the output folder has it.
    pub fn own_finding(&self, hazard: &Hazard) -> Option<PathBuf> {
        let folder = |parent: &str| base::inside(&self.out.join(parent), hazard.finding.as_ref()?).ok();
        [FINDINGS, SET_ASIDE].into_iter().filter_map(folder).find(|folder| folder.join(FINDING_FILE).exists())
    }

    /// The built-in findings and those of `hazards`. A copy in a folder may have a ticket, and so counts.
    pub(crate) fn findings(&self, hazards: &[Arc<Hazard>]) -> FindingsById {
        let built_in = finding::built_in().iter().map(|finding| (finding.id.clone(), Cow::Borrowed(finding)));
        let mut findings: FindingsById = built_in.collect();
        let wanted: HashSet<_> = hazards.iter().filter_map(|hazard| hazard.finding.as_deref()).collect();
        for home in self.homes.user.iter().chain([&self.out]).chain(&self.homes.team) {
            for parent in [home.join(FINDINGS), home.join(SET_ASIDE), home.clone()] {
                for entry in Entry::each_of(&parent, |id| wanted.contains(id)).into_iter().flatten() {
                    match entry {
                        Ok(Entry { finding, .. }) => {
                            drop(findings.insert(finding.id.clone(), Cow::Owned(finding)))
                        }
                        Err(error) => self.warn(format!("{error}; its workarounds are left out")),
                    }
                }
            }
        }
        findings
    }

    /// Keeps a new or revised hazard in the output folder, and for the user's later campaigns.
    pub fn learn(&self, hazard: Hazard) -> Result<(), InputError> {
        let id = hazard.id.clone();
        self.take_in(hazard, true);
        let Some(hazard) = self.get(&id) else { return Ok(()) };
        self.remember(&hazard);
        write(&self.out, &hazard)
    }

    /// Keeps a copy of a finding beside the user's hazards, so that it outlives its campaign.
    pub fn keep(&self, finding: &Finding) {
        let user =
            self.homes.user.as_ref().filter(|_| !self.homes.rediscovers && finding.set_aside.is_none());
        if let Some(Err(error)) = user.map(|user| Entry::create(&user.join(FINDINGS), finding.clone())) {
            self.cannot_remember(&error);
        }
    }

    /// Writes a hazard to the user's store, if it belongs there and that can be done.
    pub fn remember(&self, hazard: &Hazard) {
        let user = self.homes.user.as_ref().filter(|_| self.is_shared(hazard));
        if let Some(Err(error)) = user.map(|user| write(user, hazard)) {
            self.cannot_remember(&error);
        }
    }

    /// What could not be read or kept, each once.
    pub fn take_warnings(&self) -> Vec<String> {
        let mut warnings = self.warnings.lock();
        let fresh = warnings
            .iter_mut()
            .filter_map(|(text, is_taken)| (!std::mem::replace(is_taken, true)).then(|| text.clone()));
        fresh.collect()
    }

    fn warn(&self, text: String) {
        self.warnings.lock().entry(text).or_default();
    }

    fn cannot_remember(&self, error: &InputError) {
        let user = self.homes.user.clone().unwrap_or_default();
        self.warn(format!(
            "{}: {}; what this run learns stays in {}",
            user.display(),
            error.message,
            self.out.display()
        ));
    }

    /// Whether it travels between the output folder and the other homes.
    fn is_shared(&self, hazard: &Hazard) -> bool {
        match hazard.kind {
            HazardKind::Missing => true,
            HazardKind::Bug | HazardKind::Batch => !self.homes.rediscovers,
            HazardKind::Suspect => false,
        }
    }

    pub(super) fn take_in(&self, hazard: Hazard, is_own: bool) {
        let is_found_here = || is_own && (!self.homes.rediscovers || self.own_finding(&hazard).is_some());
        if self.is_shared(&hazard) || is_found_here() {
            let mut hazards = self.hazards.write();
            let merged =
                hazards.get(&hazard.id).map_or_else(|| hazard.clone(), |known| known.merged(&hazard));
            hazards.insert(hazard.id, Arc::new(merged));
        }
    }

    /// Reads the files that are not as `seen` has them.
    fn search(&self, seen: &mut HashMap<PathBuf, Option<SystemTime>>) {
        for home in self.homes.team.iter().chain(&self.homes.user).chain([&self.out]) {
            let files = match fs::read_dir(home.join(HAZARDS)) {
                Ok(files) => files.flatten(),
                Err(error)
                    if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
                {
                    continue;
                }
                Err(error) => {
                    self.warn(InputError::new(home.join(HAZARDS), error).to_string());
                    continue;
                }
            };
            for path in files
                .map(|file| file.path())
                .filter(|path| path.extension().is_some_and(|kind| kind == "json"))
            {
                let changed = fs::metadata(&path).and_then(|file| file.modified()).ok();
                if seen.insert(path.clone(), changed) != Some(changed) {
                    match read(&path) {
                        Ok(hazard) => self.take_in(hazard, *home == self.out),
                        Err(error) => self.warn(format!("{error}; this hazard is left out")),
                    }
                }
            }
        }
    }

    fn findings_without_hazards(&self, home: &Path) -> Vec<Finding> {
        let has_hazard: HashSet<_> =
            self.hazards.read().values().filter_map(|hazard| hazard.finding.clone()).collect();
        // A corpus has its findings at the top.
        let is_corpus = home != self.out && !home.join(FINDINGS).exists() && !home.join(HAZARDS).exists();
        let parents =
            if is_corpus { vec![home.to_owned()] } else { vec![home.join(FINDINGS), home.join(SET_ASIDE)] };
        let warned = |error: InputError| self.warn(format!("{error}; no hazard is taken from it"));
        let each = parents
            .iter()
            .filter_map(|parent| Entry::each_of(parent, |id| !has_hazard.contains(id)).map_err(warned).ok());
        each.flatten().filter_map(|entry| Some(entry.map_err(warned).ok()?.finding)).collect()
    }
}

fn read(path: &Path) -> Result<Hazard, InputError> {
    base::read_json(path, Hazard::VERSION)
}

/// Writes a hazard under a home, with what another process has put in its file. A file that this
/// release cannot read may be a later one's, and stays.
fn write(home: &Path, hazard: &Hazard) -> Result<(), InputError> {
    let path = base::inside(&home.join(HAZARDS), format!("{}.json", hazard.id))?;
    let merged = match path.exists().then(|| read(&path)) {
        Some(Ok(known)) => known.merged(hazard),
        Some(Err(_)) => return Ok(()),
        None => hazard.clone(),
    };
    base::write_file(&path, merged.to_json())
}
