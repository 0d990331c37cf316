//! Exact arithmetic on stored values: every result must fit its type, unless that wraps.
//!
//! An integer is stored as itself, a `U64` as its bits, a real as the bits of a double without a negative zero, and a
//! complex number as a whole number in each half.

use super::{Rule, core::TypedCombiner, spread::Spread};
use crate::ir::{BinaryOp, Combiner, Constant, Digest, Scalar, UnaryOp};

/// A stored value, with what its computation may have passed through.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Computed {
    pub stored: i64,
    pub spread: Spread,
}

impl Computed {
    /// A value that was not computed from others.
    #[inline]
    pub(crate) fn plain(ty: Scalar, stored: i64) -> Self {
        let spread = if ty.is_real() {
            Spread::of_real(real(stored))
        } else {
            let (real, imaginary) = parts(ty, stored);
            Spread::whole(real.unsigned_abs() + imaginary.unsigned_abs())
        };
        Self { stored, spread }
    }

    /// A sum, difference, product or extreme of two reals. Inlined, its operands need no copies in memory.
    #[inline(always)]
    pub(crate) fn with_real(self, op: BinaryOp, ty: Scalar, other: Self) -> Result<Self, Rule> {
        let (left, right) = (real(self.stored), real(other.stored));
        let (value, spread) = match op {
            BinaryOp::Add => (left + right, self.spread.plus(other.spread, ty)?),
            BinaryOp::Sub => (left - right, self.spread.plus(other.spread, ty)?),
            BinaryOp::Mul => (left * right, self.spread.times(other.spread, ty)?),
            _ => return Ok(if (left < right) == (op == BinaryOp::Min) { self } else { other }),
        };
        Ok(Self { stored: stored_real(value), spread })
    }

    /// The combination of two sets of contributions, which must be the same in whatever order they are taken.
    #[inline]
    pub(crate) fn combined(
        self,
        TypedCombiner { combiner, ty }: TypedCombiner,
        other: Self,
    ) -> Result<Self, Rule> {
        let spread = match combiner {
            _ if ty.is_real() => return self.with_real(combiner.operator(), ty, other),
            Combiner::Add if !ty.wraps() => self.spread.plus(other.spread, ty)?,
            Combiner::Mul if !ty.wraps() => self.spread.times(other.spread, ty)?,
            _ => Spread::default(),
        };
        Ok(Self { stored: binary(combiner.operator(), ty, self.stored, other.stored)?, spread })
    }
}

#[inline]
pub(crate) fn real(stored: i64) -> f64 {
    f64::from_bits(stored as u64)
}

#[inline]
fn stored_real(value: f64) -> i64 {
    (value + 0.0).to_bits() as i64
}

/// The real and imaginary parts of a stored value that is not of a real type.
#[inline]
pub(crate) fn parts(ty: Scalar, stored: i64) -> (i64, i64) {
    if ty.is_complex() { (i64::from(stored as i32), stored >> 32) } else { (stored, 0) }
}

/// How far from zero any part of a value is, at most `i64::MAX`. For a real it is a stored real, and those order alike.
#[inline]
pub(crate) fn size(ty: Scalar, stored: i64) -> i64 {
    let (real, imaginary) = parts(ty, stored);
    match ty {
        _ if ty.is_real() => stored & i64::MAX,
        Scalar::U64 if stored < 0 => i64::MAX,
        _ => real.saturating_abs().max(imaginary.abs()),
    }
}

#[inline]
fn stored_complex(ty: Scalar, real: i64, imaginary: i64) -> Result<i64, Rule> {
    Ok(fit(ty, Some(imaginary))? << 32 | fit(ty, Some(real))? & 0xffff_ffff)
}

/// No computation may give the one value below a symmetric range, which Fortran lacks.
#[inline(always)]
fn fit(ty: Scalar, value: Option<i64>) -> Result<i64, Rule> {
    match value {
        Some(value) if ty.holds(value) => Ok(value),
        _ => Err(Rule::Overflow),
    }
}

fn exact_real(ty: Scalar, value: f64) -> Result<i64, Rule> {
    Spread::of_real(value).within(ty).map(|_| stored_real(value))
}

