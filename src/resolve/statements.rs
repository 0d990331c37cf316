//! Lowers the statements of the base languages, and hands directives on.

use super::{
    Lowered, Opened, Resolver, Rule,
    core::{Code, MemoryRoutine, Move, Op, Place, Pointee, TypedCombiner},
    from_node,
    values::Elemental,
};
use crate::ir::{
    Bounds, Combiner, DeviceMemory, Expr, Indirection, ListKind, Path, Scalar, Step, Stmt, StmtKind, Type,
    VarId,
};

impl<'p> Resolver<'p> {
    pub(super) fn statement(&mut self, stmt: &Stmt, code: &mut Code) -> Lowered<()> {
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
    pub fn open(&mut self, stmt: &Stmt) -> Lowered<(Code, Opened)> {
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
        match stmt.kind {
            StmtKind::Construct { .. } | StmtKind::Atomic { .. } | StmtKind::Call { .. } => {
                Rule::Nesting.require(!self.context.plain)
            }
            StmtKind::Fill { .. } => Rule::HostOnly.require(on_host && !self.context.plain),
            StmtKind::Allocate { .. }
            | StmtKind::Deallocate { .. }
            | StmtKind::Point { .. }
            | StmtKind::Memory(_)
            | StmtKind::Observe { .. }
            | StmtKind::ObservePresence { .. } => Rule::HostOnly
                .require(on_host && !self.context.plain && !self.in_host_task() && !self.in_device_routine()),
            _ => Ok(()),
        }
    }

    fn simple(&mut self, kind: &StmtKind) -> Result<Op, Rule> {
        Ok(match kind {
            StmtKind::Assign { target, value } => self.assignment(target, None, value)?,
            StmtKind::Where { mask, target, value } => self.assignment(target, Some(mask), value)?,
            StmtKind::Accumulate { target, combiner, value } => {
                let (place, ty) = self.element(target)?;
                Op::Accumulate(place, self.combination(*combiner, ty)?, self.typed(value, ty)?)
            }
            StmtKind::Fill { target, start, period } => {
                self.check_writable(target.var)?;
                let (target, ty, _) = self.scalars(target)?;
                Rule::Arithmetic.require((1..1 << 24).contains(period) && start.abs() < 1 << 24)?;
                Op::Fill { target, ty, start: *start, period: *period }
            }
            StmtKind::Atomic { operation, hints } => self.atomic(operation, hints)?,
            StmtKind::Allocate { target, bounds } => self.allocation(target, bounds)?,
            StmtKind::Deallocate { target } => {
                Op::Deallocate { pointer: self.reference(target)?.0, mirrored: self.is_mirrored(target) }
            }
            StmtKind::Point { pointer, target } => {
                let (place, ty) = self.reference(pointer)?;
                Rule::Malformed.require(ty.indirection() == Some(Indirection::Pointer))?;
                if let Some(target) = target {
                    self.check_target(target)?;
                }
                Op::Point(place, target.as_ref().map(|target| self.address(target, ty)).transpose()?)
            }
            StmtKind::Memory(routine) => Op::Memory(self.memory(routine)?),
            StmtKind::Observe { path, digest } => {
                let (data, ty, _) = self.scalars(path)?;
                Op::Observe { label: self.program.label(path), data, ty, digest: *digest }
            }
            StmtKind::ObservePresence { path } => {
                self.scalars(path)?;
                if self.is_openmp() {
                    self.check_target(path)?;
                }
                let item = self.plain_item(path, Default::default())?;
                Op::ObservePresence { label: format!("present:{}", self.program.label(path)), item }
            }
            _ => return Err(Rule::Malformed),
        })
    }

    pub(super) fn combination(&self, combiner: Combiner, ty: Scalar) -> Result<TypedCombiner, Rule> {
        Rule::Malformed
            .require(combiner.operator().result(ty) == Some(ty))
            .map(|()| TypedCombiner { combiner, ty })
    }

    fn assignment(&mut self, target: &Path, mask: Option<&Expr>, value: &Expr) -> Result<Op, Rule> {
        self.check_writable(target.var)?;
        let (place, element, rank) = self.data(target)?;
        let Some(ty) = element.scalar() else {
            Rule::Malformed.require(rank == 0 && mask.is_none())?;
            return self.record_assignment(place, element, value);
        };
        if rank == 0 && mask.is_none() {
            let value = match value {
                Expr::Opaque(hidden) => {
                    Rule::HostOnly.require(
                        self.context.device.is_none()
                            && self.context.host.is_none()
                            && !self.in_device_routine(),
                    )?;
                    Rule::Malformed.require(ty == Scalar::I32)?;
                    hidden
                }
                plain => plain,
            };
            return Ok(Op::Store(vec![(place, self.typed(value, ty)?)]));
        }
        Rule::Dialect.require(self.is_fortran())?;
        let mut arrays = Some(Elemental { position: 0, rank: Some(rank), operands: Vec::new() });
        let mask = mask.map(|mask| self.operand(mask, Scalar::Logical, &mut arrays)).transpose()?;
        Rule::Shape
            .require(mask.is_none() || arrays.as_ref().is_some_and(|arrays| !arrays.operands.is_empty()))?;
        let value = self.operand(value, ty, &mut arrays)?;
        Ok(Op::Elementwise {
            target: place,
            operands: arrays.map(|a| a.operands).unwrap_or_default(),
            mask,
            value,
        })
    }

    fn record_assignment(&mut self, target: Place, ty: &Type, value: &Expr) -> Result<Op, Rule> {
        let layout = self.layout(ty)?;
        Rule::Malformed.require(layout.references.is_empty())?;
        match value {
            Expr::Read(source) => {
                let (source, source_ty, rank) = self.data(source)?;
                Rule::Malformed.require(source_ty == ty && rank == 0)?;
                Ok(Op::CopyRecord { target, source, cells: layout.cells })
            }
            Expr::RecordLiteral(id, values) if *ty == Type::Record(*id) => {
                let fields = &self.program.records[id].fields;
                Rule::Malformed.require(fields.len() == values.len())?;
                let mut stores = Vec::new();
                for (offset, (field, value)) in (0..).zip(fields.iter().zip(values)) {
                    let value = self.typed(value, field.ty.scalar().ok_or(Rule::Malformed)?)?;
                    stores.push((target.clone().then(Move::Offset(offset)), value));
                }
                Ok(Op::Store(stores))
            }
            _ => Err(Rule::Malformed),
        }
    }

    /// The cell of one writable pointer or allocatable.
    fn reference(&mut self, path: &Path) -> Result<(Place, &'p Type), Rule> {
        self.check_writable(path.var)?;
        let single =
            self.program.designate(path).is_some_and(|d| d.section_rank == 0 && d.ty.indirection().is_some());
        Rule::Malformed.require(single)?;
        self.place(path)
    }

    fn allocation(&mut self, target: &Path, bounds: &[Bounds]) -> Result<Op, Rule> {
        let (pointer, ty) = self.reference(target)?;
        Rule::Malformed.require(bounds.len() == ty.rank())?;
        let layout = self.layout(ty.element())?;
        let mut lowered = Vec::new();
        for Bounds { lower, extent } in bounds {
            Rule::Dialect.require(if self.is_fortran() { lower.abs() < 1 << 20 } else { *lower == 0 })?;
            lowered.push((*lower, self.typed(extent, Scalar::I32)?));
        }
        Ok(Op::Allocate { pointer, bounds: lowered, layout, mirrored: self.is_mirrored(target) })
    }

    fn is_mirrored(&self, path: &Path) -> bool {
        self.program.vars[&path.var].declared == Some(ListKind::Create)
    }

    /// Fortran takes the address only of a target, or of something reached through a pointer.
    fn check_target(&self, path: &Path) -> Result<(), Rule> {
        self.check_writable(path.var)?;
        let through_pointer = (0..=path.steps.len()).any(|steps| {
            let prefix = self.program.designate(&path.prefix(steps));
            prefix.is_some_and(|prefix| prefix.ty.indirection() == Some(Indirection::Pointer))
        });
        Rule::Declaration.require(!self.is_fortran() || through_pointer || self.variable(path.var)?.is_target)
    }

    /// What a pointer of type `pointer` is set to, to reach `target`.
    pub(super) fn address(&mut self, target: &Path, pointer: &Type) -> Result<Pointee, Rule> {
        let (place, element, rank) = self.data(target)?;
        if element == pointer && rank == 0 {
            return Ok(Pointee { target: place.then(Move::Follow), lower: None });
        }
        Rule::Malformed.require(element == pointer.element() && rank == pointer.rank())?;
        if !self.is_fortran() {
            // C reaches neighbouring elements of the last dimension only.
            let adjacent = match target.steps.last() {
                Some(Step::Select(subscripts)) if rank == 1 => {
                    matches!(
                        subscripts[0],
                        crate::ir::Subscript::All | crate::ir::Subscript::Range { stride: 1, .. }
                    )
                }
                _ => rank == 0 || self.program.designate(target).is_some_and(|d| d.section_rank == 0),
            };
            Rule::NotContiguous.require(adjacent)?;
        }
        Ok(Pointee { target: place, lower: (!self.is_fortran()).then_some(0) })
    }

    fn memory(&mut self, routine: &DeviceMemory) -> Result<MemoryRoutine, Rule> {
        let lower = i32::from(self.is_fortran());
        Ok(match routine {
            DeviceMemory::Allocate { pointer, count } => {
                let (pointer, ty) = self.device_pointer(*pointer)?;
                let layout = self.layout(&Type::Scalar(ty))?;
                MemoryRoutine::Allocate {
                    pointer,
                    lower: lower.into(),
                    count: self.typed(count, Scalar::I32)?,
                    layout,
                }
            }
            DeviceMemory::Free { pointer } => MemoryRoutine::Free(self.device_pointer(*pointer)?.0),
            DeviceMemory::Unmap { host } => MemoryRoutine::Unmap(self.host_array(host)?.0),
            DeviceMemory::CopyIn { pointer, host }
            | DeviceMemory::CopyOut { pointer, host }
            | DeviceMemory::Map { pointer, host }
            | DeviceMemory::Locate { pointer, host } => {
                let ((pointer, ty), (host, host_ty)) =
                    (self.device_pointer(*pointer)?, self.host_array(host)?);
                Rule::Malformed.require(ty == host_ty)?;
                match routine {
                    DeviceMemory::Map { .. } => MemoryRoutine::Map { pointer, host },
                    DeviceMemory::Locate { .. } => MemoryRoutine::Locate { pointer, lower, host },
                    _ => MemoryRoutine::Copy {
                        pointer,
                        host,
                        to_device: matches!(routine, DeviceMemory::CopyIn { .. }),
                    },
                }
            }
        })
    }

    fn device_pointer(&mut self, var: VarId) -> Result<(Place, Scalar), Rule> {
        let (place, ty) = self.reference(&var.into())?;
        Rule::Malformed.require(ty.rank() == 1 && ty.indirection() == Some(Indirection::Pointer))?;
        Ok((place, ty.element().scalar().ok_or(Rule::Malformed)?))
    }

    fn host_array(&mut self, path: &Path) -> Result<(Place, Scalar), Rule> {
        self.check_target(path)?;
        let (place, ty, rank) = self.scalars(path)?;
        Rule::Shape.require(rank > 0).map(|()| (place, ty))
    }
}
