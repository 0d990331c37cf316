//! Directives as written: leaf constructs with ordered clauses.

use serde::{Deserialize, Serialize};

use super::{Combiner, Expr, Hint, Path, Stmt};

/// A directive, simple or combined.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Directive {
    /// Its leaf constructs, outermost first.
    pub leaves: Vec<Leaf>,
    /// Its clauses, in source order.
    pub clauses: Vec<Clause>,
    /// Written as a call of the OpenACC routine with the same meaning, such as `acc_copyin`,
    /// `acc_update_self_async`, `acc_wait_all` or `acc_init`. It then has at most one list item.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub as_routine: bool,
}

impl Directive {
    /// A directive written as a directive.
    pub fn new(leaves: impl Into<Vec<Leaf>>, clauses: impl Into<Vec<Clause>>) -> Self {
        Self { leaves: leaves.into(), clauses: clauses.into(), as_routine: false }
    }

    /// Whether `leaf` is one of its constructs.
    pub fn has(&self, leaf: Leaf) -> bool {
        self.leaves.contains(&leaf)
    }

    /// Whether it has the clause `flag`.
    pub fn has_flag(&self, flag: Flag) -> bool {
        self.clauses.contains(&Clause::Flag(flag))
    }

    /// Whether it has a `gang`, `worker`, `vector` or `seq` clause for `level`.
    pub fn has_level(&self, level: Level) -> bool {
        self.clauses.iter().any(|clause| matches!(clause, Clause::Level(found, _) if *found == level))
    }

    /// The argument of the clause `setting`.
    pub fn setting(&self, setting: Setting) -> Option<&Expr> {
        self.clauses.iter().find_map(|clause| match clause {
            Clause::Setting(found, value) if *found == setting => Some(value),
            _ => None,
        })
    }

    /// The items of all its clauses of one kind.
    pub fn items(&self, wanted: ListKind) -> impl Iterator<Item = &Path> {
        self.clauses
            .iter()
            .filter(move |clause| matches!(clause, Clause::List { kind, .. } if *kind == wanted))
            .flat_map(Clause::items)
    }

    /// Whether its body is a loop that it controls.
    pub fn takes_loop(&self) -> bool {
        self.leaves.iter().any(|leaf| leaf.takes_loop())
    }

    /// Whether it starts a compute region.
    pub fn offloads(&self) -> bool {
        self.leaves.first().is_some_and(|leaf| leaf.offloads())
    }

    /// Whether it is `init`, `set` or `shutdown`, however it is written.
    pub fn controls_device(&self) -> bool {
        self.leaves.iter().any(|leaf| leaf.controls_device())
    }

    /// Whether a clause gives a device's type or number.
    pub(crate) fn chooses_device(&self) -> bool {
        self.clauses
            .iter()
            .any(|clause| matches!(clause, Clause::DeviceType(_) | Clause::Flag(Flag::CurrentDevice)))
    }

    /// Whether, outside any compute region, it makes the host's own threads or lanes compute `body`. A
    /// team that only hands out tasks and sections does not.
    pub fn computes_on_host(&self, body: &[Stmt]) -> bool {
        let is_tasking = |clause: &Clause| {
            matches!(
                clause,
                Clause::Setting(Setting::NumThreads, _)
                    | Clause::Flag(Flag::DefaultShared)
                    | Clause::List { kind: ListKind::Shared, .. }
            )
        };
        let hands_out = |stmt: &Stmt| {
            stmt.directive().is_some_and(|inner| matches!(inner.leaves[..], [Leaf::Single | Leaf::Sections]))
        };
        match self.leaves[..] {
            [Leaf::Parallel] => !(self.clauses.iter().all(is_tasking) && body.iter().all(hands_out)),
            [Leaf::Parallel, Leaf::Sections] => false,
            _ if self.launches_from_threads(body) => false,
            [Leaf::Parallel | Leaf::Simd | Leaf::Teams, ..] => true,
            _ => false,
        }
    }

    /// Whether it is a `parallel for` whose iterations start target regions.
    pub fn launches_from_threads(&self, body: &[Stmt]) -> bool {
        let mut inside = body.iter().flat_map(Stmt::blocks).flatten();
        self.leaves == [Leaf::Parallel, Leaf::For]
            && inside.any(|stmt| stmt.directive().is_some_and(Self::offloads))
    }

    /// How many nested loops it controls, if it takes a loop.
    pub fn loop_depth(&self) -> usize {
        let depth = |clause: &Clause| match clause {
            Clause::Collapse(depth) => Some(usize::from(*depth)),
            Clause::Tile(sizes) => Some(sizes.len()),
            _ => None,
        };
        self.clauses.iter().find_map(depth).unwrap_or(1)
    }
}

