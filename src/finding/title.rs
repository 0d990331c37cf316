//! A finding's title, in the words of its own program.

use std::{cmp::Reverse, collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use super::{
    Finding, Listing, Tree,
    pages::words::{self, NO_OFFLOADING},
};
use crate::{
    grammar::{Catalog, Feature},
    hazard,
    ir::{Leaf, Meaning, SourceKind, Trait},
    run::Outcome,
    source::{self, Splitter, Word, WordKind},
};

/// How many directives a title names, and how many things after the first.
const MOST: usize = 2;
const MOST_CLAUSES: usize = 3;
/// A longer clause is given by its name alone.
const LONGEST_CLAUSE: usize = 40;

/// A directive as its program has it.
#[derive(PartialEq)]
struct QuotedDirective {
    name: String,
    leaves: Vec<Leaf>,
    clauses: Vec<String>,
}

impl Finding {
    /// Sets its causes and its title. `topic` has the terms that its controls blame, as its id does.
    pub(crate) fn entitle(&mut self, topic: &str, needs_no_device: bool, catalog: &Catalog) {
        let dialect = self.reproducer.dialect;
        let splitter = Splitter::new(catalog, dialect.language());
        let own = self.directives(&self.reproducer, &splitter);
        let controls = self.controls.iter().map(|control| self.directives(&control.listing, &splitter));
        let mut causes = self.features_named_by(topic, catalog);
        let blamed = blamed(&own, &Vec::from_iter(controls), &causes, &self.message);

        let mut quoted = blamed.iter().map(|directive| {
            let clauses = directive.clauses.iter();
            let clauses =
                clauses.map(|clause| if clause.len() > LONGEST_CLAUSE { name_of(clause) } else { clause });
            format!("`{}`", Vec::from_iter([&*directive.name].into_iter().chain(clauses)).join(" "))
        });
        let mut subject =
            quoted.next().or_else(|| self.first_routine()).unwrap_or_else(|| "a program".to_owned());
        let mut data = Vec::from_iter(data(&causes).filter_map(|feature| feature.in_words(dialect)));
        // A form may be called after the directive that it writes.
        data.retain(|words| blamed.iter().all(|directive| *words != format!("`{}`", directive.name)));
        // The later ones are about parts of the earlier ones.
        data.drain(..data.len().saturating_sub(MOST - quoted.len()));
        let company = words::and(quoted.chain(data));
        if !company.is_empty() {
            subject += &format!(" with {company}");
        }
        if matches!(self.program, Some(Tree::Batch(_))) {
            subject += ", in a program of several parts,";
        }
        let place = if needs_no_device { NO_OFFLOADING } else { "" };
        let (vendor, language) = (words::vendor(self.family()), self.reproducer.frontend());
        self.title =
            format!("{vendor}, {} {language}: {subject} {}{place}", dialect.model(), effect(self.outcome));

        if !causes.iter().any(|feature| feature.is_clause()) {
            let leaves = blamed.iter().flat_map(|directive| &directive.leaves);
            causes.extend(leaves.filter_map(|leaf| catalog.meaning(dialect, Meaning::Construct(*leaf))));
        }
        self.causes = Some(causes.iter().map(|feature| feature.name.clone()).collect());
    }

    /// Its title without the compiler and the dialect in front.
    pub(crate) fn statement(&self) -> &str {
        parts(&self.title).map_or(&self.title, |(_, statement)| statement)
    }

    /// Replaces a title that release 0.1.0 made of internal names. One that a person wrote stays.
    pub(super) fn modernise_title(&mut self) {
        let Some((_, statement)) = parts(&self.title).filter(|_| self.causes.is_none()) else { return };
        let plain = statement.strip_suffix(NO_OFFLOADING);
        if let Some(topic) = plain.unwrap_or(statement).strip_suffix(effect(self.outcome)) {
            let (topic, needs_no_device) =
                (topic.trim_start_matches("a batch with ").to_owned(), plain.is_some());
            self.entitle(&topic, needs_no_device, &words::CATALOG);
        }
    }

    fn first_routine(&self) -> Option<String> {
        static CALL: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\b((?:omp|acc)_\w+) *\(").expect("a valid pattern"));
        self.reproducer
            .sources
            .iter()
            .find_map(|file| Some(format!("`{}`", &CALL.captures(&file.text.to_string())?[1])))
    }

    fn features_named_by<'c>(&self, topic: &str, catalog: &'c Catalog) -> Vec<&'c Feature> {
        let programs = self.program.iter().flat_map(Tree::programs);
        let mut used: BTreeSet<_> =
            programs.flat_map(|program| catalog.features(program, &BTreeSet::new())).collect();
        used.extend(self.legality.rules.iter().map(|rule| rule.feature.clone()));
        let is_written = self.program.is_none();
        let candidates = || {
            catalog.all_features().iter().filter(|feature| {
                feature.dialects.contains(&self.reproducer.dialect)
                    && !matches!(feature.meaning, Meaning::Construct(_))
                    && (is_written || used.contains(&feature.name))
            })
        };
        let mut named = Vec::new();
        for term in topic.split([',', '(', ')']).flat_map(|part| part.split(" on ")).map(str::trim) {
            let is_its_name = |feature: &&Feature| feature.name.rsplit('.').next() == Some(term);
            // Nothing says which member of a class a written program has.
            let is_its_class =
                |feature: &&Feature| !is_written && hazard::classes(feature).contains(&format!("any.{term}"));
            let found = candidates().find(is_its_name);
            for feature in
                found.into_iter().chain(candidates().filter(|other| found.is_none() && is_its_class(other)))
            {
                named.extend(Some(feature).filter(|feature| !named.contains(feature)));
            }
        }
        named
    }

    fn directives(&self, listing: &Listing, splitter: &Splitter) -> Vec<QuotedDirective> {
        let mut directives = Vec::new();
        for file in &listing.sources {
            let usual = SourceKind::from(listing.dialect.language());
            let kind = source::kind_of(&file.name, &file.text, &self.flags).unwrap_or(usual);
            for line in splitter.words(&file.text, kind, 0).split(|word| word.kind == WordKind::End) {
                let sentinel = line.iter().enumerate().find_map(|(at, word)| match word.kind {
                    WordKind::Sentinel(model) => Some((model, &line[at + 1..])),
                    _ => None,
                });
                let Some((model, words)) = sentinel else { continue };
                let head = splitter.directive_name(model, words);
                if !head.closes && !head.name.is_empty() {
                    let clauses = clauses(&words[head.words..]);
                    directives.push(QuotedDirective { name: head.name, leaves: head.leaves, clauses });
                }
            }
        }
        directives
    }
}

