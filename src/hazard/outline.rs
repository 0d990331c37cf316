//! A program as patterns see it: its places, and where each term occurs.

use std::collections::{BTreeMap, BTreeSet};

use strum::VariantArray;

use super::{
    fact::{Fact, Relation},
    terms::{self, classes},
};
use crate::{
    grammar::{self, Catalog},
    ir::{Block, Clause, Meaning, NodeId, ProcId, Program, Scope, Stmt, StmtKind, VarId},
    oracle::{Checked, TraitPlaces},
};

/// A statement with one of its variables. Without a statement it is a declaration, or the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spot {
    /// The statement's position in [`Outline::statements`].
    position: Option<usize>,
    pub(super) var: Option<VarId>,
}

/// Where a program has each term.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// In the order of the text, each with the position after its last descendant. A procedure's
    /// statements lie inside its first call.
    statements: Vec<(NodeId, usize)>,
    places: Vec<Spot>,
    occurrences: BTreeMap<String, Vec<Spot>>,
}

impl Outline {
    /// That of a checked program.
    pub fn of(checked: &Checked, catalog: &Catalog) -> Self {
        Self::new(checked.program(), checked.trait_places(), catalog)
    }

    /// `shown` is where executing the program, or one much like it, has shown traits.
    pub(crate) fn new(program: &Program, shown: &TraitPlaces, catalog: &Catalog) -> Self {
        let mut outliner =
            Outliner { program, outline: Self::default(), called: BTreeSet::new(), roles: BTreeMap::new() };
        outliner.declarations();
        outliner.block(&program.body);
        let Outliner { mut outline, roles, .. } = outliner;
        let positions: BTreeMap<NodeId, usize> =
            outline.statements.iter().map(|(id, _)| *id).zip(0..).collect();
        let spot = |node: Option<NodeId>, var| Spot {
            position: node.and_then(|node| positions.get(&node).copied()),
            var,
        };

        let mut uses: BTreeMap<_, Vec<Spot>> = BTreeMap::new();
        for found in grammar::uses(program) {
            uses.entry((found.meaning, found.name)).or_default().push(spot(found.node, found.var));
        }
        for (shown, node) in shown {
            uses.entry((Meaning::Trait(*shown), None)).or_default().push(spot(*node, None));
        }
        for ((meaning, hint), spots) in uses {
            let feature =
                hint.map_or_else(|| catalog.meaning(program.dialect, meaning), |hint| catalog.feature(hint));
            // A stored program may have a hint that no grammar here knows.
            let name = feature.map(|feature| &*feature.name).or(hint).map(str::to_owned);
            for term in name.into_iter().chain(feature.into_iter().flat_map(classes)) {
                outline.occurrences.entry(term).or_default().extend(&spots);
            }
        }
        outline.occurrences.extend(roles.into_iter().map(|(term, spots)| (term.to_owned(), spots)));
        outline
    }

    /// Gives a term to variables, each at a statement or in its declaration.
    pub(crate) fn add(&mut self, term: &str, places: impl IntoIterator<Item = (Option<NodeId>, VarId)>) {
        let positions: BTreeMap<NodeId, usize> = self.statements.iter().map(|(id, _)| *id).zip(0..).collect();
        for (node, var) in places {
            let position = node.and_then(|node| positions.get(&node).copied());
            self.occurrences.entry(term.to_owned()).or_default().push(Spot { position, var: Some(var) });
        }
    }

    /// Whether the program has a feature, or another term, at all.
    pub fn has(&self, term: &str) -> bool {
        self.occurrences.contains_key(term)
    }

    /// The terms that it has more often than `other`.
    pub fn beyond(&self, other: &Self) -> BTreeSet<String> {
        self.counts()
            .filter(|(term, count)| *count > other.count(term))
            .map(|(term, _)| term.to_owned())
            .collect()
    }

    pub(super) fn places(&self) -> impl Iterator<Item = Spot> {
        self.places.iter().copied()
    }

    pub(super) fn node(&self, spot: Spot) -> Option<NodeId> {
        spot.position.map(|position| self.statements[position].0)
    }

    /// How often it has a term.
    pub fn count(&self, term: &str) -> usize {
        self.occurrences.get(term).map_or(0, Vec::len)
    }

    /// Each term, with how often it occurs.
    pub(super) fn counts(&self) -> impl Iterator<Item = (&str, usize)> {
        self.occurrences.iter().map(|(term, spots)| (&**term, spots.len()))
    }

