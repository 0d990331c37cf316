//! Matches hazards against a codebase, whether or not they hold on any toolchain.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use rayon::prelude::*;

use super::{
    reader::Transcription,
    reading::{CodebaseReader, ModelReading},
    signs::{Sign, signs},
    text::{Codebase, Location, SourceUnit},
};
use crate::{
    base::{
        InputError,
        process::{Cancel, Cancelled},
    },
    finding::Finding,
    grammar::Catalog,
    hazard::{Hazard, Occurrence},
    ir::Dialect,
};

/// A chain of calls is followed by recursion. Only the part of a stack that is used takes memory.
const STACK_BYTES: usize = 512 << 20;

/// A line of a file, which has the name that the user gave it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourcePlace {
    /// The file.
    pub file: PathBuf,
    /// The line, from 1.
    pub line: u32,
}

/// A hazard that a place matches, with the variable that it concerns.
type PlaceMatch = (Arc<Hazard>, Option<String>);

/// What the text of a codebase shows.
#[derive(Debug, Default)]
pub struct CodeSurvey {
    /// What each place matches.
    pub matches: BTreeMap<SourcePlace, Vec<PlaceMatch>>,
    /// Those of the codebase's dialects that text cannot show.
    pub unjudged: Vec<Arc<Hazard>>,
    /// The dialects of its directives.
    pub dialects: BTreeSet<Dialect>,
    /// How many files were read.
    pub files: usize,
    /// How many lines those have.
    pub lines: usize,
    /// How many directives were read.
    pub directives: usize,
    /// The others, which conditionals leave out or leave to the compiler.
    pub skipped: BTreeSet<SourcePlace>,
    /// The included files and modules that were not found.
    pub absent: BTreeSet<String>,
    /// Why each of the other files was not read.
    pub problems: Vec<InputError>,
}

/// What the files so far have given.
#[derive(Default)]
struct Harvest {
    matches: Vec<(Location, Arc<Hazard>, Option<String>)>,
    dialects: BTreeSet<Dialect>,
    read: HashSet<Location>,
    skipped: HashSet<Location>,
    included: HashSet<u32>,
    absent: BTreeSet<String>,
    problems: Vec<InputError>,
}

impl Harvest {
    fn merged(mut self, other: Self) -> Self {
        self.matches.extend(other.matches);
        self.dialects.extend(other.dialects);
        self.read.extend(other.read);
        self.skipped.extend(other.skipped);
        self.included.extend(other.included);
        self.absent.extend(other.absent);
        self.problems.extend(other.problems);
        self
    }

    fn add(&mut self, reading: ModelReading, signs: impl FnOnce() -> Arc<[Sign]>) {
        let ModelReading { dialect, expansion, transcription } = reading;
        self.read.extend(expansion.read);
        self.skipped.extend(expansion.skipped);
        self.included.extend(expansion.included);
        let Some(transcription) = transcription else { return };
        self.dialects.insert(dialect);
        self.absent.extend(
            expansion
                .absent
                .into_iter()
                .chain(transcription.absent.iter().map(|name| format!("module {name}"))),
        );
        for (hazard, resemblance) in signs().iter() {
            let found =
                resemblance.iter().flat_map(|resemblance| resemblance.occurrences(&transcription.outline));
            let located = found.filter_map(|occurrence| locate(&occurrence, &transcription));
            self.matches.extend(located.map(|(at, variable)| (at, hazard.clone(), variable)));
        }
    }
}

/// Where a reader should look: at a directive if the place has one.
fn locate(occurrence: &Occurrence, program: &Transcription) -> Option<(Location, Option<String>)> {
    let statements = || occurrence.nodes.iter().filter_map(|node| program.statements.get(node));
    let statement = statements().find(|(_, is_directive)| *is_directive).or(statements().next());
    let variable = occurrence.var.and_then(|var| program.variables.get(&var));
    let at = statement.map(|(at, _)| at).or(variable.map(|(at, _)| at))?;
    Some((*at, variable.map(|(_, name)| name.clone())))
}

impl CodeSurvey {
    /// Reads `codebase` on `jobs` threads. The controls of `findings` are known to pass, so nothing like them matches.
    pub fn of(
        codebase: &Codebase,
        hazards: &[Arc<Hazard>],
        findings: &[&Finding],
        catalog: &Catalog,
        (jobs, cancel): (usize, &Cancel),
    ) -> Result<Self, Cancelled> {
        let reader = CodebaseReader::new(codebase, catalog);
        let learnt: BTreeMap<_, OnceLock<Arc<[Sign]>>> =
            Dialect::ALL.map(|dialect| (dialect, OnceLock::new())).into();
        let signs_of = |dialect| {
            learnt[&dialect].get_or_init(|| signs(hazards, findings, dialect, catalog).into()).clone()
        };
        let harvest = |unit: &SourceUnit| {
            cancel.check()?;
            let mut harvest = Harvest::default();
            match reader.read(unit) {
                Ok(readings) => readings.into_iter().for_each(|reading| {
                    let dialect = reading.dialect;
                    harvest.add(reading, || signs_of(dialect));
                }),
                Err(problem) => harvest.problems.push(problem),
            }
            Ok(harvest)
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).stack_size(STACK_BYTES).build();
        let harvest_all = |units: Vec<&SourceUnit>| {
            let all = || {
                units
                    .par_iter()
                    .map(|unit| harvest(unit))
                    .try_reduce(Harvest::default, |a, b| Ok(a.merged(b)))
            };
            pool.as_ref().map_or_else(|_| all(), |pool| pool.install(all))
        };
        let sources = harvest_all(codebase.sources.iter().collect())?;
        let lone = codebase
            .headers
            .iter()
            .filter(|header| !sources.included.contains(&reader.shelf.number(&header.path)));
        let headers = harvest_all(lone.collect())?;
        let all = sources.merged(headers);

        let place = |at: &Location| SourcePlace { file: reader.shelf.path(at.file), line: at.line };
        let mut matches: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (at, hazard, variable) in all.matches {
            matches.entry(place(&at)).or_default().push((hazard, variable));
        }
        let signs = all.dialects.iter().flat_map(|dialect| signs_of(*dialect).to_vec());
        let mut problems: Vec<_> = codebase.problems.iter().cloned().chain(all.problems).collect();
        let mut seen = HashSet::new();
        problems.retain(|problem| seen.insert(problem.to_string()));
        let (files, lines) = reader.shelf.volume();
        Ok(Self {
            matches,
            unjudged: signs
                .filter(|(_, resemblance)| resemblance.is_none())
                .map(|(hazard, _)| hazard)
                .collect(),
            dialects: all.dialects,
            files,
            lines,
            directives: all.read.len(),
            skipped: all.skipped.difference(&all.read).map(place).collect(),
            absent: all.absent,
            problems,
        })
    }
}
