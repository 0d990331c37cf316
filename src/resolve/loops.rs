//! Loops: plain ones, and the nests that directives control.

use super::{
    Rule,
    core::{Op, Range, ShareLevel, SharedWork, Team, Workshare},
    resolver::{Lowered, Resolver, from_node},
    values::register,
};
use crate::ir::{
    BinaryOp, Block, Clause, Directive, Expr, Flag, Leaf, ListKind, Loop, LoopForm, Part, Path, Precondition,
    Scope, Step, Stmt, StmtKind, Subscript, VarId,
};

/// The loops that a directive controls, outermost first.
pub(super) fn controlled<'b>(directive: &Directive, body: &'b Block) -> Result<Vec<&'b Loop>, Rule> {
    let mut nest = Vec::new();
    let mut block = body;
    for _ in 0..directive.loop_depth() {
        let [Stmt { kind: StmtKind::Loop(inner), .. }] = block.as_slice() else { return Err(Rule::LoopForm) };
        Rule::LoopForm.require(inner.form != LoopForm::Concurrent)?;
        nest.push(inner);
        block = &inner.body;
    }
    Rule::LoopForm.require(!nest.is_empty()).map(|()| nest)
}

impl Resolver<'_> {
    pub(super) fn plain_loop(&mut self, inner: &Loop) -> Lowered<Op> {
        self.scoped(|resolver| {
            let concurrent = inner.form == LoopForm::Concurrent;
            let range = resolver.range(inner, !concurrent)?;
            // OpenACC makes it a loop directive, which the gangs may or may not share.
            let redundant =
                resolver.context.device.as_ref().is_some_and(|d| !d.one_gang && d.partitioned.is_none());
            Rule::Nesting.require(!(concurrent && redundant))?;
            resolver.context.plain |= concurrent;
            let body = resolver.block(&inner.body)?;
            if !concurrent {
                return Ok(Op::Loop(range, body));
            }
            let levels = vec![ShareLevel { team: Some(Team::Threads), privates: Vec::new() }];
            let work = SharedWork::Loops { ranges: vec![range], rectangular: true, body };
            Ok(Op::Share(Workshare { levels, work, barrier: true }))
        })
    }

    /// Lowers a loop's header and brings its counter into scope.
    pub(crate) fn range(&mut self, inner: &Loop, counter_is_variable: bool) -> Result<Range, Rule> {
        let counter = self.declaration(inner.counter)?;
        self.check_variable(counter)?;
        Rule::Malformed
            .require(counter.scope == Scope::Counter && !self.context.counters.contains(&inner.counter))?;
        Rule::LoopForm.require((1..1 << 20).contains(&inner.step.unsigned_abs()))?;
        let foreign = if self.is_fortran() { LoopForm::Inclusive } else { LoopForm::Concurrent };
        Rule::Dialect.require(inner.form != foreign)?;
        let private = self.context.device.as_ref().and_then(|device| device.private_counters.as_ref());
        Rule::SharedCounter
            .require(!counter_is_variable || private.is_none_or(|listed| listed.contains(&inner.counter)))?;
        let ty = counter.ty.scalar().ok_or(Rule::Malformed)?;
        let (first, last) = (self.typed(&inner.first, ty)?, self.typed(&inner.last, ty)?);
        self.context.counters.push(inner.counter);
        Ok(Range { counter: register(inner.counter), ty, first, last, step: inner.step })
    }

    /// Lowers a directive's loops. `enter` adjusts the context between their headers and the body.
    pub(super) fn nest(
        &mut self,
        directive: &Directive,
        body: &Block,
        enter: impl FnOnce(&mut Self) -> Result<(), Rule>,
    ) -> Lowered<SharedWork> {
        let nest = controlled(directive, body)?;
        let listed: Vec<VarId> = super::privates::privatised(directive).collect();
        let mut rectangular = true;
        let mut ranges = Vec::new();
        for (depth, inner) in nest.iter().enumerate() {
            Rule::ClauseItem.require(
                !directive.clauses.iter().flat_map(Clause::items).any(|item| item.var == inner.counter),
            )?;
            let mut depends_on = None;
            for bound in [&inner.first, &inner.last] {
                // It is unspecified which copy of a privatised variable a bound sees.
                let unchanged =
                    |var: &VarId| directive.items(ListKind::Firstprivate).any(|item| item.var == *var);
                Rule::LoopForm
                    .require(listed.iter().all(|var| unchanged(var) || !Part::Expr(bound).mentions(*var)))?;
                for outer in nest[..depth].iter().filter(|outer| Part::Expr(bound).mentions(outer.counter)) {
                    let unit = outer.step == 1 && inner.step == 1;
                    let one_outer = *depends_on.get_or_insert(outer.counter) == outer.counter;
                    Rule::LoopForm
                        .require(self.is_openmp() && unit && one_outer && is_affine(bound, outer.counter))?;
                    rectangular = false;
                }
            }
            ranges.push(self.range(inner, true)?);
        }
        let needs_rectangle = |clause: &Clause| match clause {
            Clause::Hint(hint) => hint.requires.contains(&Precondition::Rectangular),
            Clause::Linear(..)
            | Clause::Flag(Flag::Ordered)
            | Clause::List { kind: ListKind::Lastprivate, .. } => true,
            _ => false,
        };
        Rule::LoopForm.require(rectangular || !directive.clauses.iter().any(needs_rectangle))?;
        enter(self)?;
        let innermost = &nest[nest.len() - 1].body;
        let (cache, rest) = match innermost.split_first() {
            Some((first, rest)) if first.directive().is_some_and(|d| d.leaves == [Leaf::AccCache]) => {
                (Some(first), rest)
            }
            _ => (None, innermost.as_slice()),
        };
        let mut code = cache.map_or(Ok(Vec::new()), |cache| self.cache(cache, rest))?;
        super::ordered::check_loop(directive, rest)?;
        for stmt in rest {
            match self.ordered(stmt) {
                Some(ops) => code.extend(from_node(stmt.id, ops?)),
                None => code.extend(self.block(std::slice::from_ref(stmt))?),
            }
        }
        Ok(SharedWork::Loops { ranges, rectangular, body: code })
    }

    /// An iteration may use only the cached elements of an array; we allow just the first.
    fn cache(&mut self, cache: &Stmt, rest: &[Stmt]) -> Result<super::core::Code, Rule> {
        let StmtKind::Construct { directive, body } = &cache.kind else { return Err(Rule::Malformed) };
        self.check_directive(directive, body)?;
        let mut mentions = Vec::new();
        for item in directive.items(ListKind::Cache) {
            let [Step::Select(subscripts)] = item.steps.as_slice() else { return Err(Rule::ClauseItem) };
            let mut first_element = Vec::new();
            for subscript in subscripts {
                let first = match subscript {
                    Subscript::At(at) => at,
                    Subscript::Range { first, count, stride: 1, stride_in: None }
                        if self.constant(count).is_some_and(|n| n > 0) =>
                    {
                        first
                    }
                    _ => return Err(Rule::ClauseItem),
                };
                Rule::ClauseItem
                    .require(self.context.counters.iter().any(|counter| is_offset(first, *counter)))?;
                first_element.push(Subscript::At(first.clone()));
            }
            let first_element = Path::from(item.var).then(Step::Select(first_element));
            let (mut only_that, mut only_read) = (true, true);
            for stmt in rest {
                stmt.walk_parts(&mut |part| {
                    only_that &=
                        !matches!(part, Part::Path(path) if path.var == item.var && *path != first_element);
                });
                stmt.walk(&mut |inner| {
                    only_read &= !matches!(inner.kind, StmtKind::Call { .. })
                        && !inner.parts().iter().any(|part| part.var() == Some(item.var));
                });
            }
            Rule::ClauseItem.require(only_that && only_read)?;
            mentions.push(Op::Mention(self.data(item)?.0));
        }
        Ok(from_node(cache.id, mentions))
    }
}

/// Whether `bound` is `counter`, perhaps plus or minus a literal.
fn is_offset(bound: &Expr, counter: VarId) -> bool {
    *without_offset(bound) == Expr::read(counter)
}

/// Whether `bound` has the form `a * counter + b` with literals.
fn is_affine(bound: &Expr, counter: VarId) -> bool {
    match without_offset(bound) {
        Expr::Binary(BinaryOp::Mul, factor, scaled) => {
            matches!(**factor, Expr::Literal(_, 1..)) && **scaled == Expr::read(counter)
        }
        plain => *plain == Expr::read(counter),
    }
}

fn without_offset(bound: &Expr) -> &Expr {
    match bound {
        Expr::Binary(BinaryOp::Add | BinaryOp::Sub, left, right) if matches!(**right, Expr::Literal(..)) => {
            left
        }
        other => other,
    }
}
