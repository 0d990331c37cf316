//! Uses in the declarations of variables, records and procedures.

use super::finder::{Finder, Nesting};
use crate::ir::{
    Dim, EntryPoint, Extent, Indirection, ListKind, Meaning, Placement, RecordId, Scalar, Scope, Trait, Type,
    VarId, Variable, Version,
};

/// The version that renamed `to` on `declare target`.
const ENTER_SINCE: Version = Version::new(5, 2);

impl<'p> Finder<'p> {
    pub(super) fn declarations(&mut self) {
        let program = self.program;
        self.mark_where(None, [(Trait::MainProgram, program.entry == EntryPoint::Main)]);
        self.add_forms(&program.forms, None);
        for (id, variable) in &program.vars {
            self.variable(*id, variable);
        }
        for (id, record) in &program.records {
            // A record is compiled even if no variable has it.
            self.record(*id, None);
            for clause in record.mapper.iter().flat_map(|mapper| &mapper.clauses) {
                self.clause(clause, &[], &Nesting::default());
                clause.parts().into_iter().for_each(|part| self.operands(part));
            }
        }
        for procedure in program.procedures.values() {
            self.add_forms(&procedure.form, None);
            if let Some(level) = procedure.device {
                self.add(Meaning::Routine(level), None);
            }
            self.mark_where(
                None,
                [
                    (Trait::InternalProcedure, procedure.placement == Placement::Internal),
                    (Trait::ExternalProcedure, procedure.placement == Placement::External),
                    (Trait::SeveralFiles, procedure.file > 0),
                    (Trait::Function, procedure.result.is_some()),
                ],
            );
        }
    }

    fn variable(&mut self, id: VarId, variable: &'p Variable) {
        let (var, ty, fortran) = (Some(id), &variable.ty, self.is_fortran());
        let is_variable = |dim: &Dim| matches!(dim.extent, Extent::Variable(_));
        let has_variable_extent = matches!(ty, Type::Array { dims, .. } if dims.iter().any(is_variable));
        let assumed = ty.is_assumed_shape();
        let is_dummy = matches!(variable.scope, Scope::Dummy(..));
        if let Scope::Dummy(_, passing) = variable.scope
            && fortran
        {
            self.mark_where(
                var,
                [
                    (Trait::ExplicitShape, matches!(ty, Type::Array { .. }) && !assumed),
                    (Trait::AssumedShape, assumed),
                    (Trait::OptionalDummy, passing.optional),
                    (
                        Trait::AssumedLength,
                        passing.assumed_length && ty.base().scalar() == Some(Scalar::Char),
                    ),
                    (Trait::ValueDummy, passing.by_value),
                    (Trait::DescriptorDummy, ty.indirection().is_some()),
                ],
            );
        }
        // A C parameter is a pointer for lack of any other way to pass storage.
        let reference = ty.indirection().filter(|_| fortran || !is_dummy);
        let is_record = matches!(ty.base(), Type::Record(_));
        let is_routine =
            |id| self.program.procedures.get(&id).is_some_and(|procedure| procedure.device.is_some());
        let in_routine = matches!(variable.scope, Scope::Local(owner) if is_routine(owner));
        let spelt_enter = variable.declared == Some(ListKind::Enter) && self.program.version >= ENTER_SINCE;
        self.mark_where(
            var,
            [
                (Trait::Global, variable.scope == Scope::Global),
                (Trait::CommonBlock, variable.scope == Scope::Common),
                (Trait::Automatic, !is_dummy && has_variable_extent),
                (Trait::Allocatable, reference == Some(Indirection::Allocatable)),
                (Trait::Pointer, reference == Some(Indirection::Pointer)),
                (Trait::ScalarReference, reference.is_some() && ty.rank() == 0),
                (Trait::DeclareInProcedure, variable.declared.is_some() && !variable.scope.is_static()),
                (Trait::DeclaredRecord, variable.declared.is_some() && is_record),
                (
                    Trait::DeclaredPointer,
                    variable.declared.is_some() && reference == Some(Indirection::Pointer),
                ),
                (Trait::RecordArrayDummy, is_dummy && is_record && ty.rank() > 0),
                (Trait::RoutineArray, in_routine && ty.rank() > 0),
                (Trait::EnterSpelling, spelt_enter),
            ],
        );
        if let Some(kind) = variable.declared {
            self.add(Meaning::List(kind), var);
        }
        self.add_forms(&variable.form, var);
        self.shape(ty, var);
        if let Type::Record(record) = ty.base() {
            self.mark(Trait::Record, var);
            self.record(*record, var);
        }
    }

    /// What variables and members have in common.
    fn shape(&mut self, ty: &Type, var: Option<VarId>) {
        let moved = matches!(ty, Type::Array { dims, .. } if dims.iter().any(|dim| dim.lower != 1));
        let holds_pointers = ty.element() != ty && ty.element().indirection().is_some();
        self.mark_where(
            var,
            [
                (Trait::Rank2, ty.rank() == 2),
                (Trait::Rank3, ty.rank() == 3),
                (Trait::LowerBound, moved && self.is_fortran()),
                (Trait::PointerToPointers, holds_pointers && ty.indirection().is_some()),
                (Trait::ArrayOfPointers, holds_pointers && ty.indirection().is_none()),
                (Trait::RecordArray, ty.rank() > 0 && matches!(ty.base(), Type::Record(_))),
            ],
        );
        if let Some(scalar) = ty.base().scalar() {
            self.add(Meaning::Type(scalar), var);
        }
    }

    fn record(&mut self, id: RecordId, var: Option<VarId>) {
        let Some(record) = self.program.records.get(&id) else { return };
        self.mark_where(var, [(Trait::Mapper, record.mapper.is_some())]);
        self.add_forms(&record.form, var);
        for field in &record.fields {
            let reference = field.ty.indirection();
            self.mark_where(
                var,
                [
                    (Trait::AllocatableMember, reference == Some(Indirection::Allocatable)),
                    (
                        Trait::PointersMember,
                        field.ty.element() != &field.ty && field.ty.element().indirection().is_some(),
                    ),
                    (Trait::PointerMember, reference == Some(Indirection::Pointer)),
                    (Trait::ScalarReference, reference.is_some() && field.ty.rank() == 0),
                ],
            );
            self.shape(&field.ty, var);
            // The test of ids ends the recursion even in an ill-formed tree.
            if let Type::Record(inner) = field.ty.base()
                && *inner < id
            {
                self.mark(Trait::NestedRecord, var);
                let has_mapper = self.program.records.get(inner).is_some_and(|inner| inner.mapper.is_some());
                self.mark_where(var, [(Trait::MemberMapper, has_mapper)]);
                self.record(*inner, var);
            }
        }
    }
}
