//! Takes one feature out of a case and keeps as much of the rest as it can.

use std::collections::BTreeSet;

use super::change::Change;
use super::query::{self, Holder};
use super::{Edit, Pass, controls, reductions, size};
use crate::grammar::{self, Catalog, Fallback, Feature, Use};
use crate::ir::{Clause, Entry, Meaning, Program, Setting, Stmt, StmtKind, Trait, Version};
use crate::oracle::{self, Checked};

/// How many statements that an edit made illegal may be removed after it.
const MAX_CASUALTIES: usize = 8;
/// What bringing in another feature costs, against a loss of ten for a line.
const NEW_FEATURE: usize = 8;
/// What an edit costs that is not of the kind which the grammar names as the fallback.
const OTHER_FALLBACK: usize = 15;

/// `checked` without `feature`, or `None` if no directive would be left. The same arguments
/// always give the same program.
pub fn without(checked: &Checked, catalog: &Catalog, feature: &str) -> Option<Checked> {
    let removal = Removal { catalog, feature: catalog.feature(feature)? };
    let mut best = checked.clone();
    while let Some(better) = removal.remove_one_use(&best) {
        best = better;
    }
    if removal.is_in(&best) {
        best = removal.remove_blindly(&best)?;
    }
    best.program().statements().iter().any(|stmt| stmt.directive().is_some()).then_some(best)
}

struct Removal<'c> {
    catalog: &'c Catalog,
    feature: &'c Feature,
}

