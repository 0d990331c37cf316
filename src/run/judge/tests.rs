use std::time::Duration;

use signal_hook::consts::{SIGABRT, SIGSEGV};

use super::*;
use crate::{run::Signature, toolchain::Preset};

fn built(preset: &str, status: i32, log: &str) -> Option<Outcome> {
    let preset = Preset::built_in(preset).unwrap();
    build(preset.messages(), &Ending::Exited(status), log, status == 0).map(|(outcome, _)| outcome)
}

fn ran(preset: &str, ending: Ending, stderr: &str) -> Option<Outcome> {
    run(Preset::built_in(preset).unwrap().messages(), &ending, "", stderr).map(|(outcome, _)| outcome)
}

#[test]
fn the_gravest_class_in_a_build_log_decides() {
    use Outcome::*;
    for (preset, log, outcome) in [
        (
            "gcc",
            "lto1: internal compiler error: in f, at x.cc:1\ncollect2: error: ld returned 1 exit status",
            Ice,
        ),
        (
            "gcc",
            "a.c:(.text+0x1): undefined reference to `g'\ncollect2: error: ld returned 1 exit status",
            LinkError,
        ),
        ("gcc", "collect2: error: ld returned 1 exit status", Environment),
        ("gcc", "    3 | ! internal compiler error here\nError: Syntax error at (1)", Rejected),
        ("gcc", "a.c:3:1: sorry, unimplemented: 'x' clause\na.c:9:1: error: expected ';'", Unsupported),
        ("gcc", "ld: error: undefined symbol: __atomic_fetch_add_2", Unsupported),
        ("gcc", "a.c:9: confused by earlier errors, bailing out", Ice),
        ("gcc", "a.c:3:1: error: expected ';'\na.c:9: confused by earlier errors, bailing out", Rejected),
        ("gcc", "gcc: fatal error: Killed signal terminated program cc1", Environment),
        (
            "gcc",
            "gfortran: fatal error: cannot execute 'f951': execvp: No such file or directory",
            Environment,
        ),
        ("gcc", "ptxas a.o, line 9; error   : Arguments mismatch for instruction 'mov'", Ice),
        ("gcc", "ptxas fatal   : Value 'sm_35' is not defined for option 'gpu-name'", Environment),
        (
            "llvm",
            "fatal error: error in backend: IO failure: No space left on device\nStack dump:",
            Environment,
        ),
        ("llvm", "error: loc(\"a.f90\":3:1): not yet implemented: x\nLLVM ERROR: aborting", Unsupported),
        ("llvm", "error: loc(\"a.f90\":3:1): 'omp.map.info' op operand is wrong", Ice),
        ("llvm", "clang: error: unable to execute command: Killed\nPLEASE submit a bug report", Environment),
        ("llvm", "a.f90:(.text+0x4c): undefined reference to `omp_target_is_present'", Unsupported),
        ("llvm", "ld.lld: error: undefined symbol: omp_get_mapped_ptr", Unsupported),
        ("llvm", "ld.lld: error: undefined symbol: _FortranAAssign", Unsupported),
        ("llvm", "ld.lld: error: undefined symbol: cimagf", Unsupported),
        ("llvm", "Store cannot have Acquire ordering\nerror: failed to create the LLVM module", Ice),
        ("llvm", "a.c:(.text+0x4c): undefined reference to `omp_get_num_teams'", LinkError),
        ("afar", "ld.lld: error: undefined symbol: f", LinkError),
        (
            "nvhpc",
            "NVFORTRAN-S-0034-Syntax error (a.f90: 3)\nnvfortran-Fatal-fort1 TERMINATED by signal 6",
            Ice,
        ),
        ("nvhpc", "NVC++-S-0155-x is not supported on the device (a.c: 3)", Unsupported),
        (
            "cce",
            "ftn-7032 ftn: ERROR M, File = a.f90, Line = 2\n  Unsupported OpenMP construct X",
            Unsupported,
        ),
        ("cce", "ftn-7032 ftn: ERROR M, File = a.f90, Line = 2", Environment),
        ("intel", "a.f90(3): error #5082: Syntax error\ncompilation aborted for a.f90 (code 1)", Rejected),
        ("intel", "icx: error #10052: could not checkout a license", Environment),
        ("intel", "error: Odd record (Producer: 'A' Reader: 'A')", Ice),
        ("intel", "ifx: error #10106: Fatal error in /a/stage, terminated by segmentation violation", Ice),
        ("intel", "ifx: error #10106: Fatal error in /a/stage, terminated by terminate signal", Environment),
    ] {
        assert_eq!(built(preset, 1, log), Some(outcome), "{log}");
    }
}

