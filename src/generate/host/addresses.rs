//! Device addresses on the host, and the routines that make and query them.

use crate::{
    generate::{
        data::{Access, Axis, Datum},
        generator::{Generator, Setback, StepResult, require},
    },
    ir::{
        Block, Clause, DeviceMemory, Directive, Flag, Indirection, Leaf, ListKind, Scope, Setting, StmtKind,
        Trait, Type,
    },
    oracle::{Presence, Readable},
};

impl Generator<'_> {
    pub(super) fn query_presence(&mut self) -> StepResult {
        let absent_ok = self.choices.on(Trait::SeparateMemory);
        let (datum, _) = self.pick(
            |_, datum| u32::from(is_plain_array(datum)) * 100,
            |_, survey| match survey.presence {
                Presence::Whole if !survey.on_device => 100,
                Presence::Absent if absent_ok => 30,
                _ => 0,
            },
        )?;
        if self.is_openmp() {
            self.make_target(&datum)?;
        }
        self.wait_for(&datum)?;
        self.emit(StmtKind::ObservePresence { path: self.item(&datum) })
    }

    /// A whole array variable that is present with current values; it is entered if need be.
    fn present_array(&mut self) -> StepResult<Datum> {
        let fits =
            |_: &Self, datum: &Datum| u32::from(is_plain_array(datum) && datum.access == Access::Any) * 100;
        let (datum, survey) = self.pick(fits, |datum, survey| match survey.presence {
            Presence::Whole if datum.window.is_none() && !survey.on_device => 100,
            Presence::Absent => 20,
            _ => 0,
        })?;
        require(self.variable(datum.path.var).declared.is_none())?;
        let datum = datum.without_window();
        if survey.presence == Presence::Absent {
            self.state.data.iter_mut().filter(|other| other.is(&datum)).for_each(|other| other.window = None);
            self.make_readable(&datum)?;
            self.enter(std::slice::from_ref(&datum))?;
        }
        self.make_readable(&datum)?;
        self.wait_all().map(|()| datum)
    }

    pub(super) fn use_device_address(&mut self) -> StepResult {
        let datum = self.present_array()?;
        // In Fortran both clauses take an array, and mean the same.
        let pointer = if self.is_fortran() {
            self.choices.wants(ListKind::UseDevicePtr, 40)
        } else {
            datum.behind.is_some()
        };
        let (leaf, kind) = match (self.is_openmp(), pointer) {
            (false, _) => (Leaf::AccHostData, ListKind::UseDevice),
            (true, true) => (Leaf::TargetData, ListKind::UseDevicePtr),
            (true, false) => (Leaf::TargetData, ListKind::UseDeviceAddr),
        };
        require(self.choices.on(leaf) && self.choices.on(kind))?;
        let mut clauses = vec![Clause::list(kind, [datum.path.clone()])];
        if leaf == Leaf::AccHostData {
            clauses.extend(self.choices.wants(Flag::IfPresent, 15).then_some(Clause::Flag(Flag::IfPresent)));
            if self.choices.on(Setting::If) && self.choices.wants(Trait::ConditionalControl, 10) {
                clauses.push(self.if_clause(true)?);
            }
        } else if self.choices.chance(40) {
            clauses.push(Clause::list(ListKind::MapTofrom, [self.item(&datum)]));
        }
        let directive = Directive::new([leaf], self.arrange(clauses));
        self.enclose(StmtKind::Construct { directive, body: Block::new() }, |g| {
            g.work_on_device_data(&datum, g.is_openmp())
        })?;
        self.attempt(|g| g.fetch(&datum));
        self.observe(&datum)
    }

    /// A region on data at a device address: here if `directly` and the language lets it, else in a procedure.
    fn work_on_device_data(&mut self, datum: &Datum, directly: bool) -> StepResult {
        let possible =
            !self.is_fortran() || (datum.behind.is_none() && self.choices.on(ListKind::HasDeviceAddr));
        if directly && possible && self.choices.chance(65) {
            self.region(Some(datum.clone()))?;
        } else {
            self.call_with(vec![datum.clone()])?;
        }
        self.wait_all()
    }

    /// A pointer variable for the device's copy of `like`.
    fn device_pointer(&mut self, like: &Datum) -> StepResult<Datum> {
        require(self.choices.allows(Trait::Pointer))?;
        let ty =
            Type::Reference { kind: Indirection::Pointer, target: Box::new(Type::Scalar(like.ty)), rank: 1 };
        let var = self.add_variable("d", ty, self.local_scope());
        self.declare(var)?;
        let axis = Axis { lower: self.is_fortran().into(), ..like.axes[0] };
        Ok(Datum { behind: Some(Indirection::Pointer), ..Datum::new(var.into(), vec![axis], like.ty) })
    }

    /// Works on `device` while its pointer is set.
    fn with_device_pointer(&mut self, device: &Datum) -> StepResult {
        self.state.data.push(device.clone());
        self.work_on_device_data(device, true)?;
        self.state.data.retain(|datum| !datum.is(device));
        Ok(())
    }

    /// Allocates device memory, and copies a host array to and from it or ties the two together.
    pub(super) fn device_memory(&mut self) -> StepResult {
        let fits = |_: &Self, datum: &Datum| {
            u32::from(is_plain_array(datum) && datum.axes.len() == 1 && datum.access == Access::Any) * 100
        };
        let (host, _) = self.pick(fits, |_, survey| u32::from(survey.presence == Presence::Absent) * 100)?;
        let host = host.without_window();
        self.state.data.iter_mut().filter(|other| other.is(&host)).for_each(|other| other.window = None);
        self.make_target(&host)?;
        self.make_readable(&host)?;
        self.wait_all()?;
        let device = self.device_pointer(&host)?;
        let (pointer, path) = (device.path.var, self.item(&host));
        self.emit(StmtKind::Memory(DeviceMemory::Allocate { pointer, count: host.axes[0].extent() }))?;
        if self.choices.feature([Trait::DeviceCopy, Trait::DeviceAssociation]).ok_or(Setback::Unfit)?
            == Trait::DeviceCopy
        {
            self.emit(StmtKind::Memory(DeviceMemory::CopyIn { pointer, host: path.clone() }))?;
            self.with_device_pointer(&device)?;
            self.emit(StmtKind::Memory(DeviceMemory::CopyOut { pointer, host: path }))?;
        } else {
            self.emit(StmtKind::Memory(DeviceMemory::Map { pointer, host: path.clone() }))?;
            self.region(Some(host.clone()))?;
            if self.survey(&host).is_some_and(|survey| survey.host != Readable::Yes) {
                self.fetch(&host)?;
            }
            self.wait_all()?;
            self.emit(StmtKind::Memory(DeviceMemory::Unmap { host: path }))?;
        }
        self.emit(StmtKind::Memory(DeviceMemory::Free { pointer }))?;
        self.observe(&host)
    }

    /// Finds a present array's device address, and writes the array through it.
    pub(super) fn locate(&mut self) -> StepResult {
        let host = self.present_array()?;
        require(host.axes.len() == 1 && self.variable(host.path.var).scope != Scope::Inner)?;
        self.make_target(&host)?;
        let device = self.device_pointer(&host)?;
        self.emit(StmtKind::Memory(DeviceMemory::Locate {
            pointer: device.path.var,
            host: self.item(&host),
        }))?;
        self.with_device_pointer(&device)?;
        self.attempt(|g| g.fetch(&host));
        self.observe(&host)
    }
}

fn is_plain_array(datum: &Datum) -> bool {
    datum.is_variable() && !datum.axes.is_empty() && datum.count() > 0 && datum.optional.is_none()
}
