//! The CPU device under real GCC: one small program, in `cpu_device/`, for each way in which such
//! a device can go wrong. `CPU_DEVICE_SUFFIX=-16` selects `gcc-16` and `gfortran-16`.

use std::{
    env, fs,
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::{Command, Output},
    sync::LazyLock,
    thread,
};

use offsmith::internal::{
    base::process::{Cancel, Finished, Job},
    ir::Language,
    toolchain::cpu_device::{self, CpuDevice, CpuDeviceError, QueueMode},
};
use tempfile::TempDir;

use crate::support::require;

const OPENMP: &str = "-fopenmp";
const OPENACC: &str = "-fopenacc";
const SIGABRT: i32 = 6;
const SIGKILL: i32 = 9;
const SIGSEGV: i32 = 11;

fn driver(name: &str) -> PathBuf {
    format!("{name}{}", env::var("CPU_DEVICE_SUFFIX").unwrap_or_default()).into()
}

fn build_device(gcc: &Path, cache: &Path) -> Result<CpuDevice, CpuDeviceError> {
    cpu_device::build_with(gcc, cache, &run)
}

static DEVICE: LazyLock<Option<CpuDevice>> = LazyLock::new(|| {
    for name in ["gcc", "gfortran"] {
        let answer = Command::new(driver(name)).arg("--version").output();
        require(name, answer.map_err(|error| error.to_string()))?;
    }
    Some(build_device(&driver("gcc"), Path::new(env!("CARGO_TARGET_TMPDIR"))).unwrap())
});

/// The device, or the end of the test where there is no GCC.
macro_rules! device {
    () => {
        match &*DEVICE {
            Some(device) => device,
            None => return,
        }
    };
}

struct Program<'a> {
    device: &'a CpuDevice,
    folder: TempDir,
}

impl<'a> Program<'a> {
    fn new(device: &'a CpuDevice, name: &str, model: &str) -> Self {
        Self::build_in(TempDir::new().unwrap(), device, name, &[model.to_owned()])
    }

    fn build_in(folder: TempDir, device: &'a CpuDevice, name: &str, flags: &[String]) -> Self {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/cpu_device").join(name);
        let (compiler, language) =
            if name.ends_with(".c") { ("gcc", Language::C) } else { ("gfortran", Language::Fortran) };
        let mut command = Command::new(driver(compiler));
        command.current_dir(&folder).arg(source).args(["-O1", "-o", "program"]).args(flags);
        let built = command.args(device.compile_flags(language)).args(device.link_arguments()).output();
        let built = built.unwrap();
        let log = String::from_utf8_lossy(&built.stderr);
        assert!(built.status.success() && !log.contains("-fno-builtin"), "{log}");
        Self { device, folder }
    }

    /// Returns when every process has closed the output, and kills none: a stray would hang it.
    fn run_with(&self, queues: QueueMode, shell: &str) -> Output {
        let mut command = Command::new("sh");
        command.current_dir(&self.folder).arg("-c").arg(format!("ulimit -c 0; {shell}"));
        command.envs(self.device.run_environment(queues)).output().unwrap()
    }

    fn run(&self, argument: &str) -> Output {
        self.run_with(QueueMode::Late, &format!("exec ./program {argument}"))
    }

    #[track_caller]
    fn prints(&self, expected: &str) {
        assert_eq!(printed(&self.run("")), expected);
    }
}

#[track_caller]
fn printed(output: &Output) -> &str {
    assert!(output.status.success(), "{output:?}");
    str::from_utf8(&output.stdout).unwrap()
}

#[test]
fn memory_is_separate_and_starts_poisoned() {
    Program::new(device!(), "separate_memory.c", OPENMP).prints("1 22 1 7b7b7b7b\n");
}

#[test]
fn the_hosts_new_heap_blocks_hold_the_same_everywhere() {
    Program::new(device!(), "fresh_heap.c", OPENMP).prints("7b7b7b7b 7b7b7b7b\n");
}

