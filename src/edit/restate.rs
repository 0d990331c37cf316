//! Edits inside one statement.

use super::change::Restatement;
use super::walk;
use super::{alias, clauses, erase, kinds, numbers, query, repair, values};
use crate::ir::{
    Atomic, Clause, Combiner, Digest, Expr, Loop, LoopForm, NodeId, Part, PartMut, Path, Program, Scalar,
    Stmt, StmtKind, VarId,
};

/// Restates the statement `only`, or else all that `form` applies to.
pub(super) fn restate(program: &mut Program, only: Option<NodeId>, form: Restatement) {
    let before = program.clone();
    let mut next_node = program.next_node;
    walk::flat_map(program, |mut stmt| {
        let applies = only.is_none_or(|node| node == stmt.id);
        if applies && matches!(form, Restatement::SmallValues | Restatement::WholeNumbers) {
            numbers::restate(&before, &mut stmt, form);
        }
        let second = applies.then(|| restate_one(&before, &mut stmt.kind, form)).flatten();
        let second = second.map(|kind| {
            next_node += 1;
            Stmt { id: NodeId(next_node - 1), kind, form: None }
        });
        [stmt].into_iter().chain(second).collect()
    });
    program.next_node = next_node;
}

/// Returns a second statement where the new form needs one.
fn restate_one(program: &Program, kind: &mut StmtKind, form: Restatement) -> Option<StmtKind> {
    match (form, &mut *kind) {
        (Restatement::Sum, StmtKind::Observe { digest, .. }) => *digest = Digest::Sum,
        (Restatement::WholeChecksum, StmtKind::Observe { digest: digest @ Digest::Bits, .. }) => {
            *digest = Digest::Checksum
        }
        (Restatement::ConstantFill, StmtKind::Fill { period, spacing, .. }) => {
            (*period, spacing.step) = (1, 1)
        }
        (Restatement::SmallFill, StmtKind::Fill { target, start, period, spacing }) => {
            *start = program.constant(&values::one(values::scalar(program, target)?))?;
            (*period, spacing.step) = ((*period).min(10), 1);
        }
        (Restatement::Assignment, StmtKind::Fill { target, start, spacing, .. })
            if values::rank(program, target) == 0 =>
        {
            let value = spacing.at(values::scalar(program, target)?, *start, 0)?.into();
            *kind = StmtKind::Assign { target: target.clone(), value };
        }
        (Restatement::Assignment, StmtKind::Accumulate { target, value, .. }) => {
            *kind = StmtKind::Assign { target: target.clone(), value: value.clone() };
        }
        (Restatement::Assignment, _) => *kind = kinds::unmasked(kind)?.1,
        (Restatement::NotAtomic, StmtKind::Atomic { operation, .. }) => {
            let (first, second) = plain_statements(operation.clone());
            *kind = first;
            return second;
        }
        (Restatement::SimpleAtomic, StmtKind::Atomic { operation, .. }) => {
            *operation = match operation.clone() {
                Atomic::Capture { x, combiner, value, .. } => Atomic::Update { x, combiner, value },
                Atomic::Swap { x, value, .. } | Atomic::CompareSwap { x, value, .. } => {
                    Atomic::Write { x, value }
                }
                other => other,
            };
        }
        (Restatement::PlainLoop, StmtKind::Loop(inner)) => inner.form = LoopForm::Plain,
        (Restatement::UnitStep, StmtKind::Loop(inner)) => {
            if inner.step < 0 {
                std::mem::swap(&mut inner.first, &mut inner.last);
            }
            inner.step = 1;
        }
        (Restatement::FromOrigin, StmtKind::Loop(inner)) => start_at(inner, values::origin(program)),
        (Restatement::JoinedLists, StmtKind::Construct { directive, .. }) => {
            join_lists(&mut directive.clauses)
        }
        (Restatement::Directive, StmtKind::Construct { directive, .. }) => directive.as_routine = false,
        (Restatement::Routine, StmtKind::Construct { directive, .. }) => {
            directive.as_routine = directive.leaves[0].stands_alone()
        }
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
    if let Expr::Literal(Scalar::I32, first) = inner.first
        && first != origin
        && inner.step > 0
    {
        inner.first = Expr::int(origin);
        inner.last = inner.last.clone().plus(origin - first);
        alias::replace_reads(&mut inner.body, inner.counter, &Expr::read(inner.counter).plus(first - origin));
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
        match clauses.iter_mut().find(joins).and_then(Clause::items_mut) {
            Some(items) => items.extend_from_slice(clause.items()),
            None => clauses.push(clause),
        }
    }
}

/// Makes every reduction, accumulation and atomic update of `var` a sum.
pub(super) fn sum_up(program: &mut Program, var: VarId) {
    let add = |combiner: &mut Combiner, data: &Path| {
        if data.var == var {
            *combiner = Combiner::Add;
        }
    };
    walk::each_stmt(program, |stmt| kinds::each_combiner(stmt, add));
}

/// Takes `var` out of the reductions of `node`, and updates it atomically there instead.
pub(super) fn atomise(program: &mut Program, node: NodeId, var: VarId) -> Option<()> {
    let (directive, body) = walk::construct(program, node)?;
    let reduces = |clause: &Clause| matches!(clause, Clause::Reduction { items, .. } if items.iter().all(|item| item.var == var));
    let reduction = directive.clauses.remove(directive.clauses.iter().position(reduces)?);
    let accumulates =
        |stmt: &&Stmt| matches!(&stmt.kind, StmtKind::Accumulate { target, .. } if target.var == var);
    query::nested(body).into_iter().find(accumulates)?;
    repair::copy_results(directive, &[reduction]);
    walk::each_block_in(body, &mut |block| {
        for stmt in block {
            if let StmtKind::Accumulate { target: x, combiner, value } = stmt.kind.clone()
                && x.var == var
            {
                stmt.kind =
                    StmtKind::Atomic { operation: Atomic::Update { x, combiner, value }, hints: Vec::new() };
            }
        }
    });
    Some(())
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
    erase::mend_ranks(program);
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
    walk::stmt(program, node)?.parts_mut().into_iter().for_each(|part| walk::rewrite_part(part, &mut visit));
    Some(())
}