/// A leaf construct or stand-alone directive.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::EnumIter,
)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names are the specifications'")]
pub enum Leaf {
    Target,
    Teams,
    Distribute,
    Parallel,
    /// `for` in C, `do` in Fortran.
    For,
    Simd,
    Loop,
    Single,
    /// Its body holds only `Section` constructs.
    Sections,
    Section,
    Critical,
    /// The block, which holds only assignments. The clause is [`Flag::Ordered`].
    Ordered,
    Barrier,
    Task,
    Taskwait,
    TargetData,
    TargetEnterData,
    TargetExitData,
    TargetUpdate,
    AccParallel,
    AccKernels,
    AccSerial,
    AccLoop,
    AccCache,
    AccData,
    AccHostData,
    AccEnterData,
    AccExitData,
    AccUpdate,
    /// Its queues are a [`Clause::Wait`], written as the directive's argument.
    AccWait,
    AccInit,
    AccSet,
    AccShutdown,
    /// Only as the placement of a hint: the statement is [`Atomic`](super::Atomic).
    Atomic,
}

impl Leaf {
    /// Whether it controls a loop.
    pub fn takes_loop(self) -> bool {
        matches!(self, Self::Distribute | Self::For | Self::Simd | Self::Loop | Self::AccLoop)
    }

    /// Whether it starts a compute region.
    pub fn offloads(self) -> bool {
        matches!(self, Self::Target | Self::AccParallel | Self::AccKernels | Self::AccSerial)
    }

    /// Whether it belongs to OpenACC.
    pub fn is_openacc(self) -> bool {
        (Self::AccParallel..=Self::AccShutdown).contains(&self)
    }

    /// Whether it is `init`, `set` or `shutdown`.
    pub fn controls_device(self) -> bool {
        matches!(self, Self::AccInit | Self::AccSet | Self::AccShutdown)
    }

    /// Whether it has no body.
    pub fn stands_alone(self) -> bool {
        matches!(
            self,
            Self::Barrier
                | Self::Taskwait
                | Self::TargetEnterData
                | Self::TargetExitData
                | Self::TargetUpdate
                | Self::AccCache
                | Self::AccEnterData
                | Self::AccExitData
                | Self::AccUpdate
                | Self::AccWait
                | Self::AccInit
                | Self::AccSet
                | Self::AccShutdown
        )
    }
}

/// A clause.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Clause {
    /// A clause that lists data.
    List {
        /// Which clause.
        kind: ListKind,
        /// Its modifiers, in source order.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        modifiers: Vec<Modifier>,
        /// Its items, in source order.
        items: Vec<Path>,
    },
    /// `reduction`.
    Reduction {
        /// How contributions combine.
        combiner: Combiner,
        /// Named through a `declare reduction` that applies the combiner, member by member for a
        /// record of scalars of one type.
        declared: bool,
        /// Variables or sections of them.
        items: Vec<Path>,
    },
    /// `linear`, with its step.
    Linear(i64, Vec<Path>),
    /// A clause without an argument that varies.
    Flag(Flag),
    /// A clause with one expression.
    Setting(Setting, Expr),
    /// `gang`, `worker`, `vector` or `seq`, with a size inside `kernels`.
    Level(Level, Option<u32>),
    /// `collapse`.
    Collapse(u8),
    /// `tile`, innermost loop first; `None` is `*`.
    Tile(Vec<Option<u32>>),
    /// `async`, on a numbered queue or the default one.
    Async(Option<u8>),
    /// `wait`, for some queues or, when empty, for all.
    Wait(Vec<u8>),
    /// `defaultmap`, for one category or all.
    Defaultmap(Implicit, Option<Category>),
    /// `device_type` on `init`, `set` and `shutdown`, such as `nvidia` or `radeon`: see [`GpuVendor`].
    DeviceType(String),
    /// A clause that cannot change a legal program's output.
    Hint(Hint),
}

impl Clause {
    /// A list clause without modifiers.
    pub fn list(kind: ListKind, items: impl Into<Vec<Path>>) -> Self {
        Self::List { kind, modifiers: Vec::new(), items: items.into() }
    }

    /// The argument of `acc_set_device_type` that keeps the device in use. No directive has a name for that.
    pub(crate) fn default_device_type() -> Self {
        Self::DeviceType("default".to_owned())
    }

