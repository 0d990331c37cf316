//! The small language that both models are lowered to, and that the oracle executes.
//!
//! Every implicit attribute is explicit here, calls are inlined, and host constructs with a body
//! are flat pairs of operations, so that a generator can stop between them.

use std::rc::Rc;

use crate::ir::{BinaryOp, Combiner, Digest, Indirection, Inquiry, NodeId, Scalar, Spacing, UnaryOp, VarId};

/// The highest rank of an array.
pub(crate) const MAX_RANK: usize = 3;

/// Holds a loop counter, or a position in an array expression.
pub(crate) type Register = usize;

/// Registers below this one hold positions; the counter `v` lives at this plus `v`.
pub(crate) const FIRST_COUNTER: Register = 4 * MAX_RANK;

/// Operations in order.
pub(crate) type Code = Vec<Instruction>;

/// An operation and the statement that it came from.
#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub node: NodeId,
    pub op: Op,
}

#[derive(Clone, Debug)]
pub(crate) enum Op {
    /// Evaluates every value, then stores each.
    Store(Vec<(Lvalue, Value)>),
    Accumulate(Lvalue, TypedCombiner, Value),
    /// An array assignment: all values are computed before any is stored.
    Elementwise {
        target: Lvalue,
        operands: Vec<Extents>,
        mask: Option<Value>,
        value: Value,
    },
    Fill {
        target: Lvalue,
        ty: Scalar,
        start: i64,
        period: i64,
        spacing: Spacing,
    },
    CopyRecord {
        target: Lvalue,
        source: Lvalue,
        cells: usize,
    },
    /// Evaluates a clause's argument, which must be at least the bound.
    AtLeast(Value, i64),
    /// Names storage without using its value.
    Mention(Lvalue),
    If(Value, Code, Code),
    Loop(Range, Code),
    Atomic(AtomicAccess),
    /// Every member of a new team runs the body.
    Fork {
        team: Team,
        privates: Vec<Private>,
        body: Code,
    },
    Share(Workshare),
    Barrier,
    Critical(Code),
    /// A store that the iterations of the innermost loop make in their order.
    Ordered(Lvalue, Value),
    /// Binds variables until the matching `Leave`. `reaches` are the outer variables that a
    /// Fortran procedure names, which its arguments may not alias.
    Bind {
        bindings: Vec<Binding>,
        reaches: Option<Vec<VarId>>,
    },
    /// Ends the latest `Bind`, then stores a function's result.
    Leave(Option<(Lvalue, Value)>),
    /// `mirrored` is OpenACC's `declare create` on an allocatable.
    Allocate {
        pointer: Lvalue,
        bounds: Vec<(i64, Value)>,
        layout: Rc<Layout>,
        mirrored: bool,
    },
    Deallocate {
        pointer: Lvalue,
        mirrored: bool,
    },
    Point(Lvalue, Option<Pointee>),
    Observe {
        label: String,
        data: Lvalue,
        ty: Scalar,
        digest: Digest,
    },
    ObservePresence {
        label: String,
        item: DataItem,
    },
    ObserveQueue,
    Memory(MemoryRoutine),
    /// Enters a data region, which the matching `Release` leaves.
    Hold {
        condition: Option<Value>,
        items: Vec<DataItem>,
    },
    Release,
    Enter(Vec<DataItem>),
    Exit(Vec<DataItem>),
    Update {
        items: Vec<DataItem>,
        absent_ok: bool,
    },
    Region(Box<Region>),
    /// Work for the host's own threads or lanes.
    HostRegion(Code),
    /// Starts work that is ordered by the `TaskOrder` and ends at `EndTask`.
    BeginTask(TaskOrder),
    EndTask,
    /// A host team starts or ends; its tasks are no siblings of earlier ones.
    HostTeam {
        starts: bool,
    },
    Init,
    Shutdown,
    SetDevice,
    SetQueue(Value),
}

