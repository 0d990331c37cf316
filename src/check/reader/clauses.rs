//! Reads a directive's clauses. One that no grammar has is left out.

use super::state::TextReader;
use crate::{
    check::text::{Stretch, position, spelt, split, take_group},
    ir::{Category, Clause, Combiner, Extent, Leaf, ListKind, Meaning, Path, Step, Subscript, Trait, Type},
    source::WordKind,
};

/// Each clause's name, with what its parentheses hold.
pub(super) fn named_clauses(mut words: Stretch<'_>) -> Vec<(&str, Option<Stretch<'_>>)> {
    let mut clauses = Vec::new();
    while let Some(name) = words.split_off_first() {
        let argument = take_group(&mut words, "(");
        clauses.extend((name.kind == WordKind::Name).then_some((&*name.text, argument)));
    }
    clauses
}

/// The name that the grammars have for a clause with several.
fn usual_name(name: &str) -> &str {
    match name {
        "host" => "self",
        "pcopy" | "pcopyin" | "pcopyout" | "pcreate" => &name[1..],
        _ => name.trim_start_matches("present_or_"),
    }
}

impl TextReader<'_> {
    pub(super) fn clauses(&mut self, words: Stretch<'_>, leaves: &[Leaf]) -> Vec<Clause> {
        let clauses = named_clauses(words).into_iter();
        clauses.filter_map(|(name, argument)| self.clause(usual_name(name), argument, leaves)).collect()
    }

    fn clause(&mut self, name: &str, argument: Option<Stretch<'_>>, leaves: &[Leaf]) -> Option<Clause> {
        let (lexicon, all) = (self.with.lexicon, argument.unwrap_or_default());
        let (before, after) = match position(all, |word| word.is(":")) {
            Some(colon) => (&all[..colon], &all[colon + 1..]),
            None => (&all[..0], all),
        };
        let kind = match (name, split(before, ",").pop().map(spelt).unwrap_or_default()) {
            ("map", kind) if lexicon.clause(name, &kind).is_none() => {
                let mut kinds = before.iter().filter(|word| lexicon.clause(name, &word.text).is_some());
                kinds.next().map_or("tofrom", |kind| &kind.text).to_owned()
            }
            ("reduction", kind) if kind == "-" => "+".to_owned(),
            ("order", _) => spelt(after),
            (_, kind) if kind.is_empty() && !["reduction", "depend"].contains(&name) => spelt(after),
            (_, kind) => kind,
        };
        let number = self.constant(after).and_then(|value| u8::try_from(value).ok());
        Some(match (lexicon.clause(name, &kind), name) {
            // On other directives these words are conditions.
            (Some(Meaning::List(ListKind::UpdateDevice | ListKind::UpdateHost)), _)
                if !matches!(leaves, [Leaf::AccUpdate | Leaf::TargetUpdate]) =>
            {
                return None;
            }
            (Some(Meaning::List(kind)), _) => {
                let modifiers = before.iter().filter_map(|word| lexicon.modifier(&word.text)).collect();
                let items = self.items(after).into_iter().map(|item| self.as_whole(item)).collect();
                Clause::List { kind, modifiers, items }
            }
            (Some(Meaning::Reduction(combiner)), _) => {
                Clause::Reduction { combiner, declared: false, items: self.items(after) }
            }
            (_, "reduction") => {
                Clause::Reduction { combiner: Combiner::Add, declared: true, items: self.items(after) }
            }
            (Some(Meaning::Flag(flag)), _) => Clause::Flag(flag),
            (Some(Meaning::Setting(setting)), _) => Clause::Setting(setting, self.expression(after)),
            (Some(Meaning::Level(level)), _) => Clause::Level(level, argument.map(|_| 1)),
            (Some(Meaning::Defaultmap(behaviour)), _) => {
                let category = match &*spelt(after) {
                    "scalar" => Some(Category::Scalar),
                    "aggregate" => Some(Category::Aggregate),
                    "allocatable" => Some(Category::Allocatable),
                    "pointer" => Some(Category::Pointer),
                    _ => None,
                };
                Clause::Defaultmap(behaviour, category)
            }
            // One loop is what a directive has without the clause.
            (Some(Meaning::Trait(Trait::Collapse)), _) => {
                Clause::Collapse(Some(number.unwrap_or(2)).filter(|n| *n > 1)?)
            }
            (Some(Meaning::Trait(Trait::Tile)), _) => Clause::Tile(vec![None; split(all, ",").len()]),
            (Some(Meaning::Trait(Trait::Linear)), _) => {
                Clause::Linear(1, self.items(if before.is_empty() { after } else { before }))
            }
            (Some(Meaning::Trait(Trait::DeviceType)), _) if leaves.iter().all(|leaf| leaf.stands_alone()) => {
                Clause::DeviceType(spelt(all))
            }
            (_, "async") => Clause::Async(argument.map(|_| number.unwrap_or_default())),
            (_, "wait") => Clause::Wait(Vec::new()),
            _ => {
                let arguments: Vec<_> = split(all, ",").into_iter().map(spelt).collect();
                Clause::Hint(lexicon.hint(name, &arguments)?.clone())
            }
        })
    }

    /// People write `a(1:n)` for all of an array, so that is no section unless it is seen to leave something out.
    fn as_whole(&self, item: Path) -> Path {
        let ([Step::Select(subscripts)], Some(variable)) =
            (&item.steps[..], self.program.vars.get(&item.var))
        else {
            return item;
        };
        let covers = |(at, subscript): (usize, &Subscript)| {
            let (lower, extent) = match &variable.ty {
                Type::Array { dims, .. } => {
                    dims.get(at).map_or((1, Extent::Assumed), |dim| (dim.lower, dim.extent))
                }
                _ if self.is_fortran() => (1, Extent::Assumed),
                // A C pointer is mapped only as a section.
                _ => return false,
            };
            let extent =
                if let Extent::Size(size) = extent { self.program.sizes.get(&size).copied() } else { None };
            match subscript {
                Subscript::Range { first, count, stride, .. } => {
                    let is_short =
                        self.program.constant(count).is_some_and(|count| count < extent.unwrap_or(1));
                    *stride == 1
                        && self.program.constant(first).is_none_or(|first| first <= lower)
                        && !is_short
                }
                other => *other == Subscript::All,
            }
        };
        // Sections of records and pointers take other ways through a compiler.
        if variable.ty.element().scalar().is_some() && subscripts.iter().enumerate().all(covers) {
            item.var.into()
        } else {
            item
        }
    }

    /// The data of a list, in which a common block stands for its members.
    pub(super) fn items(&mut self, list: Stretch<'_>) -> Vec<Path> {
        let mut items = Vec::new();
        for item in split(list, ",") {
            match item {
                [slash, name, _] if slash.is("/") => {
                    items.extend(
                        self.common_blocks.get(&name.text).into_iter().flatten().map(|var| Path::from(*var)),
                    );
                }
                _ => items.extend(self.whole_path(item)),
            }
        }
        items
    }
}
