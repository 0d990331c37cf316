//! Changes intrinsic types, and converts operands to match.

use super::query::Holder;
use super::walk::{self, PartMut};
use super::{erase, query, values};
use crate::ir::{
    Argument, Atomic, BinaryOp, Clause, Combiner, Expr, Path, Program, Scalar, Setting, Stmt, StmtKind,
    Subscript, Type,
};

/// Replaces the type `from` by `to`: in one declaration and its other names, or else everywhere.
pub(super) fn retype(program: &mut Program, only: Option<&Holder>, from: Scalar, to: Scalar) -> Option<()> {
    let holders = only.map_or_else(|| Holder::all(program), |holder| sharing_storage(program, holder));
    for holder in holders {
        let base = walk::base(holder.ty_mut(program)?);
        if *base == Type::Scalar(from) {
            *base = Type::Scalar(to);
        }
    }
    if only.is_none() {
        walk::rewrite_exprs(program, |expr| match expr {
            Expr::Literal(ty, _) if *ty == from => *expr = convert(expr.clone(), from, to),
            Expr::Convert(ty, _) if *ty == from => *ty = to,
            _ => {}
        });
    }
    let typed = program.clone();
    walk::rewrite(program, |part| match part {
        PartMut::Expr(expr) => conform_operands(&typed, expr),
        PartMut::Path(path) => walk::subscripts(path).for_each(|subscript| {
            if let Subscript::At(first) | Subscript::Range { first, .. } = subscript {
                conform(&typed, first, Scalar::I32);
            }
        }),
        PartMut::Var(_) => {}
    });
    walk::each_stmt(program, |stmt| conform_statement(&typed, stmt));
    Some(())
}

fn sharing_storage(program: &Program, holder: &Holder) -> Vec<Holder> {
    let links = program.statements().into_iter().flat_map(|stmt| erase::aliases(program, stmt));
    let links: Vec<_> =
        links.filter_map(|(name, path)| Some([Holder::Var(name), Holder::of(program, &path)?])).collect();
    let mut group = vec![holder.clone()];
    while let Some(link) = links.iter().find(|[left, right]| group.contains(left) != group.contains(right)) {
        group.extend(link.iter().cloned());
    }
    group
}

/// `expr`, of type `from`, as a value of type `to`.
pub(super) fn convert(expr: Expr, from: Scalar, to: Scalar) -> Expr {
    match (expr, from, to) {
        (expr, ..) if from == to => expr,
        (Expr::Literal(..), _, Scalar::Char) => values::one(to),
        (Expr::Literal(_, value), _, Scalar::Logical) => Expr::Literal(to, value & 1),
        (Expr::Literal(_, value), ..) => Expr::Literal(to, if value.abs() > to.limit() { 1 } else { value }),
        (expr, Scalar::Logical, _) => Expr::Choose(Box::new([expr, values::one(to), Expr::Literal(to, 0)])),
        (expr, _, Scalar::Logical) => Expr::binary(BinaryOp::NotEqual, expr, Expr::Literal(from, 0)),
        (expr, ..) => Expr::Convert(to, Box::new(expr)),
    }
}

fn conform(program: &Program, expr: &mut Expr, wanted: Scalar) {
    let Some(found) = program.type_of(expr).filter(|found| *found != wanted) else { return };
    if let Expr::Convert(_, operand) = expr {
        *expr = (**operand).clone();
        conform(program, expr, wanted);
    } else {
        *expr = convert(expr.clone(), found, wanted);
    }
}

/// Makes the operands of `expr`, each sound in itself, fit its operator.
fn conform_operands(program: &Program, expr: &mut Expr) {
    let follows = |expr: &Expr| matches!(expr, Expr::Literal(..) | Expr::Convert(..));
    let unify = |left: &mut Expr, right: &mut Expr| {
        let ty = program.type_of(if follows(left) { right } else { left })?;
        conform(program, left, ty);
        conform(program, right, ty);
        Some(ty)
    };
    match expr {
        Expr::Convert(ty, operand) => {
            if let Some(found) = program.type_of(operand) {
                *expr = convert((**operand).clone(), found, *ty);
            }
        }
        Expr::Unary(op, operand) if program.type_of(operand).is_some_and(|ty| op.result(ty).is_none()) => {
            *expr = (**operand).clone();
        }
        Expr::Binary(op, left, right) => {
            if let Some(ty) = unify(left, right)
                && op.result(ty).is_none()
            {
                match integer_form(*op).filter(|op| op.result(ty).is_some()) {
                    Some(other) => *op = other,
                    None => *expr = (**left).clone(),
                }
            }
        }
        Expr::Choose(parts) => {
            let [condition, left, right] = &mut **parts;
            conform(program, condition, Scalar::Logical);
            unify(left, right);
        }
        Expr::RecordLiteral(record, parts) => {
            let fields = program.records.get(record).into_iter().flat_map(|record| &record.fields);
            for (part, ty) in parts.iter_mut().zip(fields.filter_map(|field| field.ty.scalar())) {
                conform(program, part, ty);
            }
        }
        _ => {}
    }
}

fn integer_form(op: BinaryOp) -> Option<BinaryOp> {
    match op {
        BinaryOp::And => Some(BinaryOp::BitAnd),
        BinaryOp::Or => Some(BinaryOp::BitOr),
        BinaryOp::Eqv | BinaryOp::Neqv => Some(BinaryOp::BitXor),
        _ => None,
    }
}

fn conform_statement(program: &Program, stmt: &mut Stmt) {
    let stored = |target: &Path, value: &mut Expr| {
        if let Some(ty) = values::scalar(program, target) {
            if let Expr::ArrayLiteral(elements) = value {
                elements.iter_mut().for_each(|element| conform(program, element, ty));
            }
            conform(program, value, ty);
        }
    };
    let combined = |target: &Path, combiner: &mut Combiner| {
        if values::scalar(program, target).is_some_and(|ty| combiner.operator().result(ty).is_none()) {
            *combiner = Combiner::Add;
        }
    };
    let dummies = query::bindings(program, stmt);
    match &mut stmt.kind {
        StmtKind::Assign { target, value }
        | StmtKind::Atomic {
            operation: Atomic::Write { x: target, value } | Atomic::Swap { x: target, value, .. },
            ..
        } => {
            stored(target, value);
        }
        StmtKind::Accumulate { target, combiner, value }
        | StmtKind::Atomic {
            operation:
                Atomic::Update { x: target, combiner, value } | Atomic::Capture { x: target, combiner, value, .. },
            ..
        } => {
            stored(target, value);
            combined(target, combiner);
        }
        StmtKind::Atomic { operation: Atomic::CompareSwap { x, expected, value }, .. } => {
            stored(x, expected);
            stored(x, value);
        }
        StmtKind::Where { mask, target, value } => {
            conform(program, mask, Scalar::Logical);
            stored(target, value);
        }
        StmtKind::If { condition, .. } => conform(program, condition, Scalar::Logical),
        StmtKind::Call { arguments, .. } => {
            for (argument, (dummy, _)) in arguments.iter_mut().zip(dummies) {
                if let Argument::Value(value) = argument {
                    stored(&dummy.into(), value);
                }
            }
        }
        StmtKind::Construct { directive, .. } => {
            for clause in &mut directive.clauses {
                match clause {
                    Clause::Setting(Setting::If, condition) => conform(program, condition, Scalar::Logical),
                    Clause::Reduction { combiner, items, .. } => {
                        items.iter().for_each(|item| combined(item, combiner))
                    }
                    _ => {}
                }
            }
        }
        _ => {}
    }
}
