//! Record types and their mappers.

use super::{
    data::{Access, Axis, Datum},
    generator::Generator,
};
use crate::ir::{
    Clause, Field, ListKind, Mapper, Modifier, Path, Record, RecordId, Scalar, Scope, Step, Trait, Type,
    VarId,
};

impl Generator<'_> {
    /// A variable's type in which some member is `ty` over `axes`.
    pub(super) fn record_holding(&mut self, ty: Scalar, axes: &[Axis]) -> (Type, Vec<Axis>) {
        const MEMBER: (Trait, Trait) = (Trait::AllocatableMember, Trait::PointerMember);
        // Either the member has the axes, or an array of records does.
        let spread = !axes.is_empty() && self.choices.wants(Trait::RecordArray, 20);
        let mut member = self.storage(
            Type::Scalar(ty),
            if spread { &[] } else { axes },
            MEMBER,
            if spread { 0 } else { 60 },
            self.choices.on(Trait::PointersMember),
        );
        let mut levels = 1;
        loop {
            let id = self.new_record(member);
            let record = Type::Record(id);
            let few = if self.choices.wants(Trait::RecordArray, 15) && !spread {
                self.draw_axes(1, 3, false)
            } else {
                Vec::new()
            };
            if levels == 3 || !self.choices.wants(Trait::NestedRecord, 25) {
                if self.choices.wants(Trait::Mapper, 25) {
                    self.draw_mapper(id);
                }
                return self.storage(
                    record,
                    if spread { axes } else { &few },
                    (Trait::Allocatable, Trait::Pointer),
                    12,
                    false,
                );
            }
            // Such a member must be an item of its own, so it lies directly in a variable.
            let may_be_item = levels == 1 && !spread && self.choices.on(Trait::MemberItem);
            if may_be_item && self.choices.on(Trait::Mapper) && self.choices.wants(Trait::MemberMapper, 40) {
                self.draw_mapper(id);
                return (Type::Record(self.new_record((record, Vec::new()))), Vec::new());
            }
            member = self.storage(record, &few, MEMBER, if spread { 0 } else { 12 }, false);
            levels += 1;
        }
    }

    /// A record with `member` among a few others.
    fn new_record(&mut self, member: (Type, Vec<Axis>)) -> RecordId {
        let same_type = member.0.scalar().filter(|_| self.choices.chance(40));
        let mut members = vec![member];
        for _ in 0..self.choices.between(0, 2) {
            let rank = usize::from(same_type.is_none() && self.choices.chance(50));
            let (ty, axes) =
                (same_type.unwrap_or_else(|| self.scalar_type()), self.draw_axes(rank, 10, false));
            let percent = if same_type.is_some() { 0 } else { 40 };
            members.push(self.storage(
                Type::Scalar(ty),
                &axes,
                (Trait::AllocatableMember, Trait::PointerMember),
                percent,
                false,
            ));
        }
        self.choices.shuffle(&mut members);
        let fields = members
            .iter()
            .zip(["x", "y", "z"])
            .map(|((ty, _), name)| Field { name: name.into(), ty: ty.clone() })
            .collect();
        let program = &mut self.program;
        let id = program.add_record(Record {
            name: format!("rec{}", program.records.len() + 1),
            fields,
            mapper: None,
            form: None,
        });
        self.state
            .member_axes
            .extend(members.into_iter().enumerate().map(|(member, (_, axes))| ((id, member), axes)));
        id
    }

    fn draw_mapper(&mut self, id: RecordId) {
        let fields = self.program.records[&id].fields.clone();
        let flat = fields.iter().all(|field| field.ty.element().scalar().is_some());
        if !flat {
            return;
        }
        let var = self.add_variable("v", Type::Record(id), Scope::Inner);
        let whole = self.choices.chance(40);
        let mut clauses = Vec::from_iter(whole.then(|| Clause::list(ListKind::MapTofrom, [var.into()])));
        for (member, field) in fields.iter().enumerate() {
            let path = Path::from(var).then(Step::Member(member));
            let item = match (field.ty.indirection(), self.state.member_axes[&(id, member)].as_slice()) {
                (None, _) if whole => continue,
                (Some(_), [axis]) if !self.is_fortran() => path.then(Step::Select(vec![axis.range()])),
                (Some(_), []) if !self.is_fortran() => path.then(Step::Deref),
                _ => path,
            };
            let kind = self.choices.feature([
                ListKind::MapTofrom,
                ListKind::MapTofrom,
                ListKind::MapTo,
                ListKind::MapFrom,
            ]);
            // A member that is left out can be used on the host alone.
            if clauses.is_empty() || self.choices.chance(85) {
                clauses.push(Clause::list(kind.unwrap_or(ListKind::MapTofrom), [item]));
            }
        }
        let is_pointee = |item: &Path| item.steps.len() > 1;
        if clauses.iter().flat_map(Clause::items).all(is_pointee) {
            clauses.insert(0, Clause::list(ListKind::MapTofrom, [var.into()]));
        }
        let named = self.choices.wants(Modifier::Mapper, 25);
        self.program.record_mut(id).mapper = Some(Mapper { named, var, clauses });
    }

    /// The mapper of a variable's type or else of a member's, with the step to that member.
    pub(super) fn mapper_within(&self, var: VarId) -> Option<(Option<Step>, &Mapper)> {
        let record = |ty: &Type| match ty.base() {
            Type::Record(id) => Some(&self.program.records[id]),
            _ => None,
        };
        let outer = record(&self.variable(var).ty)?;
        let mut members = outer.fields.iter().enumerate();
        outer.mapper.as_ref().map(|own| (None, own)).or_else(|| {
            members
                .find_map(|(at, field)| Some((Some(Step::Member(at)), record(&field.ty)?.mapper.as_ref()?)))
        })
    }

    /// The mapper through which a datum reaches the device.
    pub(super) fn mapper_of(&self, datum: &Datum) -> Option<&Mapper> {
        let (member, mapper) = self.mapper_within(datum.path.var)?;
        member.is_none_or(|member| datum.path.steps.first() == Some(&member)).then_some(mapper)
    }

    /// Keeps the device to what the variable's mapper lets it read and write.
    pub(super) fn restrict_to_mapper(&mut self, var: VarId, first_new: usize) {
        let mut new = self.state.data.split_off(first_new);
        let depth = usize::from(self.mapper_within(var).is_some_and(|(member, _)| member.is_some()));
        new.retain_mut(|datum| {
            let Some(mapper) = self.mapper_of(datum) else { return true };
            let steps = datum.path.steps.iter().chain(&datum.tail);
            let member = steps.filter(|step| matches!(step, Step::Member(_))).nth(depth);
            let names = |clause: &&Clause| clause.items().iter().any(|item| item.steps.first() == member);
            let whole = |clause: &&Clause| {
                clause.items()[0].steps.is_empty() && (datum.behind.is_none() || !datum.tail.is_empty())
            };
            let Some(Clause::List { kind, .. }) =
                mapper.clauses.iter().find(names).or(mapper.clauses.iter().find(whole))
            else {
                return false;
            };
            datum.access = match kind {
                ListKind::MapTo => Access::ReadOnly,
                ListKind::MapFrom => Access::WriteOnly,
                _ => Access::Any,
            };
            true
        });
        self.state.data.append(&mut new);
    }
}
