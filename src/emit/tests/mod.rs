//! The text of small trees, and what real compilers make of it.

mod trees;

use std::process::Command;

use trees::*;

use super::*;
use crate::ir::{
    Combiner, Dialect, EntryPoint, Flag, Leaf, ListKind, Model, Modifier, Scalar, Scope, Setting, Type,
};

fn checked(program: &Program) -> Checked {
    crate::oracle::check(program.clone()).unwrap()
}

fn text(program: &Program) -> String {
    standalone(&checked(program)).into_iter().map(|file| file.text.to_string()).collect()
}

/// Each installed compiler of a dialect with its flags. With `CI` set, all must be installed.
fn compilers(dialect: Dialect) -> Vec<Vec<&'static str>> {
    const LLVM: [&str; 3] = ["-fopenmp", "-L/usr/lib/llvm-22/lib", "-Wl,-rpath,/usr/lib/llvm-22/lib"];
    let (gcc, llvm) =
        if dialect.language() == Language::C { ("gcc-12", "clang-22") } else { ("gfortran-12", "flang-22") };
    let mut all = match dialect.model() {
        Model::OpenMp => vec![vec![gcc, "-fopenmp", "-foffload=disable"], [&[llvm], &LLVM[..]].concat()],
        Model::OpenAcc => vec![vec![gcc, "-fopenacc", "-foffload=disable"]],
    };
    all.retain(|command| {
        let is_installed = Command::new(command[0]).arg("--version").output().is_ok();
        assert!(is_installed || std::env::var_os("CI").is_none(), "{} is missing", command[0]);
        is_installed
    });
    all
}

fn assert_prints(dialect: Dialect, files: &[SourceFile], arguments: &[&str], expected: &str) {
    let source: String = files.iter().map(|file| file.text.to_string()).collect();
    assert!(source.lines().all(|line| line.len() <= 132), "{source}");
    for compiler in compilers(dialect) {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|file| std::fs::write(folder.path().join(&file.name), &file.text).unwrap());
        let names = files.iter().map(|file| &file.name);
        let built =
            Command::new(compiler[0]).args(&compiler[1..]).args(names).current_dir(&folder).output().unwrap();
        assert!(built.status.success(), "{}\n{source}", String::from_utf8_lossy(&built.stderr));
        let ran = Command::new(folder.path().join("a.out")).args(arguments).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&ran.stdout), expected, "{compiler:?}\n{source}");
    }
}

#[test]
fn a_small_kernel_reads_as_written_by_hand() {
    let fortran = "\
program main
  implicit none
  integer :: a(64), i
  a = 5
  !$omp target teams distribute map(tofrom: a(1:64))
  do i = 1, 64
    a(i) = a(i)*(-2)
  end do
  print '(a,1x,i0)', 'a', sum(a)
end program
";
    assert_eq!(text(&kernel(Dialect::OmpF, EntryPoint::Main).0), fortran);
    let c = r#"#include <stdio.h>

int main(void) {
  int a[64];
  for (int k = 0; k < 64; k++) a[k] = 5;
  #pragma acc parallel loop copy(a[0:64])
  for (int i = 0; i < 64; i++) a[i] = a[i] * (-2);
  long h = 0;
  for (int k = 0; k < 64; k++) h += a[k];
  printf("a %ld\n", h);
}
"#;
    assert_eq!(text(&kernel(Dialect::AccC, EntryPoint::Main).0), c);
}

#[test]
fn batches_print_each_case_between_markers() {
    for dialect in Dialect::ALL {
        let cases = [
            kernel(dialect, EntryPoint::Procedure),
            digests(dialect),
            operators(dialect),
            procedures(dialect),
        ];
        let batch = batch(&cases.each_ref().map(|(program, _)| checked(program)).each_ref());
        let marked = |(k, (_, output)): (usize, &(_, String))| {
            format!("@@offsmith begin {k}\n{output}@@offsmith end {k}\n")
        };
        let from_second: String = cases.iter().enumerate().skip(1).map(marked).collect();
        assert_prints(dialect, &batch.files, &["1"], &format!("@@offsmith device 0\n{from_second}"));

        let first = &batch.files[0];
        let case_of = |word| {
            let line = first.text.to_string().lines().position(|line| line.contains(word)).unwrap();
            batch.case_at(&format!("/tmp/{}", first.name), line + 1)
        };
        assert_eq!(["on_device", "c0_run", "c2_run", "c3_g"].map(case_of), [None, Some(0), Some(2), Some(3)]);
    }
}

