//! New variables. Type, shape, storage kind, enclosing records and scope are drawn independently.

use strum::IntoEnumIterator;

use super::{
    data::{Access, Axis, Datum},
    generator::{Generator, Setback, StepResult, require},
    populate::Way,
};
use crate::ir::{
    Dim, Expr, Extent, Indirection, Leaf, ListKind, Scalar, Scope, SizeId, StmtKind, Trait, Type, VarId,
};

/// Larger arrays go on the heap or in static storage if the stratum has them.
const LARGEST_ON_STACK: i64 = 100_000;

/// What a new datum must be like.
#[derive(Clone, Default)]
pub(crate) struct DatumSpec {
    pub ty: Option<Scalar>,
    pub axes: Option<Vec<Axis>>,
    /// A whole variable, as reductions need.
    pub variable: bool,
    /// A global that the device knows, as device routines need.
    pub declared: bool,
}

impl Generator<'_> {
    pub(crate) fn scalar_type(&mut self) -> Scalar {
        self.choices.feature(Scalar::iter()).unwrap_or(Scalar::I32)
    }

    /// An axis of exactly `count`, sharing its size with others of that count.
    pub(crate) fn axis(&mut self, count: i64) -> Axis {
        let known = self.program.sizes.iter().find(|(_, value)| **value == count).map(|(id, _)| *id);
        let size = known.unwrap_or_else(|| self.program.add_size(count));
        Axis { lower: self.is_fortran().into(), size, trim: 0, count }
    }

    /// `rank` axes with at most `budget` positions in all.
    pub(crate) fn draw_axes(&mut self, rank: usize, mut budget: i64, allow_empty: bool) -> Vec<Axis> {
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

    /// One to three axes with about so many positions in all.
    pub(crate) fn large_axes(&mut self, positions: i64) -> Vec<Axis> {
        let ranks =
            [(1, 100), (2, self.choices.weight(Trait::Rank2)), (3, self.choices.weight(Trait::Rank3))];
        let rank = self.choices.weighted(ranks).unwrap_or(1);
        let mut axes = self.draw_axes(rank - 1, positions / 10, false);
        let rest = positions / axes.iter().map(|axis| axis.count).product::<i64>();
        axes.push(self.axis(rest));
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
    pub(crate) fn new_datum(&mut self, wanted: DatumSpec) -> StepResult<Datum> {
        // Data of one type and shape can meet in one loop, or share a target.
        let like = (!self.state.data.is_empty() && wanted.axes.is_none() && self.choices.chance(35))
            .then(|| self.choices.among(&self.state.data));
        let ty = wanted.ty.or(like.as_ref().map(|like| like.ty)).unwrap_or_else(|| self.scalar_type());
        let axes = wanted.axes.clone().or(like.map(|like| like.axes)).unwrap_or_else(|| {
            let rank = self.draw_rank();
            self.draw_axes(rank, self.max_elements(), true)
        });
        let large = axes.iter().map(|axis| axis.count).product::<i64>() > LARGEST_ON_STACK;
        let first_new = self.state.data.len();
        let in_record =
            !wanted.variable && !wanted.declared && !large && self.choices.wants(Trait::Record, 30);
        let (var_ty, own_axes) = if in_record {
            self.record_holding(ty, &axes)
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
    pub(super) fn storage(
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

    fn draw_scope(&mut self, var: VarId, must_declare: bool, large: bool) -> StepResult {
        let ty = self.variable(var).ty.clone();
        let is_reference = ty.indirection().is_some();
        let intrinsic = ty.element().scalar().filter(|_| !is_reference);
        let openmp = self.is_openmp();
        let global =
            must_declare || self.choices.wants(Trait::Global, if large && !is_reference { 100 } else { 20 });
        let common = !global && intrinsic.is_some() && self.choices.wants(Trait::CommonBlock, 10);
        if !global && !common {
            return Ok(());
        }
        let has_references = self.program.holds_reference(&ty);
        let has_mapper = self.mapper_within(var).is_some();
        let record =
            matches!(ty.base(), Type::Record(_)) && !has_mapper && self.choices.on(Trait::DeclaredRecord);
        let mut kinds = match (openmp, intrinsic, ty.indirection()) {
            (true, ..) if record && !has_references => vec![ListKind::Enter, ListKind::Link],
            (false, ..) if record && !has_references => {
                vec![ListKind::Create, ListKind::Copyin, ListKind::DeviceResident]
            }
            _ if record && matches!(ty, Type::Record(_)) => {
                vec![if openmp { ListKind::Enter } else { ListKind::Create }]
            }
            (true, Some(_), _) => vec![ListKind::Enter, ListKind::Enter, ListKind::Link],
            (false, Some(_), _) if !common => {
                vec![ListKind::Create, ListKind::Copyin, ListKind::DeviceResident, ListKind::Link]
            }
            (_, _, Some(kind))
                if ty.element().scalar().is_some()
                    && (kind == Indirection::Allocatable || self.choices.on(Trait::DeclaredPointer)) =>
            {
                vec![if openmp { ListKind::Enter } else { ListKind::Create }]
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
        let initial = intrinsic.filter(|ty| initialised && !large && self.exponent(*ty) == 0).map(|ty| {
            if ty == Scalar::Char { b'q'.into() } else { self.choices.between(1, self.cap(ty).min(9)) }
        });
        let variable = self.program.variable_mut(var);
        (variable.scope, variable.declared, variable.initial) =
            (if common { Scope::Common } else { Scope::Global }, declared, initial);
        Ok(())
    }

    /// A variable that holds a size's value without the compiler knowing it.
    pub(crate) fn opaque(&mut self, size: SizeId) -> StepResult<Datum> {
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
    pub(crate) fn automatic(&mut self, ty: Scalar, axes: &[Axis]) -> StepResult<Datum> {
        let axes = self.declared_axes(axes, false);
        let mut dims = Vec::new();
        for axis in &axes {
            dims.push(Dim { lower: axis.lower, extent: Extent::Variable(self.opaque(axis.size)?.path.var) });
        }
        let var =
            self.add_variable("a", Type::Array { element: Box::new(Type::Scalar(ty)), dims }, Scope::Inner);
        Ok(Datum::new(var.into(), axes, ty))
    }
}
