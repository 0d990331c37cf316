//! Edits inside one statement.

use serde::{Deserialize, Serialize};

use super::walk::{self, PartMut};
use super::{clauses, query, structure, values};
use crate::ir::{
    Atomic, Clause, Combiner, Digest, Expr, Loop, LoopForm, NodeId, Part, Path, Program, Scalar, Stmt,
    StmtKind, VarId,
};

/// Another way to write a statement; each applies to some kinds only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::EnumIter)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Form {
    /// A checksum becomes a sum.
    Sum,
    /// A fill gives every element one value.
    ConstantFill,
    /// A fill starts at 1, and repeats sooner.
    SmallFill,
    /// An accumulation, a masked assignment or a fill of one scalar becomes an assignment.
    Assignment,
    /// An atomic construct becomes its statements.
    NotAtomic,
    /// An atomic capture or comparison becomes a plain update or write.
    SimpleAtomic,
    /// A loop becomes an ordinary `do` or `for`.
    PlainLoop,
    /// A loop counts up by one.
    UnitStep,
    /// A loop starts where arrays do, and its counter is shifted to match.
    FromOrigin,
    /// Lists of the same kind are joined.
    JoinedLists,
    /// A routine is written as a directive.
    Directive,
    /// A directive is written as a routine.
    Routine,
}

/// Restates the statement `only`, or else all that `form` applies to.
pub(super) fn restate(program: &mut Program, only: Option<NodeId>, form: Form) {
    let before = program.clone();
    let mut next_node = program.next_node;
    walk::flat_map(program, |mut stmt| {
        let applies = only.is_none_or(|node| node == stmt.id);
        let second = applies.then(|| restate_one(&before, &mut stmt.kind, form)).flatten();
        let second = second.map(|kind| {
            next_node += 1;
            Stmt { id: NodeId(next_node - 1), kind }
        });
        [stmt].into_iter().chain(second).collect()
    });
    program.next_node = next_node;
}

/// Returns a second statement where the new form needs one.
fn restate_one(program: &Program, kind: &mut StmtKind, form: Form) -> Option<StmtKind> {
    match (form, &mut *kind) {
        (Form::Sum, StmtKind::Observe { digest, .. }) => *digest = Digest::Sum,
        (Form::ConstantFill, StmtKind::Fill { period, .. }) => *period = 1,
        (Form::SmallFill, StmtKind::Fill { target, start, period }) => {
            *start = program.constant(&values::one(values::scalar(program, target)?))?;
            *period = (*period).min(10);
        }
        (Form::Assignment, StmtKind::Fill { target, start, .. }) if values::rank(program, target) == 0 => {
            let value =
                super::retype::convert(Expr::int(*start), Scalar::I32, values::scalar(program, target)?);
            *kind = StmtKind::Assign { target: target.clone(), value };
        }
        (
            Form::Assignment,
            StmtKind::Accumulate { target, value, .. } | StmtKind::Where { target, value, .. },
        ) => {
            *kind = StmtKind::Assign { target: target.clone(), value: value.clone() };
        }
        (Form::NotAtomic, StmtKind::Atomic { operation, .. }) => {
            let (first, second) = plain_statements(operation.clone());
            *kind = first;
            return second;
        }
        (Form::SimpleAtomic, StmtKind::Atomic { operation, .. }) => {
            *operation = match operation.clone() {
                Atomic::Capture { x, combiner, value, .. } => Atomic::Update { x, combiner, value },
                Atomic::Swap { x, value, .. } | Atomic::CompareSwap { x, value, .. } => {
                    Atomic::Write { x, value }
                }
                other => other,
            };
        }
        (Form::PlainLoop, StmtKind::Loop(inner)) => inner.form = LoopForm::Plain,
        (Form::UnitStep, StmtKind::Loop(inner)) => {
            if inner.step < 0 {
                std::mem::swap(&mut inner.first, &mut inner.last);
            }
            inner.step = 1;
        }
        (Form::FromOrigin, StmtKind::Loop(inner)) => start_at(inner, values::origin(program)),
        (Form::JoinedLists, StmtKind::Construct { directive, .. }) => join_lists(&mut directive.clauses),
        (Form::Directive, StmtKind::Construct { directive, .. }) => directive.as_routine = false,
        (Form::Routine, StmtKind::Construct { directive, .. }) => directive.as_routine = true,
        _ => {}
    }
    None
}

