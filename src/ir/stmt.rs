//! Statements.

use serde::{Deserialize, Serialize};

use super::{Combiner, Directive, Expr, Form, Hint, NodeId, Path, ProcId, Scalar, Spacing, VarId};

/// What [`StmtKind::ObserveQueue`] prints first.
pub(crate) const QUEUE_LABEL: &str = "default_async";

/// Statements in order.
pub type Block = Vec<Stmt>;

/// A statement with an id that survives edits.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stmt {
    /// Unique in its program.
    pub id: NodeId,
    /// What it does.
    pub kind: StmtKind,
    /// Another way to write it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub form: Option<Form>,
}

/// What a statement does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[allow(missing_docs, reason = "each variant's comment covers its fields")]
pub enum StmtKind {
    /// `target = value`: a scalar, a record without references, or in Fortran an array. A whole
    /// allocatable is already allocated with the right shape.
    Assign { target: Path, value: Expr },
    /// `target = target op value` on one element: the only way to use a reduction's copy.
    Accumulate { target: Path, combiner: Combiner, value: Expr },
    /// Gives element `k` of `target`, counted from 0 in storage order, the value
    /// `k % period` steps from `start` (its last bit for `Logical`; the real part for complex). Host code only.
    Fill {
        target: Path,
        start: i64,
        period: i64,
        #[serde(default, skip_serializing_if = "Spacing::is_unit")]
        spacing: Spacing,
    },
    /// Fortran's one-line `where (mask) target = value`.
    Where { mask: Expr, target: Path, value: Expr },
    /// A conditional.
    If { condition: Expr, then: Block, otherwise: Block },
    /// A counted loop.
    Loop(Loop),
    /// A directive with its body: exactly one loop if it takes one, and empty if it stands alone.
    Construct { directive: Directive, body: Block },
    /// An atomic construct, with clauses such as `seq_cst`.
    Atomic { operation: Atomic, hints: Vec<Hint> },
    /// A call; `result` receives a function's value.
    Call { procedure: ProcId, arguments: Vec<Argument>, result: Option<Path> },
    /// A Fortran `block` or C compound statement that declares `locals`.
    Scope { locals: Vec<VarId>, body: Block },
    /// Fortran's `associate`. The name has the selector's element type, in an assumed-shape array
    /// with lower bounds of 1 if the selector is a section; a whole array is written as one.
    Associate { name: VarId, selector: Path, body: Block },
    /// `allocate` or `malloc`; `bounds` is empty for rank 0.
    Allocate { target: Path, bounds: Vec<Bounds> },
    /// `deallocate` or `free`.
    Deallocate { target: Path },
    /// Points `pointer` at an object, array or section (in C, at its first element), or at nothing.
    Point { pointer: Path, target: Option<Path> },
    /// A run-time routine that manages device memory.
    Memory(DeviceMemory),
    /// Prints the path's label and a digest of its scalars on one line. Host code only.
    Observe { path: Path, digest: Digest },
    /// Prints `present:`, the path's label, and 1 or 0 for whether it is on the device.
    ObservePresence { path: Path },
    /// Prints `default_async` and what OpenACC's `acc_get_default_async` returns.
    ObserveQueue,
}

/// A loop whose counter goes from `first` as far as `last`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loop {
    /// A variable of scope [`Counter`](super::Scope::Counter), readable in the body only.
    pub counter: VarId,
    /// The first value, of the counter's type as `last` is.
    pub first: Expr,
    /// The inclusive limit.
    pub last: Expr,
    /// Not 0.
    pub step: i64,
    /// How it is written.
    pub form: LoopForm,
    /// What it repeats.
    pub body: Block,
}

/// How a loop is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LoopForm {
    /// `do`, or `for` with `<` or `>`.
    Plain,
    /// C's `for` with `<=` or `>=`.
    Inclusive,
    /// Fortran's `do concurrent`; never the loop of a directive.
    Concurrent,
}

