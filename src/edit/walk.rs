//! Mutable traversal of the tree. Everything is visited after what it contains, so a visitor never
//! meets its own replacements.

use super::values::fold;
use crate::ir::{
    Argument, Atomic, Block, Clause, DeviceMemory, Directive, Expr, NodeId, Path, Program, Step, Stmt,
    StmtKind, Subscript, Type, VarId,
};

/// The mutable counterpart of [`Part`](crate::ir::Part).
pub(super) enum PartMut<'p> {
    Expr(&'p mut Expr),
    Path(&'p mut Path),
    Var(&'p mut VarId),
}

impl PartMut<'_> {
    /// Calls `visit` on every part below this one, and then on it.
    pub(super) fn walk(mut self, visit: &mut impl FnMut(PartMut<'_>)) {
        self.children().into_iter().for_each(|child| child.walk(visit));
        visit(self);
    }

    fn children(&mut self) -> Vec<PartMut<'_>> {
        use PartMut::{Expr as E, Path as P, Var as V};
        match self {
            V(_) | E(Expr::Literal(..) | Expr::Size(_)) => Vec::new(),
            P(path) => subscripts(path)
                .flat_map(|subscript| match subscript {
                    Subscript::At(at) => vec![E(at)],
                    Subscript::Range { first, count, .. } => vec![E(first), E(count)],
                    Subscript::All => Vec::new(),
                })
                .collect(),
            E(Expr::Present(var)) => vec![V(var)],
            E(Expr::Read(path) | Expr::Inquire(_, path, _)) => vec![P(path)],
            E(Expr::MatMul(paths)) => paths.iter_mut().map(P).collect(),
            E(Expr::Opaque(e) | Expr::Unary(_, e) | Expr::Convert(_, e) | Expr::Sum(e)) => vec![E(e)],
            E(Expr::Binary(_, left, right)) => vec![E(left), E(right)],
            E(Expr::Choose(parts)) => parts.iter_mut().map(E).collect(),
            E(Expr::ArrayLiteral(parts) | Expr::RecordLiteral(_, parts)) => parts.iter_mut().map(E).collect(),
        }
    }

    /// Like `walk`, and folds the constants that the visitor's changes bring together.
    pub(super) fn rewrite(self, visit: &mut impl FnMut(PartMut<'_>)) {
        let mut folding = |part: PartMut<'_>| {
            if let PartMut::Expr(expr) = part {
                fold(expr);
            }
        };
        match self {
            Self::Var(var) => visit(PartMut::Var(var)),
            Self::Expr(expr) => {
                let before = expr.clone();
                PartMut::Expr(expr).walk(visit);
                if *expr != before {
                    PartMut::Expr(expr).walk(&mut folding);
                }
            }
            Self::Path(path) => {
                let before = path.clone();
                PartMut::Path(path).walk(visit);
                if *path != before {
                    PartMut::Path(path).walk(&mut folding);
                }
            }
        }
    }
}

/// The subscripts of every step of `path`.
pub(super) fn subscripts(path: &mut Path) -> impl Iterator<Item = &mut Subscript> {
    path.steps.iter_mut().flat_map(|step| match step {
        Step::Select(subscripts) => subscripts.as_mut_slice(),
        _ => &mut [],
    })
}

/// The items of a clause that lists data.
pub(super) fn items(clause: &mut Clause) -> Option<&mut Vec<Path>> {
    match clause {
        Clause::List { items, .. } | Clause::Reduction { items, .. } | Clause::Linear(_, items) => {
            Some(items)
        }
        _ => None,
    }
}

fn clause_parts(clause: &mut Clause) -> Vec<PartMut<'_>> {
    match clause {
        Clause::Setting(_, value) => vec![PartMut::Expr(value)],
        other => items(other).into_iter().flatten().map(PartMut::Path).collect(),
    }
}

