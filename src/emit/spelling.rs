//! The keywords of both models.

use super::printer::Printer;
use crate::ir::{
    Category, Combiner, Flag, Implicit, Leaf, Level, ListKind, Model, Modifier, Path, Setting, Type, Version,
};

impl Printer<'_> {
    pub(super) fn leaf(&self, leaf: Leaf) -> &'static str {
        match leaf {
            Leaf::Target => "target",
            Leaf::Teams => "teams",
            Leaf::Distribute => "distribute",
            Leaf::Parallel | Leaf::AccParallel => "parallel",
            Leaf::For => self.spell("do", "for"),
            Leaf::Simd => "simd",
            Leaf::Loop | Leaf::AccLoop => "loop",
            Leaf::Single => "single",
            Leaf::Sections => "sections",
            Leaf::Section => "section",
            Leaf::Critical => "critical",
            Leaf::Ordered => "ordered",
            Leaf::Barrier => "barrier",
            Leaf::Task => "task",
            Leaf::Taskwait => "taskwait",
            Leaf::TargetData => "target data",
            Leaf::TargetEnterData => "target enter data",
            Leaf::TargetExitData => "target exit data",
            Leaf::TargetUpdate => "target update",
            Leaf::AccKernels => "kernels",
            Leaf::AccSerial => "serial",
            Leaf::AccCache => "cache",
            Leaf::AccData => "data",
            Leaf::AccHostData => "host_data",
            Leaf::AccEnterData => "enter data",
            Leaf::AccExitData => "exit data",
            Leaf::AccUpdate => "update",
            Leaf::AccWait => "wait",
            Leaf::AccInit => "init",
            Leaf::AccSet => "set",
            Leaf::AccShutdown => "shutdown",
            Leaf::Atomic => "atomic",
        }
    }

    /// A list clause's name, and the word before its colon.
    pub(super) fn list_kind(&self, kind: ListKind) -> (&'static str, Option<&'static str>) {
        let is_openmp = self.model() == Model::OpenMp;
        let name = match kind {
            ListKind::MapTo => return ("map", Some("to")),
            ListKind::MapFrom => return ("map", Some("from")),
            ListKind::MapTofrom => return ("map", Some("tofrom")),
            ListKind::MapAlloc => return ("map", Some("alloc")),
            ListKind::MapRelease => return ("map", Some("release")),
            ListKind::MapDelete => return ("map", Some("delete")),
            ListKind::DependIn => return ("depend", Some("in")),
            ListKind::DependOut => return ("depend", Some("out")),
            ListKind::DependInout => return ("depend", Some("inout")),
            ListKind::Private => "private",
            ListKind::Firstprivate => "firstprivate",
            ListKind::Lastprivate => "lastprivate",
            ListKind::Shared => "shared",
            ListKind::Nontemporal => "nontemporal",
            ListKind::UpdateDevice if is_openmp => "to",
            ListKind::UpdateDevice => "device",
            ListKind::UpdateHost if is_openmp => "from",
            ListKind::UpdateHost => "self",
            ListKind::UseDevicePtr => "use_device_ptr",
            ListKind::UseDeviceAddr => "use_device_addr",
            ListKind::IsDevicePtr => "is_device_ptr",
            ListKind::HasDeviceAddr => "has_device_addr",
            ListKind::Enter if self.program.version < Version::new(5, 2) => "to",
            ListKind::Enter => "enter",
            ListKind::Link => "link",
            ListKind::Copy => "copy",
            ListKind::Copyin => "copyin",
            ListKind::Copyout => "copyout",
            ListKind::Create => "create",
            ListKind::Present => "present",
            ListKind::NoCreate => "no_create",
            ListKind::Delete => "delete",
            ListKind::Attach => "attach",
            ListKind::Detach => "detach",
            ListKind::UseDevice => "use_device",
            ListKind::Deviceptr => "deviceptr",
            ListKind::DeviceResident => "device_resident",
            ListKind::Cache => "cache",
        };
        (name, None)
    }

    pub(super) fn modifier(&self, modifier: Modifier, items: &[Path]) -> String {
        match modifier {
            Modifier::Always => "always".into(),
            Modifier::Close => "close".into(),
            Modifier::Present => "present".into(),
            Modifier::Zero => "zero".into(),
            Modifier::Readonly => "readonly".into(),
            Modifier::Mapper => match items.first().map(|item| self.type_at(item).base()) {
                Some(Type::Record(id)) => format!("mapper({})", self.mapper_name(*id)),
                _ => "mapper(default)".into(),
            },
        }
    }

    pub(super) fn flag(&self, flag: Flag) -> String {
        let text = match flag {
            Flag::Nowait => "nowait",
            Flag::BindTeams => "bind(teams)",
            Flag::BindParallel => "bind(parallel)",
            Flag::BindThread => "bind(thread)",
            Flag::OrderConcurrent => "order(concurrent)",
            Flag::Ordered => "ordered",
            Flag::DefaultFirstprivate => "default(firstprivate)",
            Flag::DefaultShared => "default(shared)",
            Flag::DefaultNone => "default(none)",
            Flag::DefaultPresent => "default(present)",
            Flag::Auto => "auto",
            Flag::Independent => "independent",
            Flag::Finalize => "finalize",
            Flag::IfPresent => "if_present",
            Flag::CurrentDevice => {
                let name = if self.model() == Model::OpenMp { "device" } else { "device_num" };
                return format!("{name}({})", self.current_device());
            }
        };
        text.to_owned()
    }

    /// A reduction's operator, which is also how Fortran applies it.
    pub(super) fn combiner(&self, combiner: Combiner) -> &'static str {
        match combiner {
            Combiner::Add => "+",
            Combiner::Mul => "*",
            Combiner::Min => "min",
            Combiner::Max => "max",
            Combiner::BitAnd => self.spell("iand", "&"),
            Combiner::BitOr => self.spell("ior", "|"),
            Combiner::BitXor => self.spell("ieor", "^"),
            Combiner::And => self.spell(".and.", "&&"),
            Combiner::Or => self.spell(".or.", "||"),
            Combiner::Eqv => self.spell(".eqv.", "=="),
            Combiner::Neqv => self.spell(".neqv.", "!="),
        }
    }
}

pub(super) fn setting_name(setting: Setting) -> &'static str {
    match setting {
        Setting::NumTeams => "num_teams",
        Setting::NumThreads => "num_threads",
        Setting::ThreadLimit => "thread_limit",
        Setting::NumGangs => "num_gangs",
        Setting::NumWorkers => "num_workers",
        Setting::VectorLength => "vector_length",
        Setting::If => "if",
        Setting::DefaultAsync => "default_async",
    }
}

pub(super) fn level_name(level: Level) -> &'static str {
    match level {
        Level::Gang => "gang",
        Level::Worker => "worker",
        Level::Vector => "vector",
        Level::Seq => "seq",
    }
}

pub(super) fn implicit_name(implicit: Implicit) -> &'static str {
    match implicit {
        Implicit::Tofrom => "tofrom",
        Implicit::To => "to",
        Implicit::From => "from",
        Implicit::Alloc => "alloc",
        Implicit::Firstprivate => "firstprivate",
        Implicit::Present => "present",
        Implicit::None => "none",
        Implicit::Default => "default",
    }
}

pub(super) fn category_name(category: Category) -> &'static str {
    match category {
        Category::Scalar => "scalar",
        Category::Aggregate => "aggregate",
        Category::Allocatable => "allocatable",
        Category::Pointer => "pointer",
    }
}
