//! What is made for sending says nothing about a site or its users. All that is private has a marker.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
    process::Command,
};

use offsmith::internal::{finding::Entry, ir::Dialect};

use crate::support::{self, Site, cases_with};

/// In every private path and name.
const PRIVATE: &str = "zqprivate";
/// In every value of `env` and `setup`.
const SECRET: &str = "zqsecret";

/// The files under `path` that have `marker` in their names or contents, archives unpacked.
fn marked(path: &Path, marker: &str) -> Vec<String> {
    if path.is_dir() {
        let files: Vec<PathBuf> = fs::read_dir(path).unwrap().map(|file| file.unwrap().path()).collect();
        let named = files.iter().filter(|file| file.file_name().unwrap().to_string_lossy().contains(marker));
        let named = named.map(|file| file.display().to_string());
        return named.chain(files.iter().flat_map(|file| marked(file, marker))).collect();
    }
    let mut bytes = fs::read(path).unwrap();
    if path.extension().is_some_and(|extension| extension == "gz") {
        let packed = std::mem::take(&mut bytes);
        flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut bytes).unwrap();
    }
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.lines().filter(|line| line.contains(marker));
    lines.map(|line| format!("{}: {}", path.display(), line.replace('\0', ""))).collect()
}

fn assert_clean(paths: impl IntoIterator<Item = PathBuf>, markers: &[&str]) {
    let found = |path: PathBuf| markers.iter().flat_map(|marker| marked(&path, marker)).collect::<Vec<_>>();
    let leaks: Vec<_> = paths.into_iter().flat_map(found).collect();
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}

#[test]
fn no_command_lets_a_marker_into_what_is_sent() {
    let Some(gcc) = support::program("gcc-12") else { return };
    let site = Site::new();
    let place = |name: &str| {
        let folder = site.path().join(format!("{name}-{PRIVATE}"));
        fs::create_dir_all(&folder).unwrap();
        folder.display().to_string()
    };
    let [work, source, compiler, out, corpus] = ["work", "source", "compiler", "out", "corpus"].map(place);
    site.script(
        &format!("{compiler}/cc"),
        &format!(
            r#"if grep -qs 'pragma.*collapse' -- *.c; then
  echo "$PWD/x.c:1:1: internal compiler error: in f, at $0.cc:1"
  echo "$USER in $HOME on $(uname -n) ran $0 $*"; grep -h pragma -- *.c; exit 1
fi >&2
exec {} "$@""#,
            gcc.display()
        ),
    );
    let toolchain = |name: &str, driver: &str| {
        format!(
            "[[toolchain]]\nname = '{name}'\npreset = 'gcc'\nfamily = '{name}'\nc = '{driver}'\ntarget = 'host'\n\
             optimize = '-O0'\ndialects = ['omp-c']\nflags = ['-L{compiler}/lib']\nenv = {{ TOKEN = '{SECRET}' }}\n\
             setup = ['export PASSWORD={SECRET}-2']\n"
        )
    };
    let wrapped = format!("prefix = ['env', '-u', '{PRIVATE}']\nlauncher = ['env', '-u', '{PRIVATE}_2']\n");
    let toolchains = [toolchain("faulty", &format!("{compiler}/cc")), wrapped, toolchain("sound", "gcc-12")];
    site.write(
        &format!("{work}/offsmith.toml"),
        format!("version = 1\ndiscover = false\n{}", toolchains.concat()),
    );
    site.write(&format!("{source}/include/sizes.h"), format!("#define N 1 /* {PRIVATE} */\n"));
    site.write(
        &format!("{source}/solver.c"),
        format!(
            "// {PRIVATE}\n#include <sizes.h>\nint main(void) {{\n#pragma omp target simd collapse(N) // {PRIVATE}\n\
             for (int i = 0; i < LAST; i++) {{}}\n}}\n"
        ),
    );

    let (case, _) = cases_with("core", Dialect::OmpC, &["collapse"]).next().unwrap();
    let seed = case.rsplit(':').next().unwrap();
    let (out, corpus) = (format!("{out}/night"), format!("{corpus}/kept"));
    let run = |line: &str| {
        let mut command = site.command();
        command.current_dir(&work).args(shlex::split(line).unwrap()).env("INHERITED", SECRET);
        command.env("USER", format!("u{PRIVATE}")).env("HOME", place("home"));
        command.env("OFFSMITH_CACHE", place("cache")).env("TMPDIR", place("scratch"));
        let done = command.output().unwrap();
        assert!(matches!(done.status.code(), Some(0 | 1)), "{line}: {done:?}");
    };
    run("doctor");
    run(&format!("gen {case} --out sent/cases"));
    run(&format!("fuzz core --dialect omp-c --seeds {seed}..{seed} --no-reduce --out {out}"));
    run(&format!("report {out} --out sent/early"));
    run(&format!("reduce {case} --from {out} -t faulty"));
    let flags = format!("-DKEY={PRIVATE} -isystem {source}/include -L {source} -DLAST=2");
    run(&format!("reduce {source}/solver.c -t faulty --flags '{flags}' --out {out}"));
    run(&format!("corpus add {out} --corpus {corpus}"));
    run(&format!("replay --record --corpus {corpus} --junit sent/corpus.xml"));
    run(&format!("replay {source}/solver.c --flags '{flags}' --junit sent/file.xml"));
    site.write(&format!("{out}/findings/torn/finding.json"), "{");
    run(&format!("report {out} --corpus {corpus} --out sent/report"));
    let entries = Entry::read_all(Path::new(&corpus)).unwrap();
    for Entry { finding, .. } in &entries {
        run(&format!("report {out} --bundle {} --out sent/bundles", finding.id));
    }

    let written = entries.iter().find(|entry| !entry.finding.legality.oracle).unwrap();
    assert!(
        entries.len() == 2 && written.finding.flags.iter().all(|flag| ["-I.", "-DLAST=2"].contains(&&**flag))
    );
    let node = String::from_utf8(Command::new("uname").arg("-n").output().unwrap().stdout).unwrap();
    let (quoted, printed) = (format!("\"{}\"", node.trim()), format!(" on {} ran", node.trim()));
    let markers = [PRIVATE, SECRET, &quoted, if node.trim().len() > 2 { &printed } else { PRIVATE }];
    let sent = [format!("{work}/sent"), corpus, format!("{out}/findings")];
    assert_clean(sent.map(PathBuf::from), &markers);
    assert_clean([out.into()], &[SECRET]);
}