/// A statement's own parts, in the order of [`Stmt::parts`].
pub(super) fn parts(stmt: &mut Stmt) -> Vec<PartMut<'_>> {
    use PartMut::{Expr, Path, Var};
    match &mut stmt.kind {
        StmtKind::Assign { target, value }
        | StmtKind::Accumulate { target, value, .. }
        | StmtKind::Atomic {
            operation: Atomic::Write { x: target, value } | Atomic::Update { x: target, value, .. },
            ..
        } => vec![Path(target), Expr(value)],
        StmtKind::Atomic { operation: Atomic::Read { x, v }, .. } => vec![Path(x), Path(v)],
        StmtKind::Atomic {
            operation: Atomic::Capture { x, value, v, .. } | Atomic::Swap { x, value, v },
            ..
        } => vec![Path(x), Expr(value), Path(v)],
        StmtKind::Atomic { operation: Atomic::CompareSwap { x, expected, value }, .. } => {
            vec![Path(x), Expr(expected), Expr(value)]
        }
        StmtKind::Where { mask, target, value } => vec![Expr(mask), Path(target), Expr(value)],
        StmtKind::If { condition, .. } => vec![Expr(condition)],
        StmtKind::Loop(inner) => vec![Var(&mut inner.counter), Expr(&mut inner.first), Expr(&mut inner.last)],
        StmtKind::Construct { directive, .. } => {
            directive.clauses.iter_mut().flat_map(clause_parts).collect()
        }
        StmtKind::Call { arguments, result, .. } => arguments
            .iter_mut()
            .filter_map(|argument| match argument {
                Argument::Value(value) => Some(Expr(value)),
                Argument::Place(path) => Some(Path(path)),
                Argument::Absent => None,
            })
            .chain(result.iter_mut().map(Path))
            .collect(),
        StmtKind::Scope { locals, .. } => locals.iter_mut().map(Var).collect(),
        StmtKind::Associate { name, selector, .. } => vec![Var(name), Path(selector)],
        StmtKind::Allocate { target, bounds } => {
            bounds.iter_mut().map(|bound| Expr(&mut bound.extent)).chain([Path(target)]).collect()
        }
        StmtKind::Point { pointer, target } => target.iter_mut().chain([pointer]).map(Path).collect(),
        StmtKind::Memory(DeviceMemory::Allocate { pointer, count }) => vec![Var(pointer), Expr(count)],
        StmtKind::Memory(DeviceMemory::Free { pointer }) => vec![Var(pointer)],
        StmtKind::Memory(
            DeviceMemory::CopyIn { pointer, host }
            | DeviceMemory::CopyOut { pointer, host }
            | DeviceMemory::Map { pointer, host }
            | DeviceMemory::Locate { pointer, host },
        ) => vec![Var(pointer), Path(host)],
        StmtKind::Memory(DeviceMemory::Unmap { host: path })
        | StmtKind::Fill { target: path, .. }
        | StmtKind::Deallocate { target: path }
        | StmtKind::Observe { path, .. }
        | StmtKind::ObservePresence { path } => vec![Path(path)],
    }
}

/// The blocks directly inside a statement.
pub(super) fn blocks(stmt: &mut Stmt) -> Vec<&mut Block> {
    match &mut stmt.kind {
        StmtKind::If { then, otherwise, .. } => vec![then, otherwise],
        StmtKind::Loop(inner) => vec![&mut inner.body],
        StmtKind::Construct { body, .. }
        | StmtKind::Scope { body, .. }
        | StmtKind::Associate { body, .. } => {
            vec![body]
        }
        _ => Vec::new(),
    }
}

fn bodies(program: &mut Program) -> impl Iterator<Item = &mut Block> {
    [&mut program.body]
        .into_iter()
        .chain(program.procedures.values_mut().map(|procedure| &mut procedure.body))
}

/// Visits `block` and every block inside it.
pub(super) fn each_block_in(block: &mut Block, visit: &mut impl FnMut(&mut Block)) {
    block.iter_mut().flat_map(blocks).for_each(|inner| each_block_in(inner, visit));
    visit(block);
}

/// Visits every block.
pub(super) fn each_block(program: &mut Program, mut visit: impl FnMut(&mut Block)) {
    bodies(program).for_each(|body| each_block_in(body, &mut visit));
}

/// Visits every statement.
pub(super) fn each_stmt(program: &mut Program, mut visit: impl FnMut(&mut Stmt)) {
    each_block(program, |block| block.iter_mut().for_each(&mut visit));
}

/// Removes the statements that `keep` refuses.
pub(super) fn retain(program: &mut Program, mut keep: impl FnMut(&Stmt) -> bool) {
    each_block(program, |block| block.retain(&mut keep));
}

