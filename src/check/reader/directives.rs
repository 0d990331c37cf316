//! Makes statements of directives, and applies the declarative ones.

use super::{
    clauses::named_clauses,
    expressions::together,
    state::{NameBinding, TextReader},
};
use crate::{
    check::text::{Location, Stretch, group, position},
    ir::{
        Atomic, Block, Clause, Combiner, Directive, Expr, Leaf, Level, ListKind, Mapper, Meaning, Part, Path,
        Scope, StmtKind, Type, Version,
    },
    source::{DirectiveName, Word, WordKind},
};

/// A directive whose body is still to be read.
pub(super) struct Opening<'w> {
    pub sentinel: &'w Word,
    pub name: DirectiveName,
    /// What follows the name.
    pub rest: Stretch<'w>,
}

impl TextReader<'_> {
    /// `line` runs from a sentinel to its end.
    pub(super) fn opening<'w>(&self, line: Stretch<'w>) -> Option<Opening<'w>> {
        let (sentinel, words) = line.split_first()?;
        let WordKind::Sentinel(model) = sentinel.kind else { return None };
        let name = self.with.splitter.directive_name(model, words);
        Some(Opening { sentinel, rest: &words[name.words..], name })
    }

    /// Appends the directive, whose body `read` gives with any clauses of its `end`.
    pub(super) fn construct<'w>(
        &mut self,
        opening: &Opening<'_>,
        block: &mut Block,
        read: impl FnOnce(&mut Self) -> (Block, Stretch<'w>),
    ) {
        let Opening { sentinel, name, rest } = opening;
        if name.name.starts_with("declare") || name.name == "routine" {
            return self.declarative(opening);
        }
        let mut directive = Directive::new(name.leaves.clone(), self.clauses(rest, &name.leaves));
        if let (Some((list, _)), true) = (group(rest, "("), directive.has(Leaf::AccCache)) {
            directive.clauses = vec![Clause::list(ListKind::Cache, self.items(list))];
        }
        // A call in a clause belongs to no statement of the body.
        self.calls.clear();
        self.routines.clear();
        // What a region declares is its own, and needs no clause.
        let outer = self.scope;
        self.scope = if directive.offloads() { Scope::Inner } else { outer };
        let (body, closing) = self.nested(sentinel, read).unwrap_or_default();
        self.scope = outer;
        directive.clauses.extend(self.clauses(closing, &name.leaves));

        if let Some(operation) = (name.name == "atomic").then(|| atomic(rest, &body)).flatten() {
            let hint = |clause| if let Clause::Hint(hint) = clause { Some(hint) } else { None };
            let hints = directive.clauses.into_iter().filter_map(hint).collect();
            self.push(block, sentinel, StmtKind::Atomic { operation, hints });
        } else if directive.leaves.is_empty() {
            block.extend(body);
        } else {
            self.push(block, sentinel, StmtKind::Construct { directive, body });
        }
    }

    pub(super) fn declarative(&mut self, Opening { sentinel, name, rest }: &Opening<'_>) {
        let (argument, clauses) =
            group(rest, "(").map_or((None, *rest), |(inside, after)| (Some(inside), after));
        match &*name.name {
            "declare mapper" => self.mapper(argument.unwrap_or_default(), clauses),
            "routine" => {
                let level = named_clauses(clauses).into_iter().find_map(|(name, _)| {
                    if let Meaning::Level(level) = self.with.lexicon.clause(name, "")? {
                        Some(level)
                    } else {
                        None
                    }
                });
                self.on_device(argument.and_then(<[Word]>::first), level.unwrap_or(Level::Seq));
            }
            "declare target" if name.closes => self.declares_target = false,
            "declare target" | "declare" => {
                let mut lists: Vec<_> = argument.map(|list| (ListKind::Enter, list)).into_iter().collect();
                for (clause, list) in named_clauses(clauses) {
                    if clause == "enter" {
                        self.program.version = Version::new(5, 2);
                    }
                    let clause = if clause == "to" { "enter" } else { clause };
                    if let (Some(Meaning::List(kind)), Some(list)) =
                        (self.with.lexicon.clause(clause, ""), list)
                    {
                        lists.push((kind, list));
                    }
                }
                if lists.is_empty() && name.name == "declare target" {
                    self.declares_target = !self.is_fortran();
                    self.on_device(None, Level::Seq);
                    self.next_level = None;
                }
                for (kind, list) in lists {
                    self.declare_data(kind, list, sentinel);
                }
            }
            _ => {}
        }
    }

    /// Makes a device routine of the named procedure, or else of the one that the directive is in or before.
    fn on_device(&mut self, name: Option<&Word>, level: Level) {
        match (name, self.scope) {
            (Some(name), _) => {
                let procedure = self.procedure(&name.text);
                self.device_levels.insert(procedure, level);
            }
            (None, Scope::Local(procedure)) if self.is_fortran() => {
                self.device_levels.extend([(procedure, level)])
            }
            (None, _) => self.next_level = Some(level),
        }
    }

    fn declare_data(&mut self, kind: ListKind, list: Stretch<'_>, at: &Word) {
        let is_variable = |reader: &Self, word: &Word| reader.variable(&word.text).is_some();
        if let Some(names) =
            list.iter().all(|word| word.is(",") || word.kind == WordKind::Name).then_some(list)
        {
            for name in names.iter().filter(|word| word.kind == WordKind::Name && kind == ListKind::Enter) {
                if !is_variable(self, name) {
                    self.on_device(Some(name), Level::Seq);
                }
            }
        }
        // A name that is no variable must stay free to be called.
        let (items, _) = self.scoped(self.scope, |reader| reader.items(list));
        for item in items {
            if let Some(variable) = self.program.vars.get_mut(&item.var) {
                variable.declared = Some(kind);
                self.variables_at.insert(item.var, Location::of(at));
            }
        }
    }

    fn mapper(&mut self, argument: Stretch<'_>, clauses: Stretch<'_>) {
        let colon = position(argument, |word| word.is(":"));
        let declaration = &argument[colon.map_or(0, |colon| colon + 1)..];
        let Some((name, ty)) = declaration.split_last() else { return };
        let record = ty.iter().find_map(|word| match self.binding(&word.text) {
            Some(NameBinding::Type(Some(Type::Record(record)))) => Some(*record),
            _ => self.records.get(&word.text).copied(),
        });
        let Some(record) = record else { return };
        let named = colon.is_some() && !argument[0].is("default");
        let (mapper, _) = self.scoped(Scope::Inner, |reader| {
            let var = reader.declare(name, Some(Type::Record(record)));
            Mapper { named, var, clauses: reader.clauses(clauses, &[]) }
        });
        self.program.records.entry(record).and_modify(|record| record.mapper = Some(mapper));
    }
}

