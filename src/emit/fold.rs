//! Folds sizes and constants, as a person does who writes `i < 64` for `i <= n - 1`.

use super::printer::Printer;
use crate::ir::{BinaryOp, Expr, Part, Scalar, Scope};

/// The value of a folded `I32` constant.
pub(super) fn constant(expr: &Expr) -> Option<i64> {
    if let Expr::Literal(Scalar::I32, value) = expr { Some(*value) } else { None }
}

fn fits(value: i64) -> bool {
    Scalar::I32.holds(value)
}

/// A folded `I32` expression plus a constant.
pub(super) fn offset(expr: Expr, by: i64) -> Expr {
    if let Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right) = &expr {
        match (constant(left), constant(right)) {
            (Some(first), _) if fits(first + by) => {
                return Expr::binary(*op, Expr::int(first + by), (**right).clone());
            }
            (_, Some(last)) if !fits(last.abs() + by.abs()) => {
                return Expr::binary(BinaryOp::Add, expr, Expr::int(by));
            }
            _ => {}
        }
    }
    expr.plus(by)
}

/// `left op right` for folded `I32` operands, without the operands that change nothing.
pub(super) fn combine(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    match (op, constant(&left), constant(&right)) {
        (_, Some(a), Some(b)) => {
            op.on_integers(a, b).filter(|v| fits(*v)).map_or_else(|| Expr::binary(op, left, right), Expr::int)
        }
        (BinaryOp::Add, _, Some(b)) => offset(left, b),
        (BinaryOp::Sub, _, Some(b)) => offset(left, -b),
        (BinaryOp::Add, Some(0), _) | (BinaryOp::Mul, Some(1), _) => right,
        (BinaryOp::Mul, _, Some(1)) => left,
        _ => Expr::binary(op, left, right),
    }
}

/// The last of `count` positions from `first`, `stride` apart.
pub(super) fn last_position(first: Expr, count: Expr, stride: i64) -> Expr {
    let span = combine(BinaryOp::Mul, Expr::int(stride), offset(count, -1));
    match constant(&first) {
        Some(first) => offset(span, first),
        None => combine(BinaryOp::Add, first, span),
    }
}

impl Printer<'_> {
    /// `expr` with its `I32` constants folded. Subscripts are folded when they are printed.
    pub(super) fn fold(&self, expr: &Expr) -> Expr {
        let boxed = |inner: &Expr| Box::new(self.fold(inner));
        match expr {
            Expr::Size(id) => Expr::int(self.program.sizes[id]),
            Expr::Binary(op, left, right) => combine(*op, self.fold(left), self.fold(right)),
            Expr::Opaque(inner) => Expr::Opaque(boxed(inner)),
            Expr::Unary(op, inner) => Expr::Unary(*op, boxed(inner)),
            Expr::Convert(ty, inner) => Expr::Convert(*ty, boxed(inner)),
            Expr::Choose(parts) => Expr::Choose(Box::new(parts.each_ref().map(|part| self.fold(part)))),
            other => other.clone(),
        }
    }

    /// A loop bound plus a constant. The constant joins the term without a counter, since a
    /// non-rectangular nest allows only `a*outer + b`.
    pub(super) fn shifted_bound(&self, bound: &Expr, by: i64) -> Expr {
        let has_counter = |expr: &Expr| {
            let mut found = false;
            Part::Expr(expr).walk(&mut |part| {
                found |= part.var().is_some_and(|var| self.program.vars[&var].scope == Scope::Counter);
            });
            found
        };
        let ty = self.program.type_of(bound).unwrap_or(Scalar::I32);
        if let Some(value) = self.program.constant(bound).filter(|_| ty != Scalar::I32) {
            return Expr::Literal(ty, value.wrapping_add(by));
        }
        match self.fold(bound) {
            same if by == 0 => same,
            Expr::Convert(wide, narrow) if self.program.type_of(&narrow) == Some(Scalar::I32) => {
                Expr::Convert(wide, offset(*narrow, by).into())
            }
            Expr::Binary(BinaryOp::Add, left, right) if matches!(*right, Expr::Literal(wide, _) if wide != Scalar::I32) => {
                Expr::binary(BinaryOp::Add, *left, right.plus(by))
            }
            Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right)
                if has_counter(&left) != has_counter(&right) =>
            {
                match (has_counter(&left), op) {
                    (true, BinaryOp::Add) => Expr::binary(op, *left, offset(*right, by)),
                    (true, _) => Expr::binary(op, *left, offset(*right, -by)),
                    (false, _) => Expr::binary(op, offset(*left, by), *right),
                }
            }
            other => offset(other, by),
        }
    }
}
