//! Variants of a program in which what goes wrong can be seen in the output.

use super::{query, values, walk};
use crate::ir::{Atomic, Digest, Expr, NodeId, Path, Program, Scalar, Scope, Step, Stmt, StmtKind, Type};
use crate::oracle::{self, Checked};

/// Added to stored values, since memory holds 0 and 1 by chance.
const UNUSUAL: i64 = 7;
/// How deep in records data is printed.
const DEPTH: usize = 3;

/// `checked` with a value for all its data before the first directive, and all of it printed at the end, as
/// far as the oracle allows.
pub(crate) fn with_all_printed(checked: &Checked) -> Checked {
    let program = checked.program();
    let is_outermost = |scope| matches!(scope, Scope::Entry | Scope::Global | Scope::Common);
    let outermost = program.vars.iter().filter(|(_, var)| is_outermost(var.scope));
    let data: Vec<_> =
        outermost.flat_map(|(var, _)| intrinsic_parts(program, (*var).into(), DEPTH)).collect();
    let is_set_up = |stmt: &&Stmt| stmt.blocks().next().is_none() && query::callee(stmt).is_none();
    let start = program.body.iter().take_while(is_set_up).count();

    let mut shown = checked.clone();
    let mut insert = |at: usize, kind| {
        let mut longer = shown.program().clone();
        let stmt = longer.stmt(kind);
        longer.body.insert(at.min(longer.body.len()), stmt);
        oracle::check(longer).map(|legal| shown = legal).is_ok()
    };
    for path in data {
        let is_whole = |other: &Path| values::whole(program, other).as_ref() == Some(&path);
        let is_set = program.body[..start].iter().any(|stmt| stmt.written().any(is_whole));
        if let Some(mut definition) = values::define(program, &path).filter(|_| !is_set) {
            brighten(program, &mut definition);
            insert(start, definition);
        }
        // A sum reads best, but takes neither fractions nor the widest integers.
        if !insert(usize::MAX, StmtKind::Observe { path: path.clone(), digest: Digest::Sum }) {
            insert(usize::MAX, StmtKind::Observe { path, digest: Digest::Bits });
        }
    }
    shown
}

/// The scalars and arrays of scalars under `path`.
fn intrinsic_parts(program: &Program, path: Path, depth: usize) -> Vec<Path> {
    match program.designate(&path).map(|found| found.ty) {
        Some(Type::Record(record)) if depth > 0 => (0..program.records[record].fields.len())
            .flat_map(|member| intrinsic_parts(program, path.clone().then(Step::Member(member)), depth - 1))
            .collect(),
        _ => Vec::from_iter(
            values::contents(program, path).filter(|all| values::scalar(program, all).is_some()),
        ),
    }
}

/// `program` with every size larger, so that a stray access lands inside its data.
pub(crate) fn enlarged(program: &Program) -> Program {
    let mut larger = program.clone();
    larger.sizes.values_mut().for_each(|size| *size = size.saturating_mul(2).saturating_add(2));
    larger
}

/// `program` with unusual values in place of those that it stores: in each statement, and then everywhere.
pub(crate) fn brightened(program: &Program) -> Vec<Program> {
    let variant = |only: Option<NodeId>| {
        let mut brighter = program.clone();
        walk::each_stmt(&mut brighter, |stmt| {
            if only.is_none_or(|only| only == stmt.id) {
                brighten(program, &mut stmt.kind);
            }
        });
        (brighter != *program).then_some(brighter)
    };
    let each = program.statements().into_iter().map(|stmt| Some(stmt.id));
    let mut variants: Vec<_> = each.chain([None]).filter_map(variant).collect();
    variants.dedup();
    variants
}

fn brighten(program: &Program, kind: &mut StmtKind) {
    let brighter =
        |ty, value: i64| if ty == Scalar::Logical { 1 - (value & 1) } else { value.saturating_add(UNUSUAL) };
    if let StmtKind::Fill { target, start, .. } = kind {
        *start = values::scalar(program, target).map_or(*start, |ty| brighter(ty, *start));
    } else if let StmtKind::Assign { value, .. }
    | StmtKind::Atomic {
        operation: Atomic::Write { value, .. } | Atomic::Swap { value, .. },
        ..
    } = kind
    {
        match (program.type_of(value), &mut *value) {
            (_, Expr::Literal(ty, literal)) => *literal = brighter(*ty, *literal),
            (_, Expr::Scaled(ty, units, _)) => *units = brighter(*ty, *units),
            (Some(Scalar::I32), _) => *value = value.clone().plus(UNUSUAL),
            _ => {}
        }
    }
}
