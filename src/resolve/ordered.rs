//! OpenMP's `ordered`: a block that the iterations of a worksharing loop run one after the other.

use super::{
    Rule,
    core::Op,
    resolver::{Lowered, Resolver},
};
use crate::ir::{Block, Directive, Flag, Leaf, Stmt, StmtKind};

fn is_ordered(stmt: &Stmt) -> bool {
    stmt.directive().is_some_and(|directive| directive.has(Leaf::Ordered))
}

/// An iteration may meet one such block at most, so it stands directly in the `body` of a loop with the clause.
pub(super) fn check_loop(directive: &Directive, body: &[Stmt]) -> Result<(), Rule> {
    let blocks = body.iter().filter(|stmt| is_ordered(stmt)).count();
    Rule::Nesting.require(blocks <= usize::from(directive.has_flag(Flag::Ordered)))
}

impl Resolver<'_> {
    /// Lowers a statement of a worksharing loop's own body, if it is an `ordered` block. What its assignments
    /// write is all that iterations may share there.
    pub(super) fn ordered(&mut self, stmt: &Stmt) -> Option<Lowered<Vec<Op>>> {
        let StmtKind::Construct { directive, body } = &stmt.kind else { return None };
        is_ordered(stmt).then(|| self.ordered_block(directive, body))
    }

    fn ordered_block(&mut self, directive: &Directive, body: &Block) -> Lowered<Vec<Op>> {
        self.check_directive(directive, body)?;
        let assignment = |stmt: &Stmt| {
            let StmtKind::Assign { target, value } = &stmt.kind else { return Err(Rule::Nesting.into()) };
            let (place, ty) = self.element(target)?;
            Ok(Op::Ordered(place, self.typed(value, ty)?))
        };
        body.iter().map(assignment).collect()
    }
}
