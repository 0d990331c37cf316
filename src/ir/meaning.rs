//! The closed vocabulary that ties a grammar's features to the tree.

use serde::{Deserialize, Serialize};

use super::{BinaryOp, Combiner, Flag, Implicit, Leaf, Level, ListKind, Modifier, Scalar, Setting, UnaryOp};

/// What a feature means. In one dialect at most one feature has each meaning, hints and forms aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Meaning {
    /// A clause that cannot change the output; the grammar alone defines it.
    Hint,
    /// Another way to write something; the feature has the name of a [`Form`](super::Form).
    Form,
    /// A directive has this leaf.
    Construct(Leaf),
    /// A list clause, on a directive or in a variable's declaration.
    List(ListKind),
    /// A list clause's modifier.
    Modifier(Modifier),
    /// A clause without an argument.
    Flag(Flag),
    /// A clause with one expression.
    Setting(Setting),
    /// A loop's level clause.
    Level(Level),
    /// A device routine at this level.
    Routine(Level),
    /// A `defaultmap` clause with this behaviour.
    Defaultmap(Implicit),
    /// A reduction with this operator.
    Reduction(Combiner),
    /// A variable or member of this type.
    Type(Scalar),
    /// A unary operator.
    Unary(UnaryOp),
    /// A binary operator.
    Binary(BinaryOp),
    /// Anything else.
    Trait(Trait),
}

impl Meaning {
    /// Whether many features have it, so that only a name tells which is meant.
    pub fn needs_name(self) -> bool {
        matches!(self, Self::Hint | Self::Form)
    }
}

/// A property of a program that is not one keyword.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::EnumIter,
)]
#[serde(rename_all = "kebab-case")]
pub enum Trait {
    // Programs and procedures.
    /// The body is a main program's.
    MainProgram,
    /// A procedure that holds a compute region or data directive.
    RegionInProcedure,
    /// A Fortran internal procedure.
    InternalProcedure,
    /// An external procedure.
    ExternalProcedure,
    /// More than one file.
    SeveralFiles,
    /// A procedure with a result.
    Function,
    /// A Fortran dummy array with declared extents.
    ExplicitShape,
    /// A Fortran dummy array with assumed extents.
    AssumedShape,
    /// An optional dummy.
    OptionalDummy,
    /// A Fortran dummy passed by value.
    ValueDummy,
    /// A pointer or allocatable Fortran dummy.
    DescriptorDummy,
    /// A Fortran dummy of type `character(*)`.
    AssumedLength,
    /// A dummy array of records.
    RecordArrayDummy,
    /// An array that is local to a device routine.
    RoutineArray,
    /// A call directly inside `teams`.
    CallInTeams,
    /// A record in `declare target` or OpenACC's `declare`.
    DeclaredRecord,
    /// A C pointer there, which is attached although it is no member.
    DeclaredPointer,
    /// A module variable or C global.
    Global,
    /// A common block.
    CommonBlock,
    /// OpenACC's `declare` on a procedure's local or dummy.
    DeclareInProcedure,

    // Storage.
    /// An array of rank 2.
    Rank2,
    /// An array of rank 3.
    Rank3,
    /// A Fortran lower bound other than 1.
    LowerBound,
    /// An allocatable variable.
    Allocatable,
    /// A pointer variable; C parameters do not count.
    Pointer,
    /// A reference of rank 0; C parameters do not count.
    ScalarReference,
    /// A pointer set to another variable's storage.
    Alias,
    /// An automatic or variable-length array.
    Automatic,
    /// A C pointer to pointers.
    PointerToPointers,
    /// A C array of pointers.
    ArrayOfPointers,
    /// A member that is one of those two.
    PointersMember,
    /// A pointer in a `private` or `firstprivate` clause.
    PrivatePointer,
    /// Storage allocated again after it was freed.
    Reallocation,
    /// An allocation, or a section in a clause, of no elements.
    ZeroSize,
    /// A variable of record type.
    Record,
    /// A record inside a record.
    NestedRecord,
    /// An array of records.
    RecordArray,
    /// An allocatable member.
    AllocatableMember,
    /// A pointer member.
    PointerMember,
    /// A `declare mapper` directive.
    Mapper,
    /// One for the type of a member.
    MemberMapper,

    // Clause items and clauses.
    /// An array section in a clause.
    Section,
    /// A section in a clause whose start, length or stride is a variable.
    VariableSection,
    /// A section with gaps in an update.
    StridedUpdate,
    /// A record's member in a data clause.
    MemberItem,
    /// An item of a directive that is reached through a pointer in an array.
    ElementPointerItem,
    /// A `private` clause that applies to `target`.
    TargetPrivate,
    /// A `firstprivate` clause that applies to `target`.
    TargetFirstprivate,
    /// A `collapse` clause.
    Collapse,
    /// A `tile` clause.
    Tile,
    /// A size on `gang`, `worker` or `vector`.
    LevelSize,
    /// A `linear` clause.
    Linear,
    /// An `async` clause with a queue number.
    Async,
    /// An `async` clause without one.
    AsyncDefault,
    /// A `wait` clause on a directive other than `wait`.
    WaitClause,
    /// A `device_type` clause.
    DeviceType,
    /// A `defaultmap` clause other than `defaultmap(tofrom: scalar)`.
    DefaultmapCategory,
    /// A `thread_limit` clause on `target` without `teams`.
    TargetThreadLimit,
    /// An `if` clause on `init`, `set`, `shutdown`, `wait` or `host_data`.
    ConditionalControl,
    /// A reduction of an array or section.
    ArrayReduction,
    /// A reduction through `declare reduction`.
    DeclaredReduction,
    /// A reduction of one element of an array.
    ElementReduction,
    /// A reduction of one variable on two nested directives.
    NestedReduction,
    /// A directive with more than one leaf.
    Combined,
    /// `parallel` on the host, around device constructs.
    HostParallel,
    /// A host `parallel for` around target regions.
    HostThreads,

