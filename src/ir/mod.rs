//! The typed program tree. It knows nothing of the rest of the crate.
//!
//! The tree can hold illegal programs; `oracle::check` decides which are legal. Dimensions and
//! subscripts are always listed fastest-varying first, so C text shows them reversed.

mod constant;
mod dialect;
mod directive;
mod expr;
mod form;
mod hint;
mod kind;
mod meaning;
mod meaning_map;
mod program;
mod slots;
mod stmt;
mod types;
mod typing;
mod walk;

pub use constant::{Constant, Spacing};
pub use dialect::{Dialect, Language, Model, Version};
pub use directive::{
    Category, Clause, Directive, Flag, GpuVendor, Implicit, Leaf, Level, ListKind, Modifier, Setting,
};
pub use expr::{BinaryOp, Combiner, Expr, Inquiry, Path, Step, Subscript, UnaryOp};
pub use form::{Bearer, Form, Requirement};
pub use hint::{CompatibleHints, Hint, Precondition};
pub use kind::{FREE_FORM_FLAG, Frontend, SourceFile, SourceKind};
pub use meaning::{Meaning, Trait};
pub(crate) use meaning_map::MeaningMap;
pub use program::{
    EntryPoint, Intent, Mapper, NodeId, Passing, Placement, ProcId, Procedure, Program, Record, RecordId,
    Scope, SizeId, VarId, Variable,
};
pub use slots::{Expected, Part, PartMut, Slot, SlotMut, SlotRole};
pub(crate) use stmt::QUEUE_LABEL;
pub use stmt::{Argument, Atomic, Block, Bounds, DeviceMemory, Digest, Loop, LoopForm, Stmt, StmtKind};
pub use types::{Dim, Extent, Field, Indirection, Scalar, Type};