#[test]
fn a_build_that_ends_well_fails_only_by_an_internal_error_or_a_dropped_directive() {
    assert_eq!(built("cce", 0, "  The clause is being ignored."), Some(Outcome::Unsupported));
    assert_eq!(built("llvm", 0, "a.f90:1:1: warning: not yet implemented: x"), None);
    let warning = "NVC++-W-0155-Compiler failed: Device compiler exited with error status code";
    assert_eq!(built("nvhpc", 0, warning), Some(Outcome::Ice));
}

#[test]
fn a_two_line_message_is_kept_whole() {
    let preset = Preset::built_in("cce").unwrap();
    let verdict =
        build(preset.messages(), &Ending::Exited(1), "ftn-113 ftn: ERROR M, Line = 2 \n  No type.", false);
    assert_eq!(verdict, Some((Outcome::Rejected, "ftn-113 ftn: ERROR M, Line = 2: No type.".to_owned())));
}

#[test]
fn a_runs_words_count_before_its_ending() {
    use Outcome::*;
    let (exit, abort) = (|| Ending::Exited(1), || Ending::Signalled(SIGABRT));
    let mandatory = "omptarget fatal error 1: failure of target construct while offloading is mandatory";
    let absent =
        format!("omptarget message: device mapping required by 'present' does not exist\n{mandatory}");
    for (preset, ending, stderr, outcome) in [
        ("gcc", exit(), "\nlibgomp: attach count underflow", RunError),
        ("gcc", exit(), "libgomp: cuStreamSynchronize error: an illegal instruction was encountered", Crash),
        ("gcc", exit(), "libgomp: cuCtxCreate error: out of memory", Environment),
        ("gcc", exit(), "STOP 1", RunError),
        ("gcc", abort(), "libgomp: bad\nProgram received signal SIGABRT: Process abort signal.", RunError),
        ("gcc", Ending::Signalled(SIGSEGV), "", Crash),
        ("gcc", Ending::Signalled(SIGKILL), "libgomp: bad", Environment),
        ("gcc", Ending::TimedOut(Duration::ZERO), "", Hang),
        ("llvm", abort(), &absent, RunError),
        ("llvm", abort(), mandatory, Environment),
        ("afar", abort(), "Running a program that requires XNACK\nmemory access fault by GPU 1", Environment),
        ("nvhpc", exit(), "Accelerator Fatal Error: call to cuInit returned error 100", Environment),
        ("cce", exit(), "ACC: CRAY_ACC_ERROR - Deep copy not supported", Unsupported),
    ] {
        assert_eq!(ran(preset, ending, stderr), Some(outcome), "{stderr}");
    }
    assert_eq!(ran("llvm", Ending::Exited(0), "OMP: Warning #96: Cannot form a team"), None);
}

#[test]
fn a_message_keeps_nothing_that_changes_between_runs() {
    let message =
        "/s/b1/ccAb12Cd.o: in /s/b1/./a.f90\tat 0x00007ffd12345678 __omp_offloading_fd01_2a_main_l4";
    assert_eq!(tidy(message, Path::new("/s/b1")), "ccXXXXXX.o: in a.f90 at 0x... __omp_offloading_main_l4");
}

fn judged(preset: &str, log: &str) -> (Outcome, String) {
    let messages = Preset::built_in(preset).unwrap();
    let (outcome, line) = build(messages.messages(), &Ending::Exited(1), log, false).unwrap();
    (outcome, tidy(&line, Path::new("/s")))
}

