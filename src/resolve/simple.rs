//! Lowers the statements that have no body.

use super::{
    Rule,
    core::{Lvalue, MemoryRoutine, Move, Op},
    resolver::Resolver,
    values::Elemental,
};
use crate::ir::{Bounds, DeviceMemory, Expr, Indirection, ListKind, Path, Scalar, StmtKind, Type, VarId};

impl<'p> Resolver<'p> {
    pub(super) fn simple(&mut self, kind: &StmtKind) -> Result<Op, Rule> {
        Ok(match kind {
            StmtKind::Assign { target, value } => self.assignment(target, None, value)?,
            StmtKind::Where { mask, target, value } => self.assignment(target, Some(mask), value)?,
            StmtKind::Accumulate { target, combiner, value } => {
                let (place, ty) = self.element(target)?;
                Op::Accumulate(place, self.combination(*combiner, ty)?, self.typed(value, ty)?)
            }
            StmtKind::Fill { target, start, period, spacing } => {
                self.check_writable(target.var)?;
                let (target, ty, _) = self.scalars(target)?;
                Rule::Arithmetic.require((1..1 << 24).contains(period))?;
                self.literal(spacing.at(ty, *start, 0).ok_or(Rule::Overflow)?)?;
                Op::Fill { target, ty, start: *start, period: *period, spacing: *spacing }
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
                Op::Observe { label: self.program.label(path), data, ty, digest: digest.on(ty) }
            }
            StmtKind::ObservePresence { path } => {
                self.scalars(path)?;
                if self.is_openmp() {
                    self.check_target(path)?;
                }
                let item = self.plain_item(path, Default::default())?;
                Op::ObservePresence { label: format!("present:{}", self.program.label(path)), item }
            }
            StmtKind::ObserveQueue => Rule::Dialect.require(!self.is_openmp()).map(|()| Op::ObserveQueue)?,
            _ => return Err(Rule::Malformed),
        })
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
        let value = self.whole(value, ty, &mut arrays)?;
        Ok(Op::Elementwise {
            target: place,
            operands: arrays.map(|a| a.operands).unwrap_or_default(),
            mask,
            value,
        })
    }

    fn record_assignment(&mut self, target: Lvalue, ty: &Type, value: &Expr) -> Result<Op, Rule> {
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
    fn reference(&mut self, path: &Path) -> Result<(Lvalue, &'p Type), Rule> {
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
        let variable = &self.program.vars[&path.var];
        path.steps.is_empty() && self.is_fortran() && variable.declared == Some(ListKind::Create)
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

    fn device_pointer(&mut self, var: VarId) -> Result<(Lvalue, Scalar), Rule> {
        let (place, ty) = self.reference(&var.into())?;
        Rule::Malformed.require(ty.rank() == 1 && ty.indirection() == Some(Indirection::Pointer))?;
        Ok((place, ty.element().scalar().ok_or(Rule::Malformed)?))
    }

    fn host_array(&mut self, path: &Path) -> Result<(Lvalue, Scalar), Rule> {
        self.check_target(path)?;
        let (place, ty, rank) = self.scalars(path)?;
        Rule::Shape.require(rank > 0).map(|()| (place, ty))
    }
}
