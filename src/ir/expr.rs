//! Expressions and the paths that name storage.

use serde::{Deserialize, Serialize};

use super::{RecordId, Scalar, SizeId, VarId};

/// A variable or a part of one. Every operand and clause item is a path.
///
/// At most one step leaves dimensions open (a section, or a whole array at the end), and no
/// reference is followed after it. A path that ends at a Fortran reference stands for its target,
/// except where a pointer is set, allocated, attached or detached. One that ends at a C pointer
/// stands for the pointer itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Path {
    /// The variable that it starts from.
    pub var: VarId,
    /// The way from there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
}

impl Path {
    /// This path with one more step.
    pub fn then(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    /// The path made of the first `steps` steps.
    pub fn prefix(&self, steps: usize) -> Self {
        Self { var: self.var, steps: self.steps[..steps].to_vec() }
    }
}

impl From<VarId> for Path {
    fn from(var: VarId) -> Self {
        Self { var, steps: Vec::new() }
    }
}

/// One step of a path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// A record's member, by position.
    Member(usize),
    /// An element or section of an array, or of the target of a reference with that rank.
    Select(Vec<Subscript>),
    /// The target of a reference of rank 0. As a C clause item it is written `p[0:1]`.
    Deref,
}

/// One subscript.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Subscript {
    /// One position.
    At(Expr),
    /// `count` positions from `first`, `stride` apart.
    Range {
        /// The first position.
        first: Expr,
        /// How many positions.
        count: Expr,
        /// Positive.
        stride: i64,
        /// An `I32` variable that holds the stride, and is written in its place.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        stride_in: Option<VarId>,
    },
    /// The whole dimension. A C pointer has no extent, so never takes it.
    All,
}

impl Subscript {
    /// `count` positions from `first`, a constant `stride` apart.
    pub fn range(first: Expr, count: Expr, stride: i64) -> Self {
        Self::Range { first, count, stride, stride_in: None }
    }
}

/// An expression without side effects. Operands of a binary operator have one type, and no
/// conversion is implicit. In Fortran it is elemental when it reads a path with open dimensions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Expr {
    /// A whole number; a complex one has no imaginary part, and a `U64` is given by its bits.
    Literal(Scalar, i64),
    /// A real constant: a whole number times a power of two.
    Scaled(Scalar, i64, i32),
    /// One of the program's sizes, an `I32` constant.
    Size(SizeId),
    /// An `I32` value that the compiler cannot see through; host code only.
    Opaque(Box<Expr>),
    /// The value at a path.
    Read(Path),
    /// A unary operation.
    Unary(UnaryOp, Box<Expr>),
    /// A binary operation.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// A conversion. It keeps the value, except that it takes a complex number's real part, truncates a
    /// real to an integer, and wraps an integer to an unsigned one.
    /// `Logical` is never converted; `Char` only to and from `I32`.
    Convert(Scalar, Box<Expr>),
    /// Condition, value if true, value if false. All three must be safe to evaluate.
    Choose(Box<[Expr; 3]>),
    /// A bound of a whole Fortran array, in a dimension counted from 0.
    Inquire(Inquiry, Path, usize),
    /// Whether an optional dummy is present.
    Present(VarId),
    /// Fortran's `sum` of an elemental expression.
    Sum(Box<Expr>),
    /// Fortran's `matmul` of a matrix by a matrix or vector.
    MatMul(Box<[Path; 2]>),
    /// A Fortran array constructor of scalars.
    ArrayLiteral(Vec<Expr>),
    /// A structure constructor or compound literal, for a record of scalars; only as the whole
    /// right side of an assignment.
    RecordLiteral(RecordId, Vec<Expr>),
}

impl Expr {
    /// An `I32` constant.
    pub fn int(value: i64) -> Self {
        Self::Literal(Scalar::I32, value)
    }

    /// The value of a variable or path.
    pub fn read(path: impl Into<Path>) -> Self {
        Self::Read(path.into())
    }

    /// `left op right`.
    pub fn binary(op: BinaryOp, left: Self, right: Self) -> Self {
        Self::Binary(op, Box::new(left), Box::new(right))
    }

    /// This `I32` expression plus a constant, with constants merged.
    pub fn plus(self, constant: i64) -> Self {
        match self {
            Self::Literal(ty, value) => Self::Literal(ty, value.wrapping_add(constant)),
            Self::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right)
                if matches!(*right, Self::Literal(Scalar::I32, _)) =>
            {
                let Self::Literal(_, value) = *right else { unreachable!("checked by the guard") };
                left.offset(constant + if op == BinaryOp::Add { value } else { -value })
            }
            other => other.offset(constant),
        }
    }

    fn offset(self, constant: i64) -> Self {
        match constant {
            0 => self,
            1.. => Self::binary(BinaryOp::Add, self, Self::int(constant)),
            _ => Self::binary(BinaryOp::Sub, self, Self::int(-constant)),
        }
    }
}

