//! Whether `sum(a)` will do, which reads better than `sum(int(a, 8))`.

use crate::{
    ir::{BinaryOp, Block, Digest, Expr, Language, Program, Scalar, StmtKind, Trait},
    oracle::{self, Checked},
};

/// Asks the oracle whether the observed sums of default integers can be taken without overflow. A
/// large program is not worth a second execution.
pub(in crate::emit) fn has_small_sums(case: &Checked) -> bool {
    let program = case.program();
    if program.dialect.language() != Language::Fortran || case.traits().contains(&Trait::Large) {
        return false;
    }
    let mut trial = program.clone();
    let bodies = trial.procedures.values_mut().map(|procedure| &mut procedure.body).chain([&mut trial.body]);
    bodies.for_each(|body| sum_in_place(program, body));
    trial != *program && oracle::check(trial).is_ok()
}

/// Replaces each of those observations by a statement that only evaluates its sum.
fn sum_in_place(program: &Program, block: &mut Block) {
    for stmt in block {
        match &mut stmt.kind {
            StmtKind::Observe { path, digest: Digest::Sum }
                if program
                    .data_of(path)
                    .is_some_and(|(ty, rank)| rank > 0 && ty.scalar() == Some(Scalar::I32)) =>
            {
                let condition = Expr::binary(
                    BinaryOp::Equal,
                    Expr::Sum(Box::new(Expr::read(path.clone()))),
                    Expr::int(0),
                );
                stmt.kind = StmtKind::If { condition, then: Block::new(), otherwise: Block::new() };
            }
            StmtKind::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|b| sum_in_place(program, b))
            }
            StmtKind::Loop(inner) => sum_in_place(program, &mut inner.body),
            StmtKind::Construct { body, .. }
            | StmtKind::Scope { body, .. }
            | StmtKind::Associate { body, .. } => {
                sum_in_place(program, body);
            }
            _ => {}
        }
    }
}