/// A scalar computation. The oracle spends most of its time on these, so the tag is a plain byte.
#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Value {
    Constant(i64),
    Register(Register),
    Load(Lvalue),
    /// The type is the operand's.
    Unary(UnaryOp, Scalar, Box<Value>),
    Binary(BinaryOp, Scalar, Box<[Value; 2]>),
    /// An `I32` plus a constant. Subscripts are mostly made of this and the next.
    Shifted(Box<Value>, i64),
    /// The remainder after division by a positive constant.
    Remainder(Box<Value>, i64),
    Convert {
        from: Scalar,
        to: Scalar,
        value: Box<Value>,
    },
    /// Marks a whole expression as real, for what stores it.
    Real(Scalar, Box<Value>),
    Choose(Box<[Value; 3]>),
    Inquire(Inquiry, Lvalue, usize),
    Present(VarId),
    /// Adds the value over every position of the operands, held from the register on.
    Sum {
        ty: Scalar,
        position: Register,
        operands: Vec<Extents>,
        value: Box<Value>,
    },
    /// The element of a matrix product at a position.
    Product {
        ty: Scalar,
        position: Register,
        factors: Box<[Lvalue; 2]>,
    },
    /// The value at a position.
    Nth(Register, Vec<Value>),
}

/// The shape of one operand of an array expression.
#[derive(Clone, Debug)]
pub(crate) enum Extents {
    Of(Lvalue),
    Vector(usize),
    Product(Box<[Lvalue; 2]>),
}

/// The way to some storage.
#[derive(Clone, Debug)]
pub(crate) struct Lvalue {
    pub var: VarId,
    pub moves: Vec<Move>,
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Move {
    /// To a member.
    Offset(i32),
    /// Sees the member reached as an array.
    Shape(Vec<DimLayout>),
    /// To an element of a member array, keeping the dimensions that are open.
    Within(Vec<(DimLayout, Value)>),
    /// To the target of the reference reached.
    Follow,
    Index(Vec<Value>),
    Section(Vec<Selector>),
    /// To the element at the position held from this register on.
    Position(Register),
}

#[derive(Clone, Debug)]
pub(crate) enum Selector {
    At(Value),
    /// `written` is how the program says the stride, if not as a constant.
    Range {
        first: Value,
        count: Value,
        stride: i64,
        written: Option<Value>,
    },
    All,
}

/// One dimension of an array in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DimLayout {
    pub lower: i32,
    pub extent: i32,
    /// In cells.
    pub stride: i32,
}

/// How one element lies in memory. A cell holds one scalar or one reference.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub cells: usize,
    pub references: Vec<(usize, Indirection)>,
}

/// What a pointer is set to.
#[derive(Clone, Debug)]
pub(crate) struct Pointee {
    pub target: Lvalue,
    /// The lower bound that the pointer gets, if it does not keep the target's.
    pub lower: Option<i32>,
}

/// An operator on a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TypedCombiner {
    pub combiner: Combiner,
    pub ty: Scalar,
}

#[derive(Clone, Debug)]
pub(crate) struct Range {
    pub counter: Register,
    pub ty: Scalar,
    pub first: Value,
    pub last: Value,
    pub step: i64,
}

#[derive(Clone, Debug)]
pub(crate) struct AtomicAccess {
    pub x: Lvalue,
    pub change: Option<(AtomicChange, Value)>,
    /// Where the value of `x` goes, and whether it is that before the change.
    pub capture: Option<(Lvalue, bool)>,
}

#[derive(Clone, Debug)]
pub(crate) enum AtomicChange {
    Write,
    Combine(TypedCombiner),
    WriteIfEqual(Value),
}

/// A set of teams, gangs, threads or lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Team {
    /// Teams or gangs, which `critical` does not span; `alone` if there is known to be one.
    League { alone: bool },
    /// Threads, workers or lanes.
    Threads,
    /// One member that runs iterations in order, as for `loop seq`.
    Sequence,
}