fn plain_statements(operation: Atomic) -> (StmtKind, Option<StmtKind>) {
    let assign = |target, value| StmtKind::Assign { target, value };
    let update = |target, combiner, value| StmtKind::Accumulate { target, combiner, value };
    match operation {
        Atomic::Read { x, v } => (assign(v, Expr::Read(x)), None),
        Atomic::Write { x, value } | Atomic::CompareSwap { x, value, .. } => (assign(x, value), None),
        Atomic::Update { x, combiner, value } => (update(x, combiner, value), None),
        Atomic::Swap { x, value, v } => (assign(v, Expr::read(x.clone())), Some(assign(x, value))),
        Atomic::Capture { x, combiner, value, v, before } => {
            let (capture, update) = (assign(v, Expr::read(x.clone())), update(x, combiner, value));
            if before { (capture, Some(update)) } else { (update, Some(capture)) }
        }
    }
}

/// Shifts a rising loop that starts at a literal so that it starts at `origin`.
pub(super) fn start_at(inner: &mut Loop, origin: i64) {
    if let Expr::Literal(_, first) = inner.first
        && first != origin
        && inner.step > 0
    {
        inner.first = Expr::int(origin);
        inner.last = inner.last.clone().plus(origin - first);
        structure::replace_reads(
            &mut inner.body,
            inner.counter,
            &Expr::read(inner.counter).plus(first - origin),
        );
    }
}

fn join_lists(clauses: &mut Vec<Clause>) {
    for clause in std::mem::take(clauses) {
        let joins = |other: &&mut Clause| match (&**other, &clause) {
            (Clause::List { modifiers: left, .. }, Clause::List { modifiers: right, .. }) => {
                left == right && clauses::same_kind(other, &clause)
            }
            _ => false,
        };
        match clauses.iter_mut().find(joins).and_then(walk::items) {
            Some(items) => items.extend_from_slice(clause.items()),
            None => clauses.push(clause),
        }
    }
}

/// Makes every reduction, accumulation and atomic update of `var` a sum.
pub(super) fn sum_up(program: &mut Program, var: VarId) {
    walk::each_stmt(program, |stmt| match &mut stmt.kind {
        StmtKind::Accumulate { target, combiner, .. }
        | StmtKind::Atomic {
            operation:
                Atomic::Update { x: target, combiner, .. } | Atomic::Capture { x: target, combiner, .. },
            ..
        } if target.var == var => *combiner = Combiner::Add,
        StmtKind::Construct { directive, .. } => {
            for clause in &mut directive.clauses {
                if let Clause::Reduction { combiner, items, .. } = clause
                    && items.iter().any(|item| item.var == var)
                {
                    *combiner = Combiner::Add;
                }
            }
        }
        _ => {}
    });
}

pub(super) fn replace_expr(
    program: &mut Program,
    node: NodeId,
    from: &Expr,
    to: &Expr,
    nth: Option<usize>,
) -> Option<()> {
    let mut seen = 0;
    rewrite_statement(program, node, Part::Expr(to), |part| {
        if let PartMut::Expr(expr) = part
            && expr == from
        {
            if nth.is_none_or(|nth| nth == seen) {
                *expr = to.clone();
            }
            seen += 1;
        }
    })?;
    super::erase::mend_ranks(program);
    Some(())
}

pub(super) fn replace_path(program: &mut Program, node: NodeId, from: &Path, to: &Path) -> Option<()> {
    rewrite_statement(program, node, Part::Path(to), |part| {
        if let PartMut::Path(path) = part
            && path == from
        {
            *path = to.clone();
        }
    })
}

/// Rewrites the parts of `node`, unless other edits have removed something that `inserted` names.
fn rewrite_statement(
    program: &mut Program,
    node: NodeId,
    inserted: Part<'_>,
    mut visit: impl FnMut(PartMut<'_>),
) -> Option<()> {
    let exists = |part| match part {
        Part::Expr(Expr::Size(size)) => program.sizes.contains_key(size),
        Part::Path(path) => program.designate(path).is_some(),
        _ => true,
    };
    query::below([inserted]).into_iter().all(exists).then_some(())?;
    walk::parts(walk::stmt(program, node)?).into_iter().for_each(|part| part.rewrite(&mut visit));
    Some(())
}
