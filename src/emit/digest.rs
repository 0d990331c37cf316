//! How values become the numbers that a program prints.

use super::printer::{Need, Printer};
use crate::ir::{BinaryOp, Digest, Expr, Language, Scalar, UnaryOp};

/// Reading another member of a union is how C shows a value's bits.
const BITS_MACRO: &str = "BITS(x) ((x) ? (union { double real; long bits; }){x}.bits : 0)";
/// C++ must copy them.
const BITS_FUNCTION: &str =
    "static long BITS(double x) { long bits = 0; if (x) memcpy(&bits, &x, sizeof x); return bits; }";

/// The integer that `value`, of type `ty`, counts as in a sum or checksum: an `I64` if `wide`, and else of
/// any type that can be added to one.
pub(super) fn digest_number(ty: Scalar, value: Expr, wide: bool) -> Expr {
    let widen = |value| Expr::Convert(Scalar::I64, Box::new(value));
    match ty {
        Scalar::C32 | Scalar::C64 => {
            let imaginary = widen(Expr::Unary(UnaryOp::Imaginary, Box::new(value.clone())));
            let weighted = Expr::binary(BinaryOp::Mul, Expr::int(Digest::IMAGINARY_WEIGHT), imaginary);
            Expr::binary(BinaryOp::Add, widen(value), weighted)
        }
        Scalar::Logical => {
            let bit = |bit| Expr::Literal(if wide { Scalar::I64 } else { Scalar::I32 }, bit);
            Expr::Choose(Box::new([value, bit(1), bit(0)]))
        }
        Scalar::Char => digest_number(Scalar::I32, Expr::Convert(Scalar::I32, Box::new(value)), wide),
        Scalar::I64 => value,
        _ if wide || ty.is_real() || ty == Scalar::U64 => widen(value),
        _ => value,
    }
}

/// The Fortran for what `value` counts as in [`Digest::Bits`].
pub(super) fn fortran_bits(ty: Scalar, value: &str) -> String {
    match ty {
        Scalar::F64 => format!("merge(transfer({value}, 0_8), 0_8, {value} /= 0)"),
        Scalar::F32 => format!("merge(transfer(real({value}, 8), 0_8), 0_8, {value} /= 0)"),
        _ => value.to_owned(),
    }
}

/// The Fortran for the checksum `total` after one more of those.
pub(super) fn fortran_bits_step(total: &str, bits: &str) -> String {
    format!(
        "{total} = mod({}*{total} + mod({bits}, {modulus}_8), {modulus}_8)",
        Digest::MULTIPLIER,
        modulus = Digest::MODULUS
    )
}

impl Printer<'_> {
    /// What `value`, a variable or element, counts as in [`Digest::Bits`].
    pub(super) fn bits(&self, ty: Scalar, value: &Expr) -> String {
        match (self.language(), self.expr(value)) {
            (Language::Fortran, value) => fortran_bits(ty, &value),
            (Language::C, value) if ty.is_real() => {
                if self.is_cxx {
                    self.need_all([Need::Header("string.h"), Need::Support(vec![BITS_FUNCTION.to_owned()])]);
                } else {
                    self.need(Need::Macro(BITS_MACRO.into()));
                }
                format!("BITS({value})")
            }
            (Language::C, value) => value,
        }
    }

    /// The assignment that folds `element` into the checksum in the scratch variable.
    pub(super) fn checksum_step(&self, digest: Digest, ty: Scalar, element: Expr) -> String {
        let total = self.name(self.scratch.digest);
        if digest.on(ty) == Digest::Bits {
            let (bits, modulus) = (self.bits(ty, &element), Digest::MODULUS);
            let in_c =
                format!("{total} = ({} * {total} + {bits} % {modulus}) % {modulus}", Digest::MULTIPLIER);
            return self.spell(fortran_bits_step(total, &bits), in_c);
        }
        let number = if ty.is_numeric() {
            digest_number(ty, element, false)
        } else {
            self.spell(digest_number(ty, element.clone(), false), element)
        };
        let scaled =
            Expr::binary(BinaryOp::Mul, Expr::int(Digest::MULTIPLIER), Expr::read(self.scratch.digest));
        let sum = Expr::binary(BinaryOp::Add, scaled, number);
        format!(
            "{total} = {}",
            self.expr(&Expr::binary(BinaryOp::Rem, sum, Expr::Literal(Scalar::I64, Digest::MODULUS)))
        )
    }
}
