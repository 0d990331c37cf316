//! Lowers blocks, and hands each statement on. Loops and constructs come back here for their bodies.

use super::{
    Rule,
    core::{Code, Op},
    resolver::{Lowered, Opened, Resolver, from_node},
};
use crate::ir::{Leaf, Scalar, Stmt, StmtKind};

const MAX_STATEMENTS: usize = 100_000;

impl Resolver<'_> {
    /// Lowers statements in the current context.
    pub(crate) fn block(&mut self, block: &[Stmt]) -> Lowered<Code> {
        let (mut code, outer) = (Code::new(), self.traits.node);
        for stmt in block {
            self.traits.node = Some(stmt.id);
            self.lowered += 1;
            Rule::TooLarge.require(self.lowered < MAX_STATEMENTS)?;
            self.statement(stmt, &mut code).map_err(|refusal| refusal.at(stmt.id))?;
        }
        self.traits.node = outer;
        Ok(code)
    }

    fn statement(&mut self, stmt: &Stmt, code: &mut Code) -> Lowered<()> {
        self.check_host_place(stmt)?;
        let ops = match &stmt.kind {
            StmtKind::If { condition, then, otherwise } => {
                vec![Op::If(
                    self.typed(condition, Scalar::Logical)?,
                    self.block(then)?,
                    self.block(otherwise)?,
                )]
            }
            StmtKind::Loop(inner) => vec![self.plain_loop(inner)?],
            StmtKind::Construct { directive, body } if self.context.device.is_some() => {
                self.check_directive(directive, body)?;
                if self.is_openmp() {
                    self.omp_construct(directive, body)?
                } else {
                    self.acc_construct(directive, body)?
                }
            }
            StmtKind::Construct { directive, body } if directive.offloads() => {
                self.check_directive(directive, body)?;
                self.region(stmt.id, directive, body)?
            }
            StmtKind::Construct { directive, body } if directive.launches_from_threads(body) => {
                self.check_directive(directive, body)?;
                self.host_threads(stmt.id, directive, body)?
            }
            StmtKind::Construct { directive, body } if directive.computes_on_host(body) => {
                self.check_directive(directive, body)?;
                self.host_region(stmt.id, directive.leaves[0], |resolver| {
                    let privates = resolver.privates(directive, body)?;
                    resolver.omp_leaves(directive, &directive.leaves, privates, body)
                })?
            }
            atomic @ StmtKind::Atomic { .. } if self.context.device.is_none() => {
                self.host_region(stmt.id, Leaf::Atomic, |resolver| Ok(vec![resolver.simple(atomic)?]))?
            }
            StmtKind::Construct { body, .. }
            | StmtKind::Scope { body, .. }
            | StmtKind::Associate { body, .. } => {
                return self.around(stmt, body, code);
            }
            StmtKind::Call { procedure, .. } => {
                let body = &self.program.procedures.get(procedure).ok_or(Rule::Malformed)?.body;
                return self.around(stmt, body, code);
            }
            simple => vec![self.simple(simple)?],
        };
        code.extend(from_node(stmt.id, ops));
        Ok(())
    }

    fn around(&mut self, stmt: &Stmt, body: &[Stmt], code: &mut Code) -> Lowered<()> {
        let (prologue, opened) = self.open(stmt)?;
        code.extend(prologue);
        code.extend(self.block(body)?);
        code.extend(opened.epilogue);
        self.context = opened.outer;
        Ok(())
    }

    /// Starts a call, block or host construct: gives the code before its body, and leaves the
    /// context as the body sees it.
    pub(crate) fn open(&mut self, stmt: &Stmt) -> Lowered<(Code, Opened)> {
        let outer = self.context.clone();
        let (before, after) = match &stmt.kind {
            StmtKind::Construct { directive, body } => {
                self.check_directive(directive, body)?;
                self.host_construct(stmt.id, directive, body)?
            }
            StmtKind::Call { procedure, arguments, result } => {
                self.call(*procedure, arguments, result.as_ref())?
            }
            StmtKind::Scope { locals, .. } => self.scope(locals)?,
            StmtKind::Associate { name, selector, .. } => self.associate(*name, selector)?,
            _ => return Err(Rule::Malformed.into()),
        };
        Ok((from_node(stmt.id, before), Opened { epilogue: from_node(stmt.id, after), outer }))
    }

    fn check_host_place(&self, stmt: &Stmt) -> Result<(), Rule> {
        let on_host = self.context.device.is_none();
        if let StmtKind::ObservePresence { path } = &stmt.kind {
            Rule::Allocation.require(!self.program.is_resident_allocatable(path.var))?;
        }
        match stmt.kind {
            StmtKind::Construct { .. } | StmtKind::Atomic { .. } | StmtKind::Call { .. } => {
                Rule::Nesting.require(!self.context.plain)
            }
            StmtKind::Fill { .. } => Rule::HostOnly.require(on_host && !self.context.plain),
            // Only a private pointer: one that is mapped or attached may not change there.
            StmtKind::Point { ref pointer, .. } if !on_host => Rule::HostOnly.require(
                pointer.steps.is_empty()
                    && !self.in_device_routine()
                    && self.device()?.privatised.contains(&pointer.var),
            ),
            StmtKind::Allocate { .. }
            | StmtKind::Deallocate { .. }
            | StmtKind::Point { .. }
            | StmtKind::Memory(_)
            | StmtKind::Observe { .. }
            | StmtKind::ObservePresence { .. }
            | StmtKind::ObserveQueue => Rule::HostOnly
                .require(on_host && !self.context.plain && !self.in_host_task() && !self.in_device_routine()),
            _ => Ok(()),
        }
    }
}
