//! A host `parallel for` whose iterations each start target regions.

use super::{
    Rule,
    core::{Op, TaskOrder},
    host::scheduled,
    loops::controlled,
    resolver::{Lowered, Resolver, from_node},
};
use crate::ir::{Block, Clause, Directive, Flag, Leaf, NodeId, Scalar, Setting, Stmt};

impl Resolver<'_> {
    /// Each iteration is work that nothing orders with the others', as a task is.
    pub(super) fn host_threads(
        &mut self,
        node: NodeId,
        directive: &Directive,
        body: &Block,
    ) -> Lowered<Vec<Op>> {
        Rule::Nesting.require(self.context.host.is_none() && !self.in_device_routine())?;
        let mut ops = Vec::new();
        for clause in &directive.clauses {
            match clause {
                Clause::Setting(Setting::NumThreads, threads) => {
                    ops.push(Op::AtLeast(self.typed(threads, Scalar::I32)?, 1))
                }
                Clause::Flag(Flag::DefaultShared) | Clause::Hint(_) => {}
                _ => return Err(Rule::ClausePlacement.into()),
            }
        }
        let threads_loop = controlled(directive, body)?[0];
        // Anything else in the loop would need the rules of a team's own data.
        let offloads = |stmt: &Stmt| stmt.directive().is_some_and(Directive::offloads);
        Rule::Nesting.require(threads_loop.body.iter().all(offloads))?;
        let iterations = self.scoped(|resolver| {
            let range = resolver.range(threads_loop, true)?;
            resolver.context.host = Some(Leaf::For);
            let mut code = from_node(
                node,
                scheduled(Some(TaskOrder { deferred: true, is_iteration: true, ..TaskOrder::default() }), []),
            );
            code.splice(1..1, resolver.block(&threads_loop.body)?);
            Lowered::Ok(Op::Loop(range, code))
        })?;
        ops.extend([Op::HostTeam { starts: true }, iterations, Op::HostTeam { starts: false }]);
        Ok(ops)
    }
}
