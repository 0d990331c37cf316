//! Fortran statements.

use super::{checksum_name, expr::binary};
use crate::{
    emit::{
        digest::digest_number,
        elements::fill_value,
        fold::constant,
        printer::{Need, Printer},
        text::{Line, enclose, indent, lines, list},
    },
    ir::{
        Argument, Atomic, Bounds, Combiner, Digest, Directive, Expr, Extent, Indirection, Leaf, Loop,
        LoopForm, Passing, Path, ProcId, QUEUE_LABEL, Scalar, Scope, Setting, Spacing, Stmt, StmtKind, Type,
        VarId,
    },
};

/// Compilers expand a constant array constructor, which is cheap up to this many elements.
const CONSTRUCTED_ELEMENTS: i64 = 256;
/// A converted copy of an array of constant size goes on the stack, which is safe up to this size.
const COPIED_ELEMENTS: i64 = 1 << 16;
/// Up to this many checksums, loops in place take fewer lines than a subroutine.
const CHECKSUMS_IN_PLACE: usize = 2;

/// An `if` statement or construct.
fn branch(header: &str, then: Vec<Line>, otherwise: Vec<Line>) -> Vec<Line> {
    match (&then[..], otherwise.is_empty()) {
        ([only], true) if !only.text.starts_with("!$") && !only.text.starts_with("if (") => {
            lines([format!("{header} {}", only.text)])
        }
        (_, true) => enclose(format!("{header} then"), then, "end if"),
        (_, false) => {
            let then = enclose(format!("{header} then"), then, "else");
            then.into_iter().chain(indent(otherwise)).chain(["end if".into()]).collect()
        }
    }
}

