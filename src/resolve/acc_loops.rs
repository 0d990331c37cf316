//! OpenACC's `loop` construct.

use super::{
    Rule,
    core::{Op, Private, PrivateRole, ShareLevel, SharedWork, Team, Workshare},
    exposed,
    privates::privatised,
    resolver::{Lowered, Resolver, from_node},
};
use crate::ir::{Block, Clause, Directive, Flag, Leaf, Level, Scope, StmtKind, VarId};

impl Resolver<'_> {
    pub(super) fn acc_construct(&mut self, directive: &Directive, body: &Block) -> Lowered<Vec<Op>> {
        Rule::Nesting.require(directive.leaves == [Leaf::AccLoop])?;
        let privates = self.privates(directive, body)?;
        Ok(vec![self.acc_loop(directive, privates, body)?])
    }

    /// Lowers the loop of a simple or combined directive.
    pub(super) fn acc_loop(
        &mut self,
        directive: &Directive,
        mut privates: Vec<Private>,
        body: &Block,
    ) -> Lowered<Op> {
        self.scoped(|resolver| {
            let mut levels = resolver.acc_levels(directive)?;
            resolver.check_reductions(directive, &mut privates, body)?;
            let device = resolver.device()?;
            let repeated = directive.has_level(Level::Seq)
                && device.partitioned.is_none()
                && !device.one_gang
                && privates.is_empty();
            let innermost = levels.len() - 1;
            levels[innermost].privates = privates;
            let work = resolver.nest(directive, body, |resolver| {
                resolver.device_mut()?.privatised.extend(privatised(directive));
                Ok(())
            })?;
            match work {
                // Every gang runs it as a plain loop, and may share a loop inside it.
                SharedWork::Loops { ranges, body: code, .. } if repeated => {
                    let wrap = |code, range| from_node(body[0].id, [Op::Loop(range, code)]);
                    Ok(ranges.into_iter().rev().fold(code, wrap).remove(0).op)
                }
                work => Ok(Op::Share(Workshare { levels, work, barrier: false })),
            }
        })
    }

    /// The teams that share the loop, which then count as partitioned.
    fn acc_levels(&mut self, directive: &Directive) -> Result<Vec<ShareLevel>, Rule> {
        let orphaned = self.in_device_routine();
        let device = self.device_mut()?;
        let kernels = device.compute == Leaf::AccKernels;
        let named: Vec<Level> = [Level::Gang, Level::Worker, Level::Vector]
            .into_iter()
            .filter(|level| directive.has_level(*level))
            .collect();
        let sized = directive.clauses.iter().any(|clause| matches!(clause, Clause::Level(_, Some(_))));
        Rule::ClauseItem.require(!sized || (kernels && !device.sized && !orphaned))?;
        // Early versions let `auto` exclude a level, and compilers still read it so.
        Rule::ClauseConflict.require(named.is_empty() || !directive.has_flag(Flag::Auto))?;
        let level = |team| ShareLevel { team, privates: Vec::new() };
        if directive.has_level(Level::Seq) {
            return Rule::ClauseConflict
                .require(named.is_empty())
                .map(|()| vec![level(Some(Team::Sequence))]);
        }
        Rule::Nesting.require(named.first().is_none_or(|coarsest| device.partitioned < Some(*coarsest)))?;
        // In a routine the compiler's choice of level is bounded by rules that changed in 3.1.
        Rule::Nesting.require(!orphaned || !named.is_empty())?;

        let redundant = device.partitioned.is_none() && !kernels;
        let gang = redundant && named.first().is_none_or(|coarsest| *coarsest == Level::Gang);
        // Whether `gang` is implied depends on the version, and for `auto` on the compiler.
        Rule::Nesting.require(!redundant || device.one_gang || (gang && !directive.has_flag(Flag::Auto)))?;
        let tiled = directive.clauses.iter().any(|clause| matches!(clause, Clause::Tile(_)));
        device.partitioned = device.partitioned.max(Some(named.last().copied().unwrap_or(Level::Gang)));
        if tiled && !named.is_empty() {
            // The element loops may take any level that is left.
            device.partitioned = Some(Level::Vector);
        }
        // A lone gang waits for its own iterations, as if a team of its own had run them.
        Ok(match gang && !device.one_gang {
            true if named == [Level::Gang] && !tiled => vec![level(None)],
            true => vec![level(None), level(Some(Team::Threads))],
            false => vec![level(Some(Team::Threads))],
        })
    }

    fn check_reductions(
        &mut self,
        directive: &Directive,
        privates: &mut [Private],
        body: &Block,
    ) -> Result<(), Rule> {
        let mut reduced = Vec::new();
        for private in privates.iter_mut() {
            let PrivateRole::Reduction { late, .. } = &mut private.role else { continue };
            *late = true;
            let var = private.place.var;
            let device = self.device()?;
            let exposed = !device.privatised.contains(&var);
            Rule::UnlistedVariable.require(!(exposed && device.implicit_scalars.contains(&var)))?;
            if self.in_device_routine() {
                let local = matches!(self.variable(var)?.scope, Scope::Local(_) | Scope::Inner);
                Rule::Original.require(local && !directive.has_level(Level::Gang))?;
            }
            reduced.push(var);
        }
        let used = exposed(self.program, directive, body);
        let device = self.device_mut()?;
        let spanned = |var| used.contains(var) && !reduced.contains(var);
        Rule::ReductionSpan.require(!device.loop_reductions.iter().any(spanned))?;
        Rule::ReductionSpan.require(!carried_reductions(body).iter().any(spanned))?;
        device.loop_reductions = reduced;
        Ok(())
    }
}

/// The variables that loops inside `body` reduce, and that `body` never starts afresh.
fn carried_reductions(body: &Block) -> Vec<VarId> {
    let (mut reduced, mut assigned) = (Vec::new(), Vec::new());
    for stmt in body {
        stmt.walk(&mut |inner| match &inner.kind {
            StmtKind::Assign { target, .. } => assigned.push(target.var),
            StmtKind::Construct { directive, .. } => {
                let reductions = directive.clauses.iter().filter(|c| matches!(c, Clause::Reduction { .. }));
                reduced.extend(reductions.flat_map(Clause::items).map(|item| item.var));
            }
            _ => {}
        });
    }
    reduced.retain(|var| !assigned.contains(var));
    reduced
}