/// A site with a finding as release 0.1.0 stored it, markers and all.
fn stored() -> (Site, PathBuf) {
    let site = Site::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/leaky-finding")).unwrap().flatten() {
        site.write(&format!("old/{}", file.file_name().display()), fs::read(file.path()).unwrap());
    }
    let folder = site.path().join("old");
    assert!([PRIVATE, SECRET].iter().all(|marker| !marked(&folder.join("test.sh"), marker).is_empty()));
    (site, folder)
}

#[test]
fn a_finding_of_the_first_release_is_shown_packed_and_kept_without_them() {
    let (site, old) = stored();
    let readme = fs::read_to_string(old.join("README.md")).unwrap();
    fs::write(old.join("README.md"), readme + "My own words.\n").unwrap();
    for line in
        ["report old --out sent/report", "report --bundle old --out sent", "corpus add old --corpus sent/c"]
    {
        site.offsmith().args(line.split(' ')).assert().success();
    }
    assert_clean([site.path().join("sent")], &[PRIVATE, SECRET]);
    assert_eq!(marked(&site.path().join("sent/c"), "My own words.").len(), 1);
    assert_eq!(Entry::read(&old).unwrap().finding.flags, ["-DLAST=2"]);
}

#[test]
fn its_unchanged_pages_are_refreshed() {
    let (_site, old) = stored();
    let entry = Entry::update(&old, |_| {}).unwrap();
    assert_clean(["README.md", "test.sh", "finding.json"].map(|name| old.join(name)), &[PRIVATE, SECRET]);
    assert_eq!(Entry::read(&old).unwrap(), entry);
}