/// A constant as it is stored. With `has_least`, as in C, a signed type has one more negative value.
#[inline]
pub(crate) fn constant(constant: Constant, has_least: bool) -> Result<i64, Rule> {
    let Constant { ty, units, exponent } = constant;
    Rule::Malformed.require(exponent == 0 || (ty.is_real() && exponent.unsigned_abs() < 1000))?;
    if has_least && ty.is_integer() && ty.integer(units) == *ty.range().start() {
        return Ok(units);
    }
    fit(ty, Some(units))?;
    match ty {
        _ if ty.is_real() => exact_real(ty, constant.real()),
        _ if ty.is_complex() => stored_complex(ty, units, 0),
        _ => Ok(units),
    }
}

pub(crate) fn unary(op: UnaryOp, ty: Scalar, operand: i64) -> Result<i64, Rule> {
    let (whole, imaginary) = parts(ty, operand);
    match op {
        UnaryOp::Negate if ty.is_real() => Ok(stored_real(-real(operand))),
        UnaryOp::Abs if ty.is_real() => Ok(stored_real(real(operand).abs())),
        UnaryOp::Negate if ty.is_complex() => stored_complex(ty, -whole, -imaginary),
        UnaryOp::Negate => fit(ty, whole.checked_neg()),
        UnaryOp::Abs => fit(ty, whole.checked_abs()),
        UnaryOp::Not => Ok(whole ^ 1),
        UnaryOp::Complement => fit(ty, Some(!whole)),
        UnaryOp::Conjugate => stored_complex(ty, whole, -imaginary),
        UnaryOp::Imaginary => Ok(stored_real(imaginary as f64)),
    }
}

#[inline(always)]
pub(crate) fn binary(op: BinaryOp, ty: Scalar, left: i64, right: i64) -> Result<i64, Rule> {
    use BinaryOp::*;
    Ok(match op {
        _ if ty.is_real() => return on_reals(op, ty, left, right),
        Equal | Eqv => (left == right).into(),
        NotEqual => (left != right).into(),
        _ if ty.is_complex() => return on_complex(op, ty, left, right),
        _ if ty.wraps() => return on_unsigned(op, ty, left as u64, right as u64),
        Add => fit(ty, left.checked_add(right))?,
        Sub => fit(ty, left.checked_sub(right))?,
        Mul => fit(ty, left.checked_mul(right))?,
        Div | Rem | Modulo if right == 0 => return Err(Rule::Arithmetic),
        Div | Rem | Modulo if right == -1 && !ty.holds(left) => return Err(Rule::Overflow),
        Div => left / right,
        Rem => left % right,
        Modulo if left % right != 0 && (left < 0) != (right < 0) => left % right + right,
        Modulo => left % right,
        Min => left.min(right),
        Max => left.max(right),
        BitAnd => fit(ty, Some(left & right))?,
        BitXor => fit(ty, Some(left ^ right))?,
        BitOr | Or => left | right,
        And => left & right,
        Neqv => left ^ right,
        ShiftLeft | ShiftRight => {
            Rule::Arithmetic.require(left >= 0 && ty.shifts_by(right))?;
            if op == ShiftRight { left >> right } else { fit(ty, left.checked_mul(1 << right))? }
        }
        Less => (left < right).into(),
        LessEqual => (left <= right).into(),
        Complex => return Err(Rule::Malformed),
    })
}

fn on_unsigned(op: BinaryOp, ty: Scalar, left: u64, right: u64) -> Result<i64, Rule> {
    use BinaryOp::*;
    let result = match op {
        Add => left.wrapping_add(right),
        Sub => left.wrapping_sub(right),
        Mul => left.wrapping_mul(right),
        Div => left.checked_div(right).ok_or(Rule::Arithmetic)?,
        Rem => left.checked_rem(right).ok_or(Rule::Arithmetic)?,
        Min => left.min(right),
        Max => left.max(right),
        BitAnd => left & right,
        BitOr => left | right,
        BitXor => left ^ right,
        ShiftLeft | ShiftRight if !ty.shifts_by(right as i64) => return Err(Rule::Arithmetic),
        ShiftLeft => left << right,
        ShiftRight => left >> right,
        Less => (left < right).into(),
        LessEqual => (left <= right).into(),
        _ => return Err(Rule::Malformed),
    };
    Ok((result & *ty.range().end() as u64) as i64)
}

fn on_reals(op: BinaryOp, ty: Scalar, left: i64, right: i64) -> Result<i64, Rule> {
    Ok(match op {
        BinaryOp::Equal => (left == right).into(),
        BinaryOp::NotEqual => (left != right).into(),
        BinaryOp::Less => (real(left) < real(right)).into(),
        BinaryOp::LessEqual => (real(left) <= real(right)).into(),
        BinaryOp::Complex => {
            stored_complex(op.result(ty).ok_or(Rule::Malformed)?, whole(left)?, whole(right)?)?
        }
        _ => Computed::plain(ty, left).with_real(op, ty, Computed::plain(ty, right))?.stored,
    })
}

