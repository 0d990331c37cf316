//! Read-only traversal of the tree.

use super::{
    Argument, Atomic, Block, Clause, DeviceMemory, Directive, Expr, Path, Program, Step, Stmt, StmtKind,
    Subscript, VarId,
};

/// An expression or path directly under a statement, expression or path.
#[derive(Clone, Copy, Debug)]
pub enum Part<'p> {
    /// An expression.
    Expr(&'p Expr),
    /// A path.
    Path(&'p Path),
    /// A variable named without a path.
    Var(VarId),
}

impl<'p> Part<'p> {
    /// Calls `visit` on this part and then on every part below it.
    pub fn walk(self, visit: &mut impl FnMut(Part<'p>)) {
        visit(self);
        match self {
            Self::Var(_) | Self::Expr(Expr::Literal(..) | Expr::Size(_)) => {}
            Self::Path(path) => {
                for step in &path.steps {
                    let Step::Select(subscripts) = step else { continue };
                    for subscript in subscripts {
                        match subscript {
                            Subscript::At(at) => Self::Expr(at).walk(visit),
                            Subscript::Range { first, count, .. } => {
                                Self::Expr(first).walk(visit);
                                Self::Expr(count).walk(visit);
                            }
                            Subscript::All => {}
                        }
                    }
                }
            }
            Self::Expr(Expr::Present(var)) => visit(Self::Var(*var)),
            Self::Expr(Expr::Read(path) | Expr::Inquire(_, path, _)) => Self::Path(path).walk(visit),
            Self::Expr(Expr::MatMul(paths)) => paths.iter().for_each(|path| Self::Path(path).walk(visit)),
            Self::Expr(Expr::Opaque(e) | Expr::Unary(_, e) | Expr::Convert(_, e) | Expr::Sum(e)) => {
                Self::Expr(e).walk(visit);
            }
            Self::Expr(Expr::Binary(_, left, right)) => {
                Self::Expr(left).walk(visit);
                Self::Expr(right).walk(visit);
            }
            Self::Expr(Expr::Choose(parts)) => parts.iter().for_each(|e| Self::Expr(e).walk(visit)),
            Self::Expr(Expr::ArrayLiteral(parts) | Expr::RecordLiteral(_, parts)) => {
                parts.iter().for_each(|e| Self::Expr(e).walk(visit));
            }
        }
    }

    /// The variable that this part itself names.
    pub fn var(self) -> Option<VarId> {
        match self {
            Self::Path(path) => Some(path.var),
            Self::Var(var) => Some(var),
            Self::Expr(_) => None,
        }
    }

    /// Whether `var` is named in or below it.
    pub fn mentions(self, var: VarId) -> bool {
        let mut found = false;
        self.walk(&mut |part| found |= part.var() == Some(var));
        found
    }
}

impl Stmt {
    /// Its directive, if it is a construct.
    pub fn directive(&self) -> Option<&Directive> {
        match &self.kind {
            StmtKind::Construct { directive, .. } => Some(directive),
            _ => None,
        }
    }

    /// The blocks directly inside it.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let blocks = match &self.kind {
            StmtKind::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            StmtKind::Loop(inner) => [Some(&inner.body), None],
            StmtKind::Construct { body, .. }
            | StmtKind::Scope { body, .. }
            | StmtKind::Associate { body, .. } => [Some(body), None],
            _ => [None, None],
        };
        blocks.into_iter().flatten()
    }

    /// Calls `visit` on it and then on every statement inside it.
    pub fn walk<'p>(&'p self, visit: &mut impl FnMut(&'p Stmt)) {
        visit(self);
        self.blocks().flatten().for_each(|inner| inner.walk(visit));
    }

    /// Its own expressions and paths, clauses included and nested statements not.
    pub fn parts(&self) -> Vec<Part<'_>> {
        use Part::{Expr as E, Path as P, Var as V};
        match &self.kind {
            StmtKind::Assign { target, value } | StmtKind::Accumulate { target, value, .. } => {
                vec![P(target), E(value)]
            }
            StmtKind::Where { mask, target, value } => vec![E(mask), P(target), E(value)],
            StmtKind::If { condition, .. } => vec![E(condition)],
            StmtKind::Loop(inner) => vec![V(inner.counter), E(&inner.first), E(&inner.last)],
            StmtKind::Construct { directive, .. } => {
                directive.clauses.iter().flat_map(Clause::parts).collect()
            }
            StmtKind::Atomic { operation, .. } => match operation {
                Atomic::Read { x, v } => vec![P(x), P(v)],
                Atomic::Write { x, value } | Atomic::Update { x, value, .. } => vec![P(x), E(value)],
                Atomic::Capture { x, value, v, .. } | Atomic::Swap { x, value, v } => {
                    vec![P(x), E(value), P(v)]
                }
                Atomic::CompareSwap { x, expected, value } => vec![P(x), E(expected), E(value)],
            },
            StmtKind::Call { arguments, result, .. } => {
                let actuals = arguments.iter().filter_map(|argument| match argument {
                    Argument::Value(value) => Some(E(value)),
                    Argument::Place(path) => Some(P(path)),
                    Argument::Absent => None,
                });
                actuals.chain(result.iter().map(P)).collect()
            }
            StmtKind::Scope { locals, .. } => locals.iter().copied().map(V).collect(),
            StmtKind::Associate { name, selector, .. } => vec![V(*name), P(selector)],
            StmtKind::Allocate { target, bounds } => {
                bounds.iter().map(|bound| E(&bound.extent)).chain([P(target)]).collect()
            }
            StmtKind::Point { pointer, target } => target.iter().chain([pointer]).map(P).collect(),
            StmtKind::Memory(routine) => match routine {
                DeviceMemory::Allocate { pointer, count } => vec![V(*pointer), E(count)],
                DeviceMemory::Free { pointer } => vec![V(*pointer)],
                DeviceMemory::CopyIn { pointer, host }
                | DeviceMemory::CopyOut { pointer, host }
                | DeviceMemory::Map { pointer, host }
                | DeviceMemory::Locate { pointer, host } => vec![V(*pointer), P(host)],
                DeviceMemory::Unmap { host } => vec![P(host)],
            },
            StmtKind::Fill { target: path, .. }
            | StmtKind::Deallocate { target: path }
            | StmtKind::Observe { path, .. }
            | StmtKind::ObservePresence { path } => vec![P(path)],
        }
    }

    /// Calls `visit` on every part in it and in the statements inside it, at every depth.
    pub fn walk_parts<'p>(&'p self, visit: &mut impl FnMut(Part<'p>)) {
        self.walk(&mut |stmt| stmt.parts().into_iter().for_each(|part| part.walk(visit)));
    }
}

impl Clause {
    /// Its expressions and paths.
    pub fn parts(&self) -> Vec<Part<'_>> {
        match self {
            Self::Setting(_, value) => vec![Part::Expr(value)],
            other => other.items().iter().map(Part::Path).collect(),
        }
    }
}

impl Program {
    /// Every statement at every depth: the body's, then the procedures'.
    pub fn statements(&self) -> Vec<&Stmt> {
        let mut all = Vec::new();
        let bodies = self.procedures.values().flat_map(|procedure| &procedure.body);
        self.body.iter().chain(bodies).for_each(|stmt| stmt.walk(&mut |inner| all.push(inner)));
        all
    }
}