/// Work divided among the members of one or more nested teams.
#[derive(Clone, Debug)]
pub(crate) struct Workshare {
    /// Outermost first.
    pub levels: Vec<ShareLevel>,
    pub work: SharedWork,
    /// Whether the members of a team that existed before wait for each other at the end.
    pub barrier: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct ShareLevel {
    /// A new team, or none for the innermost one that exists.
    pub team: Option<Team>,
    pub privates: Vec<Private>,
}

#[derive(Clone, Debug)]
pub(crate) enum SharedWork {
    Loops { ranges: Vec<Range>, rectangular: bool, body: Code },
    Tasks(Vec<Code>),
}

/// A private copy.
#[derive(Clone, Debug)]
pub(crate) struct Private {
    /// The variable, or for a reduction the data.
    pub place: Lvalue,
    /// Of each element at `place`.
    pub layout: Rc<Layout>,
    pub is_reference: bool,
    pub role: PrivateRole,
    pub original: Original,
    /// Whether a clause asks for it, rather than an implicit rule.
    pub is_listed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PrivateRole {
    Copy {
        first: bool,
        last: bool,
    },
    Linear(Scalar, i64),
    /// With `late`, a shared original may not be used until the region ends.
    Reduction {
        combination: TypedCombiner,
        late: bool,
    },
}

/// What the original of a private copy must be, in the team that existed before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Original {
    Any,
    Shared,
    MembersOwn,
}

#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub var: VarId,
    pub source: BoundTo,
}

/// A declared dimension: its lower bound and, unless assumed, its extent.
pub(crate) type Declared = (i64, Option<Value>);

#[derive(Clone, Debug)]
pub(crate) enum BoundTo {
    /// New storage.
    Fresh {
        dims: Vec<Declared>,
        layout: Rc<Layout>,
        initial: Option<i64>,
    },
    /// A new scalar; a constant one may lie in read-only memory.
    Value {
        value: Value,
        constant: bool,
    },
    /// A new C pointer.
    Pointer(Pointee),
    /// The storage itself, seen with `dims` if any are given. With `may_copy` a compiler is free
    /// to pass a temporary.
    Alias {
        place: Lvalue,
        cells: usize,
        dims: Vec<Declared>,
        may_copy: bool,
    },
    /// The variable's device address; with `absent_ok`, its own if it has none.
    Device {
        is_reference: bool,
        absent_ok: bool,
        condition: Option<Value>,
    },
    Absent,
}

/// One item of a data clause.
#[derive(Clone, Debug)]
pub(crate) struct DataItem {
    pub data: Lvalue,
    /// Cells in each element at `data`.
    pub cells: usize,
    pub action: DataAction,
    /// The reference to attach.
    pub base: Option<Base>,
    /// If it is a member: the outermost record that holds it in place.
    pub container: Option<Lvalue>,
    /// The Fortran pointer variable that it is named through, whose descriptor goes with it.
    pub through: Option<VarId>,
    /// What a mapper maps in place of each element, with the variable that stands for the element.
    pub parts: Option<(VarId, Rc<[DataItem]>)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Base {
    pub pointer: Lvalue,
    /// Whether it is a member that implementations map along if its record is absent.
    pub mappable: bool,
}

/// What a data clause does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DataAction {
    pub to: bool,
    pub from: bool,
    pub always: bool,
    pub zero: bool,
    pub read_only: bool,
    /// `delete`, or `finalize`.
    pub force: bool,
    pub presence: IfAbsent,
    /// No clause names it, so the part that is present will do.
    pub implicit: bool,
    /// `attach` or `detach`: only the pointer is touched.
    pub pointer_only: bool,
}

/// What a data clause does about absent data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum IfAbsent {
    #[default]
    Create,
    Require,
    Ignore,
}

