//! The proof that a result is the same in any order of operations.
//!
//! A compiler may reassociate sums and products, distribute one over the other and fuse them. Whatever it does, each
//! partial result is a multiple of the finest bit among the operands, and no larger than the result with every sign
//! made positive. If the type has a bit for each place between the two, nothing is ever rounded.

use super::Rule;
use crate::ir::Scalar;

/// Every partial result is a multiple of `2^exponent`, and at most `units` of those.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Spread {
    units: u64,
    exponent: i16,
    /// No product of some of the factors passes `2^above`, or has a bit below `2^-below`.
    above: u16,
    below: u16,
}

impl Spread {
    /// That of a whole number which stays one.
    #[inline]
    pub(crate) fn whole(units: u64) -> Self {
        Self { units, ..Self::default() }
    }

    /// That of a real number by itself.
    #[inline]
    pub(crate) fn of_real(value: f64) -> Self {
        if value == 0.0 {
            return Self::default();
        }
        let bits = value.to_bits();
        let significand = bits & ((1 << 52) - 1) | 1 << 52;
        let zeros = significand.trailing_zeros();
        let exponent = (bits >> 52 & 0x7ff) as i16 - 1075 + zeros as i16;
        Self { units: significand >> zeros, exponent, above: 0, below: 0 }.reaching()
    }

    /// With `above` and `below` covering the value itself.
    #[inline]
    fn reaching(self) -> Self {
        if self.units == 0 {
            return self;
        }
        let top = self.exponent + (u64::BITS - (self.units - 1).leading_zeros()) as i16;
        Self {
            above: self.above.max(top.max(0) as u16),
            below: self.below.max((-self.exponent).max(0) as u16),
            ..self
        }
    }

    #[inline]
    pub(crate) fn plus(self, other: Self, ty: Scalar) -> Result<Self, Rule> {
        let exponent = match (self.units, other.units) {
            (0, _) => other.exponent,
            (_, 0) => self.exponent,
            _ => self.exponent.min(other.exponent),
        };
        let aligned = |part: Self| u128::from(part.units) << (part.exponent - exponent).clamp(0, 63);
        let units = u64::try_from(aligned(self) + aligned(other)).map_err(|_| Rule::Overflow)?;
        Self { units, exponent, above: self.above.max(other.above), below: self.below.max(other.below) }
            .within(ty)
    }

    #[inline]
    pub(crate) fn times(self, other: Self, ty: Scalar) -> Result<Self, Rule> {
        // A zero undoes any rounding among the other factors, but not an integer's overflow.
        let factor = |part: Self| if ty.is_real() { part.units } else { part.units.max(1) };
        let units = factor(self).checked_mul(factor(other)).ok_or(Rule::Overflow)?;
        let exponent = if units == 0 { 0 } else { self.exponent + other.exponent };
        Self { units, exponent, above: self.above + other.above, below: self.below + other.below }.within(ty)
    }

    /// Itself, if `ty` holds all that it allows. Subnormal numbers are out, since devices flush them to zero.
    #[inline]
    pub(crate) fn within(self, ty: Scalar) -> Result<Self, Rule> {
        Rule::Overflow.require(self.units <= ty.limit() as u64)?;
        let Some(largest_exponent) = ty.largest_exponent() else { return Ok(self) };
        let all = self.reaching();
        Rule::Overflow.require(all.above <= largest_exponent && all.below < largest_exponent).map(|()| all)
    }
}