    /// The vendor that it names, if it is a `device_type` clause.
    pub(crate) fn vendor(&self) -> Option<GpuVendor> {
        if let Self::DeviceType(name) = self { name.parse().ok() } else { None }
    }

    /// The data that it lists.
    pub fn items(&self) -> &[Path] {
        let (Self::List { items, .. } | Self::Reduction { items, .. } | Self::Linear(_, items)) = self else {
            return &[];
        };
        items
    }

    /// Its list, if it is a clause that has one.
    pub fn items_mut(&mut self) -> Option<&mut Vec<Path>> {
        let (Self::List { items, .. } | Self::Reduction { items, .. } | Self::Linear(_, items)) = self else {
            return None;
        };
        Some(items)
    }
}

/// The names that OpenACC recommends for types of GPU (appendix A.1).
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum GpuVendor {
    /// NVIDIA's.
    Nvidia,
    /// AMD's.
    Radeon,
}

impl From<GpuVendor> for Clause {
    fn from(vendor: GpuVendor) -> Self {
        Self::DeviceType(vendor.to_string())
    }
}

/// A clause that lists data.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::EnumIter,
)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names are the specifications'")]
pub enum ListKind {
    Private,
    Firstprivate,
    Lastprivate,
    Shared,
    Nontemporal,
    MapTo,
    MapFrom,
    MapTofrom,
    MapAlloc,
    MapRelease,
    MapDelete,
    /// `to` on `target update`; `device` on OpenACC's `update`.
    UpdateDevice,
    /// `from` on `target update`; `self` on OpenACC's `update`.
    UpdateHost,
    UseDevicePtr,
    UseDeviceAddr,
    IsDevicePtr,
    HasDeviceAddr,
    DependIn,
    DependOut,
    DependInout,
    /// `enter` on `declare target`, spelt `to` before 5.2.
    Enter,
    Link,
    Copy,
    Copyin,
    Copyout,
    Create,
    Present,
    NoCreate,
    Delete,
    Attach,
    Detach,
    UseDevice,
    Deviceptr,
    DeviceResident,
    /// The argument of the `cache` directive.
    Cache,
}

impl ListKind {
    /// Whether it is OpenMP's `map`.
    pub fn is_map(self) -> bool {
        (Self::MapTo..=Self::MapDelete).contains(&self)
    }

    /// Whether it is `depend`, which names variables and says nothing of their copies.
    pub fn is_depend(self) -> bool {
        (Self::DependIn..=Self::DependInout).contains(&self)
    }
}

/// A modifier of a list clause.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::EnumIter,
)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names are the specifications'")]
pub enum Modifier {
    Always,
    Close,
    Present,
    /// `mapper(NAME)`, naming the mapper of the items' record.
    Mapper,
    Zero,
    Readonly,
}

/// A clause without an argument that varies.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::EnumIter,
)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names are the specifications'")]
pub enum Flag {
    Nowait,
    BindTeams,
    BindParallel,
    BindThread,
    OrderConcurrent,
    Ordered,
    DefaultShared,
    DefaultNone,
    DefaultFirstprivate,
    DefaultPresent,
    Auto,
    Independent,
    Finalize,
    IfPresent,
    /// `device` or `device_num`, naming the device in use by a run-time query.
    CurrentDevice,
}

/// A clause with one expression: `Logical` for `If`, else `I32`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::EnumIter,
)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names are the specifications'")]
pub enum Setting {
    NumTeams,
    NumThreads,
    ThreadLimit,
    NumGangs,
    NumWorkers,
    VectorLength,
    /// On a combined `target` it is written `if(target: ...)`.
    If,
    DefaultAsync,
}

/// An OpenACC level of parallelism, coarsest first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::EnumIter,
)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names are the specification's")]
pub enum Level {
    Gang,
    Worker,
    Vector,
    Seq,
}

impl Level {
    /// The finest level that the caller of a routine of this level may have partitioned.
    pub(crate) fn coarser(self) -> Option<Self> {
        match self {
            Self::Gang => None,
            Self::Worker => Some(Self::Gang),
            Self::Vector => Some(Self::Worker),
            Self::Seq => Some(Self::Vector),
        }
    }
}

/// The behaviour that `defaultmap` gives.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::EnumIter,
)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names are the specification's")]
pub enum Implicit {
    Tofrom,
    To,
    From,
    Alloc,
    Firstprivate,
    Present,
    None,
    Default,
}

/// The variables that `defaultmap` covers.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::EnumIter,
)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names are the specification's")]
pub enum Category {
    Scalar,
    Aggregate,
    Allocatable,
    Pointer,
}