/// The operation of an atomic construct on the scalar `x`; `v` is never the same storage.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[allow(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Atomic {
    /// `v = x`.
    Read { x: Path, v: Path },
    /// `x = value`.
    Write { x: Path, value: Expr },
    /// `x = x op value`. In C, `Min` and `Max` are OpenMP 5.1's `atomic compare`.
    Update { x: Path, combiner: Combiner, value: Expr },
    /// An update with `v = x` before or after it.
    Capture { x: Path, combiner: Combiner, value: Expr, v: Path, before: bool },
    /// `v = x`, then `x = value`.
    Swap { x: Path, value: Expr, v: Path },
    /// OpenMP 5.1's `atomic compare` on integers: `if (x == expected) x = value`.
    CompareSwap { x: Path, expected: Expr, value: Expr },
}

/// An actual argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Argument {
    /// A scalar value, for a dummy that is passed by value or is never written.
    Value(Expr),
    /// Storage. In C the dummy is a pointer, and gets the address of the first element.
    Place(Path),
    /// Nothing, for an optional dummy.
    Absent,
}

/// The bounds of one dimension in an allocation.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounds {
    /// The first subscript; always 0 in C.
    pub lower: i64,
    /// The number of elements.
    pub extent: Expr,
}

/// A routine on the current device's memory. `pointer` is a rank-1 pointer to scalars that holds a
/// device address; `host` is a contiguous array or section, which gives the length. In Fortran the
/// pointer gets the lower bound 1, and a host array must be a target.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[allow(missing_docs, reason = "each variant's comment covers its fields")]
pub enum DeviceMemory {
    /// `omp_target_alloc` or `acc_malloc`, for `count` elements.
    Allocate { pointer: VarId, count: Expr },
    /// `omp_target_free` or `acc_free`.
    Free { pointer: VarId },
    /// `omp_target_memcpy` or `acc_memcpy_to_device`.
    CopyIn { pointer: VarId, host: Path },
    /// `omp_target_memcpy` or `acc_memcpy_from_device`.
    CopyOut { pointer: VarId, host: Path },
    /// `omp_target_associate_ptr` or `acc_map_data`.
    Map { pointer: VarId, host: Path },
    /// `omp_target_disassociate_ptr` or `acc_unmap_data`.
    Unmap { host: Path },
    /// `omp_get_mapped_ptr` or `acc_deviceptr`.
    Locate { pointer: VarId, host: Path },
}

/// How an observation turns scalars into one 64-bit integer.
///
/// Each scalar counts as its value; a logical as 0 or 1, a character as its code, and a complex
/// number as its real part plus [`Digest::IMAGINARY_WEIGHT`] times its imaginary part. That must be
/// a whole number within 64 signed bits. A path without open dimensions prints the number itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Digest {
    /// From `h = 0`, in storage order: `h = (h * MULTIPLIER + number) rem MODULUS`, with the
    /// dividend's sign as `%` and `mod` give it.
    Checksum,
    /// The sum of the numbers, in 64 bits.
    Sum,
    /// The checksum of the numbers' remainders by `MODULUS`, where a real counts as the bits of a double, without
    /// the sign of a zero, and a `U64` may have all its bits. It takes any value, and a change of any one bit shows.
    Bits,
}

impl Digest {
    /// The checksum's multiplier.
    pub const MULTIPLIER: i64 = 31;
    /// The checksum's modulus.
    pub const MODULUS: i64 = 1_000_000_007;
    /// Keeps the parts of a complex number apart.
    pub const IMAGINARY_WEIGHT: i64 = 7;

    /// What it comes to for values of `ty`: a plain checksum sees every bit of all but reals and 64-bit integers.
    pub fn on(self, ty: Scalar) -> Self {
        let has_bits = ty.is_real() || matches!(ty, Scalar::I64 | Scalar::U64);
        if self == Self::Bits && !has_bits { Self::Checksum } else { self }
    }
}