impl Printer<'_> {
    pub(in crate::emit) fn fortran_block(&self, block: &[Stmt]) -> Vec<Line> {
        let own = |stmt| self.formed_statement(stmt, || self.fortran_stmt(stmt), |text| text);
        block.iter().flat_map(|stmt| [lines(self.locator_before(stmt)), own(stmt)].concat()).collect()
    }

    /// The first line of a statement that holds others, or else the whole statement.
    pub(in crate::emit) fn fortran_header(&self, stmt: &Stmt) -> Vec<Line> {
        match &stmt.kind {
            StmtKind::If { condition, .. } => lines([self.fortran_if(condition)]),
            _ if stmt.blocks().any(|block| !block.is_empty()) => self.fortran_stmt(stmt)[..1].to_vec(),
            _ => self.fortran_stmt(stmt),
        }
    }

    pub(in crate::emit) fn fortran_stmt(&self, stmt: &Stmt) -> Vec<Line> {
        lines([match &stmt.kind {
            StmtKind::Assign { target, value } => self.assignment(target, value),
            StmtKind::Accumulate { target, combiner, value } => self.fortran_update(target, *combiner, value),
            StmtKind::Fill { target, start, period, spacing } => {
                return self.fortran_fill(target, *start, *period, *spacing);
            }
            StmtKind::Where { mask, target, value } => {
                format!("where ({}) {}", self.expr(mask), self.assignment(target, value))
            }
            StmtKind::If { condition, then, otherwise } => {
                return branch(
                    &self.fortran_if(condition),
                    self.fortran_block(then),
                    self.fortran_block(otherwise),
                );
            }
            StmtKind::Loop(inner) => return self.fortran_do(inner, self.fortran_block(&inner.body)),
            StmtKind::Construct { directive, body } => return self.fortran_construct(directive, body),
            StmtKind::Atomic { operation, hints } => {
                return lines(
                    [vec![self.atomic_directive(operation, hints)], self.fortran_atomic(operation)].concat(),
                );
            }
            StmtKind::Call { procedure, arguments, result } => match result {
                Some(result) => {
                    format!("{} = {}", self.path(result), self.fortran_call(*procedure, arguments))
                }
                None => format!("call {}", self.fortran_call(*procedure, arguments)),
            },
            StmtKind::Scope { locals, body } => {
                let (body, needs) = self.collect(|| self.fortran_block(body));
                let used: Vec<_> =
                    locals.iter().copied().filter(|id| needs.contains(&Need::Var(*id))).collect();
                self.need_all(needs);
                return enclose("block", [self.fortran_declarations(&used), body].concat(), "end block");
            }
            StmtKind::Associate { name, selector, body } => {
                let header =
                    format!("associate ({} => {})", self.name(*name), self.path(&self.as_section(selector)));
                return enclose(header, self.fortran_block(body), "end associate");
            }
            StmtKind::Allocate { target, bounds } if bounds.is_empty() => {
                format!("allocate({})", self.path(target))
            }
            StmtKind::Allocate { target, bounds } => {
                let dimension = |bounds: &Bounds| self.fortran_bounds(bounds.lower, Some(&bounds.extent));
                format!("allocate({}({}))", self.path(target), list(bounds.iter().map(dimension)))
            }
            StmtKind::Deallocate { target } => format!("deallocate({})", self.path(target)),
            StmtKind::Point { pointer, target: None } => format!("nullify({})", self.path(pointer)),
            StmtKind::Point { pointer, target: Some(target) } => {
                format!("{} => {}", self.path(pointer), self.path(target))
            }
            StmtKind::Memory(routine) => self.memory_statement(routine),
            StmtKind::Observe { path, digest } => return self.fortran_observe(path, *digest),
            StmtKind::ObservePresence { path } => {
                let label = format!("present:{}", self.label(path));
                return self.print(&label, &format!("merge(1, 0, {})", self.presence(path)));
            }
            StmtKind::ObserveQueue => return self.print(QUEUE_LABEL, &self.default_queue()),
        }])
    }

    fn fortran_if(&self, condition: &Expr) -> String {
        format!("if ({})", self.expr(condition))
    }

    fn fortran_do(&self, inner: &Loop, body: Vec<Line>) -> Vec<Line> {
        let step = (inner.step != 1).then(|| inner.step.to_string());
        let bounds: Vec<_> = [&inner.first, &inner.last]
            .map(|bound| self.expr(&self.shifted_bound(bound, 0)))
            .into_iter()
            .chain(step)
            .collect();
        let counter = self.name(inner.counter);
        let header = match inner.form {
            LoopForm::Concurrent => format!("do concurrent ({counter} = {})", bounds.join(":")),
            _ => format!("do {counter} = {}", list(bounds)),
        };
        enclose(header, body, "end do")
    }

    fn fortran_nest(&self, loops: &[Loop], statement: String) -> Vec<Line> {
        loops.iter().fold(lines([statement]), |body, inner| self.fortran_do(inner, body))
    }

    fn fortran_construct(&self, directive: &Directive, body: &[Stmt]) -> Vec<Line> {
        if directive.as_routine {
            let calls = lines(self.directive_calls(directive));
            return match directive.setting(Setting::If) {
                Some(condition) => branch(&self.fortran_if(condition), calls, Vec::new()),
                None => calls,
            };
        }
        let (statements, inside) = self.collect(|| self.fortran_block(body));
        let open = self.directive(directive, &inside);
        self.need_all(inside);
        // From OpenMP 5.1, a construct that starts with a `block` ends with it.
        let guard = matches!(body, [Stmt { kind: StmtKind::Scope { .. }, .. }, _, ..]).then_some("continue");
        let nowait = self.ends_with_nowait(directive).then(|| "nowait".to_owned());
        let is_open = |leaf: &Leaf| leaf.stands_alone() || leaf.takes_loop() || *leaf == Leaf::Section;
        let close = (nowait.is_some() || !directive.leaves.iter().any(is_open))
            .then(|| self.pragma([format!("end {}", self.constructs(directive))].into_iter().chain(nowait)));
        [lines([open]), lines(guard), statements, lines(close)].concat()
    }

    /// `target = target op value`, in the form that atomic constructs need.
    fn fortran_update(&self, target: &Path, combiner: Combiner, value: &Expr) -> String {
        let current = self.code(&Expr::read(target.clone()));
        format!("{} = {}", self.path(target), binary(combiner.operator(), current, self.code(value)))
    }

    fn fortran_atomic(&self, operation: &Atomic) -> Vec<String> {
        let read = |x: &Path, v: &Path| format!("{} = {}", self.path(v), self.path(x));
        let write = |x: &Path, value: &Expr| format!("{} = {}", self.path(x), self.expr(value));
        let pair = |first, second| vec![first, second, self.pragma(["end atomic".to_owned()])];
        match operation {
            Atomic::Read { x, v } => vec![read(x, v)],
            Atomic::Write { x, value } => vec![write(x, value)],
            Atomic::Update { x, combiner, value } => vec![self.fortran_update(x, *combiner, value)],
            Atomic::Capture { x, combiner, value, v, before } => {
                let (read, update) = (read(x, v), self.fortran_update(x, *combiner, value));
                if *before { pair(read, update) } else { pair(update, read) }
            }
            Atomic::Swap { x, value, v } => pair(read(x, v), write(x, value)),
            Atomic::CompareSwap { x, expected, value } => {
                vec![format!("if ({} == {}) {}", self.path(x), self.expr(expected), write(x, value))]
            }
        }
    }

    fn fortran_call(&self, id: ProcId, arguments: &[Argument]) -> String {
        let callee = &self.program.procedures[&id];
        let mut follows_gap = false;
        let actual = |(argument, dummy): (&Argument, &VarId)| {
            let dummy = &self.program.vars[dummy];
            let is_copied = matches!(dummy.scope, Scope::Dummy(_, Passing { by_value: true, .. }));
            let text = match argument {
                Argument::Absent => {
                    follows_gap = true;
                    return None;
                }
                Argument::Place(path) => self.path(path),
                // Parentheses pass a variable's value and not its storage.
                Argument::Value(value) if !is_copied && matches!(self.fold(value), Expr::Read(_)) => {
                    format!("({})", self.expr(value))
                }
                Argument::Value(value) => self.expr(value),
            };
            Some(if follows_gap { format!("{}={text}", dummy.name) } else { text })
        };
        format!("{}({})", self.callee(id), list(arguments.iter().zip(&callee.dummies).filter_map(actual)))
    }

    fn fortran_fill(&self, target: &Path, start: i64, period: i64, spacing: Spacing) -> Vec<Line> {
        let (all, first) = (self.elements(target), self.first_filled(target, start, spacing));
        let value = |position| fill_value(first, period, spacing.step, position, &all.count());
        match constant(&all.count()) {
            _ if period == 1 || all.loops.is_empty() => {
                lines([self.assignment(target, &value(Expr::int(0)))])
            }
            Some(count @ 1..=CONSTRUCTED_ELEMENTS) => {
                let counter = self.scratch.counters[0];
                let element = self.expr(&value(Expr::read(counter)));
                let mut values = format!("[({element}, {} = 0, {})]", self.name(counter), count - 1);
                if all.shape.len() > 1 {
                    values =
                        format!("reshape({values}, {})", self.expr(&Expr::ArrayLiteral(all.shape.clone())));
                }
                lines([format!("{} = {values}", self.path(target))])
            }
            _ => self.fortran_nest(&all.loops, self.assignment(&all.element, &value(all.position.clone()))),
        }
    }

    fn fortran_observe(&self, path: &Path, digest: Digest) -> Vec<Line> {
        let (ty, all, label) = (self.scalar_of(path), self.elements(path), self.label(path));
        let whole = |wide| self.expr(&digest_number(ty, Expr::read(path.clone()), wide));
        let count = constant(&all.count());
        let of_bits = digest.on(ty) == Digest::Bits;
        if all.loops.is_empty() {
            self.print(&label, &if of_bits { self.bits(ty, &Expr::read(path.clone())) } else { whole(false) })
        } else if digest == Digest::Sum {
            self.print(&label, &format!("sum({})", whole(ty != Scalar::I32 || !self.has_small_sums)))
        } else if self.has_many_checksums() && count.is_none_or(|count| count <= COPIED_ELEMENTS) {
            // Converting in place takes a quarter of gfortran's time on a typical case.
            let is_passed = (ty.is_integer() || ty.is_real()) && self.is_contiguous_whole(path);
            let (ty, values) = match (is_passed, of_bits) {
                (true, _) => (ty, self.path(path)),
                (false, true) => (ty, format!("({})", self.path(path))),
                (false, false) => (Scalar::I64, self.widened(ty, path)),
            };
            self.need(Need::Checksum(ty, of_bits));
            let count = count.map_or_else(|| format!("size({})", self.path(path)), |count| count.to_string());
            lines([format!("call {}('{label}', {values}, {count})", checksum_name(ty, of_bits))])
        } else {
            let total = Path::from(self.scratch.digest);
            let steps =
                self.fortran_nest(&all.loops, self.checksum_step(digest, ty, Expr::Read(all.element)));
            [lines([self.assignment(&total, &Expr::int(0))]), steps, self.print(&label, &self.path(&total))]
                .concat()
        }
    }

    /// The elements of `path` as 64-bit integers, in an expression and never as a variable.
    fn widened(&self, ty: Scalar, path: &Path) -> String {
        let numbers = self.expr(&digest_number(ty, Expr::read(path.clone()), true));
        if ty == Scalar::I64 { format!("({numbers})") } else { numbers }
    }

    /// Whether `path` is a whole array that a call never copies, and so never writes back.
    fn is_contiguous_whole(&self, path: &Path) -> bool {
        match self.type_at(path) {
            Type::Array { dims, .. } => dims.iter().all(|dim| dim.extent != Extent::Assumed),
            ty => ty.indirection() == Some(Indirection::Allocatable),
        }
    }

    fn has_many_checksums(&self) -> bool {
        let is_checksum = |stmt: &&Stmt| matches!(&stmt.kind, StmtKind::Observe { path, digest: Digest::Checksum | Digest::Bits } if self.data_of(path).1 > 0);
        self.program.statements().into_iter().filter(is_checksum).count() > CHECKSUMS_IN_PLACE
    }

    fn print(&self, label: &str, value: &str) -> Vec<Line> {
        super::print(&format!("'{label}'"), value, self.position.is_some())
    }
}
