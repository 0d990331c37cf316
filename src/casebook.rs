//! From a case's name to its program, also where its stratum is steered, or aimed as in `small+collapse+lastprivate:omp-f:7`.
//!
//! It stands apart from `generate` because `hazard` knows the words for features, and where they meet.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, OnceLock},
};

use parking_lot::{Mutex, RwLock};

use crate::{
    generate::{Aim, CaseId, Closeness, GenerateError, ParentId, Quarry, child, generate, generate_from},
    grammar::{Catalog, Stratum},
    hazard::{Outline, Phrase},
    ir::{Dialect, Meaning, Program, Trait},
    oracle::{self, Checked},
};

/// What parts a stratum's name from the features that it is aimed at, and those from each other.
const PLUS: char = '+';
/// A focus that no dialect shows with this many seeds never occurs.
const FOCUS_SEEDS: u64 = 500;

/// A phrase with the stratum that has been bent to it, or why there is none.
type Aiming = Result<Arc<(Phrase, Aim)>, String>;
/// Shared, so that workers wait for one aiming without holding up the others.
type AimingSlot = Arc<OnceLock<Aiming>>;

/// The cases of a catalog's strata. It aims each stratum once, when that is first asked for.
pub struct Casebook<'c> {
    catalog: &'c Catalog,
    aims: Mutex<HashMap<(String, Dialect), AimingSlot>>,
    parents: RwLock<HashMap<ParentId, Checked>>,
}

/// The name of `stratum` when it is aimed at `words`. They lose what a case's name cannot hold, which names no feature.
pub(crate) fn aimed_name(stratum: &str, words: &str) -> String {
    let (mut name, mut depth, mut is_list) = (format!("{stratum}{PLUS}"), 0, false);
    for letter in words.to_lowercase().chars() {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        is_list = depth > 0 && (is_list || letter == ':');
        let separator = if depth > 0 { ',' } else { PLUS };
        match letter {
            _ if is_list => {}
            _ if letter.is_alphanumeric() || "()._".contains(letter) => name.push(letter),
            '-' if !name.ends_with([separator, '(']) => name.push(letter),
            '+' | '*' | '&' | '|' | '^' if depth > 0 => name.push(letter),
            _ if name.ends_with([separator, '(']) => {}
            _ => name.push(separator),
        }
    }
    format!("{}{}", &name[..=stratum.len()], name[stratum.len() + 1..].trim_end_matches(PLUS))
}

/// The words that a stratum of this name is aimed at, if any.
pub(crate) fn aimed_at(stratum: &str) -> Option<&str> {
    Some(stratum.split_once(PLUS)?.1)
}

fn closeness(phrase: &Phrase, outline: &Outline) -> Closeness {
    match phrase.is_in(outline, false) {
        true if phrase.is_in(outline, true) => Closeness::Together,
        true => Closeness::Nested,
        false => Closeness::Apart,
    }
}

impl<'c> Casebook<'c> {
    /// Nothing has been aimed yet, and there are no parents.
    pub fn new(catalog: &'c Catalog) -> Self {
        Self { catalog, aims: Mutex::default(), parents: RwLock::default() }
    }

    /// Lets steered cases be the children of a stored program, if it is legal and the grammar vouches for its hints.
    pub fn adopt(&self, parent: Program) -> Option<ParentId> {
        let id = ParentId::of(&parent);
        let legal = self.catalog.has_hints_of(&parent).then(|| oracle::check(parent).ok())??;
        self.parents.write().entry(id).or_insert(legal);
        Some(id)
    }

    /// Whether the seeds of the stratum of this name stand for parents.
    pub(crate) fn is_steered(&self, name: &str) -> bool {
        self.catalog.stratum(name).is_ok_and(|stratum| stratum.is_steered)
    }

