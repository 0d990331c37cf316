//! Exact arithmetic on stored values: every result must fit its type.

use super::Rule;
use crate::{
    ir::{BinaryOp, Combiner, Digest, Scalar, UnaryOp},
    resolve::core::TypedCombiner,
};

#[inline(always)]
fn fit(ty: Scalar, value: Option<i64>) -> Result<i64, Rule> {
    match value {
        Some(value) if ty.holds(value) => Ok(value),
        _ => Err(Rule::Overflow),
    }
}

pub(crate) fn unary(op: UnaryOp, ty: Scalar, operand: i64) -> Result<i64, Rule> {
    let (real, imaginary) = ty.decode(operand);
    Ok(match op {
        UnaryOp::Negate => ty.encode(-real, -imaginary),
        UnaryOp::Abs => real.abs(),
        UnaryOp::Not => real ^ 1,
        UnaryOp::Complement => fit(ty, Some(!real))?,
        UnaryOp::Conjugate => ty.encode(real, -imaginary),
        UnaryOp::Imaginary => imaginary,
    })
}

#[inline(always)]
pub(crate) fn binary(op: BinaryOp, ty: Scalar, left: i64, right: i64) -> Result<i64, Rule> {
    use BinaryOp::*;
    Ok(match op {
        Add | Sub | Mul if ty.is_complex() => return complex(op, ty, left, right),
        Add if ty == Scalar::U32 => (left as u32).wrapping_add(right as u32).into(),
        Sub if ty == Scalar::U32 => (left as u32).wrapping_sub(right as u32).into(),
        Mul if ty == Scalar::U32 => (left as u32).wrapping_mul(right as u32).into(),
        Add => fit(ty, left.checked_add(right))?,
        Sub => fit(ty, left.checked_sub(right))?,
        Mul => fit(ty, left.checked_mul(right))?,
        Div | Rem | Modulo if right == 0 => return Err(Rule::Arithmetic),
        Div => left / right,
        Rem => left % right,
        Modulo if left % right != 0 && (left < 0) != (right < 0) => left % right + right,
        Modulo => left % right,
        Min => left.min(right),
        Max => left.max(right),
        // These can give the one value below a symmetric range.
        BitAnd => fit(ty, Some(left & right))?,
        BitXor => fit(ty, Some(left ^ right))?,
        BitOr | Or => left | right,
        And => left & right,
        Neqv => left ^ right,
        ShiftLeft | ShiftRight => {
            let bits = i64::from(ty.limit().count_ones());
            Rule::Arithmetic.require(left >= 0 && (0..bits).contains(&right))?;
            if op == ShiftRight { left >> right } else { fit(ty, left.checked_mul(1 << right))? }
        }
        Equal | Eqv => (left == right).into(),
        NotEqual => (left != right).into(),
        Less => (left < right).into(),
        LessEqual => (left <= right).into(),
        Complex => {
            let result = op.result(ty).ok_or(Rule::Malformed)?;
            result.encode(fit(result, Some(left))?, fit(result, Some(right))?)
        }
    })
}

fn complex(op: BinaryOp, ty: Scalar, left: i64, right: i64) -> Result<i64, Rule> {
    let ((a, b), (c, d)) = (ty.decode(left), ty.decode(right));
    let (real, imaginary) = match op {
        BinaryOp::Add => (a + c, b + d),
        BinaryOp::Sub => (a - c, b - d),
        _ => {
            // Bounding the whole keeps every partial product exact, with or without FMA.
            fit(ty, (a.abs() + b.abs()).checked_mul(c.abs() + d.abs()))?;
            (a * c - b * d, a * d + b * c)
        }
    };
    Ok(ty.encode(fit(ty, Some(real))?, fit(ty, Some(imaginary))?))
}

#[inline]
pub(crate) fn convert(from: Scalar, to: Scalar, value: i64) -> Result<i64, Rule> {
    let (real, imaginary) = from.decode(value);
    let imaginary = if to.is_complex() { fit(to, Some(imaginary))? } else { 0 };
    Ok(to.encode(fit(to, Some(real))?, imaginary))
}

/// A bound on a value's contribution to any partial sum or product.
#[inline]
pub(crate) fn magnitude(ty: Scalar, value: i64) -> u64 {
    let (real, imaginary) = ty.decode(value);
    real.unsigned_abs() + imaginary.unsigned_abs()
}

/// A bound on every way of combining two sets of contributions, if the type can hold it.
#[inline]
pub(crate) fn any_order(
    TypedCombiner { combiner, ty }: TypedCombiner,
    left: u64,
    right: u64,
) -> Result<u64, Rule> {
    let bound = match combiner {
        Combiner::Add => left.saturating_add(right),
        Combiner::Mul => left.max(1).saturating_mul(right.max(1)),
        _ => return Ok(0),
    };
    Rule::Overflow.require(bound <= ty.limit() as u64).map(|()| bound)
}

/// Folds one more scalar into a digest.
#[inline]
pub(crate) fn digest(kind: Digest, so_far: i64, ty: Scalar, value: i64) -> Result<i64, Rule> {
    let (real, imaginary) = ty.decode(value);
    let number = real + Digest::IMAGINARY_WEIGHT * imaginary;
    match kind {
        Digest::Sum => so_far.checked_add(number),
        Digest::Checksum => (so_far * Digest::MULTIPLIER).checked_add(number).map(|h| h % Digest::MODULUS),
    }
    .ok_or(Rule::Overflow)
}
