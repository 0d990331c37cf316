//! Mathematical functions, where the result is the same on every conforming library.
//!
//! No standard bounds the error of `exp`, `log`, `pow`, `cbrt`, `hypot` or the trigonometric functions, so those are left out.
//! The oracle's reals are finite and never subnormal, and no output shows the sign of a zero.

mod copysign;
mod fabs;
mod floor;
mod fma;
mod fmin;
mod fmod;
mod fraction;
mod ldexp;
mod reals;
mod round;
mod sqrt;
mod trunc;

use super::recipe::FormRecipe;

pub(super) const FORMS: &[&FormRecipe] = &[
    &fabs::FORM,
    &copysign::FORM,
    &fmin::FORM,
    &fma::FORM,
    &trunc::FORM,
    &floor::FORM,
    &round::FORM,
    &fmod::FORM,
    &ldexp::FORM,
    &fraction::FORM,
    &sqrt::FORM,
];
