//! New variables. Type, shape, storage kind, enclosing records and scope are drawn independently.

use strum::IntoEnumIterator;

use super::{
    data::{Access, Axis, Datum, cap},
    generator::{Generator, Setback, Step as Attempt, require},
};
use crate::ir::{
    Bounds, Clause, Expr, Extent, Field, Indirection, Leaf, ListKind, Mapper, Modifier, Path, Record,
    RecordId, Scalar, Scope, SizeId, Step, StmtKind, Subscript, Trait, Type, VarId,
};

/// Larger arrays go on the heap or in static storage if the stratum has them.
const LARGEST_ON_STACK: i64 = 100_000;

/// What a new datum must be like.
#[derive(Clone, Default)]
pub struct Wanted {
    pub ty: Option<Scalar>,
    pub axes: Option<Vec<Axis>>,
    /// A whole variable, as reductions need.
    pub variable: bool,
    /// A global that the device knows, as device routines need.
    pub declared: bool,
}

/// How the storage reached so far is held.
#[derive(Clone, Default)]
struct Way {
    holders: Vec<Path>,
    own_storage: bool,
    behind: Option<Indirection>,
}

impl Generator<'_> {
    pub fn scalar_type(&mut self) -> Scalar {
        self.choices.feature(Scalar::iter()).unwrap_or(Scalar::I32)
    }

    /// An axis of exactly `count`, sharing its size with others of that count.
    pub fn axis(&mut self, count: i64) -> Axis {
        let known = self.state.program.sizes.iter().find(|(_, value)| **value == count).map(|(id, _)| *id);
        let size = known.unwrap_or_else(|| self.state.program.add_size(count));
        Axis { lower: self.is_fortran().into(), size, trim: 0, count }
    }

    /// `rank` axes with at most `budget` positions in all.
    pub fn draw_axes(&mut self, rank: usize, mut budget: i64, allow_empty: bool) -> Vec<Axis> {
        let mut axes = Vec::new();
        for _ in 0..rank {
            let fitting = self
                .sizes
                .trip_counts
                .iter()
                .filter(|(count, _)| *count <= budget && (allow_empty || *count > 0));
            let count = self.choices.weighted(fitting.copied()).unwrap_or(1);
            budget /= count.max(1);
            axes.push(self.axis(count));
        }
        self.choices.shuffle(&mut axes);
        axes
    }

    fn draw_rank(&mut self) -> usize {
        let ranks = [
            (0, 60),
            (1, 120),
            (2, self.choices.scaled(Trait::Rank2, 60)),
            (3, self.choices.scaled(Trait::Rank3, 30)),
        ];
        self.choices.weighted(ranks).unwrap_or(1)
    }

    /// Axes for an array that covers `axes`: whole sizes, not empty unless `may_be_empty`.
    fn declared_axes(&mut self, axes: &[Axis], may_be_empty: bool) -> Vec<Axis> {
        let declare = |axis: &Axis| {
            let mut axis = self.axis(if may_be_empty { axis.count } else { axis.count.max(1) });
            if self.is_fortran() && self.choices.wants(Trait::LowerBound, 30) {
                axis.lower = self.choices.among(&[0, 0, -1, -3, 2, 10]);
            }
            axis
        };
        axes.iter().map(declare).collect()
    }

    /// Declares and initialises a variable, and gives the datum in it that is as wanted.
    pub fn new_datum(&mut self, wanted: Wanted) -> Attempt<Datum> {
        // Data of one type and shape can meet in one loop, or share a target.
        let like = (!self.state.data.is_empty() && wanted.axes.is_none() && self.choices.chance(35))
            .then(|| self.choices.among(&self.state.data));
        let ty = wanted.ty.or(like.as_ref().map(|like| like.ty)).unwrap_or_else(|| self.scalar_type());
        let axes = wanted.axes.clone().or(like.map(|like| like.axes)).unwrap_or_else(|| {
            let rank = self.draw_rank();
            self.draw_axes(rank, self.sizes.max_iterations.min(1100), true)
        });
        let large = axes.iter().map(|axis| axis.count).product::<i64>() > LARGEST_ON_STACK;
        let first_new = self.state.data.len();
        let in_record =
            !wanted.variable && !wanted.declared && !large && self.choices.wants(Trait::Record, 30);
        let (var_ty, own_axes) = if in_record {
            self.record_holding(ty, &axes)?
        } else {
            self.storage(
                Type::Scalar(ty),
                &axes,
                (Trait::Allocatable, Trait::Pointer),
                if wanted.declared {
                    0
                } else if large {
                    1000
                } else {
                    30
                },
                !wanted.variable && !wanted.declared,
            )
        };
        let prefix = if in_record {
            "r"
        } else if axes.is_empty() {
            "s"
        } else {
            "a"
        };
        let var = self.add_variable(prefix, var_ty, self.local_scope());
        self.draw_scope(var, wanted.declared, large)?;
        self.declare(var)?;
        let ty_now = self.variable(var).ty.clone();
        self.populate(var.into(), &ty_now, &own_axes, Way { own_storage: true, ..Way::default() })?;
        self.restrict_to_mapper(var, first_new);
        let covers = |datum: &&Datum| {
            datum.ty == ty
                && datum.axes.len() == axes.len()
                && datum.axes.iter().zip(&axes).all(|(own, axis)| own.count >= axis.count)
        };
        let new = &self.state.data[first_new..];
        new.iter().filter(covers).min_by_key(|datum| !datum.is_writable()).cloned().ok_or(Setback::Unfit)
    }

    /// A type that holds `element` over `axes`, and the axes to allocate it with.
    fn storage(
        &mut self,
        element: Type,
        axes: &[Axis],
        (allocatable, pointer): (Trait, Trait),
        percent: u32,
        nest: bool,
    ) -> (Type, Vec<Axis>) {
        let setting = self.state.setting;
        let may_allocate = !setting.in_loop
            && !setting.in_task
            && (!axes.is_empty() || self.choices.on(Trait::ScalarReference));
        let (fortran, weight) = (self.is_fortran(), if may_allocate { percent } else { 0 });
        let kinds = [
            (None, 60),
            (Some(Indirection::Allocatable), self.choices.scaled(allocatable, weight)),
            (
                Some(Indirection::Pointer),
                self.choices.scaled(
                    pointer,
                    if fortran {
                        weight / 2
                    } else if axes.len() > 1 {
                        0
                    } else {
                        weight * 2
                    },
                ),
            ),
        ];
        let Some(kind) = self.choices.weighted(kinds).flatten() else {
            let axes = self.declared_axes(axes, false);
            let dims: Vec<_> = axes.iter().map(Axis::dim).collect();
            return (
                if dims.is_empty() { element } else { Type::Array { element: Box::new(element), dims } },
                axes,
            );
        };
        let empty = fortran && self.choices.on(Trait::ZeroSize);
        let mut axes = self.declared_axes(axes, empty);
        let mut ty = Type::Reference { kind, target: Box::new(element), rank: axes.len() as u8 };
        if nest && !fortran && axes.len() == 1 && ty.element().scalar().is_some() {
            let rows = self.choices.between(1, 3);
            let rows = self.axis(rows);
            if self.choices.wants(Trait::PointerToPointers, 15) {
                ty = Type::Reference { kind, target: Box::new(ty), rank: 1 };
                axes.insert(0, rows);
            } else if self.choices.wants(Trait::ArrayOfPointers, 15) {
                ty = Type::Array { element: Box::new(ty), dims: vec![rows.dim()] };
                axes.insert(0, rows);
            }
        }
        (ty, axes)
    }

    /// A variable's type in which some member is `ty` over `axes`.
    fn record_holding(&mut self, ty: Scalar, axes: &[Axis]) -> Attempt<(Type, Vec<Axis>)> {
        const MEMBER: (Trait, Trait) = (Trait::AllocatableMember, Trait::PointerMember);
        // Either the member has the axes, or an array of records does.
        let spread = !axes.is_empty() && self.choices.wants(Trait::RecordArray, 20);
        let mut member = self.storage(
            Type::Scalar(ty),
            if spread { &[] } else { axes },
            MEMBER,
            if spread { 0 } else { 60 },
            false,
        );
        let mut levels = 1;
        loop {
            let record = Type::Record(self.new_record(member));
            let few = if self.choices.wants(Trait::RecordArray, 15) && !spread {
                self.draw_axes(1, 3, false)
            } else {
                Vec::new()
            };
            if levels == 3 || !self.choices.wants(Trait::NestedRecord, 25) {
                let id = if let Type::Record(id) = record { id } else { return Err(Setback::Unfit) };
                self.draw_mapper(id);
                return Ok(self.storage(
                    record,
                    if spread { axes } else { &few },
                    (Trait::Allocatable, Trait::Pointer),
                    12,
                    false,
                ));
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
        let program = &mut self.state.program;
        let id = program.add_record(Record {
            name: format!("rec{}", program.records.len() + 1),
            fields,
            mapper: None,
        });
        self.state
            .member_axes
            .extend(members.into_iter().enumerate().map(|(member, (_, axes))| ((id, member), axes)));
        id
    }

    fn draw_mapper(&mut self, id: RecordId) {
        let fields = self.state.program.records[&id].fields.clone();
        let flat = fields.iter().all(|field| field.ty.element().scalar().is_some());
        if !flat || !self.choices.wants(Trait::Mapper, 25) {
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
        let named = self.choices.wants(Modifier::Mapper, 25);
        if let Some(record) = self.state.program.records.get_mut(&id) {
            record.mapper = Some(Mapper { named, var, clauses });
        }
    }

    /// Keeps the device to what the variable's mapper lets it read and write.
    fn restrict_to_mapper(&mut self, var: VarId, first_new: usize) {
        let Type::Record(id) = self.variable(var).ty.base() else { return };
        let Some(mapper) = self.state.program.records[id].mapper.clone() else { return };
        let mut new = self.state.data.split_off(first_new);
        new.retain_mut(|datum| {
            let member =
                datum.path.steps.iter().chain(&datum.tail).find(|step| matches!(step, Step::Member(_)));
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

    fn draw_scope(&mut self, var: VarId, must_declare: bool, large: bool) -> Attempt {
        let ty = self.variable(var).ty.clone();
        let is_reference = ty.indirection().is_some();
        let intrinsic = ty.element().scalar().filter(|_| !is_reference);
        let (openmp, fortran) = (self.is_openmp(), self.is_fortran());
        let global =
            must_declare || self.choices.wants(Trait::Global, if large && !is_reference { 100 } else { 20 });
        let common = !global && intrinsic.is_some() && self.choices.wants(Trait::CommonBlock, 10);
        if !global && !common {
            return Ok(());
        }
        let mut kinds = match (openmp, intrinsic, ty.indirection()) {
            (true, Some(_), _) => vec![ListKind::Enter, ListKind::Enter, ListKind::Link],
            (true, _, Some(kind))
                if ty.element().scalar().is_some() && (kind == Indirection::Allocatable || !fortran) =>
            {
                vec![ListKind::Enter]
            }
            (false, Some(_), _) if !common => {
                vec![ListKind::Create, ListKind::Copyin, ListKind::DeviceResident, ListKind::Link]
            }
            (false, _, Some(Indirection::Allocatable)) if ty.element().scalar().is_some() => {
                vec![ListKind::Create]
            }
            _ => Vec::new(),
        };
        // OpenACC's `create` and `copyin` serve other directives too; only strata with globals declare them.
        kinds.retain(|kind| {
            self.choices.allows(if openmp { Leaf::TargetUpdate } else { Leaf::AccUpdate })
                && !(must_declare && *kind == ListKind::Link)
        });
        let declares = must_declare
            || self.choices.wants(if openmp { ListKind::Enter } else { ListKind::DeviceResident }, 40);
        let declared = self.choices.feature(kinds).filter(|_| declares);
        require(declared.is_some() || !must_declare)?;
        let initialised = !common && declared != Some(ListKind::DeviceResident) && self.choices.chance(50);
        let initial = intrinsic
            .filter(|_| initialised && !large)
            .map(|ty| if ty == Scalar::Char { b'q'.into() } else { self.choices.between(1, cap(ty).min(9)) });
        let variable = self.variable_mut(var);
        (variable.scope, variable.declared, variable.initial) =
            (if common { Scope::Common } else { Scope::Global }, declared, initial);
        Ok(())
    }

    /// Allocates and fills what is at `path`, and records its data. `axes` are for references.
    fn populate(&mut self, mut path: Path, ty: &Type, axes: &[Axis], mut way: Way) -> Attempt {
        let (own, inner) = axes.split_at(ty.rank());
        let mut own = own.to_vec();
        if let Some(kind) = ty.indirection() {
            (way.own_storage, way.behind) = (true, Some(kind));
            own = self.give_target(&path, ty, &own)?;
            if own.is_empty() && (!self.is_fortran() || ty.element().scalar().is_none()) {
                path = path.then(Step::Deref);
            }
        }
        let datum = |ty, tail| Datum {
            tail,
            holders: way.holders.clone(),
            own_storage: way.own_storage,
            behind: way.behind,
            ..Datum::new(path.clone(), own.clone(), ty)
        };
        let mut below = Way { holders: way.holders.clone(), own_storage: false, behind: None };
        if way.own_storage {
            let holder = self.item(&datum(Scalar::I32, Vec::new()));
            below.holders.push(if self.is_fortran() && own.is_empty() && way.behind.is_some() {
                holder.prefix(holder.steps.len().saturating_sub(1))
            } else {
                holder
            });
        }
        // Of an array of records or pointers, only the first and last elements lead further.
        let ends = |pick: fn(&Axis) -> i64| {
            path.clone()
                .then(Step::Select(own.iter().map(|axis| Subscript::At(Expr::int(pick(axis)))).collect()))
        };
        let mut elements = if own.is_empty() {
            vec![path.clone()]
        } else {
            vec![ends(|axis| axis.lower), ends(Axis::upper)]
        };
        elements.dedup();
        elements.retain(|_| own.iter().all(|axis| axis.count > 0));
        match ty.element() {
            Type::Scalar(scalar) => self.add_datum(datum(*scalar, Vec::new())),
            Type::Record(id) => {
                if !own.is_empty() {
                    self.scalar_members(*id)
                        .into_iter()
                        .try_for_each(|(tail, scalar)| self.add_datum(datum(scalar, tail)))?;
                }
                if self.state.program.records[id].mapper.is_some()
                    && self.state.program.contains_type(ty.element(), &|ty| ty.indirection().is_some())
                {
                    // A mapper follows the pointers of every element, so each needs a target.
                    require(own.len() <= 1 && own.iter().all(|axis| axis.count <= 3))?;
                    elements.extend(
                        own.iter().filter(|axis| axis.count == 3).map(|_| ends(|axis| axis.lower + 1)),
                    );
                }
                elements
                    .into_iter()
                    .try_for_each(|element| self.populate_members(element, *id, !own.is_empty(), &below))
            }
            pointer => elements
                .into_iter()
                .try_for_each(|element| self.populate(element, pointer, inner, below.clone())),
        }
    }

    /// With `spread`, scalar members are data of the enclosing array already.
    fn populate_members(&mut self, record: Path, id: RecordId, spread: bool, way: &Way) -> Attempt {
        for (member, field) in self.state.program.records[&id].fields.clone().iter().enumerate() {
            let path = record.clone().then(Step::Member(member));
            match field.ty {
                Type::Scalar(_) if spread => {}
                Type::Record(inner) => self.populate_members(path, inner, spread, way)?,
                _ => self.populate(
                    path,
                    &field.ty,
                    &self.state.member_axes[&(id, member)].clone(),
                    way.clone(),
                )?,
            }
        }
        Ok(())
    }

    /// The scalars held directly in a record or in the records in it.
    fn scalar_members(&self, id: RecordId) -> Vec<(Vec<Step>, Scalar)> {
        let of_field = |(member, field): (usize, &Field)| {
            let inner = match field.ty {
                Type::Scalar(scalar) => vec![(Vec::new(), scalar)],
                Type::Record(inner) => self.scalar_members(inner),
                _ => Vec::new(),
            };
            inner.into_iter().map(move |(tail, scalar)| ([vec![Step::Member(member)], tail].concat(), scalar))
        };
        self.state.program.records[&id].fields.iter().enumerate().flat_map(of_field).collect()
    }

    /// Allocates a reference's target, or points it at an array that exists; gives its axes.
    fn give_target(&mut self, path: &Path, ty: &Type, axes: &[Axis]) -> Attempt<Vec<Axis>> {
        let fits = |g: &Self, datum: &Datum| {
            let same = Some(datum.ty) == ty.element().scalar()
                && datum.axes.iter().map(|axis| axis.count).eq(axes.iter().map(|axis| axis.count))
                && !axes.is_empty()
                && datum.tail.is_empty();
            u32::from(
                same && datum.access == Access::Any
                    && datum.optional.is_none()
                    && datum.own_storage
                    && datum.path.var != path.var
                    && !g.has_mapper(datum),
            ) * 100
        };
        if ty.indirection() == Some(Indirection::Pointer)
            && self.variable(path.var).scope == self.local_scope()
            && self.choices.wants(Trait::Alias, 50)
            && let Ok((target, _)) = self
                .pick(fits, |_, survey| u32::from(survey.presence == crate::oracle::Presence::Absent) * 100)
            && self.make_target(&target).is_ok()
        {
            self.emit(StmtKind::Point {
                pointer: path.clone(),
                target: Some(self.item(&target.without_window())),
            })?;
            return Ok(target.axes);
        }
        self.allocate(path, axes).map(|()| axes.to_vec())
    }

    pub fn allocate(&mut self, path: &Path, axes: &[Axis]) -> Attempt {
        let bounds = axes.iter().map(|axis| Bounds { lower: axis.lower, extent: axis.extent() }).collect();
        self.emit(StmtKind::Allocate { target: path.clone(), bounds })
    }

    /// Lets Fortran take an array's address.
    pub fn make_target(&mut self, datum: &Datum) -> Attempt {
        let variable = self.variable(datum.path.var);
        let own = variable.scope == self.local_scope() || variable.scope == Scope::Global;
        require(
            own && variable.declared.is_none()
                && variable.ty.scalar().is_none()
                && datum.access != Access::Constant,
        )?;
        let needed = self.is_fortran() && variable.ty.indirection() != Some(Indirection::Pointer);
        self.variable_mut(datum.path.var).is_target |= needed;
        Ok(())
    }

    pub fn add_datum(&mut self, datum: Datum) -> Attempt {
        let variable = self.variable(datum.path.var);
        if variable.initial.is_none() && !self.is_resident(&datum) {
            self.wait_for(&datum)?;
            self.fill(&datum)?;
        }
        self.state.data.push(datum);
        Ok(())
    }

    /// A variable that holds a size's value without the compiler knowing it.
    pub fn opaque(&mut self, size: SizeId) -> Attempt<Datum> {
        if let Some(known) = self.state.data.iter().find(|datum| datum.holds == Some(size)) {
            return Ok(known.clone());
        }
        require(!self.state.setting.in_team && !self.state.setting.in_task)?;
        let var = self.add_variable("n", Type::Scalar(Scalar::I32), self.local_scope());
        self.declare(var)?;
        let value = if self.choices.allows(Trait::OpaqueBound) {
            Expr::Opaque(Box::new(Expr::Size(size)))
        } else {
            Expr::Size(size)
        };
        self.emit(StmtKind::Assign { target: var.into(), value })?;
        let datum = Datum {
            access: Access::Constant,
            holds: Some(size),
            ..Datum::new(var.into(), Vec::new(), Scalar::I32)
        };
        self.state.data.push(datum.clone());
        Ok(datum)
    }

    /// An automatic array over `axes`, for a block that is about to open.
    pub fn automatic(&mut self, ty: Scalar, axes: &[Axis]) -> Attempt<Datum> {
        let axes = self.declared_axes(axes, false);
        let mut dims = Vec::new();
        for axis in &axes {
            dims.push(crate::ir::Dim {
                lower: axis.lower,
                extent: Extent::Variable(self.opaque(axis.size)?.path.var),
            });
        }
        let var =
            self.add_variable("a", Type::Array { element: Box::new(Type::Scalar(ty)), dims }, Scope::Inner);
        Ok(Datum::new(var.into(), axes, ty))
    }
}
