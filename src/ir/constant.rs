//! Numeric constants, and the sequences of them that fill an array.

use serde::{Deserialize, Serialize};

use super::{Expr, Program, Scalar, StmtKind, Trait};

/// An exponent beyond this is large: the number is neither a fraction of everyday size nor a 32-bit integer.
const MODEST_EXPONENT: i32 = 32;

/// `units` times two to the power of `exponent`, which is 0 unless the type is real.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constant {
    /// Its type.
    pub ty: Scalar,
    /// As in [`Expr::Literal`].
    pub units: i64,
    /// The power of two.
    pub exponent: i32,
}

impl Constant {
    /// The constant that `expr` is.
    pub fn of(expr: &Expr) -> Option<Self> {
        match *expr {
            Expr::Literal(ty, units) => Some(Self { ty, units, exponent: 0 }),
            Expr::Scaled(ty, units, exponent) => Some(Self { ty, units, exponent }),
            _ => None,
        }
    }

    /// Whether it needs more bits than sizes and everyday constants do.
    pub fn is_wide(self) -> bool {
        let bits = if self.ty == Scalar::I32 { 24 } else { 15 };
        self.ty.integer(self.units).unsigned_abs() > 1 << bits
    }

    /// Whether it is at the top of an integer type's range, or at the bottom of a signed one's.
    pub fn is_extreme(self) -> bool {
        self.ty.is_integer() && self.ty.integer(self.units).abs() >= *self.ty.range().end()
    }

    /// The traits that it shows.
    pub fn traits(self) -> impl Iterator<Item = Trait> {
        let all = [
            (Trait::WideValue, self.is_wide()),
            (Trait::ExtremeValue, self.is_extreme()),
            (Trait::Fraction, self.exponent < 0),
            (Trait::LargeExponent, self.exponent.unsigned_abs() > MODEST_EXPONENT.unsigned_abs()),
        ];
        all.into_iter().filter_map(|(shown, holds)| holds.then_some(shown))
    }

    /// Its value as a real, rounded if the units are too many.
    pub(crate) fn real(self) -> f64 {
        self.units as f64 * 2_f64.powi(self.exponent)
    }
}

impl From<Constant> for Expr {
    fn from(Constant { ty, units, exponent }: Constant) -> Self {
        if exponent == 0 { Self::Literal(ty, units) } else { Self::Scaled(ty, units, exponent) }
    }
}

/// How a [fill](super::StmtKind::Fill) goes from one element to the next, and what its numbers count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spacing {
    /// The difference between neighbours.
    pub step: i64,
    /// As in [`Constant`].
    pub exponent: i32,
}

impl Spacing {
    /// One whole number after the other.
    pub const UNIT: Self = Self { step: 1, exponent: 0 };

    pub(crate) fn is_unit(&self) -> bool {
        *self == Self::UNIT
    }

    /// The value `phase` steps from `start`, if 64 bits hold it and the distance.
    pub fn at(self, ty: Scalar, start: i64, phase: i64) -> Option<Constant> {
        let units = match ty {
            Scalar::U64 => start.wrapping_add(self.step.wrapping_mul(phase)),
            _ => start.checked_add(self.step.checked_mul(phase).filter(|distance| *distance != i64::MIN)?)?,
        };
        Some(Constant {
            ty,
            units: if ty == Scalar::Logical { units & 1 } else { units },
            exponent: self.exponent,
        })
    }
}

impl Default for Spacing {
    fn default() -> Self {
        Self::UNIT
    }
}

impl Program {
    /// The first and last values in a period of a fill.
    pub(crate) fn fill_ends(&self, kind: &StmtKind) -> Option<[Constant; 2]> {
        let StmtKind::Fill { target, start, period, spacing } = kind else { return None };
        let ty = self.data_of(target)?.0.scalar()?;
        Some([spacing.at(ty, *start, 0)?, spacing.at(ty, *start, period.saturating_sub(1))?])
    }
}
