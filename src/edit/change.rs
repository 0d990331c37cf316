//! Every kind of edit.

use serde::{Deserialize, Serialize};

use super::holder::Holder;
use crate::ir::{
    Bearer, Clause, EntryPoint, Expr, Indirection, Leaf, Level, ListKind, NodeId, Path, Placement, ProcId,
    RecordId, Scalar, SizeId, VarId, Version,
};

/// No size is lowered further. With one iteration a loop stays legal without the clauses that keep
/// it free of races, and a reader would take it for a racy program.
pub(super) const FEWEST: i64 = 2;

/// What an edit does before the program is repaired. Where a place is optional, `None` means
/// everywhere.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::EnumDiscriminants)]
#[serde(rename_all = "kebab-case")]
#[strum_discriminants(
    name(EditKind),
    vis(pub),
    derive(Serialize, Deserialize),
    serde(rename_all = "kebab-case")
)]
#[strum_discriminants(doc = "An edit without its place. Hazards store these names.", allow(missing_docs))]
pub(super) enum Rewrite {
    Slice {
        observation: NodeId,
        inputs: bool,
    },
    Isolate(NodeId),

    Prefix {
        until: NodeId,
        keep_directives: bool,
    },
    /// Removing several statements also removes the constructs that they leave hollow.
    Remove(Vec<NodeId>),

    Erase(Holder),
    RemoveProcedure(ProcId),
    RemoveUnused,
    /// Uses a path wherever a variable was used.
    Substitute(VarId, Path),
    ShareCounters,

    Unwrap(NodeId),
    TakeOtherwise(NodeId),
    Serialise(NodeId),
    Inline(NodeId),
    Leaves {
        node: NodeId,
        from: Vec<Leaf>,
        to: Vec<Leaf>,
    },
    Merge(NodeId),
    Split(NodeId, Leaf),
    Entry(EntryPoint),
    /// Resets the form of this name, or every form.
    ResetForm(Option<Bearer>, Option<String>),

    DropHints(Option<NodeId>),
    /// Removes a clause, or the clauses of its kind everywhere.
    RemoveClause(Option<ClauseSite>, Clause),
    /// A list keeps its items.
    ReplaceClause {
        site: ClauseSite,
        from: Clause,
        to: Clause,
    },
    AddClause(Vec<NodeId>, Clause),
    MoveClause {
        from: NodeId,
        to: NodeId,
        clause: Clause,
    },
    RemoveItem {
        site: ClauseSite,
        clause: Clause,
        item: Path,
    },
    /// Takes a variable out of the clauses of some directives.
    Unlist(Vec<NodeId>, VarId),
    ReplacePath {
        node: NodeId,
        from: Path,
        to: Path,
    },
    RemoveMapper(RecordId),

    Retype {
        only: Option<Holder>,
        from: Scalar,
        to: Scalar,
    },
    Fix(Holder),
    Indirect(Holder, Indirection),
    DropDimension(Holder, usize),
    /// Makes an array of rank 1 a scalar that compute regions still copy both ways.
    Scalarise(VarId),
    Rebound(Option<Holder>),
    Localise(VarId),
    Dissolve(VarId),
    Flatten(RecordId),
    RemoveAttribute(VarId, Attribute),
    Declare(VarId, Option<ListKind>),
    Place(ProcId, Placement),
    Routine(ProcId, Option<Level>),
    Version(Version),

    /// Replaces one occurrence of an expression in a statement, or all.
    ReplaceExpr {
        node: NodeId,
        from: Expr,
        to: Expr,
        nth: Option<usize>,
    },
    Restate(Option<NodeId>, Restatement),
    /// Makes every reduction and update of a variable a sum.
    SumUp(VarId),

    /// Makes a directive's accumulations of a variable atomic, in place of its reduction.
    Atomise(NodeId, VarId),

    /// Lowers one size, or all, to at most a value.
    Cap(Option<SizeId>, i64),
    HalveSizes,
}

impl Rewrite {
    pub(super) fn pass(&self) -> Pass {
        use Rewrite::*;
        match self {
            Slice { .. } | Isolate(_) => Pass::Slice,
            Prefix { .. } | Remove(_) => Pass::Statements,
            Erase(_) | RemoveProcedure(_) | RemoveUnused => Pass::Variables,
            Unwrap(_)
            | TakeOtherwise(_)
            | Serialise(_)
            | Inline(_)
            | Leaves { .. }
            | Merge(_)
            | Split(..)
            | Entry(_)
            | ResetForm(..) => Pass::Structure,
            DropHints(_)
            | RemoveClause(..)
            | ReplaceClause { .. }
            | AddClause(..)
            | MoveClause { .. }
            | RemoveItem { .. }
            | Unlist(..)
            | ReplacePath { .. }
            | RemoveMapper(_) => Pass::Clauses,
            Retype { .. }
            | Fix(_)
            | Indirect(..)
            | DropDimension(..)
            | Scalarise(_)
            | Rebound(_)
            | Localise(_)
            | Dissolve(_)
            | Flatten(_)
            | RemoveAttribute(..)
            | Declare(..)
            | Place(..)
            | Routine(..)
            | Version(_)
            | Substitute(..)
            | ShareCounters => Pass::Declarations,
            ReplaceExpr { .. } | Restate(..) | SumUp(_) | Atomise(..) => Pass::Expressions,
            Cap(..) | HalveSizes => Pass::Sizes,
        }
    }
}

/// The groups of edits, coarsest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Pass {
    /// Keep one observation or one region. These are alternatives to each other.
    Slice,
    /// Remove statements.
    Statements,
    /// Remove variables, members and procedures.
    Variables,
    /// Unwrap, inline, merge and split; reset forms.
    Structure,
    /// Remove or change clauses and their items.
    Clauses,
    /// Simplify types, shapes, storage kinds and scopes.
    Declarations,
    /// Simplify expressions and single statements.
    Expressions,
    /// Shrink sizes.
    Sizes,
}

/// What has clauses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum ClauseSite {
    Node(NodeId),
    Mapper(RecordId),
}

/// Another way to write a statement; each applies to some kinds only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::EnumIter)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Restatement {
    /// A checksum becomes a sum.
    Sum,
    /// A checksum of bits becomes one of whole numbers.
    WholeChecksum,
    /// Wide and extreme constants become small.
    SmallValues,
    /// Real constants lose their powers of two.
    WholeNumbers,
    /// A fill gives every element one value.
    ConstantFill,
    /// A fill starts at 1, and repeats sooner.
    SmallFill,
    /// An accumulation, a masked assignment or a fill of one scalar becomes an assignment.
    Assignment,
    /// An atomic construct becomes its statements.
    NotAtomic,
    /// An atomic capture or comparison becomes a plain update or write.
    SimpleAtomic,
    /// A loop becomes an ordinary `do` or `for`.
    PlainLoop,
    /// A loop counts up by one.
    UnitStep,
    /// A loop starts where arrays do, and its counter is shifted to match.
    FromOrigin,
    /// Lists of the same kind are joined.
    JoinedLists,
    /// A routine is written as a directive.
    Directive,
    /// A directive is written as a routine.
    Routine,
}

/// Something optional in a variable's declaration.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::EnumIter, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "lowercase")]
pub(super) enum Attribute {
    Target,
    Optional,
    Value,
    Intent,
    #[strum(to_string = "len=*")]
    AssumedLength,
    Common,
    Initializer,
}
