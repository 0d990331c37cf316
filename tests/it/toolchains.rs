//! Discovery, canaries, `offsmith.toml`, `doctor` and `init`.

use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Stdio, thread, time::Duration};

use offsmith::internal::{
    ir::Dialect,
    run::{Launch, Outcome},
    toolchain::Memory,
};
use serde_json::{Value, json};

use crate::{
    run::{SUM, paste_after, sum},
    support::{self, Site},
};

fn doctor(command: &mut assert_cmd::Command) -> Vec<Value> {
    let output = command.args(["doctor", "--json"]).output().unwrap();
    let survey: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    survey["toolchains"].as_array().unwrap().clone()
}

fn complaint(site: &Site, arguments: &[&str]) -> String {
    String::from_utf8(site.offsmith().args(arguments).assert().code(2).get_output().stderr.clone()).unwrap()
}

/// A compiler that takes a vendor's flags, logs them, and builds for the host with GCC.
fn mock_vendor(site: &Site, name: &str, banner: &str) {
    let body = format!(
        r#"[[ $1 == --version ]] && {{ echo '{banner}'; exit; }}
echo "$*" >>'{}/flags'
for word; do [[ $word == -[EOo]* || $word != -* ]] && kept+=("$word"); done
exec gcc-12 -fopenmp -fopenacc -foffload=disable "${{kept[@]}}""#,
        site.path().display()
    );
    site.script(name, &body);
}

#[test]
fn doctor_measures_where_code_runs_and_what_is_claimed() {
    for (name, on_device, dialect, claimed) in [
        ("gcc-12-host", false, "acc-f", "2.6"),
        ("gcc-12-cpu", true, "omp-f", "4.5"),
        ("llvm-22-host", false, "omp-f", "5.2"),
        ("llvm-22-cpu", true, "omp-c", "5.2"),
    ] {
        let Some(_) = support::toolchain(name) else { continue };
        let row = &doctor(Site::new().offsmith().args(["--toolchain", name]))[0];
        let reading = json!({"state": "runs", "on_device": on_device, "separate_memory": on_device});
        assert_eq!(row["canaries"][dialect], reading, "{name}");
        assert_eq!(row["record"]["compilers"][dialect]["claimed"], claimed, "{name}");
    }
}