    /// The stratum that a name starts with, if any words after that name features.
    pub(crate) fn stratum(&self, name: &str) -> Result<&'c Stratum, String> {
        let stratum = self.catalog.stratum(name.split(PLUS).next().unwrap_or(name))?;
        aimed_at(name).map_or(Ok(stratum), |words| Phrase::read(words, self.catalog).map(|_| stratum))
    }

    /// The same, unless it has a focus that its cases never show. Tests answer for the built-in ones.
    pub(crate) fn sound_stratum(&self, name: &str) -> Result<&'c Stratum, String> {
        let stratum = self.stratum(name)?;
        if stratum.focus_entries().is_empty() || Catalog::builtin().stratum(&stratum.name) == Ok(stratum) {
            return Ok(stratum);
        }
        let Some((written, features)) = self.unseen_focus(stratum) else { return Ok(stratum) };
        let needs = Dialect::ALL.into_iter().filter(|dialect| self.has_any(stratum, *dialect, features));
        let needs =
            needs.take(1).find_map(|dialect| self.bend(stratum, dialect, &Phrase::of_any(features.clone())));
        let advice = match needs.map(|aim| Vec::from_iter(aim.added)) {
            Some(added) if !added.is_empty() => {
                format!("it seems to need {} among the `features`", added.join(", "))
            }
            _ => "its weight, the sizes or the caps may leave no room for it".to_owned(),
        };
        Err(format!(
            "the stratum `{}` has `{written}` as a focus, which none of its cases has: {advice}",
            stratum.name
        ))
    }

    fn has_any(&self, stratum: &Stratum, dialect: Dialect, features: &BTreeSet<String>) -> bool {
        let menu = self.catalog.menu(stratum, dialect);
        features.iter().any(|name| menu.has(name))
    }

    /// The first entry of a stratum's `focus` for which no case has a feature.
    fn unseen_focus<'s>(&self, stratum: &'s Stratum) -> Option<&'s (String, BTreeSet<String>)> {
        let (mut unseen, mut quick) = (Vec::from_iter(stratum.focus_entries()), stratum.clone());
        // Large cases take seconds each.
        let is_large = |name: &String| {
            self.catalog.feature(name).is_some_and(|own| own.meaning == Meaning::Trait(Trait::Large))
        };
        unseen.retain(|(_, features)| quick.sizes.large_share == 0.0 || !features.iter().any(is_large));
        quick.sizes.large_share = 0.0;
        for (seed, dialect) in (1..=FOCUS_SEEDS).flat_map(|seed| Dialect::ALL.map(|dialect| (seed, dialect)))
        {
            let case = CaseId { stratum: stratum.name.clone(), dialect, seed };
            if unseen.iter().any(|(_, features)| self.has_any(stratum, dialect, features))
                && let Ok(program) = generate_from(self.catalog, &quick, &case, &mut Default::default())
            {
                let seen = self.catalog.features(program.program(), program.traits());
                unseen.retain(|(_, features)| !seen.iter().any(|name| features.contains(name)));
            }
        }
        unseen.first().copied()
    }

    /// The program of a case: the same on every machine.
    pub fn program(&self, case: &CaseId) -> Result<Checked, GenerateError> {
        if self.is_steered(&case.stratum) {
            let parent = ParentId::in_seed(case.seed).and_then(|id| self.parents.read().get(&id).cloned());
            let orphan =
                || format!("{case} is near no reproducer that is known here; --from names its campaign");
            let stratum = self.stratum(&case.stratum).map_err(GenerateError::Stratum)?;
            return child(
                self.catalog,
                stratum,
                &parent.ok_or_else(|| GenerateError::Stratum(orphan()))?,
                case,
            );
        }
        if aimed_at(&case.stratum).is_none() {
            return generate(self.catalog, case);
        }
        let (phrase, aim) = &*self.aiming(&case.stratum, case.dialect).map_err(GenerateError::Stratum)?;
        self.with_quarry(case.dialect, phrase, |quarry| quarry.program(aim, case.seed))
    }

    /// Whether a case's stratum is aimed, and the features meet in the program of `outline` as closely as they can.
    pub fn is_on_target(&self, case: &CaseId, outline: &Outline) -> bool {
        let aiming = aimed_at(&case.stratum).and_then(|_| self.aiming(&case.stratum, case.dialect).ok());
        aiming.is_some_and(|aiming| closeness(&aiming.0, outline) >= aiming.1.closeness)
    }

    /// Whether a stratum has a dialect's language, and the words that it is aimed at all belong to the dialect, as no words do.
    pub(crate) fn speaks(&self, stratum: &str, dialect: Dialect) -> bool {
        self.stratum(stratum).ok().is_none_or(|stratum| stratum.speaks(dialect))
            && aimed_at(stratum).is_none_or(|words| self.phrase(words, dialect).is_ok())
    }

    /// The features that an aimed stratum has gained in a dialect, or why it has no cases there.
    pub fn gains(&self, stratum: &str, dialect: Dialect) -> Result<BTreeSet<String>, String> {
        self.stratum(stratum).map_or(Ok(()), |stratum| stratum.require_cases(dialect))?;
        aimed_at(stratum).map_or(Ok(BTreeSet::new()), |_| Ok(self.aiming(stratum, dialect)?.1.added.clone()))
    }

    fn phrase(&self, words: &str, dialect: Dialect) -> Result<Phrase, String> {
        let own = Phrase::read(words, self.catalog)?.into_iter().find(|(own, _)| *own == dialect);
        own.map(|(_, phrase)| phrase).ok_or_else(|| format!("{dialect} does not have all of `{words}`"))
    }

    fn aiming(&self, name: &str, dialect: Dialect) -> Aiming {
        let aim = || {
            let (base, words) = (self.stratum(name)?, aimed_at(name).unwrap_or_default());
            let (phrase, mut named) = (self.phrase(words, dialect)?, base.clone());
            name.clone_into(&mut named.name);
            let aim = self.bend(&named, dialect, &phrase);
            let never =
                || format!("offsmith writes no {dialect} program that has `{words}` in one construct");
            Ok(Arc::new((phrase, aim.ok_or_else(never)?)))
        };
        let slot = self.aims.lock().entry((name.to_owned(), dialect)).or_default().clone();
        slot.get_or_init(aim).clone()
    }

    fn bend(&self, stratum: &Stratum, dialect: Dialect, phrase: &Phrase) -> Option<Aim> {
        self.with_quarry(dialect, phrase, |quarry| quarry.aim(stratum))
    }

    fn with_quarry<T>(&self, dialect: Dialect, phrase: &Phrase, work: impl FnOnce(Quarry<'_>) -> T) -> T {
        let closeness = &|program: &Checked| closeness(phrase, &Outline::of(program, self.catalog));
        work(Quarry { catalog: self.catalog, dialect, parts: phrase.parts(), closeness })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_the_meaning_of_the_words() {
        let catalog = Catalog::builtin();
        for (words, name) in [
            ("Collapse lastprivate", "core+collapse+lastprivate"),
            ("map(always, to: a(1:n)) + pointer ", "core+map(always,to)+pointer"),
            ("reduction(+: s)+omp.simd", "core+reduction(+)+omp.simd"),
        ] {
            assert_eq!(aimed_name("core", words), name);
            let plain = words.replace("(1:n)", "");
            assert_eq!(Phrase::read(aimed_at(name).unwrap(), &catalog), Phrase::read(&plain, &catalog));
        }
    }
}
