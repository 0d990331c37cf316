//! The children of every node and their roles. Every traversal of the tree is built on this file.
//!
//! The matches name each variant and each field, so a new one does not compile until it is here.

use super::{
    Argument, Atomic, Block, Bounds, Clause, DeviceMemory, Expr, Loop, Path, ProcId, RecordId, Scalar,
    Setting, Step, Stmt, StmtKind, Subscript, VarId,
};

/// What a node does with one of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotRole {
    /// It uses the value, or asks about the storage.
    Read(Expected),
    /// It stores values there, perhaps after reading them.
    Written,
    /// It changes where this pointer or allocatable leads.
    Repointed,
    /// It gives this storage another name: a dummy, a pointer or an `associate` name.
    Aliased,
    /// It declares the variable for its body.
    Bound,
    /// A clause lists it.
    Listed,
}

/// The intrinsic type that a value must have where it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    /// Any that its operator takes.
    Any,
    /// This one.
    Exactly(Scalar),
    /// That of a loop's counter.
    Counter(VarId),
    /// That of the first path that the statement writes.
    Target,
    /// That of a procedure's dummy, by position.
    Dummy(ProcId, usize),
    /// That of a record's member, by position.
    Member(RecordId, usize),
}

const OPERAND: SlotRole = SlotRole::Read(Expected::Any);
const INTEGER: SlotRole = SlotRole::Read(Expected::Exactly(Scalar::I32));
const CONDITION: SlotRole = SlotRole::Read(Expected::Exactly(Scalar::Logical));
const STORED: SlotRole = SlotRole::Read(Expected::Target);

