//! Changes intrinsic types, and converts operands to match.

use super::holder::Holder;
use super::{erase, kinds, values, walk};
use crate::ir::{
    BinaryOp, Combiner, Expr, PartMut, Path, Program, Scalar, SlotMut, SlotRole, StmtKind, Type,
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
            Expr::Literal(ty, _) | Expr::Scaled(ty, ..) if *ty == from => {
                *expr = convert(expr.clone(), from, to)
            }
            Expr::Convert(ty, _) if *ty == from => *ty = to,
            _ => {}
        });
    }
    let typed = program.clone();
    walk::rewrite(program, |mut part| {
        part.reborrow().slots(|child, role| conform_slot(&typed, child, role, None));
        if let PartMut::Expr(expr) = part {
            conform_operands(&typed, expr);
        }
    });
    walk::each_stmt(program, |stmt| {
        let target = stmt.written().next().cloned();
        if let StmtKind::Fill { target, start, period, spacing } = &mut stmt.kind
            && let Some(ty) = values::scalar(&typed, target).filter(|ty| *ty == to && ty.is_numeric())
        {
            spacing.exponent *= i32::from(ty.is_real());
            if ![0, *period - 1]
                .iter()
                .all(|phase| spacing.at(ty, *start, *phase).is_some_and(|end| ty.holds(end.units)))
            {
                (*start, spacing.step) = (1, 1);
            }
        }
        stmt.slots_mut(|slot| {
            if let SlotMut::Part(part, role) = slot {
                conform_slot(&typed, part, role, target.as_ref());
            }
        });
        kinds::each_combiner(stmt, |combiner, data| {
            if values::scalar(&typed, data).is_some_and(|ty| combiner.operator().result(ty).is_none()) {
                *combiner = Combiner::Add;
            }
        });
    });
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
        (Expr::Scaled(_, units, exponent), ..) if to.is_real() && to.holds(units) => {
            Expr::Scaled(to, units, exponent)
        }
        (Expr::Scaled(_, units, _), ..) => convert(Expr::Literal(from, units), from, to),
        (Expr::Literal(..), _, Scalar::Char) => values::one(to),
        (Expr::Literal(_, value), _, Scalar::Logical) => Expr::Literal(to, value & 1),
        (Expr::Literal(_, value), ..) => {
            Expr::Literal(to, if from.integer(value).abs() > to.limit().into() { 1 } else { value })
        }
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
    } else if let Expr::Binary(BinaryOp::Add, left, right) = expr
        && matches!((&**left, &**right), (Expr::Convert(..), Expr::Literal(..)))
    {
        // The bound of a loop that starts far from zero: its offset must shrink as it does in subscripts.
        [left, right].into_iter().for_each(|operand| conform(program, operand, wanted));
    } else {
        *expr = convert(expr.clone(), found, wanted);
    }
}

/// Gives an expression the type that its slot expects, in a statement that writes `target`.
fn conform_slot(program: &Program, part: PartMut<'_>, role: SlotRole, target: Option<&Path>) {
    if let (PartMut::Expr(expr), SlotRole::Read(expected)) = (part, role)
        && let Some(wanted) = program.expected_type(expected, target)
    {
        if let Expr::ArrayLiteral(elements) = expr {
            elements.iter_mut().for_each(|element| conform(program, element, wanted));
        }
        conform(program, expr, wanted);
    }
}

/// Makes the operands of `expr`, each sound in itself, fit its operator.
fn conform_operands(program: &Program, expr: &mut Expr) {
    let follows = |expr: &Expr| matches!(expr, Expr::Literal(..) | Expr::Scaled(..) | Expr::Convert(..));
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
            let [_, left, right] = &mut **parts;
            unify(left, right);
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
