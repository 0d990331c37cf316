//! The commands in the README and under `docs/` work as they are written.

use std::{fs, path::Path};

use offsmith::internal::finding::{self, Entry};

use crate::support::{self, Effect, Fault, Site};

/// Every compute region crashes the compiler, so each example has a failure to work on.
const FAULT: Fault<'_> = Fault {
    when: &["omp target|acc (parallel|serial|kernels)"],
    effect: Effect::Compiler("echo 'internal compiler error: in planted' >&2; exit 4"),
};
const FORTRAN: &str = "program p\n  integer :: s\n  !$omp target map(from: s)\n  s = 42\n  !$omp end target\n  print *, 'sum', s\nend\n";
const C: &str = "int main(void) {\n  int s;\n#pragma omp target map(from: s)\n  s = 0;\n  return s;\n}\n";

/// The `offsmith` commands in a page's code blocks, as words.
fn commands(page: &Path) -> Vec<Vec<String>> {
    let text = fs::read_to_string(page).unwrap().replace("\\\n", " ");
    let code = text.split("```").skip(1).step_by(2).flat_map(str::lines);
    code.filter_map(|line| line.strip_prefix("offsmith ")).map(|line| shlex::split(line).unwrap()).collect()
}

/// A folder with what the examples take for granted, and the stand-ins for words that they leave open.
fn furnished() -> Option<(Site, Vec<(&'static str, String)>)> {
    let (site, real) = (Site::new(), support::toolchain("gcc-12-host")?);
    site.configure("default = ['faulty']");
    site.plant("faulty", &real, &[FAULT]);
    for (name, text) in
        [("bug.f90", FORTRAN), ("solver.f90", FORTRAN), ("main.F90", FORTRAN), ("kernel.c", C)]
    {
        site.write(name, text);
    }
    site.write("mod.F90", "module m\nend module\n");
    site.script("interesting.sh", "grep -q 'omp target' kernel.c");
    let campaign = "fuzz core --dialect omp-f --seeds 1052..1052 --rediscover --out";
    for folder in ["night", "out", "cray", "nvidia"] {
        site.offsmith().args(campaign.split(' ')).arg(folder).assert().success();
    }
    let id = Entry::read_all(&site.path().join("out").join(finding::FINDINGS)).unwrap().remove(0).finding.id;
    let mut words =
        vec![("ID", id.clone()), ("gcc-acc", id), ("$I", "4".into()), ("1..10000", "1..5".into())];
    words.extend(
        "gcc-12-host gcc-12-cpu gcc-13-cpu gcc-14-cpu gcc-15-cpu gcc-16-cpu gcc-16-cpu-O0-g llvm-22-cpu nvhpc"
            .split(' ')
            .map(|name| (name, "faulty".into())),
    );
    // Some case must be correct on a baseline.
    words.extend(["trunk", "patched"].map(|name| (name, real.name.clone())));
    Some((site, words))
}

/// What makes an example quick, or keeps it off a real cluster.
fn shortened(mut words: Vec<String>) -> Vec<String> {
    let further = match (words[0].as_str(), words.len()) {
        ("fuzz", _) if words.iter().any(|word| word == "trunk") => {
            "core --dialect omp-c --seeds 1..3 --rediscover"
        }
        ("fuzz", _) => "core --dialect omp-f --seeds 1052..1052",
        ("submit", _) => "--dry-run",
        ("probe", 1) => "omp.teams",
        _ => "",
    };
    words.retain(|word| !(further.is_empty() && word == "core"));
    words.splice(1..1, further.split_whitespace().map(str::to_owned));
    words
}

#[test]
fn every_documented_command_runs() {
    let Some((site, stand_ins)) = furnished() else { return };
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut pages: Vec<_> =
        fs::read_dir(root.join("docs")).unwrap().map(|page| page.unwrap().path()).collect();
    pages.sort();
    pages.insert(0, root.join("README.md"));
    let examples: Vec<_> = pages.iter().flat_map(|page| commands(page)).collect();
    assert!(examples.len() > 25, "{examples:?}");

    for example in examples {
        let needs_vendor = example[0] == "init";
        let fill =
            |word: String| stand_ins.iter().fold(word, |word, (open, ours)| fill_in(&word, open, ours));
        let words = if needs_vendor { example } else { shortened(example).into_iter().map(fill).collect() };
        let output = site.offsmith().args(&words).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        let is_fine = match output.status.code() {
            Some(0) => true,
            Some(1) => ["replay", "check"].contains(&&*words[0]),
            // The arguments are understood, and the compiler is not installed.
            _ => needs_vendor && !said.contains("--help"),
        };
        assert!(is_fine, "offsmith {}: {}\n{said}", words.join(" "), output.status);
    }
}

/// `word` with `ours` for each of its parts between slashes that is `open`.
fn fill_in(word: &str, open: &str, ours: &str) -> String {
    word.split('/').map(|part| if part == open { ours } else { part }).collect::<Vec<_>>().join("/")
}
