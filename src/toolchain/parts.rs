//! Finds the files that do a toolchain's work. A driver stays the same when they are rebuilt.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;

use super::{Target, Unusable, banner::Banner, shell::Errand};
use crate::{base::process::Cancelled, ir::Language};

/// For each part, the places where it may be, in the order in which they are searched.
pub(super) type Candidates = Vec<Vec<PathBuf>>;

/// The programs and static libraries behind the driver `command`, when it is given `flags`.
pub(super) fn of_driver(
    errand: &Errand<'_>,
    command: &str,
    banner: &Banner,
    flags: &[String],
    (language, target): (Language, Target),
) -> Result<Candidates, Unusable> {
    let driver = errand.shell.locate(command);
    let mut programs = Vec::from_iter(driver.clone());
    let mut parts = Candidates::new();
    if banner.is_gcc() {
        parts.extend(of_gcc(errand, command, flags, language, target)?);
        if errand.shell.is_script(command) {
            let said = errand.run(&[command, "-v"])?.stderr;
            let wrapped = said.lines().find_map(|line| line.strip_prefix("COLLECT_GCC="));
            parts.extend(wrapped.and_then(|gcc| errand.shell.locate(gcc)).map(|gcc| vec![gcc]));
        }
        programs.clear();
    } else if let Some(folder) = banner.installed_folder() {
        let names: &[&str] = if language == Language::C { &["clang"] } else { &["flang", "flang-new"] };
        programs = names.iter().map(|name| folder.join(name)).collect();
        parts.extend(programs.iter().map(|program| vec![program.clone()]));
        parts.extend(of_llvm(banner, language, target).into_iter().map(|name| vec![folder.join(name)]));
    }
    if let Some(folder) =
        driver.as_ref().and_then(|driver| Some(fs::canonicalize(driver).ok()?.parent()?.to_owned()))
    {
        // Where NVIDIA and Intel keep their front and back ends, and Intel the compiler for its CPU device.
        let names = [
            "tools/fort1",
            "tools/fort2",
            "tools/nvcpfe",
            "compiler/xfortcom",
            "../lib/libintelocl.so",
            "../lib/intel-ocl-cpu/libintelocl.so",
        ];
        parts.extend(names.map(|name| vec![folder.join(name)]));
    }
    for program in programs {
        parts.extend(libraries(errand, &program)?.into_iter().map(|library| vec![library]));
    }
    parts.extend(driver.map(|driver| vec![driver]));
    Ok(parts)
}

fn of_gcc(
    errand: &Errand<'_>,
    command: &str,
    flags: &[String],
    language: Language,
    target: Target,
) -> Result<Candidates, Unusable> {
    let question = [&[command.to_owned(), "-print-search-dirs".to_owned()], flags].concat();
    let answer = errand.run(&question)?;
    if !answer.succeeded() {
        let said = answer.stderr.lines().next().unwrap_or_default();
        return Err(Unusable::Because(format!(
            "`{command} -print-search-dirs` failed ({}) {said}",
            answer.ending
        )));
    }
    let search = |list: &str, name: &str| {
        let folders = answer.stdout.lines().find_map(|line| line.strip_prefix(list)).unwrap_or_default();
        // An entry is the start of a file's name, and not always a folder.
        folders.split_terminator(':').map(|start| PathBuf::from(format!("{start}{name}"))).collect()
    };
    let mut programs = ["lto1", "lto-wrapper"].map(str::to_owned).to_vec();
    let mut libraries = vec!["libgomp.spec".to_owned()];
    let frontends: &[&str] = if language == Language::C { &["cc1", "cc1plus"] } else { &["f951"] };
    programs.extend(frontends.iter().copied().map(str::to_owned));
    if language == Language::Fortran {
        libraries.extend(["omp_lib", "openacc"].map(|module| format!("finclude/{module}.mod")));
    }
    if let Some(triple) = target.gcc_triple() {
        programs.extend(["mkoffload", "lto1"].map(|name| format!("accel/{triple}/{name}")));
        for folder in [format!("accel/{triple}"), format!("../../../../{triple}/lib")] {
            let names = ["libgomp.a", "mgomp/libgomp.a", "libgfortran.a"];
            libraries.extend(names.map(|name| format!("{folder}/{name}")));
        }
    }
    let programs = programs.iter().map(|name| search("programs: =", name));
    Ok(programs.chain(libraries.iter().map(|name| search("libraries: =", name))).collect())
}

/// Paths from the folder of an LLVM release's programs.
fn of_llvm(banner: &Banner, language: Language, target: Target) -> Vec<String> {
    let mut names = Vec::new();
    if language == Language::Fortran {
        let own = format!("clang/{}/lib/{}/", banner.major(), banner.triple().unwrap_or_default());
        names.extend([&own, ""].map(|folder| format!("../lib/{folder}libflang_rt.runtime.a")));
        names.push("../lib/libFortranRuntime.a".to_owned());
    }
    if target != Target::Host {
        names.extend(["clang", "clang-linker-wrapper", "clang-nvlink-wrapper", "ld.lld"].map(str::to_owned));
    }
    names.extend(target.llvm_device_libraries().iter().map(|name| format!("../lib/{name}")));
    names
}

/// The shared libraries of compilers and of their run times that `program` loads, as the dynamic loader
/// reports them without running it. The system's own differ from node to node, and are left out.
pub(super) fn libraries(errand: &Errand<'_>, program: &Path) -> Result<Vec<PathBuf>, Cancelled> {
    static TELLING: LazyLock<Regex> = LazyLock::new(|| {
        let names = r"[gi]?omp|offload|gfortran|atomic|LLVM|clang|MLIR|flang|Fortran|FIR|HLFIR|acc|nv(omp|hpc|f\.|c\.)|cray|if(core|port)";
        Regex::new(&format!(r"^\s*lib(?:{names})\S* => (?<file>/.*) \(0x")).expect("valid")
    });
    let job =
        errand.shell.job_with(&program.to_string_lossy(), ("LD_TRACE_LOADED_OBJECTS", "1"), errand.folder);
    let listing = job.run(errand.cancel)?.stdout;
    Ok(listing.lines().filter_map(|line| Some(PathBuf::from(&TELLING.captures(line)?["file"]))).collect())
}

/// The run-time libraries that a program has `loaded`, and the plugins that those load for `target`.
pub(super) fn of_program(errand: &Errand<'_>, loaded: Vec<PathBuf>, target: Target) -> Candidates {
    let plugins: &[&str] = match target {
        Target::Nvptx => &["libgomp-plugin-nvptx.so.1", "libomptarget.rtl.cuda.so"],
        Target::Amdgcn => &["libgomp-plugin-gcn.so.1", "libomptarget.rtl.amdgpu.so"],
        Target::Host | Target::Cpu | Target::Spir64 => &[],
    };
    let mut parts = BTreeMap::<_, Vec<_>>::new();
    for library in loaded {
        for file in plugins.iter().map(|plugin| library.with_file_name(plugin)).chain([library.clone()]) {
            parts.entry(file.file_name().map(ToOwned::to_owned)).or_default().push(file);
        }
    }
    // The CPU device is offsmith's own, and its sources are what identifies it.
    let is_own = |file: &PathBuf| file.starts_with(errand.cache.folder());
    parts.into_values().filter(|places| !places.iter().any(is_own)).collect()
}