/// A title's compiler and dialect, and the rest.
fn parts(title: &str) -> Option<(&str, &str)> {
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r", Open(MP|ACC) \S+$").expect("a valid pattern"));
    title.split_once(": ").filter(|(start, _)| START.is_match(start))
}

/// The clauses among the words after a directive's name. One with an argument of its own would look wrong without it, and has none.
fn clauses(words: &[Word]) -> Vec<String> {
    if words.first().is_some_and(|word| word.is("(")) {
        return Vec::new();
    }
    let (mut clauses, mut depth) = (Vec::<String>::new(), 0);
    for word in words {
        let is_inside = depth > 0 || word.is("(");
        if depth == 0 && word.kind == WordKind::Name {
            clauses.push(word.text.to_string());
        } else if let Some(clause) = clauses.last_mut().filter(|_| is_inside) {
            clause.extend([if word.touches || depth == 0 { "" } else { " " }, &word.text]);
        }
        depth += i32::from(word.is("(")) - i32::from(word.is(")"));
    }
    clauses
}

fn name_of(clause: &str) -> &str {
    clause.split('(').next().unwrap_or(clause)
}

/// The directives that have most to do with the failure, in the program's order, with only such clauses.
fn blamed(
    own: &[QuotedDirective],
    controls: &[Vec<QuotedDirective>],
    causes: &[&Feature],
    message: &str,
) -> Vec<QuotedDirective> {
    let is_named = |clause: &str| {
        let is_its = |feature: &&Feature| feature.name.split(['.', '-']).any(|part| part == name_of(clause));
        // A control that removes a clause which the compiler objects to is often illegal, so the message counts too.
        causes.iter().any(is_its) || message.to_lowercase().contains(&format!("'{}'", name_of(clause)))
    };
    let changes = |uses: &dyn Fn(&[QuotedDirective]) -> usize| {
        controls.iter().filter(|control| uses(control) < uses(own)).count()
    };
    let mut clauses = Vec::new();
    for (at, directive) in own.iter().enumerate() {
        for (position, clause) in directive.clauses.iter().enumerate() {
            let changes = changes(&|all| all.iter().filter(|other| other.clauses.contains(clause)).count());
            // A control that changes a variable changes every clause that lists it.
            let score = changes + controls.len().max(1) * usize::from(is_named(clause));
            clauses.extend((score > 0).then_some((Reverse(score), at, position)));
        }
    }
    clauses.sort();
    clauses.truncate(MOST_CLAUSES);

    let rank = |(at, directive): (usize, &QuotedDirective)| {
        let score = clauses.iter().find(|(_, bearer, _)| *bearer == at).map_or(0, |(score, ..)| score.0);
        let changes = changes(&|all| all.iter().filter(|other| other.name == directive.name).count());
        let is_altered = controls.iter().any(|control| !control.contains(directive));
        // Without a clause to blame, the failure comes of how the constructs meet.
        let is_telling = clauses.is_empty() || score > 0 || changes > 0 || is_altered;
        // Of equals, the later one is nearer to the failure.
        is_telling.then_some((score, changes, is_altered, at))
    };
    let ranked: BTreeSet<_> = own.iter().enumerate().filter_map(rank).collect();
    let chosen: BTreeSet<_> = ranked.iter().rev().take(MOST).map(|(.., at)| *at).collect();
    let mut blamed = Vec::from_iter(chosen.into_iter().map(|at| {
        let is_blamed =
            |position: &usize| clauses.iter().any(|clause| (clause.1, clause.2) == (at, *position));
        let kept =
            (0..own[at].clauses.len()).filter(is_blamed).map(|position| own[at].clauses[position].clone());
        QuotedDirective {
            name: own[at].name.clone(),
            leaves: own[at].leaves.clone(),
            clauses: kept.collect(),
        }
    }));
    blamed.dedup();
    blamed
}

/// The causes that no directive shows, without those that others imply.
fn data<'c>(causes: &[&'c Feature]) -> impl Iterator<Item = &'c Feature> {
    let has = |wanted: Trait| causes.iter().any(|feature| feature.meaning == Meaning::Trait(wanted));
    let is_implied = move |feature: &Feature| match feature.meaning {
        Meaning::Trait(Trait::ScalarReference | Trait::RegionInProcedure) => true,
        Meaning::Trait(Trait::Global) => has(Trait::CommonBlock),
        _ => causes.iter().any(|other| other.name.starts_with(&format!("{}.", feature.name))),
    };
    causes.iter().copied().filter(move |feature| {
        (feature.meaning == Meaning::Form || !feature.is_spelt_by_directives()) && !is_implied(feature)
    })
}

fn effect(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::WrongAnswer => "gives a wrong answer",
        Outcome::Crash => "crashes at run time",
        Outcome::RunError => "stops with a run-time error",
        Outcome::Hang => "hangs",
        Outcome::Ice => "crashes the compiler",
        Outcome::CompileTimeout => "does not finish compiling",
        Outcome::LinkError => "does not link",
        _ => "is rejected",
    }
}
