//! Types, shapes and storage kinds.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Dialect, Language, Model, RecordId, SizeId, VarId};

/// An intrinsic type. The parts of a complex value are always whole numbers.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::EnumIter,
)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names give class and width")]
pub enum Scalar {
    I8,
    I16,
    I32,
    I64,
    /// Unsigned types and `F16` exist in C only.
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
    /// A complex number of two `F32`.
    C32,
    /// A complex number of two `F64`.
    C64,
    /// 0 or 1.
    Logical,
    /// One letter or digit, held as its ASCII code; it is compared, copied and converted only.
    Char,
}

impl Scalar {
    /// Whether it is a signed or unsigned integer.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64) || self.is_unsigned()
    }

    /// Whether it is an unsigned integer.
    #[inline]
    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    /// Whether its arithmetic is modular. C computes with narrower unsigned types as `int`.
    #[inline]
    pub fn wraps(self) -> bool {
        matches!(self, Self::U32 | Self::U64)
    }

    /// Whether it is a real type.
    #[inline]
    pub fn is_real(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// Whether it is a complex type.
    #[inline]
    pub fn is_complex(self) -> bool {
        matches!(self, Self::C32 | Self::C64)
    }

    /// Whether it has `+`, `-` and `*`.
    pub fn is_numeric(self) -> bool {
        !matches!(self, Self::Logical | Self::Char)
    }

    /// Whether an atomic construct takes it. OpenACC promises native widths only.
    pub(crate) fn is_atomic_in(self, dialect: Dialect) -> bool {
        matches!(self, Self::I32 | Self::I64 | Self::U32 | Self::U64 | Self::F32 | Self::F64)
            || (self.is_integer() && dialect.model() == Model::OpenMp)
            || (self == Self::Logical && dialect.language() == Language::Fortran)
    }

    /// Whether Fortran lacks it.
    pub fn is_c_only(self) -> bool {
        self.is_unsigned() || self == Self::F16
    }

    /// The type of a complex number's parts; any other type is its own.
    pub fn part(self) -> Self {
        match self {
            Self::C32 => Self::F32,
            Self::C64 => Self::F64,
            other => other,
        }
    }

    /// The largest magnitude that a value, or a part of a complex value, may have.
    ///
    /// For reals it is the limit of the significand. `C64` stops early so that both parts fit 64 bits, and
    /// for `U64`, which holds any 64 bits, it is only the largest that can be given here.
    #[inline]
    pub fn limit(self) -> i64 {
        match self {
            Self::I8 | Self::Char => 127,
            Self::I16 => i16::MAX.into(),
            Self::I32 | Self::C64 => i32::MAX.into(),
            Self::I64 | Self::U64 => i64::MAX,
            Self::U8 => u8::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 => u32::MAX.into(),
            Self::F16 => 1 << 11,
            Self::F32 | Self::C32 => 1 << 24,
            Self::F64 => 1 << 53,
            Self::Logical => 1,
        }
    }

    /// Whether it can hold `value` exactly, as its real part if it is complex. Signed ranges are symmetric here, as
    /// in Fortran's model of integers.
    #[inline(always)]
    pub fn holds(self, value: i64) -> bool {
        match self {
            Self::Char => u8::try_from(value).is_ok_and(|code| code.is_ascii_alphanumeric()),
            Self::U64 => true,
            _ if self.is_unsigned() || self == Self::Logical => (0..=self.limit()).contains(&value),
            _ => value.unsigned_abs() <= self.limit() as u64,
        }
    }

    /// For a real type, the largest power of two that it holds.
    #[inline]
    pub fn largest_exponent(self) -> Option<u16> {
        match self {
            Self::F16 => Some(15),
            Self::F32 => Some(127),
            Self::F64 => Some(1023),
            _ => None,
        }
    }

    /// The values of an integer type in C.
    pub fn range(self) -> RangeInclusive<i128> {
        let limit = i128::from(self.limit());
        match self {
            Self::U64 => 0..=u64::MAX.into(),
            _ if self.is_unsigned() => 0..=limit,
            _ => -limit - 1..=limit,
        }
    }

    /// The number that a literal of this type stands for: for `U64`, its bits without a sign.
    #[inline]
    pub fn integer(self, literal: i64) -> i128 {
        if self == Self::U64 { (literal as u64).into() } else { literal.into() }
    }

    /// Whether an integer of this type may be shifted by `count` bits.
    pub(crate) fn shifts_by(self, count: i64) -> bool {
        (0..self.range().end().count_ones().into()).contains(&count)
    }
}

/// The type of a variable or member, with its shape and storage kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Type {
    /// An intrinsic type.
    Scalar(Scalar),
    /// A derived type or struct.
    Record(RecordId),
    /// An array held in place. Its element is never an array, and is a reference in C only.
    Array {
        /// The type of each element.
        element: Box<Type>,
        /// One to three dimensions.
        dims: Vec<Dim>,
    },
    /// A pointer or allocatable. Its target is never an array, and is a reference in C only.
    Reference {
        /// Which of the two it is.
        kind: Indirection,
        /// The type of each element reached through it.
        target: Box<Type>,
        /// 0 for one object, reached by [`Step::Deref`](super::Step); at most 1 in C.
        rank: u8,
    },
}

impl Type {
    /// The type below one level of array or reference; any other type is its own.
    pub fn element(&self) -> &Self {
        match self {
            Self::Array { element: inner, .. } | Self::Reference { target: inner, .. } => inner,
            other => other,
        }
    }

    /// The scalar or record below every level of array and reference.
    pub fn base(&self) -> &Self {
        match self {
            Self::Scalar(_) | Self::Record(_) => self,
            _ => self.element().base(),
        }
    }

    /// The number of subscripts that select from it.
    pub fn rank(&self) -> usize {
        match self {
            Self::Array { dims, .. } => dims.len(),
            Self::Reference { rank, .. } => usize::from(*rank),
            _ => 0,
        }
    }

    /// Whether it is an array that takes its extents from an actual argument or a selector.
    pub(crate) fn is_assumed_shape(&self) -> bool {
        matches!(self, Self::Array { dims, .. } if dims.iter().any(|dim| dim.extent == Extent::Assumed))
    }

    /// The intrinsic type, if it is one.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) => Some(*scalar),
            _ => None,
        }
    }

    /// Whether it is a pointer or allocatable, and which.
    pub fn indirection(&self) -> Option<Indirection> {
        match self {
            Self::Reference { kind, .. } => Some(*kind),
            _ => None,
        }
    }
}

/// How a reference holds its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Indirection {
    /// A Fortran allocatable, which owns its target.
    Allocatable,
    /// A pointer in either language. It starts undefined.
    Pointer,
}

/// One dimension of an array held in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dim {
    /// The first subscript; always 0 in C.
    pub lower: i64,
    /// The number of elements.
    pub extent: Extent,
}

/// Where a declared extent comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Extent {
    /// A constant.
    Size(SizeId),
    /// An `I32` variable, read when the scope is entered: automatic, variable-length and
    /// explicit-shape dummy arrays.
    Variable(VarId),
    /// The actual argument's: a Fortran assumed-shape dummy.
    Assumed,
}

/// A member of a record.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    /// Its name in the source.
    pub name: String,
    /// Its type; extents are constants.
    pub ty: Type,
}