#[test]
fn with_only_gcc_it_says_what_more_would_add_and_with_nothing_it_fails() {
    let Some(_) = support::toolchain("gcc-12-host") else { return };
    let site = Site::new();
    site.script("bin/gcc", r#"PATH=/usr/bin:/bin exec gcc-12 "$@""#);
    site.script("bin/gcc-9", "echo 'Apple clang version 15.0.0'");
    let run = |folder| {
        site.offsmith().env("PATH", site.path().join(folder)).args(["doctor", "-t", "gcc-12-host"]).assert()
    };
    let text = String::from_utf8(run("bin").success().get_output().stdout.clone()).unwrap();
    assert!(text.contains("acc-c") && !text.contains("acc-f"), "{text}");
    assert!(text.lines().any(|line| line.contains("gfortran would add") && line.contains("LLVM")), "{text}");
    run("empty").code(2);
}

#[test]
fn configuration_errors_give_file_line_and_nearest_name() {
    let Some(_) = support::toolchain("gcc-12-cpu") else { return };
    for (text, error) in [
        ("[[toolchain]]\nname = 'a'\nflgs = []", ":4: unknown key `flgs`; did you mean `flags`?"),
        (
            "[[toolchain]]\nname = 'a'\nlike = 'gcc-12-cup'",
            ":4: unknown toolchain `gcc-12-cup`; did you mean `gcc-12-cpu`?",
        ),
        ("default = [\n'gc-12-host']", ":3: unknown toolchain `gc-12-host`; did you mean `gcc-12-host`?"),
        ("[[toolchain]]\nname = 'a'\npreset = 'nvhp'", ":4: unknown preset `nvhp`; did you mean `nvhpc`?"),
        (
            "[[toolchain]]\nname = 'a'\npreset = 'afar'\nmemory = 'managed'",
            "no memory mode `managed`; it has separate, unified",
        ),
        ("[[toolchain]]\nname = '../a'\npreset = 'gcc'", ":3: toolchain `../a`: a name has"),
        ("[[toolchain]]\nname = 'a'\npreset = 'gcc'\nrun-limit = 'soon'", ":5: `soon` is not a time limit"),
        (
            "[[toolchain]]\nname = 'a'\npreset = 'gcc'\n[[toolchain]]\nname = 'A'\npreset = 'gcc'",
            ":6: toolchain `a` is defined twice",
        ),
    ] {
        let site = Site::new();
        site.configure(text);
        let said = complaint(&site, &["doctor"]);
        assert!(said.starts_with("offsmith: offsmith.toml:") && said.contains(error), "{said}");
    }
    let site = Site::new();
    assert!(complaint(&site, &["doctor", "-t", "gcc-12-cp"]).contains("did you mean `gcc-12-cpu`?"));
    site.write("offsmith.toml", "version = 2");
    assert!(complaint(&site, &["doctor"]).contains("offsmith.toml:1: format version 2"));
}

#[test]
fn any_compiler_can_be_added_in_any_letter_case_and_with_variants() {
    let Some(_) = support::toolchain("gcc-12-host") else { return };
    let site = Site::new();
    let text = "\u{feff}Version = 1\nDISCOVER = false\n[[Toolchain]]\nName = 'Mine'\nfamily = 'Own'\nC = 'gcc-12'\n\
        target = 'HOST'\nmemory = 'separate'\ndialects = ['OMP-C']\nflags = ['-foffload=disable']\nvariants = ['o0-G']\n";
    site.write("OffSmith.TOML", text.replace('\n', "\r\n"));
    let rows = doctor(&mut site.offsmith());
    assert_eq!(rows.iter().map(|row| row["name"].clone()).collect::<Vec<_>>(), ["Mine", "Mine-O0-g"]);
    let record = &rows[1]["record"];
    assert_eq!(
        record["compilers"]["omp-c"]["flags"],
        json!(["-O0", "-g", "-foffload=disable", "-fopenmp", "-lm"])
    );
    assert_ne!(record["memory"], "separate", "the canary overrules the file");
    assert_ne!(record["identity"], rows[0]["record"]["identity"]);
}

#[test]
fn init_writes_what_it_finds_once() {
    let Some(_) = support::toolchain("gcc-12-cpu") else { return };
    let site = Site::new();
    site.configure("# mine\ndiscover = true");
    let init = || {
        site.offsmith().args(["init", "-t", "gcc-12-cpu"]).assert().success();
        fs::read_to_string(site.path().join("offsmith.toml")).unwrap()
    };
    let written = init();
    assert!(written.contains("# mine") && written.contains("fortran = \"gfortran-12\""), "{written}");
    assert_eq!(init(), written);
    assert_eq!(site.toolchain("gcc-12-cpu").memory, Memory::Separate);
}

#[test]
fn init_keeps_the_files_mode_and_its_neighbours() {
    let Some(_) = support::toolchain("gcc-12-host") else { return };
    let site = Site::new();
    let (file, draft) =
        (site.write("offsmith.toml", "version = 1\n"), site.write("offsmith.toml.new", "mine"));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    site.offsmith().args(["init", "-t", "gcc-12-host"]).assert().success();
    assert!(fs::read_to_string(&file).unwrap().contains("gcc-12-host"));
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(fs::read_to_string(draft).unwrap(), "mine");
}

#[test]
fn jobs_bind_discovery_and_the_questions_to_compilers() {
    let Some(_) = support::toolchain("gcc-12-host") else { return };
    let site = Site::new();
    let alone = r#"PATH=/usr/bin:/bin; cd=$OFFSMITH_TEST_SITE
mkdir "$cd/busy" || touch "$cd/crowded"
gcc-12 "$@"; status=$?; rmdir "$cd/busy"; exit $status"#;
    for name in ["bin/gcc", "bin/gcc-12", "bin/gcc-13"] {
        site.script(name, alone);
    }
    let mut command = site.offsmith();
    command.env("PATH", site.path().join("bin")).args(["-j1", "-t", "gcc-12-host,gcc-12-host-O0"]);
    assert_eq!(doctor(&mut command).iter().filter(|row| row["state"] == "runs").count(), 2);
    assert!(!site.path().join("crowded").exists());
}

#[test]
fn real_lmod_modules_set_a_compiler_up() {
    let lmod = Path::new("/etc/profile.d/lmod.sh").exists().then_some(()).ok_or("not installed".to_owned());
    let Some(_) = support::require("Lmod", lmod).and(support::toolchain("gcc-12-host")) else { return };
    let site = Site::new();
    site.script("opt/sitecc", r#"[[ $SITE_LICENCE == granted ]] && exec gcc-12 "$@""#);
    let module =
        format!("prepend_path('PATH', '{}/opt')\nsetenv('SITE_LICENCE', 'granted')", site.path().display());
    site.write("modules/sitecc/1.0.lua", module);
    for (name, module) in [("site", "sitecc/1.0"), ("typo", "sitec/1.0")] {
        site.configure(&format!(
            "[[toolchain]]\nname = '{name}'\npreset = 'gcc'\nc = 'sitecc'\ndialects = ['omp-c']\n\
             setup = ['module use {}/modules']\nmodules = ['{module}']",
            site.path().display()
        ));
    }
    let toolchain = site.toolchain("site");
    assert_eq!(toolchain.record().modules, ["sitecc/1.0"]);
    let own = format!(". /etc/profile; module use {}/modules", site.path().display());
    assert_eq!(paste_after(&own, &toolchain, &sum(Dialect::OmpC)), SUM);
    let reason = doctor(site.offsmith().args(["-t", "typo"]))[0]["reason"].to_string();
    assert!(reason.contains("set-up failed") && reason.contains("sitec/1.0"), "{reason}");
}

#[test]
fn a_prefix_wraps_every_command_and_a_launcher_every_run() {
    let Some(_) = support::toolchain("gcc-12-host") else { return };
    let site = Site::new();
    let at = site.path().display();
    // As a container does, it has its own compiler and passes on no variable.
    site.script("image/boxcc", r#"exec gcc-12 "$@""#);
    site.script(
        "enter it",
        &format!(r#"cd "$1" && shift && exec env -i PATH='{at}/image:/usr/bin:/bin' "$@""#),
    );
    site.script(
        "launch",
        &format!("[[ -e '{at}/down' ]] && {{ echo 'no nodes' >&2; exit 1; }}\nsleep 1.2; \"$@\"; exit $?"),
    );
    site.configure(
        "[[toolchain]]\nname = 'boxed'\npreset = 'gcc'\nc = 'boxcc'\ndialects = ['omp-c']\n\
         prefix = ['./enter it', '{dir}']\nlauncher = ['./launch']\nenv = { WORD = 'a b' }",
    );
    let (toolchain, runner) = (site.toolchain("boxed"), support::runner());
    site.script("enter", &format!(r#"exec '{at}/enter it' "$PWD" "$@""#));
    let own = format!("export OFFSMITH_PREFIX={at}/enter OFFSMITH_LAUNCHER={at}/launch");
    assert_eq!(paste_after(&own, &toolchain, &sum(Dialect::OmpC)), SUM);
    let mut request = sum(Dialect::OmpC);
    request.sources[0].text = b"#include <stdio.h>\n#include <stdlib.h>\nint *volatile p;\n\
        int main(void) { puts(getenv(\"WORD\")); return getenv(\"FAULT\") ? *p : 0; }"
        .into();
    let build = runner.build(&toolchain, &request).unwrap();
    // The wait in the queue is longer than this, and is no hang.
    let launch = Launch { limit: Some(std::time::Duration::from_secs(1)), ..Launch::expecting("a b") };
    assert_eq!(build.run(&launch).unwrap().outcome, Outcome::Correct);
    let faulting = Launch { env: vec![("FAULT".into(), "1".into())], ..Launch::default() };
    assert_eq!(build.run(&faulting).unwrap().outcome, Outcome::Crash);
    site.write("down", "");
    let refused = build.run(&launch).unwrap();
    assert!(refused.outcome == Outcome::Environment && refused.message.contains("no nodes"), "{refused:?}");
}

#[test]
fn init_writes_a_vendors_entry_on_a_login_node_and_a_missing_gpu_is_not_cached() {
    let Some(_) = support::toolchain("gcc-12-host") else { return };
    let site = Site::new();
    mock_vendor(&site, "sdk/compilers/bin/nvc", "nvc 25.1-0 64-bit target on x86-64 Linux");
    // With `gpu` present it answers as a canary on a device would.
    site.script(
        "launch",
        &format!(
            "[[ -e '{}/gpu' ]] || exec \"$@\"\necho '@@offsmith launched'; echo canary 7 1 8",
            site.path().display()
        ),
    );
    let arguments = [
        "--preset",
        "NVHPC",
        "--root",
        "sdk",
        "--arch",
        "sm_90",
        "--memory",
        "managed",
        "--launcher",
        "./launch",
    ];
    site.offsmith().arg("init").args(arguments).assert().success();
    let flags = fs::read_to_string(site.path().join("flags")).unwrap();
    assert!(flags.contains("-gpu=cc90 -acc=gpu -gpu=mem:managed canary.c"), "{flags}");
    let row = || doctor(site.offsmith().args(["-t", "nvhpc-25.1-sm_90-managed"])).remove(0);
    assert_eq!(row()["state"], "compile-only");
    site.write("gpu", "");
    assert_eq!((&row()["state"], &row()["dialects"]), (&json!("runs"), &json!(["omp-c", "acc-c"])));
    fs::remove_file(site.path().join("flags")).unwrap();
    row();
    assert!(!site.path().join("flags").exists(), "a canary that ran is cached");
}

#[test]
fn init_writes_no_guess_and_an_older_release_gets_its_own_flags() {
    let Some(_) = support::toolchain("gcc-12-host") else { return };
    let site = Site::new();
    mock_vendor(&site, "sdk/compilers/bin/nvc", "nvc 23.11-0 64-bit target on x86-64 Linux");
    site.script("sdk/compilers/bin/nvidia-smi", "exit 9");
    site.offsmith().args("init --preset nvhpc --root sdk --memory managed".split(' ')).assert().success();
    site.script("sdk/compilers/bin/nvidia-smi", "echo 'Mock GPU, 9.0'");
    let row = doctor(site.offsmith().args(["-t", "nvhpc-23.11-nvptx-managed"])).remove(0);
    let flags = row["record"]["compilers"]["omp-c"]["flags"].to_string();
    assert!(
        flags.contains("-gpu=cc90") && flags.contains("-gpu=managed") && !flags.contains("mem:"),
        "{flags}"
    );
}

#[test]
fn a_driver_of_another_vendor_or_of_too_old_a_release_is_refused() {
    for (keys, banner, reason) in [
        ("preset = 'cce'", "cc (SUSE Linux) 7.5.0", "but cc (SUSE Linux) 7.5.0"),
        ("preset = 'gcc'\ntarget = 'nvptx'", "gcc (GCC) 11.4.0", "the oldest that works for nvptx is 12"),
    ] {
        let site = Site::new();
        site.script("cc", &format!("echo '{banner}'"));
        site.configure(&format!("discover = false\n[[toolchain]]\nname = 'a'\nc = './cc'\n{keys}"));
        let row = doctor(&mut site.offsmith()).remove(0);
        assert!(row["reason"].to_string().contains(reason), "{row}");
    }
}

#[test]
fn modules_that_refuse_a_second_version_are_switched_and_unloaded_in_time() {
    let Some(_) = support::toolchain("gcc-12-host") else { return };
    let site = Site::new();
    // As the Tcl modules do, with `cc` in conflict with itself and with `rival`, and bringing `mpi` along.
    let module = r#"() { case $1 in
        load) [[ $LOADEDMODULES != *cc/* && $LOADEDMODULES != *rival* ]] && export LOADEDMODULES+=" $2 mpi" ;;
        switch) module unload "${2%/*}/1" && module load "$2" ;;
        unload) export LOADEDMODULES=${LOADEDMODULES// $2} ;; esac; }"#;
    site.script("cc", r#"echo "cc 1.0 with$LOADEDMODULES""#);
    site.configure("discover = false");
    for (name, keys) in [("a", "modules = ['cc/2']\nunload = ['rival', 'mpi']"), ("b", "unload = ['rival']")]
    {
        site.configure(&format!("[[toolchain]]\nname = '{name}'\npreset = 'cce'\nc = './cc'\n{keys}"));
    }
    let rows = doctor(site.offsmith().env("BASH_FUNC_module%%", module).env("LOADEDMODULES", " cc/1 rival"));
    for (row, loaded) in rows.iter().zip(["with cc/2", "with cc/1"]) {
        assert!(row["reason"].as_str().unwrap().ends_with(loaded), "{row}");
    }
}

#[test]
fn an_amd_toolchain_keeps_to_the_gpus_that_flux_gives() {
    let site = Site::new();
    site.script(
        "clang",
        r#"[[ $1 == --version ]] && { echo 'clang version 30.1.0'; exit; }
printf '#!/bin/sh\necho "saw $ROCR_VISIBLE_DEVICES ${CUDA_VISIBLE_DEVICES-alone}" >&2; exit 1\n' >repro; chmod +x repro"#,
    );
    site.configure(
        "discover = false\n[[toolchain]]\nname = 'a'\npreset = 'llvm'\nc = './clang'\ntarget = 'amdgcn'",
    );
    site.configure("[[toolchain]]\nname = 'b'\nlike = 'a'\nlauncher = ['env', 'CUDA_VISIBLE_DEVICES=3']");
    let rows = doctor(site.offsmith().env("CUDA_VISIBLE_DEVICES", "-1").env_remove("ROCR_VISIBLE_DEVICES"));
    for (row, seen) in rows.iter().zip(["saw -1 alone", "saw 3 alone"]) {
        assert!(row["canaries"]["omp-c"]["reason"].to_string().contains(seen), "{row}");
    }
}

/// A site whose toolchain `two` has two mock GPUs. Its programs run the shell commands in `$THEN`.
fn with_mock_gpus() -> Site {
    let site = Site::new();
    site.script("sdk/bin/nvidia-smi", "echo 'Mock GPU, 9.0'; echo 'Mock GPU, 9.0'");
    site.script(
        "sdk/bin/clang",
        r#"[[ $1 == --version ]] && { echo 'clang version 30.1.0'; exit; }
printf '#!/bin/sh\necho canary 7 1 7\necho $CUDA_VISIBLE_DEVICES\neval "$THEN"\n' >repro; chmod +x repro"#,
    );
    site.configure(
        "[[toolchain]]\nname = 'two'\npreset = 'llvm'\nroot = 'sdk'\nc = 'clang'\ntarget = 'nvptx'",
    );
    site
}

#[test]
fn a_program_that_another_stalls_on_its_gpu_does_not_hang() {
    let Some(_) = support::toolchain("gcc-12-host") else { return };
    let site = with_mock_gpus();
    let (toolchain, runner) = (site.toolchain("two"), support::runner());
    let build = runner.build(&toolchain, &sum(Dialect::OmpC)).unwrap();
    let (device, mark) = (site.path().join("device"), site.path().join("spinning"));
    let run = |work: &str, seconds| {
        let env = vec![("THEN".to_owned(), format!("exec 9>{}; flock 9; {work}", device.display()))];
        let limit = Some(Duration::from_secs(seconds));
        build.run(&Launch { gpu: Some(0), limit, env, ..Launch::default() }).unwrap().outcome
    };
    thread::scope(|scope| {
        let spinner = scope.spawn(|| run(&format!("touch {}; sleep 60", mark.display()), 3));
        while !mark.exists() && !spinner.is_finished() {
            thread::sleep(Duration::from_millis(10));
        }
        assert_eq!(run("true", 2), Outcome::Correct);
        assert_eq!(spinner.join().unwrap(), Outcome::Hang);
    });
}

#[test]
fn gpus_are_detected_and_runs_are_spread_over_them() {
    let Some(_) = support::toolchain("gcc-12-host") else { return };
    let site = with_mock_gpus();
    let (toolchain, runner) = (site.toolchain("two"), support::runner());
    let record = toolchain.record();
    assert_eq!(record.gpu.as_deref(), Some("Mock GPU (sm_90)"));
    assert!(record.compilers[&Dialect::OmpC].flags.contains(&"--offload-arch=sm_90".to_owned()));
    let build = runner.build(&toolchain, &sum(Dialect::OmpC)).unwrap();
    for (index, id) in record.visible_gpus.iter().enumerate() {
        let run = build.run(&Launch { gpu: Some(index), ..Launch::default() }).unwrap();
        assert_eq!(run.stdout.lines().last(), Some(id.as_str()));
    }
    let row = &doctor(site.offsmith().env("CUDA_VISIBLE_DEVICES", "1").args(["-t", "two"]))[0];
    assert_eq!(row["record"]["visible_gpus"], json!(["1"]));
}

#[test]
fn neither_a_process_nor_scratch_outlives_a_signal() {
    for signal in ["-INT", "-TERM", "-ALRM", "-KILL"] {
        let site = Site::new();
        site.script(
            "stall",
            "[[ $1 == --version ]] && { echo 1.0; exit; }\n(setsid sleep 1000 &); timeout 1002 sleep 1001",
        );
        site.configure(
            "discover = false\n[[toolchain]]\nname = 'a'\nfamily = 'a'\nc = './stall'\ntarget = 'host'",
        );
        let mut child =
            site.command().args(["doctor", "--scratch", "s"]).stderr(Stdio::null()).spawn().unwrap();
        support::wait_until(|| site.processes().iter().any(|command| command.contains("1001")));
        std::process::Command::new("sh")
            .args(["-c", &format!("kill {signal} {}", child.id())])
            .status()
            .unwrap();
        assert_eq!(child.wait().unwrap().code(), (signal != "-KILL").then_some(2));
        site.assert_no_process_is_left();
        assert_eq!(fs::read_dir(site.path().join("s")).unwrap().count(), 0, "{signal}");
    }
}

#[test]
fn completions_name_the_commands() {
    let output = Site::new().offsmith().args(["completions", "bash"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("doctor"));
}