#[test]
fn a_main_program_holds_its_own_markers() {
    for dialect in [Dialect::AccF, Dialect::AccC] {
        let (program, output) = kernel(dialect, EntryPoint::Main);
        let expected = format!("@@offsmith device 0\n@@offsmith begin 0\n{output}@@offsmith end 0\n");
        assert_prints(dialect, &batch(&[&checked(&program)]).files, &[], &expected);
    }
}

#[test]
fn a_sum_that_overflows_default_integers_is_converted() {
    let mut t = Tree::new(Dialect::OmpF, EntryPoint::Main);
    let a = t.array("a", Scalar::I32, &[1000]);
    let program = t.finish(vec![fill(a, 1 << 23, 1), observe(a, crate::ir::Digest::Sum)]);
    assert!(text(&program).contains("'a', sum(int(a, 8))"));
}

#[test]
fn the_locator_waits_for_a_case_that_initialises_the_device() {
    for dialect in [Dialect::AccF, Dialect::AccC] {
        let (mut program, output) = kernel(dialect, EntryPoint::Procedure);
        let [init, shutdown] = [Leaf::AccInit, Leaf::AccShutdown].map(|leaf| {
            let directive = Directive { as_routine: true, ..Directive::new([leaf], []) };
            program.stmt(crate::ir::StmtKind::Construct { directive, body: Vec::new() })
        });
        program.body.insert(0, init);
        program.body.push(shutdown);
        let expected = format!("@@offsmith begin 0\n{output}@@offsmith end 0\n@@offsmith device 0\n");
        assert_prints(dialect, &batch(&[&checked(&program)]).files, &[], &expected);
        let quiet = expected.replace("@@offsmith device 0\n", "");
        assert_prints(dialect, &quiet_batch(&[&checked(&program)]).files, &[], &quiet);
    }
}

#[test]
fn programs_of_several_files_run_alone() {
    for dialect in Dialect::ALL {
        let (program, output) = procedures(dialect);
        assert_eq!(standalone(&checked(&program)).len(), 2);
        assert_prints(dialect, &standalone(&checked(&program)), &[], &output);
    }
}

#[test]
fn a_non_rectangular_bound_keeps_its_canonical_form() {
    let mut t = Tree::new(Dialect::OmpC, EntryPoint::Main);
    let n = t.scalar("n", Scalar::I32);
    let [i, j] = ["i", "j"].map(|name| t.var(name, Type::Scalar(Scalar::I32), Scope::Counter));
    let inner =
        t.repeat(j, int(0), Expr::binary(crate::ir::BinaryOp::Sub, Expr::read(n), Expr::read(i)), Vec::new());
    let inner = t.0.stmt(inner);
    assert_eq!(statement(&t.0, &inner), "for (int j = 0; j < n + 1 - i; j++)");
}

#[test]
fn clauses_follow_language_and_model() {
    let spell = |dialect, leaves: &[Leaf], as_routine, make: &dyn Fn(Path) -> Vec<Clause>| {
        let mut t = Tree::new(dialect, EntryPoint::Main);
        let a = t.array("a", Scalar::F64, &[8]);
        directive(&t.0, &Directive { as_routine, ..Directive::new(leaves, make(range(a, 2, 3, 1))) })
    };
    let combined = |a: Path| {
        let (kind, modifiers, items) = (ListKind::MapTo, vec![Modifier::Always], vec![a.clone()]);
        vec![
            Clause::List { kind, modifiers, items },
            Clause::Setting(Setting::If, Expr::Literal(Scalar::Logical, 1)),
            Clause::Reduction { combiner: Combiner::Max, declared: false, items: vec![a] },
        ]
    };
    assert_eq!(
        spell(Dialect::OmpF, &[Leaf::Target, Leaf::Parallel, Leaf::For], false, &combined),
        "!$omp target parallel do map(always, to: a(2:4)) if(target: .true.) reduction(max: a(2:4))"
    );
    let exit =
        |a| vec![Clause::list(ListKind::Copyout, [a]), Clause::Flag(Flag::Finalize), Clause::Async(Some(2))];
    assert_eq!(
        spell(Dialect::AccC, &[Leaf::AccExitData], true, &exit),
        "acc_copyout_finalize_async(&a[2], 3 * sizeof(double), 2);"
    );
    let wait = |_| vec![Clause::Async(None), Clause::Wait(vec![1, 2])];
    assert_eq!(spell(Dialect::AccF, &[Leaf::AccWait], false, &wait), "!$acc wait(1, 2) async");
}

#[test]
fn long_directives_are_continued() {
    let long = [Line::from(format!("!$omp target{}", " map(to: a, b)".repeat(9)))];
    let continued =
        format!("!$omp target{} &\n!$omp&{}\n", " map(to: a, b)".repeat(7), " map(to: a, b)".repeat(2));
    assert_eq!(render(&long, Language::Fortran.into()), continued);
}