/// Defines the slots for one kind of reference.
macro_rules! slots {
    ($Part:ident, $Slot:ident, $slots:ident, $parts:ident, $blocks:ident, $iter:ident $(, $mut:tt)?) => {
        /// An expression, path or variable under a statement, clause, expression or path.
        #[derive(Debug)]
        pub enum $Part<'p> {
            /// An expression.
            Expr(&'p $($mut)? Expr),
            /// A path.
            Path(&'p $($mut)? Path),
            /// A variable named without a path.
            Var(&'p $($mut)? VarId),
        }

        /// A child of a statement.
        #[derive(Debug)]
        pub enum $Slot<'p> {
            /// One of its own parts, or of its clauses'.
            Part($Part<'p>, SlotRole),
            /// Statements inside it.
            Block(&'p $($mut)? Block),
        }

        impl<'p> $Part<'p> {
            /// Calls `visit` on each part directly below it.
            pub fn slots(self, mut visit: impl FnMut(Self, SlotRole)) {
                use $Part::{Expr as E, Path as P, Var as V};
                match self {
                    V(_) | E(Expr::Literal(_, _) | Expr::Scaled(_, _, _) | Expr::Size(_)) => {}
                    P(Path { var: _, steps }) => {
                        let subscripts = steps.$iter().flat_map(|step| match step {
                            Step::Select(subscripts) => subscripts.$iter(),
                            Step::Member(_) | Step::Deref => Default::default(),
                        });
                        subscripts.for_each(|subscript| match subscript {
                            Subscript::At(at) => visit(E(at), INTEGER),
                            Subscript::Range { first, count, stride: _, stride_in } => {
                                visit(E(first), INTEGER);
                                visit(E(count), INTEGER);
                                stride_in.$iter().for_each(|holder| visit(V(holder), INTEGER));
                            }
                            Subscript::All => {}
                        });
                    }
                    E(Expr::Present(var)) => visit(V(var), OPERAND),
                    E(Expr::Read(path) | Expr::Inquire(_, path, _)) => visit(P(path), OPERAND),
                    E(Expr::MatMul(paths)) => paths.$iter().for_each(|path| visit(P(path), OPERAND)),
                    E(Expr::Opaque(hidden)) => visit(E(hidden), INTEGER),
                    E(Expr::Unary(_, e) | Expr::Convert(_, e) | Expr::Sum(e)) => visit(E(e), OPERAND),
                    E(Expr::Binary(_, left, right)) => {
                        visit(E(left), OPERAND);
                        visit(E(right), OPERAND);
                    }
                    E(Expr::Choose(all)) => {
                        all.$iter().zip([CONDITION, OPERAND, OPERAND]).for_each(|(e, role)| visit(E(e), role))
                    }
                    E(Expr::ArrayLiteral(all)) => all.$iter().for_each(|e| visit(E(e), OPERAND)),
                    E(Expr::RecordLiteral(record, all)) => (all.$iter().enumerate())
                        .for_each(|(at, e)| visit(E(e), SlotRole::Read(Expected::Member(*record, at)))),
                }
            }
        }

        impl Clause {
            /// Calls `visit` on each of its items, or on its expression.
            pub fn $slots<'p>(&'p $($mut)? self, mut visit: impl FnMut($Part<'p>, SlotRole)) {
                match self {
                    Self::List { items, kind: _, modifiers: _ }
                    | Self::Reduction { items, combiner: _, declared: _ }
                    | Self::Linear(_, items) => {
                        items.$iter().for_each(|item| visit($Part::Path(item), SlotRole::Listed))
                    }
                    Self::Setting(Setting::If, condition) => visit($Part::Expr(condition), CONDITION),
                    Self::Setting(_, value) => visit($Part::Expr(value), INTEGER),
                    Self::Flag(_) | Self::Level(_, _) | Self::Collapse(_) | Self::Tile(_) | Self::Async(_)
                    | Self::Wait(_) | Self::Defaultmap(_, _) | Self::DeviceType(_) | Self::Hint(_) => {}
                }
            }

            /// Its expressions and paths.
            pub fn $parts(&$($mut)? self) -> Vec<$Part<'_>> {
                let mut parts = Vec::new();
                self.$slots(|part, _| parts.push(part));
                parts
            }
        }

        impl Stmt {
            /// Calls `visit` on each of its children: its parts, and then its blocks.
            pub fn $slots<'p>(&'p $($mut)? self, mut visit: impl FnMut($Slot<'p>)) {
                use SlotRole::{Aliased, Bound, Read, Repointed, Written};
                use $Slot::Block as block;
                let expr = |expr, role| $Slot::Part($Part::Expr(expr), role);
                let path = |path, role| $Slot::Part($Part::Path(path), role);
                let var = |var, role| $Slot::Part($Part::Var(var), role);
                macro_rules! these {
                    ($slots_of_it:expr) => { $slots_of_it.into_iter().for_each(&mut visit) };
                }
                match &$($mut)? self.kind {
                    StmtKind::Assign { target, value } | StmtKind::Accumulate { target, combiner: _, value } => {
                        these!([path(target, Written), expr(value, STORED)])
                    }
                    StmtKind::Fill { target, start: _, period: _, spacing: _ } => visit(path(target, Written)),
                    StmtKind::Where { mask, target, value } => {
                        these!([expr(mask, CONDITION), path(target, Written), expr(value, STORED)])
                    }
                    StmtKind::If { condition, then, otherwise } => {
                        these!([expr(condition, CONDITION), block(then), block(otherwise)])
                    }
                    StmtKind::Loop(Loop { counter, first, last, step: _, form: _, body }) => {
                        let bound = Read(Expected::Counter(*counter));
                        these!([var(counter, Bound), expr(first, bound), expr(last, bound), block(body)])
                    }
                    StmtKind::Construct { directive, body } => {
                        for clause in directive.clauses.$iter() {
                            clause.$slots(|part, role| visit($Slot::Part(part, role)));
                        }
                        visit(block(body));
                    }
                    StmtKind::Atomic { operation, hints: _ } => match operation {
                        Atomic::Read { x, v } => these!([path(x, OPERAND), path(v, Written)]),
                        Atomic::Write { x, value } | Atomic::Update { x, combiner: _, value } => {
                            these!([path(x, Written), expr(value, STORED)])
                        }
                        Atomic::Capture { x, combiner: _, value, v, before: _ } | Atomic::Swap { x, value, v } => {
                            these!([path(x, Written), expr(value, STORED), path(v, Written)])
                        }
                        Atomic::CompareSwap { x, expected, value } => {
                            these!([path(x, Written), expr(expected, STORED), expr(value, STORED)])
                        }
                    },
                    StmtKind::Call { procedure, arguments, result } => {
                        arguments.$iter().enumerate().for_each(|(at, argument)| match argument {
                            Argument::Value(value) => visit(expr(value, Read(Expected::Dummy(*procedure, at)))),
                            Argument::Place(place) => visit(path(place, Aliased)),
                            Argument::Absent => {}
                        });
                        these!(result.$iter().map(|result| path(result, Written)));
                    }
                    StmtKind::Scope { locals, body } => {
                        these!(locals.$iter().map(|local| var(local, Bound)).chain([block(body)]))
                    }
                    StmtKind::Associate { name, selector, body } => {
                        these!([var(name, Bound), path(selector, Aliased), block(body)])
                    }
                    StmtKind::Allocate { target, bounds } => {
                        these!(bounds.$iter().map(|Bounds { lower: _, extent }| expr(extent, INTEGER)));
                        visit(path(target, Repointed));
                    }
                    StmtKind::Deallocate { target } => visit(path(target, Repointed)),
                    StmtKind::Point { pointer, target } => {
                        these!(target.$iter().map(|target| path(target, Aliased)));
                        visit(path(pointer, Repointed));
                    }
                    StmtKind::Memory(routine) => match routine {
                        DeviceMemory::Allocate { pointer, count } => {
                            these!([var(pointer, Repointed), expr(count, INTEGER)])
                        }
                        DeviceMemory::Free { pointer } => visit(var(pointer, Repointed)),
                        DeviceMemory::CopyIn { pointer, host } => these!([var(pointer, Written), path(host, OPERAND)]),
                        DeviceMemory::CopyOut { pointer, host } => these!([var(pointer, OPERAND), path(host, Written)]),
                        DeviceMemory::Map { pointer, host } => these!([var(pointer, OPERAND), path(host, OPERAND)]),
                        DeviceMemory::Unmap { host } => visit(path(host, OPERAND)),
                        DeviceMemory::Locate { pointer, host } => {
                            these!([var(pointer, Repointed), path(host, OPERAND)])
                        }
                    },
                    StmtKind::Observe { path: seen, digest: _ } | StmtKind::ObservePresence { path: seen } => {
                        visit(path(seen, OPERAND))
                    }
                    StmtKind::ObserveQueue => {}
                }
            }

            /// Its own parts, those of clauses included and those of nested statements not.
            pub fn $parts(&$($mut)? self) -> Vec<$Part<'_>> {
                let mut parts = Vec::new();
                self.$slots(|slot| if let $Slot::Part(part, _) = slot { parts.push(part) });
                parts
            }

            /// The blocks directly inside it.
            pub fn $blocks(&$($mut)? self) -> impl Iterator<Item = &$($mut)? Block> {
                let mut blocks = Vec::new();
                self.$slots(|slot| if let $Slot::Block(block) = slot { blocks.push(block) });
                blocks.into_iter()
            }
        }
    };
}

slots!(Part, Slot, slots, parts, blocks, iter);
slots!(PartMut, SlotMut, slots_mut, parts_mut, blocks_mut, iter_mut, mut);

impl Copy for Part<'_> {}

impl Clone for Part<'_> {
    fn clone(&self) -> Self {
        *self
    }
}
