//! All features and strata, built in and the user's.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use super::{Feature, FeatureMenu, Stratum, Use, format::checked_name, grammar_file, stratum_file, uses};
use crate::{
    base::{self, Document, InputError},
    ir::{Clause, Dialect, Hint, Meaning, MeaningMap, Program, StmtKind, Trait},
};

macro_rules! built_in {
    ($folder:literal: $($name:literal),*) => {
        [$(($name, concat!($folder, "/", $name, ".toml"), include_str!(concat!("../../", $folder, "/", $name, ".toml")))),*]
    };
}

/// Name, path and text.
type BuiltIn = (&'static str, &'static str, &'static str);
const GRAMMARS: &[BuiltIn] = &built_in!("grammars": "base", "openmp", "openacc", "forms");
const STRATA: &[BuiltIn] = &built_in!("strata": "core", "lifetime", "alloc", "derived", "async", "device",
    "types", "parallel", "calls", "declare", "large", "all", "small", "near", "cxx", "modern-fortran", "maths", "spellings");

/// Every feature and stratum.
#[derive(Clone, Debug)]
pub struct Catalog {
    /// Sorted by name.
    features: Vec<Feature>,
    by_meaning: HashMap<(Dialect, Meaning), usize>,
    /// The built-in ones in their order, then the user's by name.
    strata: Vec<Stratum>,
    /// Why each of the others cannot be used. They stop only the commands that name them.
    too_large: BTreeMap<String, String>,
}

impl Catalog {
    /// The grammars and strata that are built into the binary.
    pub fn builtin() -> Self {
        static BUILT_IN: LazyLock<Catalog> = LazyLock::new(|| {
            Catalog::load::<&Path>(&[]).unwrap_or_else(|error| panic!("a built-in file is wrong: {error}"))
        });
        BUILT_IN.clone()
    }

    /// The built-in files, then `grammars/*.toml` and `strata/*.toml` under each of `folders`, where
    /// they exist. A later feature changes, and a later stratum replaces, an earlier one of its name.
    pub fn load<P: AsRef<Path>>(folders: &[P]) -> Result<Self, InputError> {
        Self::read(folders, true)
    }

    /// The same without the user's strata, which programs that were stored do not need.
    pub fn load_grammars<P: AsRef<Path>>(folders: &[P]) -> Result<Self, InputError> {
        Self::read(folders, false)
    }

    fn read<P: AsRef<Path>>(folders: &[P], has_strata: bool) -> Result<Self, InputError> {
        let document = |(_, path, text): &BuiltIn| Document::new(format!("{path} (built in)"), text);
        let mut grammars: Vec<_> = GRAMMARS.iter().map(document).collect();
        let mut strata: BTreeMap<_, _> =
            STRATA.iter().map(|file| (file.0.to_owned(), document(file))).collect();
        for folder in folders {
            for path in toml_files(folder.as_ref(), "grammars")? {
                grammars.push(Document::read(&path)?);
            }
            if !has_strata {
                continue;
            } else if !["grammars", "strata"].iter().any(|kind| subfolder(folder.as_ref(), kind).is_some()) {
                return Err(InputError::new(folder, "expected a folder that holds `grammars/` or `strata/`"));
            }
            for path in toml_files(folder.as_ref(), "strata")? {
                let name = checked_name("stratum", &path.file_stem().unwrap_or_default().to_string_lossy());
                strata.insert(name.map_err(|why| InputError::new(&path, why))?, Document::read(&path)?);
            }
        }

        let drafts = grammar_file::read(&grammars)?;
        let mut by_meaning = HashMap::new();
        for (index, draft) in drafts.iter().enumerate().filter(|(_, d)| !d.feature.meaning.needs_name()) {
            for dialect in &draft.feature.dialects {
                if let Some(other) = by_meaning.insert((*dialect, draft.feature.meaning), index) {
                    let (older, newer) = draft.ordered_with(&drafts[other]);
                    return Err(
                        newer.error(format!("in {dialect} it means the same as `{}`", older.feature.name))
                    );
                }
            }
        }
        let mut strata: Vec<_> = stratum_file::read(&strata, &drafts)?.into_values().collect();
        let excess = |stratum: &Stratum| Some((stratum.name.clone(), stratum.sizes.excess()?));
        let too_large: BTreeMap<_, _> = strata.iter().filter_map(excess).collect();
        strata.retain(|stratum| !too_large.contains_key(&stratum.name));
        strata.sort_by_key(|stratum| {
            STRATA.iter().position(|file| file.0 == stratum.name).unwrap_or(usize::MAX)
        });
        Ok(Self {
            features: drafts.into_iter().map(|draft| draft.feature).collect(),
            by_meaning,
            strata,
            too_large,
        })
    }

    /// The stratum of this name in any letter case, or a message with its limit or the nearest name.
    pub fn stratum(&self, name: &str) -> Result<&Stratum, String> {
        if let Some(why) = self.too_large.get(&name.to_ascii_lowercase()) {
            return Err(format!("the stratum `{name}` is too large: {why}"));
        }
        let found = self.strata.iter().find(|stratum| stratum.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| base::unknown("stratum", name, self.strata.iter().map(|stratum| &stratum.name)))
    }

    /// Every stratum within the limits: the built-in ones, then the user's.
    pub fn strata(&self) -> &[Stratum] {
        &self.strata
    }

    /// Identifies the features, apart from their prose. With [`Stratum::digest`] it covers all that
    /// the files contribute to a case.
    pub fn digest(&self) -> String {
        base::digest(self.features.iter().map(|feature| {
            let bare = Feature { rule: String::new(), citations: BTreeMap::new(), ..feature.clone() };
            serde_json::to_vec(&bare).expect("a feature has only string keys")
        }))
    }

    /// Whether it spells each hint of a program as the program does. The oracle does not read a hint's text.
    pub(crate) fn has_hints_of(&self, program: &Program) -> bool {
        let is_known = |hint: &Hint| {
            let spelt = |feature: &Feature| {
                feature.spellings(program.dialect.language(), program.version).any(|text| text == hint.text)
            };
            self.feature(&hint.feature).is_some_and(spelt)
        };
        let is_sound = |clause: &Clause| if let Clause::Hint(hint) = clause { is_known(hint) } else { true };
        program.statements().iter().all(|stmt| match &stmt.kind {
            StmtKind::Atomic { hints, .. } => hints.iter().all(is_known),
            _ => stmt.directive().is_none_or(|directive| directive.clauses.iter().all(is_sound)),
        })
    }

    /// The stratum whose cases have a feature most often. One of large cases is a last resort.
    pub(crate) fn densest_stratum(&self, feature: &Feature, dialect: Dialect) -> Option<&Stratum> {
        let density = |stratum: &Stratum| {
            let menu = self.menu(stratum, dialect);
            let is_dear = stratum.sizes.large_share > 0.5 && feature.meaning != Meaning::Trait(Trait::Large);
            (stratum.speaks(dialect) && menu.has(&feature.name))
                .then(|| (is_dear, !menu.is_focus(feature), menu.entries().len()))
        };
        let strata = self.strata().iter().filter_map(|stratum| Some((density(stratum)?, stratum)));
        strata.min_by_key(|&(density, _)| density).map(|(_, stratum)| stratum)
    }

    /// The feature of this name in any letter case. A stored program may name one that is gone.
    pub fn feature(&self, name: &str) -> Option<&Feature> {
        let name = name.to_ascii_lowercase();
        let index = self.features.binary_search_by(|feature| feature.name.cmp(&name)).ok()?;
        Some(&self.features[index])
    }

    /// Every feature, sorted by name.
    pub fn all_features(&self) -> &[Feature] {
        &self.features
    }

    /// The feature that has `meaning` in `dialect`; never a hint or a form.
    pub fn meaning(&self, dialect: Dialect, meaning: Meaning) -> Option<&Feature> {
        self.by_meaning.get(&(dialect, meaning)).map(|index| &self.features[*index])
    }

    /// The feature behind a use in a program of `dialect`.
    pub fn feature_of(&self, dialect: Dialect, found: &Use) -> Option<&Feature> {
        found.name.map_or_else(|| self.meaning(dialect, found.meaning), |name| self.feature(name))
    }

    /// The sorted names of the features in a program's tree, and of the `traits` that executing it showed.
    pub fn features(&self, program: &Program, traits: &BTreeSet<Trait>) -> Vec<String> {
        let name = |meaning| self.meaning(program.dialect, meaning).map(|feature| feature.name.as_str());
        // Most uses are repeats, which need no name looked up and sorted.
        let mut seen = MeaningMap::default();
        let is_news = |found: &Use| found.name.is_some() || !seen.replace(found.meaning, true);
        let in_tree = uses(program)
            .into_iter()
            .filter(is_news)
            .filter_map(|found| found.name.or_else(|| name(found.meaning)));
        let shown = traits.iter().filter_map(|shown| name(Meaning::Trait(*shown)));
        in_tree.chain(shown).collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect()
    }

    /// What the generator may use in a stratum and dialect.
    pub fn menu<'c>(&'c self, stratum: &'c Stratum, dialect: Dialect) -> FeatureMenu<'c> {
        FeatureMenu::new(&self.features, stratum, dialect)
    }
}

fn subfolder(folder: &Path, kind: &str) -> Option<PathBuf> {
    base::find_file(folder, kind).filter(|found| found.is_dir())
}

/// The TOML files in the subfolder `kind`, sorted, without editors' hidden files.
fn toml_files(folder: &Path, kind: &str) -> Result<Vec<PathBuf>, InputError> {
    let Some(folder) = subfolder(folder, kind) else {
        return Ok(Vec::new());
    };
    let paths = fs::read_dir(&folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.map_err(|error| InputError::new(&folder, error))?;
    paths.retain(|path| {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
            && !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    });
    paths.sort();
    Ok(paths)
}
