//! Calls of the run-time libraries.

use super::{
    expr::Precedence,
    fold::{combine, constant},
    printer::{Need, Printer},
};
use crate::ir::{
    BinaryOp, Clause, DeviceMemory, Directive, Expr, Flag, Language, Leaf, ListKind, Model, Path, Scalar,
    Setting, Type, VarId,
};

/// The type of the device in use. `acc_get_device_type` may answer `acc_device_none` before its first use (3.2.3).
const DEVICE_TYPE: &str = "acc_device_default";

impl Printer<'_> {
    /// The number of the device in use.
    pub(super) fn current_device(&self) -> String {
        match self.model() {
            Model::OpenMp => self.runtime("omp_get_default_device", []),
            Model::OpenAcc => self.runtime("acc_get_device_num", [DEVICE_TYPE.to_owned()]),
        }
    }

    /// The queue that `async` without an argument means.
    pub(super) fn default_queue(&self) -> String {
        self.runtime("acc_get_default_async", [])
    }

    /// A queue as a routine's argument. Fortran's interfaces have a kind for it, which need not be the default one.
    fn handle(&self, queue: &Expr) -> String {
        match (self.language(), constant(queue)) {
            (Language::C, _) => self.expr(queue),
            (Language::Fortran, Some(number)) => format!("{number}_acc_handle_kind"),
            (Language::Fortran, None) => format!("int({}, acc_handle_kind)", self.expr(queue)),
        }
    }

    /// A statement that calls a routine without a result.
    fn call(&self, name: &str, arguments: impl IntoIterator<Item = String>) -> String {
        let call = self.runtime(name, arguments);
        self.spell(format!("call {call}"), format!("{call};"))
    }

    /// The calls that stand for an OpenACC directive, apart from its `if` clause.
    pub(super) fn directive_calls(&self, directive: &Directive) -> Vec<String> {
        let (mut queue, mut awaited, mut data) = (None, None, None);
        let handle = |queue: u8| self.handle(&Expr::int(queue.into()));
        for clause in &directive.clauses {
            match clause {
                Clause::Async(number) => queue = Some(number.map_or("acc_async_noval".into(), handle)),
                Clause::Wait(queues) => awaited = Some(queues.as_slice()),
                Clause::List { kind, items, .. } => data = items.first().map(|item| (*kind, item)),
                _ => {}
            }
        }
        let queued = |name: &str, arguments: Vec<String>| {
            let name = if queue.is_some() { format!("{name}_async") } else { name.to_owned() };
            self.call(&name, arguments.into_iter().chain(queue.clone()))
        };
        let mut calls = match awaited.or(directive.has(Leaf::AccWait).then_some(&[])) {
            None => Vec::new(),
            Some([]) => vec![queued("acc_wait_all", Vec::new())],
            Some(queues) => queues.iter().map(|queue| queued("acc_wait", vec![handle(*queue)])).collect(),
        };
        if let Some((kind, item)) = data {
            let update = if directive.has(Leaf::AccUpdate) { "update_" } else { "" };
            let finalize = if directive.has_flag(Flag::Finalize) { "_finalize" } else { "" };
            let arguments = match (kind, self.language()) {
                (ListKind::Attach | ListKind::Detach, Language::C) => {
                    vec![format!("(void **)&{}", self.path(item))]
                }
                _ => self.acc_data(item),
            };
            calls.push(queued(&format!("acc_{update}{}{finalize}", self.list_kind(kind).0), arguments));
        }
        calls.extend(self.control_calls(directive));
        calls
    }

    /// The calls that stand for `init`, `set` and `shutdown`.
    fn control_calls(&self, directive: &Directive) -> Vec<String> {
        let ty = || DEVICE_TYPE.to_owned();
        match directive.leaves[..] {
            [leaf @ (Leaf::AccInit | Leaf::AccShutdown)] => {
                vec![self.call(&format!("acc_{}", self.leaf(leaf)), [ty()])]
            }
            [Leaf::AccSet] => {
                let device = if directive.has_flag(Flag::CurrentDevice) {
                    Some(self.call("acc_set_device_num", [self.current_device(), ty()]))
                } else {
                    let has_type = directive.clauses.contains(&Clause::default_device_type());
                    has_type.then(|| self.call("acc_set_device_type", [ty()]))
                };
                let queue = directive.setting(Setting::DefaultAsync);
                let queue = queue.map(|queue| self.call("acc_set_default_async", [self.handle(queue)]));
                device.into_iter().chain(queue).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The arguments by which OpenACC's routines take host data.
    fn acc_data(&self, path: &Path) -> Vec<String> {
        match self.language() {
            Language::Fortran => vec![self.path(path)],
            Language::C => vec![self.c_address(path), self.bytes_of(path)],
        }
    }

    /// A logical expression: whether `path` is on the device.
    pub(super) fn presence(&self, path: &Path) -> String {
        match self.model() {
            Model::OpenMp => {
                let call = self.runtime("omp_target_is_present", [self.address(path), self.current_device()]);
                format!("{call} {} 0", self.spell("/=", "!="))
            }
            Model::OpenAcc => self.runtime("acc_is_present", self.acc_data(path)) + self.spell("", " != 0"),
        }
    }

    pub(super) fn memory_statement(&self, routine: &DeviceMemory) -> String {
        match self.model() {
            Model::OpenMp => self.omp_memory(routine),
            Model::OpenAcc => self.acc_memory(routine),
        }
    }

    fn omp_memory(&self, routine: &DeviceMemory) -> String {
        let device = || self.current_device();
        let initial = || self.runtime("omp_get_initial_device", []);
        let no_offset = || self.spell("0_c_size_t", "0").to_owned();
        let function = |name: &str, arguments: Vec<String>| {
            let call = self.runtime(name, arguments);
            match self.language() {
                Language::Fortran => format!("{} = {call}", self.name(self.scratch.status)),
                Language::C => call + ";",
            }
        };
        let copy = |to: [String; 2], from: [String; 2], host: &Path| {
            let ([to, to_device], [from, from_device]) = (to, from);
            let length = self.bytes_of(host);
            function(
                "omp_target_memcpy",
                vec![to, from, length, no_offset(), no_offset(), to_device, from_device],
            )
        };
        match routine {
            DeviceMemory::Allocate { pointer, count } => {
                let bytes = self.bytes(self.program.vars[pointer].ty.element(), count);
                self.point(*pointer, self.runtime("omp_target_alloc", [bytes, device()]), count)
            }
            DeviceMemory::Free { pointer } => self.call("omp_target_free", [self.held(*pointer), device()]),
            DeviceMemory::CopyIn { pointer, host } => {
                copy([self.held(*pointer), device()], [self.address(host), initial()], host)
            }
            DeviceMemory::CopyOut { pointer, host } => {
                copy([self.address(host), initial()], [self.held(*pointer), device()], host)
            }
            DeviceMemory::Map { pointer, host } => function(
                "omp_target_associate_ptr",
                vec![self.address(host), self.held(*pointer), self.bytes_of(host), no_offset(), device()],
            ),
            DeviceMemory::Unmap { host } => {
                function("omp_target_disassociate_ptr", vec![self.address(host), device()])
            }
            DeviceMemory::Locate { pointer, host } => {
                let found = self.runtime("omp_get_mapped_ptr", [self.address(host), device()]);
                self.point(*pointer, found, &self.elements(host).count())
            }
        }
    }

    fn acc_memory(&self, routine: &DeviceMemory) -> String {
        let data = |host: &Path| self.acc_data(host).swap_remove(0);
        match routine {
            DeviceMemory::Allocate { pointer, count } => {
                let bytes = self.bytes(self.program.vars[pointer].ty.element(), count);
                self.point(*pointer, self.runtime("acc_malloc", [bytes]), count)
            }
            DeviceMemory::Free { pointer } => self.call("acc_free", [self.held(*pointer)]),
            DeviceMemory::CopyIn { pointer, host } => {
                self.call("acc_memcpy_to_device", [self.held(*pointer), data(host), self.bytes_of(host)])
            }
            DeviceMemory::CopyOut { pointer, host } => {
                self.call("acc_memcpy_from_device", [data(host), self.held(*pointer), self.bytes_of(host)])
            }
            DeviceMemory::Map { pointer, host } => {
                self.call("acc_map_data", [data(host), self.held(*pointer), self.bytes_of(host)])
            }
            DeviceMemory::Unmap { host } => self.call("acc_unmap_data", [data(host)]),
            DeviceMemory::Locate { pointer, host } => self.point(
                *pointer,
                self.runtime("acc_deviceptr", [data(host)]),
                &self.elements(host).count(),
            ),
        }
    }

    /// The statement that points `pointer` at `count` elements from a C address.
    fn point(&self, pointer: VarId, address: String, count: &Expr) -> String {
        let (pointer, ty) = (self.name(pointer), &self.program.vars[&pointer].ty);
        match self.language() {
            Language::Fortran => {
                self.binding(format!("call c_f_pointer({address}, {pointer}, [{}])", self.expr(count)))
            }
            Language::C => format!("{pointer} = {};", self.typed_address(ty, &address)),
        }
    }

    /// The C address that `pointer` holds.
    fn held(&self, pointer: VarId) -> String {
        match self.language() {
            Language::Fortran => self.address(&pointer.into()),
            Language::C => self.name(pointer).to_owned(),
        }
    }

    /// The C address of the first element of `path`.
    fn address(&self, path: &Path) -> String {
        match self.language() {
            Language::Fortran => self.binding(format!("c_loc({})", self.path(path))),
            Language::C => self.c_address(path),
        }
    }

    fn bytes_of(&self, path: &Path) -> String {
        self.bytes(self.data_of(path).0, &self.elements(path).count())
    }

    /// The size of `count` elements, as a `size_t`.
    pub(super) fn bytes(&self, element: &Type, count: &Expr) -> String {
        let count = self.fold(count);
        if self.language() == Language::C {
            let size = format!("sizeof({})", self.c_type(element));
            return match constant(&count) {
                Some(1) => size,
                _ => format!("{} * {size}", self.code(&count).at_least(Precedence::Product)),
            };
        }
        let width = width(element.scalar().expect("device memory holds intrinsic types"));
        let bytes = combine(BinaryOp::Mul, Expr::int(width), count);
        self.binding(match constant(&bytes) {
            Some(bytes) => format!("{bytes}_c_size_t"),
            None => format!("int({}, c_size_t)", self.expr(&bytes)),
        })
    }

    /// Fortran text that uses `iso_c_binding`.
    fn binding(&self, text: String) -> String {
        self.need(Need::Module("iso_c_binding"));
        text
    }
}

/// The bytes that a Fortran value takes.
pub(super) fn width(ty: Scalar) -> i64 {
    match ty {
        Scalar::I8 | Scalar::U8 | Scalar::Char => 1,
        Scalar::I16 | Scalar::U16 | Scalar::F16 => 2,
        Scalar::I32 | Scalar::U32 | Scalar::F32 | Scalar::Logical => 4,
        Scalar::I64 | Scalar::U64 | Scalar::F64 | Scalar::C32 => 8,
        Scalar::C64 => 16,
    }
}