/// A stored real that must be a whole number within 64 bits.
fn whole(stored: i64) -> Result<i64, Rule> {
    let value = real(stored);
    Rule::Overflow.require(value.fract() == 0.0 && value.abs() < i64::MAX as f64).map(|()| value as i64)
}

fn on_complex(op: BinaryOp, ty: Scalar, left: i64, right: i64) -> Result<i64, Rule> {
    let ((a, b), (c, d)) = (parts(ty, left), parts(ty, right));
    match op {
        BinaryOp::Add => stored_complex(ty, a + c, b + d),
        BinaryOp::Sub => stored_complex(ty, a - c, b - d),
        _ => {
            // Bounding the whole keeps every partial product exact, with or without FMA.
            fit(ty, (a.abs() + b.abs()).checked_mul(c.abs() + d.abs()))?;
            stored_complex(ty, a * c - b * d, a * d + b * c)
        }
    }
}

/// The whole part of a real, if 64 bits hold its magnitude. A cast to 128 bits would call a library routine.
fn truncated(value: f64) -> Result<i128, Rule> {
    Rule::Overflow.require(value.abs() < u64::MAX as f64)?;
    let magnitude = i128::from(value.abs() as u64);
    Ok(if value < 0.0 { -magnitude } else { magnitude })
}

/// A conversion to a real type, which must be exact.
#[inline(always)]
pub(crate) fn convert_to_real(from: Scalar, to: Scalar, stored: i64) -> Result<Computed, Rule> {
    let value = if from.is_real() {
        real(stored)
    } else {
        let number = from.integer(parts(from, stored).0);
        let magnitude = number.unsigned_abs() as u64;
        let zeros = magnitude.leading_zeros() + magnitude.trailing_zeros();
        Rule::Overflow.require(zeros >= u64::BITS - f64::MANTISSA_DIGITS)?;
        if number < 0 { -(magnitude as f64) } else { magnitude as f64 }
    };
    Ok(Computed { stored: stored_real(value), spread: Spread::of_real(value).within(to)? })
}

#[inline]
pub(crate) fn convert(from: Scalar, to: Scalar, stored: i64) -> Result<i64, Rule> {
    let (number, imaginary) = match parts(from, stored) {
        _ if to.is_real() => return Ok(convert_to_real(from, to, stored)?.stored),
        _ if from.is_real() && to.is_complex() => (whole(stored)?.into(), 0),
        _ if from.is_real() => (truncated(real(stored))?, 0),
        (number, imaginary) => (from.integer(number), imaginary),
    };
    let narrow = i64::try_from(number).ok();
    match to {
        _ if to.is_unsigned() && from.is_integer() => Ok((number & to.range().end()) as i64),
        Scalar::U64 => u64::try_from(number).map(|bits| bits as i64).map_err(|_| Rule::Overflow),
        _ if to.is_complex() => stored_complex(to, fit(to, narrow)?, imaginary),
        _ => fit(to, narrow),
    }
}

/// What a value counts as in a digest.
#[inline]
pub(crate) fn digest_number(kind: Digest, ty: Scalar, stored: i64) -> Result<i128, Rule> {
    let (number, imaginary) = parts(ty, stored);
    match kind {
        Digest::Bits => Ok(ty.integer(stored)),
        _ if ty.is_real() => whole(stored).map(i128::from),
        _ if ty == Scalar::U64 && stored < 0 => Err(Rule::Overflow),
        _ => Ok((number + Digest::IMAGINARY_WEIGHT * imaginary).into()),
    }
}

/// Folds one more number into a digest.
#[inline]
pub(crate) fn digest(kind: Digest, so_far: i64, number: i128) -> Result<i64, Rule> {
    let term = match (kind, i64::try_from(number)) {
        (Digest::Bits, Ok(number)) => number % Digest::MODULUS,
        (Digest::Bits, Err(_)) => (number % i128::from(Digest::MODULUS)) as i64,
        (_, number) => number.map_err(|_| Rule::Overflow)?,
    };
    match kind {
        Digest::Sum => so_far.checked_add(term),
        _ => (so_far * Digest::MULTIPLIER)
            .checked_add(term)
            .filter(|h| *h != i64::MIN)
            .map(|h| h % Digest::MODULUS),
    }
    .ok_or(Rule::Overflow)
}