/// Replaces every statement by what `replace` makes of it.
pub(super) fn flat_map(program: &mut Program, mut replace: impl FnMut(Stmt) -> Block) {
    each_block(program, |block| *block = std::mem::take(block).into_iter().flat_map(&mut replace).collect());
}

fn mapper_clauses(program: &mut Program) -> impl Iterator<Item = &mut Vec<Clause>> {
    program.records.values_mut().filter_map(|record| Some(&mut record.mapper.as_mut()?.clauses))
}

/// Visits the clauses of every directive and mapper.
pub(super) fn each_clause_list(program: &mut Program, mut visit: impl FnMut(&mut Vec<Clause>)) {
    mapper_clauses(program).for_each(&mut visit);
    each_stmt(program, |stmt| {
        if let StmtKind::Construct { directive, .. } = &mut stmt.kind {
            visit(&mut directive.clauses);
        }
    });
}

/// Removes the items that `keep` refuses from `clauses`.
pub(super) fn retain_items(clauses: &mut [Clause], keep: impl Fn(&Path) -> bool) {
    clauses.iter_mut().filter_map(items).for_each(|items| items.retain(&keep));
}

/// Rewrites every part of `block`, at every depth.
pub(super) fn rewrite_in(block: &mut Block, mut visit: impl FnMut(PartMut<'_>)) {
    each_block_in(block, &mut |block| {
        block.iter_mut().flat_map(parts).for_each(|part| part.rewrite(&mut visit))
    });
}

/// Rewrites every part of the program, those of mappers included.
pub(super) fn rewrite(program: &mut Program, mut visit: impl FnMut(PartMut<'_>)) {
    mapper_clauses(program).flatten().flat_map(clause_parts).for_each(|part| part.rewrite(&mut visit));
    bodies(program).for_each(|body| rewrite_in(body, &mut visit));
}

/// Rewrites every expression.
pub(super) fn rewrite_exprs(program: &mut Program, mut visit: impl FnMut(&mut Expr)) {
    rewrite(program, |part| {
        if let PartMut::Expr(expr) = part {
            visit(expr);
        }
    });
}

/// Rewrites every path.
pub(super) fn rewrite_paths(program: &mut Program, mut visit: impl FnMut(&mut Path)) {
    rewrite(program, |part| {
        if let PartMut::Path(path) = part {
            visit(path);
        }
    });
}

/// The type of every variable and member.
pub(super) fn types(program: &mut Program) -> impl Iterator<Item = &mut Type> {
    let fields = program.records.values_mut().flat_map(|record| &mut record.fields);
    program.vars.values_mut().map(|var| &mut var.ty).chain(fields.map(|field| &mut field.ty))
}

/// The scalar or record below every level of array and reference.
pub(super) fn base(ty: &mut Type) -> &mut Type {
    match ty {
        Type::Array { element: inner, .. } | Type::Reference { target: inner, .. } => base(inner),
        other => other,
    }
}

/// The block that holds `node`, and its position there.
pub(super) fn locate(program: &mut Program, node: NodeId) -> Option<(&mut Block, usize)> {
    fn search(block: &mut Block, node: NodeId) -> Option<(&mut Block, usize)> {
        match block.iter().position(|stmt| stmt.id == node) {
            Some(position) => Some((block, position)),
            None => block.iter_mut().flat_map(blocks).find_map(|inner| search(inner, node)),
        }
    }
    bodies(program).find_map(|body| search(body, node))
}

/// The statement `node`.
pub(super) fn stmt(program: &mut Program, node: NodeId) -> Option<&mut Stmt> {
    locate(program, node).map(|(block, position)| &mut block[position])
}

/// The directive and body of the construct `node`.
pub(super) fn construct(program: &mut Program, node: NodeId) -> Option<(&mut Directive, &mut Block)> {
    match &mut stmt(program, node)?.kind {
        StmtKind::Construct { directive, body } => Some((directive, body)),
        _ => None,
    }
}

/// Puts `replacement` where the statement `node` is.
pub(super) fn splice(program: &mut Program, node: NodeId, replacement: Block) -> Option<()> {
    let (block, position) = locate(program, node)?;
    block.splice(position..=position, replacement);
    Some(())
}
