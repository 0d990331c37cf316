//! What a compiler works out by itself. It may reject a bad constant even in code that never runs.

use super::{Rule, arithmetic, core::Value};
use crate::ir::{BinaryOp, Scalar};

/// The value, if it is made of constants alone.
pub(super) fn known(value: &Value) -> Result<Option<i64>, Rule> {
    let with = |left: &Value, op, ty, right| {
        known(left)?.map(|left| arithmetic::binary(op, ty, left, right)).transpose()
    };
    match value {
        Value::Constant(constant) => Ok(Some(*constant)),
        Value::Unary(op, ty, operand) => {
            known(operand)?.map(|operand| arithmetic::unary(*op, *ty, operand)).transpose()
        }
        Value::Binary(op, ty, operands) => {
            known(&operands[1])?.map_or(Ok(None), |right| with(&operands[0], *op, *ty, right))
        }
        Value::Shifted(operand, shift) => with(operand, BinaryOp::Add, Scalar::I32, *shift),
        Value::Remainder(operand, divisor) => Ok(known(operand)?.map(|operand| operand % divisor)),
        Value::Convert { from, to, value } => {
            known(value)?.map(|value| arithmetic::convert(*from, *to, value)).transpose()
        }
        Value::Choose(parts) => {
            known(&parts[0])?.map_or(Ok(None), |yes| known(&parts[if yes != 0 { 1 } else { 2 }]))
        }
        _ => Ok(None),
    }
}

/// A divisor or a count of bits can be bad whatever the other operand is.
pub(super) fn check_right_operand(op: BinaryOp, ty: Scalar, right: &Value) -> Result<(), Rule> {
    use BinaryOp::{Div, Modulo, Rem, ShiftLeft, ShiftRight};
    Rule::Arithmetic.require(match op {
        Div | Rem | Modulo => known(right)? != Some(0),
        ShiftLeft | ShiftRight => known(right)?.is_none_or(|count| ty.shifts_by(count)),
        _ => true,
    })
}
