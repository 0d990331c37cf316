//! The types of paths and expressions.

use super::{
    Expected, Expr, Indirection, Language, ListKind, Path, Program, Scalar, Step, Subscript, Type, VarId,
};

/// What a path designates.
#[derive(Clone, Copy, Debug)]
pub struct Designated<'p> {
    /// The type after the last step; for a section, that of each element.
    pub ty: &'p Type,
    /// The number of dimensions that a section on the way leaves open.
    pub section_rank: usize,
}

impl Program {
    /// What `path` designates, or `None` if its steps do not fit the types.
    pub fn designate(&self, path: &Path) -> Option<Designated<'_>> {
        let mut ty = &self.vars.get(&path.var)?.ty;
        let mut section_rank = 0;
        for step in &path.steps {
            if section_rank > 0 && ty.indirection().is_some() {
                return None;
            }
            ty = match (step, ty) {
                (Step::Member(member), Type::Record(id)) => &self.records.get(id)?.fields.get(*member)?.ty,
                (Step::Deref, Type::Reference { target, rank: 0, .. }) => target,
                (Step::Select(subscripts), _) if subscripts.len() == ty.rank() && ty.rank() > 0 => {
                    let open = subscripts.iter().filter(|s| !matches!(s, Subscript::At(_))).count();
                    if open > 0 && section_rank > 0 {
                        return None;
                    }
                    section_rank += open;
                    ty.element()
                }
                _ => return None,
            };
        }
        Some(Designated { ty, section_rank })
    }

    /// The element type and rank of the data that `path` stands for, with a whole array or a
    /// Fortran reference at its end opened.
    pub fn data_of(&self, path: &Path) -> Option<(&Type, usize)> {
        let Designated { ty, section_rank } = self.designate(path)?;
        let opens = match ty {
            Type::Array { .. } => true,
            Type::Reference { .. } => self.dialect.language() == Language::Fortran,
            _ => false,
        };
        if opens { (section_rank == 0).then(|| (ty.element(), ty.rank())) } else { Some((ty, section_rank)) }
    }

    /// The intrinsic type of `expr` or its elements, judged by its first operands alone.
    pub fn type_of(&self, expr: &Expr) -> Option<Scalar> {
        match expr {
            Expr::Literal(ty, _) | Expr::Scaled(ty, ..) | Expr::Convert(ty, _) => Some(*ty),
            Expr::Size(_) | Expr::Opaque(_) | Expr::Inquire(..) => Some(Scalar::I32),
            Expr::Present(_) => Some(Scalar::Logical),
            Expr::Read(path) => self.data_of(path)?.0.scalar(),
            Expr::Unary(op, operand) => op.result(self.type_of(operand)?),
            Expr::Binary(op, left, _) => op.result(self.type_of(left)?),
            Expr::Choose(parts) => self.type_of(&parts[1]),
            Expr::Sum(operand) => self.type_of(operand),
            Expr::MatMul(operands) => self.data_of(&operands[0])?.0.scalar(),
            Expr::ArrayLiteral(elements) => self.type_of(elements.first()?),
            Expr::RecordLiteral(..) => None,
        }
    }

    /// The type that `expected` stands for in a statement that writes `target` first.
    pub fn expected_type(&self, expected: Expected, target: Option<&Path>) -> Option<Scalar> {
        match expected {
            Expected::Any => None,
            Expected::Exactly(ty) => Some(ty),
            Expected::Counter(var) => self.vars.get(&var)?.ty.scalar(),
            Expected::Target => self.data_of(target?)?.0.scalar(),
            Expected::Dummy(id, at) => self.vars.get(self.procedures.get(&id)?.dummies.get(at)?)?.ty.scalar(),
            Expected::Member(id, at) => self.records.get(&id)?.fields.get(at)?.ty.scalar(),
        }
    }

    /// Whether it is or holds an allocatable, in OpenMP's `declare target`. It counts as present from the start, so once
    /// that is allocated only an `always` map gives it this status on the device, or is sure to copy it (5.8.3, 5.8.4).
    pub(crate) fn is_resident_allocatable(&self, var: VarId) -> bool {
        let is_allocatable = |ty: &Type| ty.indirection() == Some(Indirection::Allocatable);
        self.vars.get(&var).is_some_and(|var| {
            var.declared == Some(ListKind::Enter) && self.contains_type(&var.ty, &is_allocatable)
        })
    }

    /// Whether `ty` is or contains a pointer or allocatable.
    pub(crate) fn holds_reference(&self, ty: &Type) -> bool {
        self.contains_type(ty, &|ty| ty.indirection().is_some())
    }

    /// Whether `ty` is or contains, at any depth held in place, a type that `wanted` accepts.
    pub fn contains_type(&self, ty: &Type, wanted: &impl Fn(&Type) -> bool) -> bool {
        wanted(ty)
            || match ty {
                Type::Array { element, .. } => self.contains_type(element, wanted),
                Type::Record(id) => self.records.get(id).is_some_and(|record| {
                    record.fields.iter().any(|field| self.contains_type(&field.ty, wanted))
                }),
                _ => false,
            }
    }
}