impl Removal<'_> {
    fn uses<'p>(&self, program: &'p Program) -> Vec<Use<'p>> {
        let is_it = |found: &Use<'_>| {
            found.meaning == self.feature.meaning && found.hint.is_none_or(|hint| hint == self.feature.name)
        };
        grammar::uses(program).into_iter().filter(is_it).collect()
    }

    fn is_in(&self, checked: &Checked) -> bool {
        self.catalog.features(checked.program(), checked.traits()).contains(&self.feature.name)
    }

    /// Applies the cheapest legal edit that leaves fewer uses in the tree.
    fn remove_one_use(&self, checked: &Checked) -> Option<Checked> {
        let program = checked.program();
        let uses = self.uses(program);
        let first = uses.first()?;
        let (start, known) = (size(program).structure, meanings(program));
        let mut options: Vec<(usize, Program)> = Vec::new();
        for change in self.near(program, first) {
            let surcharge = if self.is_fallback(&change) { 0 } else { OTHER_FALLBACK };
            let Some(result) = Edit(change).apply(program) else { continue };
            let left = self.uses(&result).len();
            if left < uses.len() {
                let added = meanings(&result).difference(&known).count();
                let cost = start.saturating_sub(size(&result).structure) + surcharge + NEW_FEATURE * added;
                options.push((cost * uses.len() / (uses.len() - left), result));
            }
        }
        options.sort_by_key(|(cost, _)| *cost);

        // A dearer edit that is legal as it stands may beat a cheaper one that takes statements along.
        let mut best: Option<(usize, Checked)> = None;
        for (cost, result) in options {
            if best.as_ref().is_some_and(|(lowest, _)| *lowest <= cost) {
                break;
            }
            let edited = size(&result).structure;
            let Some(mended) = mend(result) else { continue };
            let idle = checked.device_regions() > 0 && mended.device_regions() == 0;
            let cost = cost
                + edited.saturating_sub(size(mended.program()).structure)
                + usize::from(idle) * start * uses.len();
            if best.as_ref().is_none_or(|(lowest, _)| cost < *lowest)
                && self.uses(mended.program()).len() < uses.len()
            {
                best = Some((cost, mended));
            }
        }
        best.map(|(_, checked)| checked)
    }

    /// The edits that could remove one use.
    fn near(&self, program: &Program, found: &Use<'_>) -> Vec<Change> {
        let mut changes = Vec::new();
        if let Some(stmt) = found.node.and_then(|node| query::find(program, node)) {
            changes.extend(reductions::of_statement(program, stmt));
            changes.extend(controls::respellings(program, stmt));
            let related = query::surroundings(program, stmt.id).into_iter().flat_map(|(_, around)| around);
            let related = related.chain(stmt.blocks().flatten()).chain([stmt]);
            changes
                .extend(related.flat_map(|other| [Change::Unwrap(other.id), Change::Remove(vec![other.id])]));
            let clauses = stmt.directive().into_iter().flat_map(|directive| &directive.clauses);
            changes.extend(clauses.map(|clause| Change::RemoveClause(None, clause.clone())));
        }
        if found.node.is_none() {
            changes.extend(reductions::program_wide(program));
            changes.extend([
                Change::Entry(Entry::Procedure),
                Change::Version(Version::new(5, 1).min(program.version)),
            ]);
            let calls = program.statements().into_iter().filter(|stmt| query::callee(stmt).is_some());
            changes.extend(calls.map(|call| Change::Inline(call.id)));
        }
        let concerns = |holder: &&Holder| match holder {
            Holder::Var(var) => found.var == Some(*var),
            Holder::Field(..) => {
                found.node.is_none()
                    || found.var.is_some_and(|var| program.vars[&var].ty.base().scalar().is_none())
            }
        };
        changes.extend(
            Holder::all(program)
                .iter()
                .filter(concerns)
                .flat_map(|holder| reductions::of_declaration(program, holder)),
        );
        changes
    }

    fn is_fallback(&self, change: &Change) -> bool {
        match self.feature.fallback {
            Fallback::Remove => change.pass() <= Pass::Clauses,
            Fallback::SimplifyType => {
                matches!(change, Change::Retype { .. } | Change::Dissolve(_) | Change::Flatten(_))
            }
            Fallback::SimplifyStorage => change.pass() == Pass::Declarations,
            Fallback::SimplifyExpression => change.pass() == Pass::Expressions,
            Fallback::Inline => matches!(change, Change::Inline(_) | Change::Unwrap(_) | Change::Place(..)),
            Fallback::Respell => matches!(
                change,
                Change::Restate(..)
                    | Change::Split(..)
                    | Change::Leaves { .. }
                    | Change::Version(_)
                    | Change::Entry(_)
                    | Change::ReplaceClause { .. }
            ),
        }
    }

    /// For a feature whose place is unknown: applies suspects until it is gone, and then undoes
    /// those that were not needed.
    fn remove_blindly(&self, checked: &Checked) -> Option<Checked> {
        let mut trail: Vec<(Edit, Checked)> = Vec::new();
        let mut current = checked.clone();
        for edit in self.suspects(checked.program()).into_iter().map(Edit) {
            if let Some(next) = edit.apply(current.program()).and_then(|result| oracle::check(result).ok()) {
                trail.push((edit, std::mem::replace(&mut current, next)));
                if !self.is_in(&current) {
                    break;
                }
            }
        }
        if self.is_in(&current) {
            return None;
        }
        let mut needed: Vec<Edit> = Vec::new();
        for (edit, before) in trail.into_iter().rev() {
            let replay = |program: Program, edit: &Edit| edit.apply(&program).unwrap_or(program);
            let spared = oracle::check(needed.iter().rev().fold(before.program().clone(), replay));
            match spared.ok().filter(|spared| !self.is_in(spared)) {
                Some(spared) => current = spared,
                None => needed.push(edit),
            }
        }
        Some(current)
    }

    /// The edits that might remove it, gentlest first.
    fn suspects(&self, program: &Program) -> Vec<Change> {
        let statements = program.statements();
        let holders = Holder::all(program);
        let each = |make: &dyn Fn(&Stmt) -> Vec<Change>| {
            statements.iter().flat_map(|stmt| make(stmt)).collect::<Vec<_>>()
        };
        let unlist = |stmt: &Stmt| {
            query::own_vars(stmt).into_iter().map(|var| Change::Unlist(vec![stmt.id], var)).collect()
        };
        let Meaning::Trait(shown) = self.feature.meaning else { return destructive(program) };
        let mut changes = match shown {
            Trait::SeparateMemory => each(&|stmt| {
                query::observes(stmt).then(|| Change::Remove(vec![stmt.id])).into_iter().collect()
            }),
            Trait::ImplicitData
            | Trait::ImpliedMap
            | Trait::ImplicitAggregate
            | Trait::PartialImplicitMap => each(&|stmt| controls::explicit_data(program, stmt)),
            Trait::DeepMap | Trait::Attachment | Trait::PrivateDescriptor => {
                holders.iter().rev().cloned().map(Change::Fix).chain(each(&unlist)).collect()
            }
            Trait::Remap | Trait::AbsentItem | Trait::StridedUpdate => each(&unlist),
            Trait::HostExecution => each(&|stmt| {
                let condition = stmt.directive().and_then(|directive| directive.setting(Setting::If));
                let clause = condition.map(|condition| Clause::Setting(Setting::If, condition.clone()));
                clause
                    .map(|clause| Change::RemoveClause(Some(super::clauses::Site::Node(stmt.id)), clause))
                    .into_iter()
                    .collect()
            }),
            Trait::DeviceCall => each(&|stmt| {
                matches!(stmt.kind, StmtKind::Call { .. })
                    .then_some(Change::Inline(stmt.id))
                    .into_iter()
                    .collect()
            }),
            Trait::Large => [256, 40, 8].map(|limit| Change::Cap(None, limit)).into(),
            _ => Vec::new(),
        };
        changes.extend(destructive(program));
        changes
    }
}

/// Every variable erased, then every statement removed.
fn destructive(program: &Program) -> Vec<Change> {
    let statements = program.statements().into_iter().rev().map(|stmt| Change::Remove(vec![stmt.id]));
    Holder::all(program).into_iter().rev().map(Change::Erase).chain(statements).collect()
}

fn meanings(program: &Program) -> BTreeSet<Meaning> {
    grammar::uses(program).into_iter().map(|found| found.meaning).collect()
}

/// Checks `program`, removing each statement that the oracle blames.
fn mend(mut program: Program) -> Option<Checked> {
    for _ in 0..MAX_CASUALTIES {
        match oracle::check(program.clone()) {
            Ok(checked) => return Some(checked),
            Err(refusal) => program = Edit(Change::Remove(vec![refusal.node?])).apply(&program)?,
        }
    }
    None
}
