//! Takes one feature out of a case and keeps as much of the rest as it can.

use std::{collections::BTreeSet, mem::Discriminant};

use super::apply::Edit;
use super::change::{ClauseSite, Pass, Rewrite};
use super::holder::Holder;
use super::query;
use super::{controls, reductions, size};
use crate::grammar::{self, Catalog, Fallback, Feature, Use};
use crate::ir::{Clause, EntryPoint, Meaning, Program, Setting, Stmt, Trait, Version};
use crate::oracle::{self, Checked};

/// How many statements that an edit made illegal may be removed after it.
const MAX_CASUALTIES: usize = 8;
/// What bringing in another feature costs, against a loss of ten for a line.
const NEW_FEATURE: usize = 8;
/// What an edit costs that is not of the kind which the grammar names as the fallback.
const OTHER_FALLBACK: usize = 15;
/// The largest size in a miniature.
const MINIATURE_SIZE: i64 = 5;
/// A program whose regions are no longer than this is as quick to check as its miniature.
const FEW_ITERATIONS: u64 = 100;

/// `checked` without `feature`, or `None` if no directive would be left. The same arguments
/// always give the same program.
pub fn without(checked: &Checked, catalog: &Catalog, feature: &str) -> Option<Checked> {
    let removal = Removal { catalog, feature: catalog.feature(feature)? };
    let result = removal.by_miniature(checked).or_else(|| removal.everywhere(checked))?;
    result.program().statements().iter().any(|stmt| stmt.directive().is_some()).then_some(result)
}

/// A legal edit that removes some uses.
struct RemovalStep {
    result: Checked,
    kind: Discriminant<Rewrite>,
    /// What removing every use would cost at this rate.
    cost: usize,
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

    /// Chooses the edits on a copy with small sizes, since the oracle checks many that are not chosen.
    fn by_miniature(&self, checked: &Checked) -> Option<Checked> {
        let original = (checked.longest_region() > FEW_ITERATIONS).then(|| checked.program())?;
        let miniature = oracle::check(Edit(Rewrite::Cap(None, MINIATURE_SIZE)).apply(original)?).ok();
        let mut result = self.everywhere(&miniature.filter(|small| self.is_in(small))?)?.into_program();
        for (id, size) in &mut result.sizes {
            *size = original.sizes.get(id).copied().unwrap_or(*size);
        }
        oracle::check(result).ok().filter(|result| !self.is_in(result))
    }

    fn everywhere(&self, checked: &Checked) -> Option<Checked> {
        let (mut best, mut precedent) = (checked.clone(), None);
        while let Some((step, cost_per_use)) = self.remove_one_use(&best, precedent) {
            (best, precedent) = (step.result, Some((step.kind, cost_per_use)));
        }
        if self.is_in(&best) { self.remove_blindly(&best) } else { Some(best) }
    }

    /// A cheap edit that leaves fewer uses in the tree, and its cost for each.
    ///
    /// Few edits are the grammar's fallback or of the kind that served for the last use, and one of
    /// them is nearly always the best. Most are changes of expressions, which rarely help.
    fn remove_one_use(
        &self,
        checked: &Checked,
        precedent: Option<(Discriminant<Rewrite>, usize)>,
    ) -> Option<(RemovalStep, usize)> {
        let uses = self.uses(checked.program());
        let is_likely = |change: &Rewrite| {
            precedent
                .map_or_else(|| self.is_fallback(change), |(kind, _)| kind == std::mem::discriminant(change))
        };
        let (likely, others): (Vec<_>, Vec<_>) =
            self.near(checked.program(), uses.first()?).into_iter().partition(is_likely);
        let (unlikely, others): (Vec<_>, Vec<_>) = others
            .into_iter()
            .partition(|change| matches!(change, Rewrite::ReplaceExpr { .. }) && !self.is_fallback(change));
        let fair = (OTHER_FALLBACK + precedent.map_or(0, |(_, cost)| cost)) * uses.len();
        let mut best = self.cheapest(checked, uses.len(), likely, None);
        if best.as_ref().is_none_or(|step| step.cost > fair) {
            best = self.cheapest(checked, uses.len(), others, best);
        }
        let step = best.or_else(|| self.cheapest(checked, uses.len(), unlikely, None))?;
        let cost_per_use = step.cost / uses.len();
        Some((step, cost_per_use))
    }

    /// The cheapest of `best` and the legal ones among `changes` that leave fewer than `uses`.
    fn cheapest(
        &self,
        checked: &Checked,
        uses: usize,
        changes: Vec<Rewrite>,
        mut best: Option<RemovalStep>,
    ) -> Option<RemovalStep> {
        let program = checked.program();
        let (start, known) = (size(program).structure, meanings(program));
        let mut options = Vec::new();
        for change in changes {
            let surcharge = if self.is_fallback(&change) { 0 } else { OTHER_FALLBACK };
            let kind = std::mem::discriminant(&change);
            let Some(result) = Edit(change).apply(program) else { continue };
            let left = self.uses(&result).len();
            if left < uses {
                let added = meanings(&result).difference(&known).count();
                let cost = start.saturating_sub(size(&result).structure) + surcharge + NEW_FEATURE * added;
                options.push((cost * uses / (uses - left), kind, result));
            }
        }
        options.sort_by_key(|(cost, ..)| *cost);

        // A dearer edit that is legal as it stands may beat a cheaper one that takes statements along.
        for (cost, kind, result) in options {
            if best.as_ref().is_some_and(|best| best.cost <= cost) {
                break;
            }
            let edited = size(&result).structure;
            let Some(result) = mend(result) else { continue };
            let idle = checked.device_regions() > 0 && result.device_regions() == 0;
            let cost = cost
                + edited.saturating_sub(size(result.program()).structure)
                + usize::from(idle) * start * uses;
            if best.as_ref().is_none_or(|best| cost < best.cost) && self.uses(result.program()).len() < uses {
                best = Some(RemovalStep { result, kind, cost });
            }
        }
        best
    }