    /// The occurrences that make `fact` true at `place`.
    pub(super) fn grounds(&self, place: Spot, fact: &Fact) -> impl Iterator<Item = Spot> + use<'_> {
        let (spots, relation) = (self.occurrences.get(&fact.term).into_iter().flatten(), fact.relation);
        spots.copied().filter(move |spot| self.relates(place, relation, *spot))
    }

    pub(super) fn holds(&self, place: Spot, fact: &Fact) -> bool {
        self.grounds(place, fact).next().is_some()
    }

    /// A quick test that passes every place at which `fact` holds, and few others.
    pub(super) fn sieve(&self, fact: &Fact) -> impl Fn(Spot) -> bool + use<> {
        let (spots, relation) = (self.occurrences.get(&fact.term).into_iter().flatten(), fact.relation);
        let vars: BTreeSet<_> = spots.clone().map(|spot| spot.var).collect();
        let positions: BTreeSet<_> = spots.map(|spot| spot.position).collect();
        let mut is_near = vec![false; self.statements.len()];
        let mut enclosed_until = 0;
        for (at, (_, end)) in self.statements.iter().enumerate() {
            if positions.contains(&Some(at)) {
                enclosed_until = enclosed_until.max(*end);
            }
            is_near[at] = match relation {
                Relation::Here => positions.contains(&Some(at)),
                Relation::Around | Relation::Outside => at < enclosed_until,
                Relation::Inside => positions.range(Some(at)..Some(*end)).next().is_some(),
                Relation::Data | Relation::Anywhere => true,
            };
        }
        move |place| match relation {
            Relation::Anywhere => true,
            Relation::Data => place.var.is_some() && vars.contains(&place.var),
            _ => {
                place.position.is_none_or(|at| is_near[at])
                    && (vars.contains(&None) || vars.contains(&place.var))
            }
        }
    }

    /// All that is true at a place.
    pub(super) fn facts(&self, place: Spot) -> BTreeSet<Fact> {
        let mut facts = BTreeSet::new();
        for (term, spots) in &self.occurrences {
            let holds =
                |relation: &&Relation| spots.iter().any(|spot| self.relates(place, **relation, *spot));
            facts.extend(
                Relation::VARIANTS
                    .iter()
                    .filter(holds)
                    .map(|&relation| Fact { relation, term: term.clone() }),
            );
        }
        facts
    }

    fn relates(&self, place: Spot, relation: Relation, spot: Spot) -> bool {
        // What a statement does to other variables is no part of this one's place.
        let concerns = spot.var.is_none() || spot.var == place.var;
        let encloses = |outer: Spot, inner: Spot| match (outer.position, inner.position) {
            (Some(outer), Some(inner)) => (outer..self.statements[outer].1).contains(&inner),
            (outer, inner) => outer == inner,
        };
        match relation {
            Relation::Here => concerns && spot.position == place.position,
            Relation::Data => spot.var.is_some() && concerns,
            Relation::Around => concerns && encloses(spot, place),
            Relation::Inside => concerns && encloses(place, spot),
            Relation::Outside => concerns && spot.position != place.position && encloses(spot, place),
            Relation::Anywhere => true,
        }
    }
}

/// Lists a program's places, and the roles of its variables.
struct Outliner<'p> {
    program: &'p Program,
    outline: Outline,
    called: BTreeSet<ProcId>,
    roles: BTreeMap<&'static str, Vec<Spot>>,
}

impl Outliner<'_> {
    fn note(&mut self, role: &'static str, position: Option<usize>, var: VarId) {
        self.roles.entry(role).or_default().push(Spot { position, var: Some(var) });
    }

    fn declarations(&mut self) {
        self.outline.places.push(Spot { position: None, var: None });
        for (&id, var) in self.program.vars.iter().filter(|(_, var)| var.scope != Scope::Counter) {
            self.outline.places.push(Spot { position: None, var: Some(id) });
            self.note(if var.ty.rank() > 0 { terms::ARRAY } else { terms::SCALAR }, None, id);
            if var.ty.indirection().is_none() {
                self.note(terms::FIXED, None, id);
            }
            if matches!(var.scope, Scope::Dummy(..)) {
                self.note(terms::DUMMY, None, id);
            }
        }
    }

    /// Returns the variables that the block names, at any depth.
    fn block(&mut self, block: &Block) -> BTreeSet<VarId> {
        block.iter().flat_map(|stmt| self.statement(stmt)).collect()
    }

    fn statement(&mut self, stmt: &Stmt) -> BTreeSet<VarId> {
        let at = self.outline.statements.len();
        let position = Some(at);
        self.outline.statements.push((stmt.id, at));
        let mut vars = BTreeSet::new();
        stmt.parts().into_iter().for_each(|part| part.walk(&mut |part| vars.extend(part.var())));
        let mut inner: BTreeSet<_> = stmt.blocks().flat_map(|body| self.block(body)).collect();
        if let StmtKind::Call { procedure, .. } = stmt.kind
            && let Some(callee) =
                self.program.procedures.get(&procedure).filter(|_| self.called.insert(procedure))
        {
            self.block(&callee.body);
        }
        self.outline.statements[at].1 = self.outline.statements.len();

        match stmt.directive() {
            Some(directive) => {
                let items = directive.clauses.iter().flat_map(Clause::items);
                items
                    .filter(|item| item.steps.is_empty())
                    .for_each(|item| self.note(terms::WHOLE, position, item.var));
                let is_data = |var: &&VarId| {
                    self.program
                        .vars
                        .get(var)
                        .is_some_and(|var| !matches!(var.scope, Scope::Counter | Scope::Inner))
                };
                let settles =
                    |clause: &&Clause| !matches!(clause, Clause::List { kind, .. } if kind.is_depend());
                let listed = directive
                    .clauses
                    .iter()
                    .filter(settles)
                    .flat_map(Clause::items)
                    .map(|item| item.var)
                    .collect();
                let implicit: Vec<_> =
                    inner.difference(&listed).filter(|_| directive.offloads()).filter(is_data).collect();
                implicit.into_iter().for_each(|var| self.note(terms::IMPLICIT, position, *var));
                vars.append(&mut inner);
            }
            None => {
                vars.iter().for_each(|var| self.note(terms::USED, position, *var));
                stmt.written().for_each(|path| self.note(terms::WRITTEN, position, path.var));
            }
        }
        let named = [None].into_iter().chain(vars.iter().copied().map(Some));
        self.outline.places.extend(named.map(|var| Spot { position, var }));
        vars.append(&mut inner);
        vars
    }
}