#[test]
fn a_pointer_is_useless_on_the_other_side() {
    let program = Program::new(device!(), "leaked_pointer.c", OPENMP);
    for place in ["stack", "large", "device"] {
        let output = program.run(place);
        assert_eq!(output.status.signal(), Some(SIGSEGV), "{place}");
        assert_eq!(output.stderr.ends_with(b"on the device\n"), place != "device", "{place}");
    }
    assert_eq!(printed(&program.run("small")), "7b7b7b7b 5\n");
    assert_eq!(printed(&program.run("static")), "0 5\n");
}

#[test]
fn limits_end_with_their_region() {
    Program::new(device!(), "limits.c", OPENMP).prints("3 6 1 6\n");
}

#[test]
fn queries_tell_where_code_runs() {
    for name in ["queries.c", "queries.F90"] {
        for model in [OPENMP, OPENACC] {
            Program::new(device!(), name, model).prints("1 0\n0 1\n");
        }
    }
}

#[test]
fn declared_variables_have_their_own_copy() {
    Program::new(device!(), "declared.c", OPENMP).prints("100\n11\n220\n");
    Program::new(device!(), "declared.f90", OPENACC).prints("12\n30\n");
}

#[test]
fn a_link_variable_sends_the_program_to_the_host() {
    Program::new(device!(), "link.c", OPENMP).prints("8 on 0 devices\n");
}

#[test]
fn an_unmet_requirement_sends_the_program_to_the_host() {
    for met in ["#pragma omp requires unified_address\nint self_maps;", "int reverse_offload;"] {
        assert_eq!(cpu_device::requires_arguments(met), [""; 0]);
    }
    let mut flags = cpu_device::requires_arguments("!$OMP REQUIRES &\n!$OMP UNIFIED_SHARED_MEMORY");
    flags.push(OPENMP.to_owned());
    Program::build_in(TempDir::new().unwrap(), device!(), "queries.c", &flags).prints("1 1\n1 1\n");
}

#[test]
fn output_appears_once_and_in_order() {
    Program::new(device!(), "output.c", OPENMP)
        .prints("before main\nhost 0\ndevice 0\nhost 1\ndevice 1\nend\n");
    let fortran = Program::new(device!(), "output.f90", OPENMP);
    let output = fortran.run_with(QueueMode::Late, "./program >file; echo $? >>file; cat file");
    assert_eq!(printed(&output), "host\ndevice\n42\n3\n");
}

#[test]
fn the_host_ends_as_the_device_did_and_leaves_no_process() {
    let program = Program::new(device!(), "endings.c", OPENMP);
    for (how, code, signal) in
        [("normally", Some(0), None), ("exit", Some(7), None), ("abort", None, Some(SIGABRT))]
    {
        let output = program.run(how);
        assert_eq!((output.status.code(), output.status.signal()), (code, signal), "{how}");
        let device: u32 = str::from_utf8(&output.stdout).unwrap().trim().parse().unwrap();
        assert!(!Path::new(&format!("/proc/{device}")).exists(), "{how}");
    }
    // The region never ends, so this returns only if the device follows the host.
    assert_eq!(program.run("killed").status.signal(), Some(SIGKILL));
}

#[test]
fn regions_run_from_threads_and_tasks_and_may_wait_for_each_other() {
    Program::new(device!(), "threads.c", OPENMP).prints("2 3 5050\n");
}

#[test]
fn large_locals_fit_whatever_the_stack_limit() {
    let program = Program::new(device!(), "large_locals.c", OPENMP);
    assert_eq!(printed(&program.run_with(QueueMode::Late, "ulimit -s 1024; ./program")), "3\n");
}

#[test]
fn freed_memory_is_poisoned_and_used_again() {
    Program::new(device!(), "reuse.c", OPENACC).prints("50 1 1\n");
}

#[test]
fn late_queues_do_only_what_a_wait_covers() {
    let program = Program::new(device!(), "queues.c", OPENACC);
    program.prints("0000\n1030\n1034\n1234\n");
    assert_eq!(printed(&program.run_with(QueueMode::Eager, "./program")), "1234\n".repeat(4));

    let misspelt = program.run_with(QueueMode::Late, "OFFSMITH_DEVICE_QUEUES=soon ./program");
    assert!(misspelt.stderr.starts_with(cpu_device::FAULT_PREFIX.as_bytes()), "{misspelt:?}");
}

