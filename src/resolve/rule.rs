//! The rules that a program can break.

use strum::EnumMessage;

use crate::ir::NodeId;

/// Why a program is illegal, has no single result, or rests on text that can be read two ways.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::EnumIter, EnumMessage,
)]
#[strum(serialize_all = "kebab-case")]
// As wide as a value, so that the oracle's `Result<i64, Rule>` is returned in registers.
#[repr(u64)]
pub enum Rule {
    /// the tree is ill-typed, or names something that is not in scope
    Malformed,
    /// the language or model has no such thing
    Dialect,
    /// a declaration has a type, shape or attribute that its place does not allow
    Declaration,
    /// a directive does not take this clause, or lacks one that it needs
    ClausePlacement,
    /// two clauses, or two mentions of one variable, exclude each other
    ClauseConflict,
    /// a clause does not take this kind of item or argument
    ClauseItem,
    /// a construct may not appear inside the one that encloses it
    Nesting,
    /// a loop is not in the form that its directive needs, or its bounds change while it runs
    LoopForm,
    /// a Fortran loop counter would be shared by concurrent iterations or tasks
    SharedCounter,
    /// a variable needs an explicit clause here
    UnlistedVariable,
    /// a construct that maps one member of a record must list every member that it uses
    UnlistedMember,
    /// an OpenACC reduction must be repeated on every loop directive that it spans
    ReductionSpan,
    /// this statement belongs on the host, outside concurrent tasks
    HostOnly,
    /// code called on the device must be declared for it, with the globals that it uses
    DeviceProcedure,
    /// read-only data is written or copied back
    ReadOnly,
    /// an atomic construct does not take this type or operator, or its operands overlap
    AtomicForm,
    /// a form does not exist, or does not apply to what bears it
    Form,
    /// an undefined value is read
    UndefinedRead,
    /// OpenMP leaves one copy undefined once the other is written
    StaleRead,
    /// a subscript is out of bounds
    Bounds,
    /// in some order of evaluation a value overflows its type or stops being exact
    Overflow,
    /// an operand is outside its operator's domain
    Arithmetic,
    /// array shapes do not conform
    Shape,
    /// concurrent iterations use one element and at least one writes it
    Race,
    /// every team, gang or thread would make this write
    RedundantWrite,
    /// a private value depends on which iterations its owner ran
    ScheduleDependent,
    /// a reduction variable is used other than by its operator before the reduction is complete
    PartialReduction,
    /// the original of a reduction, firstprivate or lastprivate item is shared at the wrong level
    Original,
    /// a linear variable does not advance by its step
    Linear,
    /// device code uses storage that is not mapped, or host code a device address
    Unmapped,
    /// data that must be present is not
    NotPresent,
    /// an item is partly present, or another part of its array or record is
    PartlyPresent,
    /// an item is not contiguous
    NotContiguous,
    /// two items of one construct share an array or storage
    Overlap,
    /// a pointer's attachment is missing, outlives one of its ends, or would be overwritten
    Attachment,
    /// storage is freed, retargeted or left while it is mapped
    StillMapped,
    /// a null, freed or absent object is used, or an object is allocated or freed twice
    Allocation,
    /// a Fortran procedure can reach one object by two names
    Aliasing,
    /// asynchronous work is not ordered with another use of its data, or is never waited for
    Unordered,
    /// depend items must be identical or disjoint, and not empty
    Dependence,
    /// the device is initialised after use, or used after shutdown
    DeviceState,
    /// the program needs more time or memory than the oracle allows
    TooLarge,
}

impl Rule {
    /// What is wrong with a program that breaks it.
    pub fn explanation(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }

    /// Passes if `holds`, and is the broken rule otherwise.
    #[inline]
    pub(crate) fn require(self, holds: bool) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(self) }
    }
}

/// The first rule that a program breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{rule}: {}", rule.explanation())]
pub struct Refusal {
    /// The rule.
    pub rule: Rule,
    /// The innermost statement at fault; none for declarations and the program's end.
    pub node: Option<NodeId>,
}

impl Refusal {
    /// Blames `node`, unless a statement inside it is blamed already.
    pub(crate) fn at(self, node: NodeId) -> Self {
        Self { node: self.node.or(Some(node)), ..self }
    }
}

impl From<Rule> for Refusal {
    fn from(rule: Rule) -> Self {
        Self { rule, node: None }
    }
}