/// The operation of an atomic construct with these clauses, whose statements are `body`.
fn atomic(clauses: Stretch<'_>, body: &Block) -> Option<Atomic> {
    let has = |name: &str| clauses.iter().any(|word| word.is(name));
    let mut assignments: Vec<(Path, &Expr)> = Vec::new();
    for stmt in body {
        stmt.walk(&mut |inner| {
            if let StmtKind::Assign { target, value } = &inner.kind {
                assignments.push((target.clone(), value));
            }
        });
    }
    let reads = |value: &Expr, path: &Path| {
        let mut is_read = false;
        Part::Expr(value).walk(&mut |part| is_read |= part.path() == Some(path));
        is_read
    };
    let first_read = |value: &Expr| {
        let mut first = None;
        Part::Expr(value).walk(&mut |part| first = first.take().or(part.path().cloned()));
        first
    };
    let (combiner, value) =
        (Combiner::Add, together(assignments.iter().map(|(_, value)| (*value).clone()).collect()));
    Some(match assignments.as_slice() {
        [(x, _), ..] if has("compare") => Atomic::CompareSwap { x: x.clone(), expected: Expr::int(0), value },
        [(v, read)] if has("read") => Atomic::Read { x: first_read(read)?, v: v.clone() },
        [(x, _)] if has("write") => Atomic::Write { x: x.clone(), value },
        [(v, update)] if has("capture") => {
            Atomic::Capture { x: first_read(update)?, combiner, value, v: v.clone(), before: true }
        }
        [(x, _)] => Atomic::Update { x: x.clone(), combiner, value },
        [(v, Expr::Read(read)), (x, new)] if read.var == x.var && !reads(new, x) => {
            Atomic::Swap { x: x.clone(), value, v: v.clone() }
        }
        [(v, Expr::Read(read)), (x, _)] | [(x, _), (v, Expr::Read(read))] if read.var == x.var => {
            Atomic::Capture { x: x.clone(), combiner, value, v: v.clone(), before: true }
        }
        _ => return None,
    })
}
