//! Mutable traversal of the tree. Everything is visited after what it contains, so a visitor never
//! meets its own replacements.

use super::values::fold;
use crate::ir::{Block, Clause, Directive, Expr, NodeId, PartMut, Path, Program, Stmt, StmtKind, Type};

/// Walks `part`, and folds the constants that the visitor's changes bring together.
pub(super) fn rewrite_part(part: PartMut<'_>, visit: &mut impl FnMut(PartMut<'_>)) {
    fn changing<T: Clone + PartialEq>(
        node: &mut T,
        part: fn(&mut T) -> PartMut<'_>,
        visit: &mut impl FnMut(PartMut<'_>),
    ) {
        let before = node.clone();
        part(node).walk(visit);
        if *node != before {
            fold_all(part(node));
        }
    }
    match part {
        PartMut::Var(_) => visit(part),
        PartMut::Expr(expr) => changing(expr, |expr| PartMut::Expr(expr), visit),
        PartMut::Path(path) => changing(path, |path| PartMut::Path(path), visit),
    }
}

/// Folds the constants of every expression in and below `part`.
pub(super) fn fold_all(part: PartMut<'_>) {
    part.walk(&mut exprs(fold));
}

/// A visitor of parts that looks at expressions only.
pub(super) fn exprs(mut visit: impl FnMut(&mut Expr)) -> impl FnMut(PartMut<'_>) {
    move |part| {
        if let PartMut::Expr(expr) = part {
            visit(expr);
        }
    }
}

/// A visitor of parts that looks at paths only.
pub(super) fn paths(mut visit: impl FnMut(&mut Path)) -> impl FnMut(PartMut<'_>) {
    move |part| {
        if let PartMut::Path(path) = part {
            visit(path);
        }
    }
}

fn bodies(program: &mut Program) -> impl Iterator<Item = &mut Block> {
    [&mut program.body]
        .into_iter()
        .chain(program.procedures.values_mut().map(|procedure| &mut procedure.body))
}

/// Visits `block` and every block inside it.
pub(super) fn each_block_in(block: &mut Block, visit: &mut impl FnMut(&mut Block)) {
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| each_block_in(inner, visit));
    visit(block);
}

/// Visits every block.
fn each_block(program: &mut Program, mut visit: impl FnMut(&mut Block)) {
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
    clauses.iter_mut().filter_map(Clause::items_mut).for_each(|items| items.retain(&keep));
}

/// Rewrites every part of `block`, at every depth.
pub(super) fn rewrite_in(block: &mut Block, mut visit: impl FnMut(PartMut<'_>)) {
    each_block_in(block, &mut |block| {
        block.iter_mut().flat_map(Stmt::parts_mut).for_each(|part| rewrite_part(part, &mut visit))
    });
}

/// Rewrites every part of the program, those of mappers included.
pub(super) fn rewrite(program: &mut Program, mut visit: impl FnMut(PartMut<'_>)) {
    mapper_clauses(program)
        .flatten()
        .flat_map(Clause::parts_mut)
        .for_each(|part| rewrite_part(part, &mut visit));
    bodies(program).for_each(|body| rewrite_in(body, &mut visit));
}

/// Rewrites every expression.
pub(super) fn rewrite_exprs(program: &mut Program, visit: impl FnMut(&mut Expr)) {
    rewrite(program, exprs(visit));
}

/// Rewrites every path.
pub(super) fn rewrite_paths(program: &mut Program, visit: impl FnMut(&mut Path)) {
    rewrite(program, paths(visit));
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
            None => block.iter_mut().flat_map(Stmt::blocks_mut).find_map(|inner| search(inner, node)),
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
    let StmtKind::Construct { directive, body } = &mut stmt(program, node)?.kind else { return None };
    Some((directive, body))
}

/// Puts `replacement` where the statement `node` is.
pub(super) fn splice(program: &mut Program, node: NodeId, replacement: Block) -> Option<()> {
    let (block, position) = locate(program, node)?;
    block.splice(position..=position, replacement);
    Some(())
}