#[test]
fn a_queued_copy_sees_what_earlier_copies_bring_back() {
    let program = Program::new(device!(), "queued_reads.c", OPENACC);
    program.prints("11 1\n");
    assert_eq!(printed(&program.run_with(QueueMode::Latest, "./program")), "11 2\n");
}

#[test]
fn the_run_time_routines_work() {
    Program::new(device!(), "openmp_routines.c", OPENMP).prints("1 0\n5 20 0\n");
    Program::new(device!(), "openacc_routines.c", OPENACC).prints("1 0 102 0\n1 0 103 0\n1\n");
}

#[test]
fn the_recipe_works_in_a_folder_of_its_own() {
    let recipe = cpu_device::recipe(&driver("gcc"), device!().gcc_major(), Path::new("my device"));
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("my device")).unwrap();
    for (name, text) in cpu_device::sources() {
        fs::write(folder.path().join("my device").join(name), text).unwrap();
    }
    for step in &recipe.steps {
        let mut command = Command::new(&step[0]);
        command.current_dir(&folder).args(&step[1..]).args(["-Wall", "-Werror"]);
        assert!(command.status().unwrap().success());
    }
    Program::build_in(folder, &recipe.device, "queries.c", &[OPENMP.to_owned()]).prints("1 0\n0 1\n");
}

fn run(command: &[String], folder: &Path) -> Finished {
    Job::new(&command[0], folder).args(&command[1..]).run(&Cancel::new()).unwrap()
}

#[test]
fn concurrent_builds_share_one_result_that_is_then_reused() {
    device!();
    let cache = TempDir::new().unwrap();
    let build = || build_device(&driver("gcc"), cache.path()).unwrap();
    let (first, second) = thread::scope(|scope| {
        let other = scope.spawn(build);
        (build(), other.join().unwrap())
    });
    assert_eq!(first, second);
    assert_eq!(fs::read_dir(&cache).unwrap().count(), 1);

    let without_compiling = |command: &[String], folder: &Path| {
        assert!(!command.contains(&"-o".to_owned()));
        run(command, folder)
    };
    assert_eq!(cpu_device::build_with(&driver("gcc"), cache.path(), &without_compiling).unwrap(), first);
}

#[test]
fn an_unfit_compiler_or_folder_is_declined_with_the_reason() {
    device!();
    let cache = TempDir::new().unwrap();
    // Real GCC, except that nothing is compiled and one command is replaced.
    let declined = |word: &str, replacement: &str| {
        let altered = |command: &[String], folder: &Path| {
            let shell = |text: &str| run(&["sh", "-c", text].map(str::to_owned), folder);
            if command.iter().any(|argument| argument.starts_with(word)) {
                shell(replacement)
            } else if command.contains(&"-o".to_owned()) {
                shell("true")
            } else {
                run(command, folder)
            }
        };
        cpu_device::build_with(&driver("gcc"), cache.path(), &altered).unwrap_err()
    };
    assert!(matches!(declined("-print-file-name", "echo crtoffloadbegin.o"), CpuDeviceError::NoOffloading));
    assert!(matches!(declined("./self_test", "echo host"), CpuDeviceError::PluginNotLoaded));
    let mismatch = "echo 'while loading libgomp-plugin-nvptx.so.1: version mismatch' >&2; echo host";
    assert!(matches!(declined("./self_test", mismatch), CpuDeviceError::UnknownInterface(_)));
    assert!(declined("-shared", "echo no space >&2; exit 1").to_string().contains("no space"));
    assert_eq!(fs::read_dir(&cache).unwrap().count(), 0);

    let missing = build_device(Path::new("/no/such/gcc"), cache.path()).unwrap_err();
    assert!(missing.to_string().contains("cannot run /no/such/gcc"), "{missing}");
    let awkward = build_device(&driver("gcc"), &cache.path().join("a:b")).unwrap_err();
    assert!(matches!(awkward, CpuDeviceError::Folder { .. }));
}