    /// The edits that could remove one use.
    fn near(&self, program: &Program, found: &Use<'_>) -> Vec<Rewrite> {
        let mut changes = Vec::new();
        if let Some(stmt) = found.node.and_then(|node| query::find(program, node)) {
            changes.extend(reductions::of_statement(program, stmt));
            changes.extend(controls::respellings(program, stmt));
            let related = query::surroundings(program, stmt.id).into_iter().flat_map(|(_, around)| around);
            let related = related.chain(stmt.blocks().flatten()).chain([stmt]);
            changes.extend(
                related.flat_map(|other| [Rewrite::Unwrap(other.id), Rewrite::Remove(vec![other.id])]),
            );
            changes.extend(
                query::clauses(stmt).iter().map(|clause| Rewrite::RemoveClause(None, clause.clone())),
            );
        }
        if found.node.is_none() {
            changes.extend(reductions::program_wide(program));
            changes.extend([
                Rewrite::Entry(EntryPoint::Procedure),
                Rewrite::Version(Version::new(5, 1).min(program.version)),
            ]);
            let calls = program.statements().into_iter().filter(|stmt| query::callee(stmt).is_some());
            changes.extend(calls.map(|call| Rewrite::Inline(call.id)));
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

    fn is_fallback(&self, change: &Rewrite) -> bool {
        match self.feature.fallback {
            Fallback::Remove => change.pass() <= Pass::Clauses,
            Fallback::SimplifyType => {
                matches!(change, Rewrite::Retype { .. } | Rewrite::Dissolve(_) | Rewrite::Flatten(_))
            }
            Fallback::SimplifyStorage => change.pass() == Pass::Declarations,
            Fallback::SimplifyExpression => change.pass() == Pass::Expressions,
            Fallback::Inline => {
                matches!(change, Rewrite::Inline(_) | Rewrite::Unwrap(_) | Rewrite::Place(..))
            }
            Fallback::Respell => matches!(
                change,
                Rewrite::Restate(..)
                    | Rewrite::Split(..)
                    | Rewrite::Leaves { .. }
                    | Rewrite::Version(_)
                    | Rewrite::Entry(_)
                    | Rewrite::ReplaceClause { .. }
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
    fn suspects(&self, program: &Program) -> Vec<Rewrite> {
        let statements = program.statements();
        let chosen = |wanted: fn(&Stmt) -> bool| {
            statements.iter().filter(move |stmt| wanted(stmt)).map(|stmt| stmt.id)
        };
        let unlisted = statements.iter().flat_map(|stmt| {
            query::own_vars(stmt).into_iter().map(|var| Rewrite::Unlist(vec![stmt.id], var))
        });
        let unconditional = |stmt: &&Stmt| {
            let clause = Clause::Setting(Setting::If, stmt.directive()?.setting(Setting::If)?.clone());
            Some(Rewrite::RemoveClause(Some(ClauseSite::Node(stmt.id)), clause))
        };
        let Meaning::Trait(shown) = self.feature.meaning else { return destructive(program) };
        let mut changes = match shown {
            Trait::SeparateMemory => {
                chosen(query::observes).map(|node| Rewrite::Remove(vec![node])).collect()
            }
            Trait::ImplicitData
            | Trait::ImpliedMap
            | Trait::ImplicitAggregate
            | Trait::PartialImplicitMap => {
                statements.iter().flat_map(|stmt| controls::explicit_data(program, stmt)).collect()
            }
            Trait::DeepMap | Trait::Attachment | Trait::PrivateDescriptor => {
                Holder::all(program).into_iter().rev().map(Rewrite::Fix).chain(unlisted).collect()
            }
            Trait::Remap | Trait::AbsentItem | Trait::StridedUpdate => unlisted.collect(),
            Trait::HostExecution => statements.iter().filter_map(unconditional).collect(),
            Trait::DeviceCall => chosen(|stmt| query::callee(stmt).is_some()).map(Rewrite::Inline).collect(),
            Trait::Large => [256, 40, 8].map(|limit| Rewrite::Cap(None, limit)).into(),
            _ => Vec::new(),
        };
        changes.extend(destructive(program));
        changes
    }
}

/// Every variable erased, then every statement removed.
fn destructive(program: &Program) -> Vec<Rewrite> {
    let statements = program.statements().into_iter().rev().map(|stmt| Rewrite::Remove(vec![stmt.id]));
    Holder::all(program).into_iter().rev().map(Rewrite::Erase).chain(statements).collect()
}

fn meanings(program: &Program) -> BTreeSet<Meaning> {
    grammar::uses(program).into_iter().map(|found| found.meaning).collect()
}

/// Checks `program`, removing each statement that the oracle blames.
fn mend(mut program: Program) -> Option<Checked> {
    for _ in 0..MAX_CASUALTIES {
        match oracle::check(program.clone()) {
            Ok(checked) => return Some(checked),
            Err(refusal) => program = Edit(Rewrite::Remove(vec![refusal.node?])).apply(&program)?,
        }
    }
    None
}
