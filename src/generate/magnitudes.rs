//! How large the numbers of one case are.
//!
//! Every real of one type is a whole number of units, and the unit is a power of two that the case draws. So sums stay
//! exact as those of integers do, and all bounds are counted in units.

use std::collections::BTreeMap;

use strum::IntoEnumIterator;

use super::{choices::Choices, generator::Generator};
use crate::ir::{BinaryOp, Constant, Expr, Scalar, Spacing, Trait};

/// The bound of a type that a case keeps narrow.
const NARROW: i64 = 1000;
/// A product of several reals stays in range if their unit's exponent is within this.
const MILD_EXPONENT: i32 = 10;

#[derive(Clone, Copy)]
struct Magnitude {
    cap: i64,
    exponent: i32,
}

/// What a case has drawn for each type.
pub(super) struct Magnitudes(BTreeMap<Scalar, Magnitude>);

impl Magnitudes {
    pub(super) fn draw(choices: &mut Choices) -> Self {
        // Nearly every case is wide, since that costs a compiler nothing and shows what small values hide.
        let wide = choices.allows(Trait::WideValue) && choices.chance(92);
        let draw = |ty: Scalar| {
            let narrow = (ty.limit() / 4).clamp(1, NARROW);
            let cap = match choices.below(20) {
                _ if !wide || !ty.is_numeric() => narrow,
                0 => narrow,
                // The oracle follows the parts of a complex number through one operation only.
                _ if ty == Scalar::C32 => ty.limit() >> 8,
                1..=5 if !ty.is_complex() && choices.on(Trait::ExtremeValue) => ty.limit(),
                6..=10 => ty.limit() >> choices.between(2, (bits(ty.limit()) / 4).max(2)),
                _ => ty.limit() / 8,
            };
            (ty, Magnitude { cap: cap.max(narrow), exponent: draw_exponent(choices, ty) })
        };
        Self(Scalar::iter().map(draw).collect())
    }
}

fn draw_exponent(choices: &mut Choices, ty: Scalar) -> i32 {
    let (fraction, largest) = match ty {
        Scalar::F16 => (3, 0),
        Scalar::F32 => (24, 90),
        Scalar::F64 => (32, 900),
        _ => return 0,
    };
    let exponent = if !choices.wants(Trait::Fraction, 60) {
        0
    } else if largest > 0 && choices.wants(Trait::LargeExponent, 30) {
        choices.between(33, largest) * choices.among(&[1, -1])
    } else {
        let finest = choices.among(&[fraction.min(MILD_EXPONENT.into()), fraction]);
        -choices.between(1, finest)
    };
    exponent as i32
}

/// The number of bits that `magnitude` needs.
pub(super) fn bits(magnitude: i64) -> i64 {
    (i64::BITS - magnitude.leading_zeros()).into()
}

/// Whether a bound leaves room for more than everyday numbers.
pub(super) fn is_wide(most: i64) -> bool {
    most > NARROW
}

impl Generator<'_> {
    /// The bound on the values that statements store.
    pub(crate) fn cap(&self, ty: Scalar) -> i64 {
        self.magnitudes.0[&ty].cap
    }

    /// The exponent of the type's unit.
    pub(crate) fn exponent(&self, ty: Scalar) -> i32 {
        self.magnitudes.0[&ty].exponent
    }

    /// Whether reals of this type may be multiplied by each other.
    pub(super) fn multiplies(&self, ty: Scalar) -> bool {
        self.exponent(ty).abs() <= MILD_EXPONENT
    }

    /// That many units.
    pub(super) fn units(&self, ty: Scalar, units: i64) -> Expr {
        Constant { ty, units, exponent: self.exponent(ty) }.into()
    }

    /// A whole number of type `ty` as that many units.
    pub(super) fn as_units(&self, ty: Scalar, whole: Expr) -> Expr {
        rescaled(ty, whole, self.exponent(ty))
    }

    /// The number of units in a value of type `ty`.
    pub(super) fn as_whole(&self, ty: Scalar, units: Expr) -> Expr {
        rescaled(ty, units, -self.exponent(ty))
    }

    /// A number from 1 to `most`. Lengths of bits are alike in chance, and so are the edges where a carry or a
    /// narrower type goes wrong.
    pub(super) fn wide_magnitude(&mut self, most: i64) -> i64 {
        let choices = &mut self.choices;
        let power = 1 << choices.between(1, (bits(most) - 1).max(1));
        let magnitude = match choices.below(10) {
            0 => most,
            1 => power + choices.between(-1, 1),
            2 => (1 << choices.among(&[7, 8, 15, 16, 24, 31, 32, 53])) + choices.between(-1, 1),
            3 => choices.between(power / 2, power),
            _ => 0,
        };
        if (1..=most).contains(&magnitude) {
            magnitude
        } else {
            (choices.between(most / 2, most) | 1).min(most)
        }
    }

    /// A literal's number for a value of `ty` within `most`.
    pub(super) fn wide_number(&mut self, ty: Scalar, most: i64) -> i64 {
        let magnitude = self.wide_magnitude(most);
        match ty {
            Scalar::U64 if most == i64::MAX && self.choices.chance(60) => magnitude | i64::MIN,
            _ if ty.is_unsigned() || self.choices.chance(60) => magnitude,
            _ => -magnitude,
        }
    }

    /// The start and spacing of a fill with `period` values.
    pub(super) fn progression(&mut self, ty: Scalar, period: i64) -> (i64, Spacing) {
        let (cap, exponent) = (self.cap(ty), self.exponent(ty));
        let has_extremes = cap == ty.limit() && ty.is_integer();
        if !has_extremes && (!is_wide(cap) || self.choices.chance(10)) {
            let start = match ty {
                Scalar::Char => self.choices.among(b"aA") as i64 + self.choices.between(0, 26 - period),
                _ if ty.is_unsigned() || self.choices.chance(70) => {
                    self.choices.between(1, (cap.min(60) - period).max(2))
                }
                _ => self.choices.between(-period, 0),
            };
            return (start, Spacing { step: 1, exponent });
        }
        let (mut start, end) = (self.wide_number(ty, cap), self.wide_number(ty, cap));
        if has_extremes && self.choices.chance(60) {
            let least = (*ty.range().start()).max(if self.is_fortran() { (-cap).into() } else { i128::MIN });
            start = self.choices.among(&[least, *ty.range().end()]) as i64;
        }
        let distance = (ty.integer(end) - ty.integer(start)).clamp((-i64::MAX).into(), i64::MAX.into());
        let step = distance as i64 / (period - 1).max(1);
        // An odd step changes the last bit too.
        let step = if step % 2 == 0 { step - step.signum() } else { step };
        (start, Spacing { step: if period == 1 { 1 } else { step }, exponent })
    }
}

fn rescaled(ty: Scalar, value: Expr, exponent: i32) -> Expr {
    if exponent == 0 { value } else { Expr::binary(BinaryOp::Mul, value, Expr::Scaled(ty, 1, exponent)) }
}