/// A compute region.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub condition: Option<Value>,
    pub items: Vec<DataItem>,
    pub captures: Vec<CapturedVar>,
    /// With a league, as in OpenACC, each member has its own `privates`.
    pub league: Option<Team>,
    pub privates: Vec<Private>,
    pub body: Code,
}

/// How a variable that is not private gets into a region.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CapturedVar {
    pub var: VarId,
    /// Whether the region gets its own reference, pointing at the device's copy of the target.
    pub is_reference: bool,
    pub how: AddressMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AddressMode {
    /// To its device copy, if it has one.
    Mapped,
    /// To its device copy, which an enclosing construct must have made.
    Visible,
    /// A C pointer, by looking up the address that it holds.
    Lookup,
    /// None: it holds a device address.
    OnDevice,
}

/// How a piece of work is ordered with the work that is pending.
#[derive(Clone, Debug, Default)]
pub(crate) struct TaskOrder {
    /// Whether the host goes on without waiting for it.
    pub deferred: bool,
    /// Whether all that runs beside it does the same with other elements, as the iterations of a host loop do.
    pub is_iteration: bool,
    pub queue: Option<Queue>,
    pub after: After,
    /// Storage, its cells per element, and whether the dependence writes.
    pub depends: Vec<(Lvalue, usize, bool)>,
    /// Variables that the host reads when it meets the directive, before the work has waited for anything.
    pub read_at_once: Vec<VarId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Queue {
    Default,
    Numbered(u8),
}

#[derive(Clone, Debug, Default)]
pub(crate) enum After {
    #[default]
    Nothing,
    Queues(Vec<u8>),
    Everything,
}

/// A routine on device memory.
#[derive(Clone, Debug)]
pub(crate) enum MemoryRoutine {
    Allocate { pointer: Lvalue, lower: i64, count: Value, layout: Rc<Layout> },
    Free(Lvalue),
    Copy { pointer: Lvalue, host: Lvalue, to_device: bool },
    Map { pointer: Lvalue, host: Lvalue },
    Unmap(Lvalue),
    Locate { pointer: Lvalue, lower: i32, host: Lvalue },
}

impl From<VarId> for Lvalue {
    fn from(var: VarId) -> Self {
        Self { var, moves: Vec::new() }
    }
}

impl Lvalue {
    /// This place with one more move.
    pub(crate) fn then(mut self, step: Move) -> Self {
        self.moves.push(step);
        self
    }
}

impl Value {
    /// An operation on operands of type `ty`, in the form that is quickest to evaluate.
    pub(crate) fn binary(op: BinaryOp, ty: Scalar, left: Self, right: Self) -> Self {
        match (op, ty, right) {
            (BinaryOp::Add, Scalar::I32, Self::Constant(shift)) => Self::Shifted(left.into(), shift),
            (BinaryOp::Sub, Scalar::I32, Self::Constant(shift)) => Self::Shifted(left.into(), -shift),
            (BinaryOp::Rem, _, Self::Constant(divisor @ 1..)) if ty != Scalar::U64 => {
                Self::Remainder(left.into(), divisor)
            }
            (_, _, right) => Self::Binary(op, ty, Box::new([left, right])),
        }
    }

    /// A conversion, unless it can neither fail nor change how the value is stored.
    pub(crate) fn convert(self, from: Scalar, to: Scalar) -> Self {
        match (from, to) {
            (Scalar::I32, Scalar::I64) => self,
            _ => Self::Convert { from, to, value: self.into() },
        }
    }
}

impl Layout {
    /// One cell without a reference.
    pub(crate) fn scalar() -> Rc<Self> {
        Rc::new(Self { cells: 1, references: Vec::new() })
    }

    /// One cell that holds a pointer.
    pub(crate) fn pointer() -> Rc<Self> {
        Rc::new(Self { cells: 1, references: vec![(0, Indirection::Pointer)] })
    }
}