/// What [`Expr::Inquire`] asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Inquiry {
    /// `size`.
    Extent,
    /// `lbound`.
    Lower,
    /// `ubound`.
    Upper,
}

/// An operator with one operand.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::EnumIter,
)]
#[serde(rename_all = "kebab-case")]
pub enum UnaryOp {
    /// Negation of a signed number.
    Negate,
    /// Magnitude of a signed integer or real.
    Abs,
    /// Logical negation.
    Not,
    /// Bitwise complement of a signed integer.
    Complement,
    /// Complex conjugate.
    Conjugate,
    /// Imaginary part, of the part type.
    Imaginary,
}

/// An operator with two operands of one type.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::EnumIter,
)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "most names say it all")]
pub enum BinaryOp {
    /// `Add`, `Sub`, `Mul` and `ShiftLeft` wrap for `U32` and `U64`; elsewhere the result must fit.
    Add,
    Sub,
    Mul,
    /// Integer division, truncating.
    Div,
    /// Integer remainder with the dividend's sign: `%` and `mod`.
    Rem,
    /// Integer remainder with the divisor's sign: Fortran's `modulo`.
    Modulo,
    Min,
    Max,
    BitAnd,
    BitOr,
    BitXor,
    /// Shifts take a value that is not negative.
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    /// Logical operators may evaluate both operands.
    And,
    Or,
    Eqv,
    Neqv,
    /// A complex number from two `F32` or two `F64`.
    Complex,
}

impl BinaryOp {
    /// Its result on whole numbers, if it is arithmetic and that fits 64 bits.
    pub(crate) fn on_integers(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Sub => left.checked_sub(right),
            Self::Mul => left.checked_mul(right),
            Self::Div => left.checked_div(right),
            Self::Rem => left.checked_rem(right),
            Self::Min => Some(left.min(right)),
            Self::Max => Some(left.max(right)),
            _ => None,
        }
    }

    /// The result's type for operands of type `ty`, if the operator takes them.
    pub fn result(self, ty: Scalar) -> Option<Scalar> {
        let ordered = ty.is_integer() || ty.is_real();
        match self {
            Self::Add | Self::Sub | Self::Mul => ty.is_numeric().then_some(ty),
            Self::Min | Self::Max => ordered.then_some(ty),
            Self::Div
            | Self::Rem
            | Self::Modulo
            | Self::BitAnd
            | Self::BitOr
            | Self::BitXor
            | Self::ShiftLeft
            | Self::ShiftRight => ty.is_integer().then_some(ty),
            Self::Equal | Self::NotEqual => (ty != Scalar::Logical).then_some(Scalar::Logical),
            Self::Less | Self::LessEqual => (ordered || ty == Scalar::Char).then_some(Scalar::Logical),
            Self::And | Self::Or | Self::Eqv | Self::Neqv => (ty == Scalar::Logical).then_some(ty),
            Self::Complex => match ty {
                Scalar::F32 => Some(Scalar::C32),
                Scalar::F64 => Some(Scalar::C64),
                _ => None,
            },
        }
    }
}

impl UnaryOp {
    /// The result's type for an operand of type `ty`, if the operator takes it.
    pub fn result(self, ty: Scalar) -> Option<Scalar> {
        let signed = ty.is_numeric() && !ty.is_unsigned();
        match self {
            Self::Negate => signed.then_some(ty),
            Self::Abs => (signed && !ty.is_complex()).then_some(ty),
            Self::Not => (ty == Scalar::Logical).then_some(ty),
            Self::Complement => (signed && ty.is_integer()).then_some(ty),
            Self::Conjugate => ty.is_complex().then_some(ty),
            Self::Imaginary => ty.is_complex().then_some(ty.part()),
        }
    }
}

/// An associative and commutative operator: what reductions and atomic updates combine with.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::EnumIter,
)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each is the binary operator of the same name")]
pub enum Combiner {
    Add,
    Mul,
    Min,
    Max,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
    /// `Eqv` and `Neqv` reduce in Fortran only.
    Eqv,
    Neqv,
}

impl Combiner {
    /// The operator that it applies.
    pub fn operator(self) -> BinaryOp {
        match self {
            Self::Add => BinaryOp::Add,
            Self::Mul => BinaryOp::Mul,
            Self::Min => BinaryOp::Min,
            Self::Max => BinaryOp::Max,
            Self::BitAnd => BinaryOp::BitAnd,
            Self::BitOr => BinaryOp::BitOr,
            Self::BitXor => BinaryOp::BitXor,
            Self::And => BinaryOp::And,
            Self::Or => BinaryOp::Or,
            Self::Eqv => BinaryOp::Eqv,
            Self::Neqv => BinaryOp::Neqv,
        }
    }
}