#[test]
fn a_vendors_failure_has_its_class_and_the_line_with_its_cause() {
    use Outcome::*;
    for (preset, log, outcome, cause) in [
        (
            "nvhpc",
            "/sdk/bin/llc: /s/nvcK3x_9Qa.ll:8:2: error: expected type\n  %1 = load",
            Ice,
            "expected type",
        ),
        (
            "nvhpc",
            "NVFORTRAN-F-0155-Compiler failed to translate OpenACC region  (a.f90: 4)",
            Ice,
            "translate",
        ),
        (
            "nvhpc",
            "NVC++-S-0155-Compiler failed to translate accelerator region (see -Minfo messages): Unsupported call (a.c: 4)",
            Unsupported,
            "Unsupported call",
        ),
        (
            "nvhpc",
            "nvvmCompileProgram: failed with error 9: NVVM_ERROR_COMPILATION\nnvnvvmd: error: /s/nvaccZp01xYz.gpu (3, 1): parse no label",
            Ice,
            "parse no label",
        ),
        (
            "nvhpc",
            "NVFORTRAN-F-1196-OpenMP - Only scalars are supported here (a.f90: 3)",
            Unsupported,
            "Only",
        ),
        (
            "nvhpc",
            "NVC++-S-0155-GPU targets do not support this clause. (a.c: 3)",
            Unsupported,
            "this clause",
        ),
        (
            "cce",
            "error: a.f90:3:0: in function m_$ck_L3_1 void (i64): invalid addrspacecast",
            Ice,
            "addrspacecast",
        ),
        (
            "cce",
            "error: a.f90:3:0: in function m_$ck_L3_1 void (i64): unsupported alloca",
            Unsupported,
            "alloca",
        ),
        (
            "cce",
            "ftn-1718 ftn: ERROR M, File = a.f90, Line = 3\n  Implementation for the X clause is deferred.",
            Unsupported,
            "X clause",
        ),
        (
            "cce",
            "ftn-855 ftn: ERROR M, File = a.f90, Line = 1\n  Errors in module \"M\".\n\nftn-113 ftn: ERROR F, File = a.f90, Line = 5\n  No type.",
            Rejected,
            "No type",
        ),
        (
            "afar",
            "ld.lld: error: no libcall available for fpow\nclang: error: ld.lld command failed with exit code 1",
            Unsupported,
            "fpow",
        ),
        (
            "afar",
            "Stored value type does not match pointer operand type!\n  store i8 0\nerror: failed to create the LLVM module",
            Ice,
            "Stored value",
        ),
    ] {
        let (found, line) = judged(preset, log);
        assert!(found == outcome && line.contains(cause), "{found}: {line}");
    }
}

#[test]
fn a_vendors_signature_has_no_temporary_file_value_or_program_unit() {
    for (preset, logs) in [
        (
            "nvhpc",
            [
                "/sdk/opt: /s/nvcK3x_9Qa.ll:8:2: error: use of undefined value '%.a1$x.addr'",
                "/sdk/opt: /s/nvc-77bTTe.ll:90:14: error: use of undefined value '%.b22$y.addr'",
            ],
        ),
        (
            "intel",
            [
                "ifx0123456789abCD/ifxQ1w2E3.bc(1): error #5531: Error parsing input file ifx0123456789abCD/ifxQ1w2E3.bc; Odd",
                "ifx9876543210zyXW/ifxR4t5Y6.bc(1): error #5531: Error parsing input file ifx9876543210zyXW/ifxR4t5Y6.bc; Odd",
            ],
        ),
        ("intel", ["a.f90(3): error #6404: It is odd.   [S1]", "b.f90(9): error #6404: It is odd.   [A22]"]),
        (
            "cce",
            [
                "error: a.f90:3:0: in function m_$ck_L3_1 void (i64): invalid addrspacecast",
                "error: b.f90:9:0: in function case2_$ck_L9_4 void (i64, i64): invalid addrspacecast",
            ],
        ),
        (
            "cce",
            [
                "ftn-113 ftn: ERROR M, File = a.f90, Line = 5\n  Odd.",
                "ftn-113 ftn: ERROR CASE2, File = b.f90, Line = 9\n  Odd.",
            ],
        ),
    ] {
        let [a, b] =
            logs.map(|log| judged(preset, log)).map(|(outcome, line)| Signature::new(outcome, &line));
        assert_eq!(a, b);
    }
}

#[test]
fn device_code_that_does_not_compile_at_the_start_is_the_compilers_failure() {
    let preset = Preset::built_in("intel").unwrap();
    let failure = "PluginInterface error: Failure to load binary image 0x1a2b3c4 on device 0: Failed to build program: -11\n\
        omptarget fatal error 0: \"the plugin is in an invalid or unsupported state\"";
    for (log, outcome, is_specific) in [
        (
            "SPIRV message: CompilerException No symbol k\nSPIRV message: JIT error: Symbols not found: [ g ]",
            Outcome::LinkError,
            true,
        ),
        ("SPIRV message: CompilerException Optimization error", Outcome::Ice, true),
        ("error: half type is not supported on this platform", Outcome::Unsupported, false),
        ("", Outcome::Ice, false),
    ] {
        let (found, line) =
            run(preset.messages(), &Ending::Signalled(SIGABRT), "", &format!("{log}\n{failure}")).unwrap();
        let signature = Signature::new(found, &line);
        assert_eq!(
            (found, signature.is_specific(), signature.shows_in_build()),
            (outcome, is_specific, false),
            "{line}"
        );
        assert_eq!(signature.printed_at_start(), Some("Failed to build program"));
    }
}
