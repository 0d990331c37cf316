//! A finding as a test for LLVM's suites.

use super::{SuiteTest, Ticket, suite::prepend};
use crate::{
    base::process::shell_join,
    finding::Attachment,
    ir::{Frontend, Model},
    toolchain::Target,
};

/// A test of the front end if compiling shows the failure, and else one of the host's or the offloading run time.
pub(crate) fn lit(ticket: &Ticket) -> Result<SuiteTest, String> {
    let (finding, mut files) = (&ticket.finding, ticket.test_sources()?);
    if finding.reproducer.dialect.model() != Model::OpenMp {
        return Err(format!("{} is OpenACC, which LLVM's suites cannot run; use --as dejagnu", finding.id));
    }
    let (frontend, target) = (finding.reproducer.frontend(), ticket.row.toolchain.target);
    let is_fortran = frontend == Frontend::Fortran;
    let compiles_only = ticket.test_compiles_only("one test")?;
    // lit takes every source outside `Inputs` for a test.
    files[1..].iter_mut().for_each(|file| file.name.insert_str(0, "Inputs/"));
    let mut flags = shell_join(ticket.test_flags()?).replace('%', "%%");
    flags.extend(files[1..].iter().map(|file| format!(" %S/{}", file.name)));
    flags += if finding.includes.is_empty() { "" } else { " -I %S/Inputs" };

    let pick = |c, cxx, fortran| match frontend {
        Frontend::C => c,
        Frontend::Cxx => cxx,
        Frontend::Fortran => fortran,
    };
    let offloading =
        pick("offload/test/offloading", "offload/test/offloading", "offload/test/offloading/fortran");
    let (home, build, run, check) = match target {
        _ if compiles_only => {
            let home = pick("clang/test/OpenMP", "clang/test/OpenMP", "flang/test/Integration/OpenMP");
            (
                home,
                pick(
                    "%clang -fopenmp -c %s -o %t.o",
                    "%clangxx -fopenmp -c %s -o %t.o",
                    "%flang -fopenmp -c %s -o %t.o",
                ),
                "",
                "",
            )
        }
        // libomp's suite has no Fortran.
        Target::Host if is_fortran => {
            (offloading, "%flang %openmp_flags %flags %s -o %t", "%t", "%fcheck-generic")
        }
        Target::Host => (
            "openmp/runtime/test/misc_bugs",
            pick("%libomp-compile", "%libomp-cxx-compile", ""),
            "%libomp-run",
            "FileCheck %s",
        ),
        _ => {
            let build = pick(
                "%libomptarget-compile-generic",
                "%libomptarget-compilexx-generic",
                "%libomptarget-compile-fortran-generic",
            );
            (offloading, build, "%libomptarget-run-generic", "%fcheck-generic")
        }
    };
    let device = match target {
        _ if compiles_only => None,
        Target::Host => None,
        Target::Nvptx if ticket.needs_gpu() => Some("nvidiagpu"),
        Target::Amdgcn if ticket.needs_gpu() => Some("amdgpu"),
        _ if ticket.needs_gpu() => Some("gpu"),
        // `host` is the device that runs on the CPU.
        _ => Some("host || gpu"),
    };
    let needs = Vec::from_iter((is_fortran && !compiles_only).then_some("flang").into_iter().chain(device));
    let mut lines = vec![ticket.test_title()];
    lines.extend((!needs.is_empty()).then(|| format!("REQUIRES: {}", needs.join(", "))));
    lines.push(format!("RUN: {build} {flags}").trim_end().to_owned());
    if !compiles_only && !finding.outcome.is_build_failure() {
        let expected = ticket.expected_lines();
        let threads = ticket
            .row
            .toolchain
            .environment
            .get("OMP_NUM_THREADS")
            .filter(|_| ticket.is_needed("OMP_NUM_THREADS"));
        let threads = threads
            .and_then(|count| count.parse::<u32>().ok())
            .map(|count| format!("env OMP_NUM_THREADS={count} "));
        let check =
            if expected.is_empty() { String::new() } else { format!(" | {check} --match-full-lines") };
        lines.push(format!("RUN: {}{run}{check}", threads.unwrap_or_default()));
        for line in &expected {
            if line.contains("RUN:") || line.ends_with('\\') {
                return Err(format!("{} prints a line that lit would take for a command", finding.id));
            }
            let literal = if line.contains("{{") || line.contains("[[") { "{LITERAL}" } else { "" };
            lines.push(format!("CHECK{literal}: {line}"));
        }
    }
    let mark = if is_fortran { "!" } else { "//" };
    prepend(&mut files[0], &Vec::from_iter(lines.iter().map(|line| format!("{mark} {line}"))));
    files.extend(
        finding.includes.iter().map(|file| Attachment::new(format!("Inputs/{}", file.name), &file.text)),
    );
    Ok(SuiteTest { home: home.to_owned(), files })
}