    // Combinations that came later than their parts; a generator need not aim at them.
    /// `declare target enter`, in a program whose version spells it so.
    EnterSpelling,
    /// A reduction of a section or element rather than a whole variable.
    SectionReduction,
    /// `depend` on `taskwait`.
    TaskwaitDepend,
    /// An atomic or `simd` construct inside `simd`.
    NestedInSimd,
    /// `async` or `wait` on OpenACC's `data`.
    AsyncData,
    /// `default` on OpenACC's `data`.
    DefaultOnData,
    /// `acc_attach` or `acc_detach`.
    AttachRoutine,

    // Run-time routines.
    /// A data, update or attach directive written as a routine.
    DataRoutine,
    /// `wait` written as a routine.
    WaitRoutine,
    /// `acc_init`; a directive written as a routine does not count as its construct.
    InitRoutine,
    /// `set` of the device, written as a routine.
    SetRoutine,
    /// `acc_set_default_async`.
    QueueRoutine,
    /// `acc_get_default_async`.
    QueueQuery,
    /// `acc_shutdown`.
    ShutdownRoutine,
    /// A query for presence.
    PresenceQuery,
    /// Device memory allocated by a routine.
    DeviceAllocation,
    /// A copy by a routine.
    DeviceCopy,
    /// Host data tied to device memory by a routine.
    DeviceAssociation,
    /// A device address found by a routine.
    DeviceLocation,

    // Values.
    /// A constant that needs more than 15 bits, or more than 24 as an `I32`.
    WideValue,
    /// A constant at an end of its integer type's range.
    ExtremeValue,
    /// A real constant with bits after the point.
    Fraction,
    /// A real constant with a binary exponent beyond 32, either way.
    LargeExponent,
    /// A loop counter that is unsigned or has 64 bits.
    WideCounter,

    // Statements and expressions.
    /// An `if` statement.
    Branch,
    /// `merge` or `?:`.
    Choose,
    /// A conversion.
    Conversion,
    /// A value that the compiler cannot see.
    OpaqueBound,
    /// `size`, `lbound` or `ubound`.
    Inquiry,
    /// A loop with a step above 1 in magnitude.
    StridedLoop,
    /// A loop that counts down.
    NegativeStep,
    /// A loop whose bound is a private variable of an enclosing construct.
    PrivateBound,
    /// A directive's loop whose bounds depend on another of its counters.
    NonRectangular,
    /// A statement beside a loop directive, inside a loop directive.
    ImperfectNest,
    /// Two `parallel` constructs in one `target`.
    RepeatedParallel,
    /// A host loop around device constructs.
    HostLoop,
    /// `do concurrent`.
    DoConcurrent,
    /// A block with its own variables.
    Block,
    /// `associate`.
    Associate,
    /// An assignment to an array or section.
    ArrayAssignment,
    /// `where`.
    Where,
    /// `sum`.
    Sum,
    /// `matmul`.
    Matmul,
    /// An array constructor.
    ArrayConstructor,
    /// A structure constructor or compound literal.
    RecordConstructor,
    /// `atomic read`.
    AtomicRead,
    /// `atomic write`.
    AtomicWrite,
    /// `atomic update`.
    AtomicUpdate,
    /// `atomic capture` with an update.
    AtomicCapture,
    /// `atomic capture` with a write.
    AtomicSwap,
    /// `atomic compare`.
    AtomicCompare,

    // Only the oracle sees these.
    /// The output holds on separate memory only.
    SeparateMemory,
    /// A variable gets its attribute in a compute region without a clause.
    ImplicitData,
    /// A reduction or `lastprivate` on a combined construct is all that maps a variable; or in OpenACC,
    /// another data clause takes the place of that copy.
    ImpliedMap,
    /// No clause names an allocatable, pointer or character scalar, so it is copied as an array is.
    ImplicitAggregate,
    /// An implicit map finds only a part of its variable present.
    PartialImplicitMap,
    /// OpenMP maps an allocatable member along with its parent.
    DeepMap,
    /// A pointer or allocatable member, or an element of an array of pointers, is attached.
    Attachment,
    /// A reference that was attached gets another target while its record stays on the device.
    Reassociation,
    /// Data that is present already is mapped again.
    Remap,
    /// An exit or update names data that is absent.
    AbsentItem,
    /// A false `if` runs a compute region on the host.
    HostExecution,
    /// An allocatable or pointer, or a record with one, is privatised.
    PrivateDescriptor,
    /// A procedure is called in a compute region.
    DeviceCall,
    /// A region runs at least 100,000 iterations.
    Large,
}
