//! How the time to reduce a written program grows with its file, and how many runs a preprocessed one takes.
//!
//! `cargo bench --bench sources` reduces under `--test`, on one core. The first table's script only searches the
//! text, so its time is offsmith's own. The second needs `gcc` and `g++`.

use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Command, time::Instant};

const LINES: [usize; 3] = [1_000, 10_000, 30_000];

/// A program's first lines, its last lines, and the lines between with `@` for a number.
const SHAPES: [(&str, [&str; 3]); 6] = [
    ("flat.c", ["int main(void) {\nint s = 0;\n", C_END, "int v@ = @;\ns += v@ % 7;\n"]),
    (
        "calls.c",
        [
            "int f0(int a) { return a; }\n",
            "int main(void) {\nint s = f1(2);\n#END",
            "int f@(int a) {\n  int b = a * @;\n  return b + f0(a);\n}\n",
        ],
    ),
    (
        "classes.cpp",
        [
            "",
            "int main() {\nint s = n::C1<int>().get();\n#END",
            "namespace n {\ntemplate <class T> class C@ {\n public:\n  T get() const { return [&] { return v; }(); }\n  T v = @;\n};\n}\n",
        ],
    ),
    (
        "free.f90",
        [
            "program p\n",
            "!$omp simd collapse(1)\ndo i = 1, 2\nend do\nend program\n",
            "k@ = @\nif (k@ > s) s = s + k@\n",
        ],
    ),
    (
        "fixed.f",
        [
            "      PROGRAM P\n",
            "C$OMP SIMD COLLAPSE(1)\n      DO 10 I = 1, 2\n   10 CONTINUE\n      END\n",
            "C     STEP @\n      K@ = @ +\n     &  S\n      S = S + K@\n",
        ],
    ),
    ("plain.txt", ["", "with collapse\n", "block @ {\n  line @\n}\n"]),
];
const C_END: &str = "#pragma omp target simd collapse(1)\nfor (int i = 0; i < 2; i++) {}\nreturn s;\n}\n";

/// A program's name before and after preprocessing, its compiler, and its text.
const WITH_HEADERS: [[&str; 4]; 2] = [
    [
        "p.c",
        "p.i",
        "gcc",
        "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\nint main(void) {\nint s = abs(-2);\nprintf(\"%f\", sqrt(s));\n",
    ],
    [
        "p.cpp",
        "p.ii",
        "g++",
        "#include <iostream>\n#include <numeric>\n#include <vector>\nint main() {\nstd::vector<int> v(8, 1);\n\
         int s = std::accumulate(v.begin(), v.end(), 0);\nstd::cout << s << std::endl;\n",
    ],
];

fn main() {
    println!("{:<12} {:>7} {:>8} {:>5} {:>7}", "file", "lines", "seconds", "runs", "result");
    for (name, [first, last, between]) in SHAPES {
        for lines in LINES {
            let site = tempfile::tempdir().expect("a temporary folder");
            let steps =
                (1..=lines / between.lines().count()).map(|step| between.replace('@', &step.to_string()));
            let text = [first, &steps.collect::<String>(), &last.replace("#END", C_END)].concat();
            fs::write(site.path().join(name), text).expect("a writable folder");
            reduce(site.path(), name, &format!("grep -qi collapse {name}"));
        }
    }
    println!();
    for [source, name, compiler, text] in WITH_HEADERS {
        let site = tempfile::tempdir().expect("a temporary folder");
        fs::write(site.path().join(source), [text, C_END].concat()).expect("a writable folder");
        let preprocessed =
            Command::new(compiler).args(["-fopenmp", "-E", source, "-o", name]).current_dir(&site).status();
        assert!(preprocessed.expect("GCC").success());
        reduce(
            site.path(),
            name,
            &format!("grep -q collapse {name} && {compiler} -fopenmp -fsyntax-only {name}"),
        );
    }
}

/// Prints one row.
fn reduce(site: &Path, name: &str, test: &str) {
    let (script, runs) = (site.join("test.sh"), site.join("runs"));
    fs::write(&script, format!("echo >>'{}'\n{test}\n", runs.display())).expect("a writable folder");
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).expect("our own file");
    let (mut offsmith, start) = (Command::new(env!("CARGO_BIN_EXE_offsmith")), Instant::now());
    let output = offsmith
        .args(["-j1", "reduce", name, "--test", "test.sh", "--out", "."])
        .current_dir(site)
        .output()
        .expect("offsmith");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let seconds = start.elapsed().as_secs_f64();
    let [lines, runs, left] = [site.join(name), runs, site.join("reduced").join(name)]
        .map(|file| fs::read_to_string(file).expect("a text").lines().count());
    println!("{name:<12} {lines:>7} {seconds:>8.1} {runs:>5} {left:>7}");
}
