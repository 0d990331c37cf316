use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use super::syntax::{EditScope, Sort, Syntax};
use super::vocabulary::Vocabulary;
use super::*;
use crate::grammar::Catalog;
use crate::ir::{Dialect, Language, SourceFile};

const FORTRAN: &str = "\
module m
  implicit none
  integer, parameter :: n = 64
  type box
    integer :: used, spare
  end type
contains
  subroutine scale(v, factor)
    integer :: v(n), factor, i
    !$omp target teams distribute parallel do map(always, tofrom: v) &
    !$omp& num_teams(4)
    do i = 1, n
      v(i) = v(i) * factor
    end do
    !$omp end target teams distribute parallel do
  end subroutine
end module
program main
  use m
  implicit none
  integer :: a(n), s, i
  integer, allocatable :: b(:)
  type(box) :: x
  allocate(b(8))
  a = 1; b = 2 ! both
  s = 0
  x%used = 3
  !$omp target data map(tofrom: a, b)
  call scale(a, 2)
  !$omp target parallel do reduction(+: s) nowait
  do i = 1, n
    if (i > 2) s = s + a(i)
  end do
  !$omp taskwait
  !$omp target update from(b(1:4))
  !$omp end target data
  print *, s, sum(b), x%used
end program
";

const C: &str = "\
#include <stdio.h>
#define N 100
#define TWICE(x) (2 * (x))
#ifdef FAST
#error not this branch
#else
typedef double real;
#endif
struct pair { int left, right; };
static real a[N], b[N];
static int helper(int n, int spare) { return TWICE(n); }
int main(void) {
  struct pair p = {0};
  real t; /* scratch */
#pragma acc data copy(a) \\
    copyin(b)
  {
#pragma acc parallel loop private(t) async(1)
    for (int i = 0; i < N; i++) {
      t = b[i];
      a[i] = t + 1;
    }
#pragma acc wait
  }
  printf(\"%d %f\\n\", helper(p.left, 0), a[0]);
  return 0;
}
";

const CAREFUL: Caution = Caution { unwitnessed: false, at_run_time: true };

fn parse(dialect: Dialect, text: &str) -> Sources {
    let name = if dialect.language() == Language::C { "p.c" } else { "p.f90" };
    Sources::parse(dialect, &[SourceFile { name: name.into(), text: text.into() }], &[], &Catalog::builtin())
}

fn text(sources: &Sources) -> String {
    sources.files()[0].text.to_string()
}

/// The result of each single edit.
pub(super) fn results(sources: &Sources, caution: Caution) -> Vec<String> {
    let edits = all_reductions(sources, caution);
    edits
        .iter()
        .filter_map(|edit| sources.apply(&[edit], &mut |_| true))
        .map(|result| text(&result))
        .collect()
}

pub(super) fn reduce(mut best: Sources, keeps: impl Fn(&str) -> bool) -> String {
    loop {
        let edits = all_reductions(&best, Caution::default());
        let mut smaller = edits.iter().filter_map(|edit| best.apply(&[edit], &mut |_| true));
        match smaller.find(|result| result.size() < best.size() && keeps(&text(result))) {
            Some(result) => best = result,
            None => return text(&best),
        }
    }
}

/// A directive's name, and each clause with its modifiers and items.
fn outline(dialect: Dialect, source: &str) -> String {
    let sources = parse(dialect, source);
    let (syntax, directive) = (&sources.syntax, &sources.syntax.directives[0]);
    let quoted =
        |spans: &[lex::Span]| spans.iter().map(|span| syntax.quote(span)).collect::<Vec<_>>().join("|");
    let clauses = directive
        .clauses
        .iter()
        .map(|c| format!(" {}<{}:{}>", c.name, quoted(&c.modifiers), quoted(&c.items)));
    format!("{}{}{}", if directive.closes { "/" } else { "" }, directive.name(), clauses.collect::<String>())
}

#[test]
fn a_subroutine_takes_the_place_of_its_only_call() {
    let inlined = |program: &str| {
        results(&parse(Dialect::OmpF, program), CAREFUL)
            .into_iter()
            .find(|text| text.contains("a(i) = a(i) * 2"))
    };
    let text = inlined(&FORTRAN.replace("factor, i\n", "factor, i, own(n)\n")).expect("an edit");
    assert!(text.contains("map(always, tofrom: a)") && !text.contains("scale"), "{text}");
    // The caller has an `i` already.
    assert!(text.contains("type(box) :: x\n  integer :: own(n)\n  allocate"), "{text}");
    let by_threads = "!$omp parallel\n  call scale(a, 2)\n  !$omp end parallel";
    assert_eq!(inlined(&FORTRAN.replace("call scale(a, 2)", by_threads)), None);
}

#[test]
fn parses_directives_however_they_are_laid_out() {
    let cases = [
        (
            Dialect::OmpF,
            "!$omp target map(always, to: a(1:n, 2), b) nowait",
            "target map<always|to:a(1:n, 2)|b> nowait<:>",
        ),
        (
            Dialect::OmpF,
            "\t!$OMP TARGET\tDATA & ! caf\u{e9}\r\n! aside\r\n !$OMP& MAP(A)\r\n",
            "target data map<:A>",
        ),
        (
            Dialect::OmpF,
            "!$omp paralleldo pri&\n!$omp&vate(i), reduction(+:s)",
            "parallel do private<:i> reduction<+:s>",
        ),
        (Dialect::OmpF, "!$omp endtarget teams", "/target teams"),
        (Dialect::OmpF, "!$omp declare target enter(x)", "declare target enter<:x>"),
        (
            Dialect::OmpC,
            " # pragma omp target update \\\r\n from(p[0:n:2]) // why",
            "target update from<:p[0:n:2]>",
        ),
        (Dialect::OmpC, "#pragma omp atomic update", "atomic update<:>"),
        (
            Dialect::OmpC,
            "#pragma omp for simd linear(i: 2) /* a\nb */ ordered",
            "for simd linear<:i> ordered<:>",
        ),
        (
            Dialect::AccC,
            "#pragma acc kernels loop tile(2,2) wait(1) copyin(readonly: a)",
            "kernels loop tile<:> wait<:> copyin<readonly:a>",
        ),
        (Dialect::AccF, "!$acc routine(f) seq", "routine seq<:>"),
        (Dialect::AccF, "!$acc novelty copy(a", "novelty copy<:>"),
    ];
    for (dialect, source, expected) in cases {
        assert_eq!(outline(dialect, source), expected, "{source}");
    }
}

#[test]
fn ties_directives_to_their_statements_and_ends() {
    let lines = |dialect, source: &str| {
        let sources = parse(dialect, source);
        let constructs = sources.syntax.items.iter().filter(|item| matches!(item.sort, Sort::Directive(..)));
        constructs
            .map(|item| sources.syntax.slice(&item.span).split(|byte| *byte == b'\n').count())
            .collect::<Vec<_>>()
    };
    assert_eq!(lines(Dialect::OmpF, FORTRAN), [6, 9, 4, 1, 1]);
    assert_eq!(
        lines(Dialect::OmpF, &FORTRAN.to_uppercase().replace('\n', "\r\n").replace("  ", "\t")),
        [6, 9, 4, 1, 1]
    );
    assert_eq!(lines(Dialect::AccC, C), [10, 5, 1]);
}

#[test]
fn removes_a_name_with_everything_that_mentions_it() {
    let expected = FORTRAN
        .replace("  integer, allocatable :: b(:)\n", "")
        .replace("  allocate(b(8))\n", "")
        .replace("; b = 2 ! both", ";  ! both")
        .replace("a, b)", "a)")
        .replace("  !$omp target update from(b(1:4))\n", "")
        .replace("sum(b), ", "");
    assert!(results(&parse(Dialect::OmpF, FORTRAN), CAREFUL).contains(&expected));
    let without_parameter = C.replace("int n, int spare", "int n").replace("p.left, 0)", "p.left)");
    assert!(results(&parse(Dialect::AccC, C), CAREFUL).contains(&without_parameter));
}

#[test]
fn edits_clauses_items_pairs_macros_and_numbers() {
    let fortran = results(&parse(Dialect::OmpF, FORTRAN), Caution::default());
    for expected in [
        FORTRAN.replace(" &\n    !$omp& num_teams(4)", ""),
        FORTRAN.replace("always, ", ""),
        FORTRAN.replace("tofrom: a, b", "tofrom: b"),
        FORTRAN.replace("b(1:4)", "b"),
        FORTRAN
            .replace("  !$omp target data map(tofrom: a, b)\n", "")
            .replace("  !$omp end target data\n", ""),
        FORTRAN.replace("if (i > 2) ", ""),
        FORTRAN.replace("used, spare", "used"),
        FORTRAN.replace("64", "32"),
    ] {
        assert!(fortran.contains(&expected), "{expected}");
    }
    let c = results(&parse(Dialect::AccC, C), Caution::default());
    for expected in [
        C.replace("#ifdef FAST\n#error not this branch\n#else\n", "").replace("#endif\n", ""),
        C.replace("#define N 100\n", "").replace('N', "100"),
        C.replace("#define TWICE(x) (2 * (x))\n", "").replace("TWICE(n)", "(2 * (n))"),
        C.replace(" \\\n    copyin(b)", ""),
    ] {
        assert!(c.contains(&expected), "{expected}");
    }
}

#[test]
fn keeps_what_prevents_races_when_the_failure_is_at_run_time() {
    let racy =
        [C.replace(" private(t)", ""), C.replace("#pragma acc wait\n", ""), C.replace("a[i] =", "1 =")];
    let sources = parse(Dialect::AccC, C);
    assert!(racy[..2].iter().all(|text| results(&sources, Caution::default()).contains(text)));
    let controls: Vec<_> = sources.controls().iter().map(|control| text(&control.sources)).collect();
    assert!(racy.iter().all(|text| !results(&sources, CAREFUL).contains(text) && !controls.contains(text)));
    assert!(
        !results(&parse(Dialect::OmpF, FORTRAN), CAREFUL).contains(&FORTRAN.replace(" reduction(+: s)", ""))
    );
}

#[test]
fn without_a_reference_a_clause_goes_only_with_its_variable() {
    for result in results(&parse(Dialect::OmpF, FORTRAN), Caution { unwitnessed: true, at_run_time: true }) {
        assert_eq!(
            result.contains("b(:)"),
            result.contains("from(b(1:4))") || !result.contains("target data"),
            "{result}"
        );
        assert_eq!(result.contains("num_teams(4)"), result.contains("target teams"), "{result}");
    }
}

#[test]
fn no_edit_moves_a_directive_out_of_its_region_or_a_call_past_another() {
    let source = "int f(void);\nint main(void) {\n  int v = f(), w = f();\n#pragma omp target data map(v)\n  {\n    v++;\n\
                  #pragma omp target update to(v)\n  }\n  return v - w;\n}\n";
    for result in results(&parse(Dialect::OmpC, source), Caution::default()) {
        let keeps_both = ["target data", "v++", "target update"].iter().all(|part| result.contains(part));
        assert!(!keeps_both || result.contains("  {"), "{result}");
        assert!(!result.contains("- (f())"), "{result}");
    }
}

#[test]
fn a_greedy_search_leaves_little_but_what_it_must_keep() {
    let fortran = reduce(parse(Dialect::OmpF, FORTRAN), |text| text.contains("update from(b"));
    assert_eq!(
        fortran,
        "program main\n  implicit none\n  integer, allocatable :: b(:)\n  !$omp target update from(b)\nend program\n"
    );
    let c = reduce(parse(Dialect::AccC, C), |text| text.contains("private(t)"));
    assert_eq!(
        c,
        "int main(void) {\n  double t;\n#pragma acc parallel loop private(t)\n    for (int i = 0; i < 1; i++) {\n    }\n}\n"
    );
}

#[test]
fn describes_controls() {
    let controls = parse(Dialect::OmpF, FORTRAN).controls();
    let find = |kind: &str| {
        controls.iter().find(|control| control.kind == kind).unwrap_or_else(|| panic!("no {kind}"))
    };
    assert_eq!(
        find("remove num_teams").description,
        "`num_teams(4)` removed from `target teams distribute parallel do`"
    );
    let fixed =
        FORTRAN.replace("integer, allocatable :: b(:)", "integer :: b(8)").replace("  allocate(b(8))\n", "");
    assert_eq!(text(&find("allocatable -> fixed").sources), fixed);
    assert!(
        controls.iter().all(|control| text(&control.sources).matches("!$omp target parallel").count() == 1
            || control.kind == "fewer constructs")
    );
}

#[test]
fn an_allocatable_takes_its_fixed_shape_from_a_constructor() {
    let source = "program p\n  integer, allocatable :: w(:)\n  w = [5, max(1, 2), 7]\nend program\n";
    let controls = parse(Dialect::OmpF, source).controls();
    let fixed = controls.iter().find(|control| control.kind == "allocatable -> fixed").unwrap();
    assert_eq!(text(&fixed.sources), source.replace(", allocatable :: w(:)", " :: w(3)"));
}

#[test]
fn a_name_means_the_innermost_declaration_and_a_chain_is_swept_at_once() {
    let source =
        "int v;\nint f(void) {\n  int v = 2;\n  return v;\n}\nint main(void) {\n  v = 1;\n  f();\n}\n";
    let without_global = source.replace("int v;\n", "").replace("  v = 1;\n", "");
    assert!(results(&parse(Dialect::OmpC, source), CAREFUL).contains(&without_global));

    let chain: String = (1..100).map(|link| format!("  int v{link} = v{};\n", link - 1)).collect();
    let sources = parse(Dialect::OmpC, &format!("int main(void) {{\n  int v0 = 0;\n{chain}}}\n"));
    let cuts = names::NameTable::new(&sources.syntax).sweep(|_| true).unwrap();
    assert_eq!(cuts.apply(&sources.syntax), [b"int main(void) {\n}\n"]);
}

/// Runs `check` on seeded samples; `OFFSMITH_FUZZ` multiplies their number for a long run.
pub(super) fn for_all<S: Strategy>(cases: u32, strategy: S, check: impl Fn(S::Value)) {
    let factor = std::env::var("OFFSMITH_FUZZ").map_or(1, |factor| factor.parse().expect("a number"));
    let config = ProptestConfig {
        cases: cases * factor,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let result = TestRunner::new(config).run(&strategy, |value| {
        check(value);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

pub(super) fn fragments() -> impl Strategy<Value = Vec<u8>> {
    const PIECES: &[&str] = &[
        "!$omp ",
        "!$acc ",
        "!$omp&",
        "#pragma omp ",
        "#pragma acc ",
        "target ",
        "end",
        "data",
        " do",
        "parallel",
        "loop ",
        "atomic ",
        "declare ",
        "map",
        "copy",
        "linear",
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        ",",
        ":",
        "&",
        "\\",
        "\n",
        "\n",
        "\r\n",
        "\t",
        " ",
        "!",
        "/*",
        "*/",
        "//",
        "'",
        "\"",
        "a",
        "1.",
        "_",
        "#if ",
        "#else",
        "#endif",
        "#define ",
        ";",
        "!$ ",
    ];
    let piece = prop_oneof![20 => prop::sample::select(PIECES).prop_map(|piece| piece.as_bytes().to_vec()), 1 => any::<u8>().prop_map(|byte| vec![byte])];
    prop::collection::vec(piece, 0..30).prop_map(|pieces| pieces.concat())
}

#[test]
fn any_bytes_parse_as_a_directive_with_its_parts_in_order() {
    let starts = [(Language::Fortran, "!$omp "), (Language::C, "#pragma acc ")];
    let starts =
        starts.map(|(language, start)| (language, start, Vocabulary::new(&Catalog::builtin(), language)));
    for_all(3000, fragments(), |bytes| {
        for (language, start, vocabulary) in &starts {
            let source = [start.as_bytes(), &bytes].concat();
            let syntax =
                parse::parse(&[(&source, Some((*language).into()))], vocabulary, &[], EditScope::All);
            assert_eq!(print(&syntax), source);
            for directive in &syntax.directives {
                let parts: Vec<_> = directive.clauses.iter().map(|clause| &clause.span).collect();
                assert!(parts.iter().all(|part| syntax::contains(&directive.span, part)));
                assert!(parts.windows(2).all(|pair| pair[0].end <= pair[1].start));
                assert!(
                    directive
                        .clauses
                        .iter()
                        .all(|c| c.items.iter().all(|item| syntax::contains(&c.span, item)))
                );
            }
        }
    });
}

#[test]
fn damaged_programs_round_trip_and_can_be_edited() {
    let catalog = Catalog::builtin();
    for_all(60, (any::<bool>(), 0..C.len(), 0..40usize, fragments()), |(is_c, at, length, inserted)| {
        let (dialect, original) = if is_c { (Dialect::AccC, C) } else { (Dialect::OmpF, FORTRAN) };
        let mut source = original.as_bytes().to_vec();
        source.splice(at..(at + length).min(source.len()), inserted);
        assert_eq!(round_trip(&source, dialect.language(), &catalog), source);
        let sources = parse(dialect, &String::from_utf8_lossy(&source));
        let edits = all_reductions(&sources, Caution::default());
        for group in edits.iter().collect::<Vec<_>>().chunks(7) {
            sources.apply(group, &mut |_| true);
        }
        sources.controls();
    });
}

#[test]
fn reads_includes_and_latin_1_and_refuses_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    };
    write("inc/sizes.h", b"#pragma once\n#include \"sizes.h\"\n#define N 4");
    write("other.h", b"*/");
    let main = write("main.c", b"#include \"sizes.h\"\n#include \"sizes.h\"\n/* caf\xe9\n#include \"other.h\" */\n#pragma acc routine seq\nint f(void);\n");
    let flags = ["-I".to_owned(), folder.path().join("inc").display().to_string(), "-O1".to_owned()];
    let input = read(std::slice::from_ref(&main), &flags, Purpose::Reduction).unwrap();
    let merged = input.merged.unwrap();
    assert_eq!(
        merged.files[0].text,
        b"\n#define N 4\n\n/* caf\xe9\n#include \"other.h\" */\n#pragma acc routine seq\nint f(void);\n"
    );
    assert_eq!((input.dialect, merged.flags, input.has_main), (Dialect::AccC, vec!["-O1".to_owned()], false));

    let refusal = |paths: &[_]| read(paths, &[], Purpose::Reduction).unwrap_err().to_string();
    assert!(refusal(&[main, write("part.f90", b"")]).contains("both Fortran and C"));
    assert!(refusal(&[folder.path().join("missing.c")]).contains("missing.c"));
}

/// `OFFSMITH_SOURCES=FOLDER cargo test --lib -- --ignored --nocapture outside_files`
#[test]
#[ignore = "needs a folder of Fortran and C files"]
fn outside_files_round_trip() {
    let mut pending = vec![std::path::PathBuf::from(std::env::var("OFFSMITH_SOURCES").expect("a folder"))];
    let (catalog, mut files, mut understood) = (Catalog::builtin(), 0, 0);
    while let Some(path) = pending.pop() {
        pending.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
        let language = match path.extension().and_then(|extension| extension.to_str()) {
            Some("c" | "h") => Language::C,
            Some("f90" | "F90") => Language::Fortran,
            _ => continue,
        };
        let bytes = std::fs::read(&path).unwrap();
        assert!(round_trip(&bytes, language, &catalog) == bytes, "{}", path.display());
        files += 1;
        let Ok(input) = read(
            std::slice::from_ref(&path),
            &[format!("-I{}", std::env::var("OFFSMITH_INCLUDE").unwrap_or_default())],
            Purpose::Reduction,
        ) else {
            continue;
        };
        let sources = Sources::parse(input.dialect, &input.files, &[], &catalog);
        let is_stray = |item: &&syntax::Part| {
            item.sort == Sort::Line
                && !sources.syntax.slice(&item.span).starts_with(b"#")
                && sources.syntax.name_at(&item.span) != b"contains"
        };
        match sources.syntax.items.iter().find(is_stray) {
            Some(line) => {
                println!("{}: taken line by line at `{}`", path.display(), sources.syntax.quote(&line.span))
            }
            None => understood += 1,
        }
    }
    println!("{files} files round-trip; {understood} sources parse without an error");
    assert!(files > 0);
}

pub(super) fn all_reductions(sources: &Sources, caution: Caution) -> Vec<SourceEdit> {
    <SourcePass as strum::IntoEnumIterator>::iter()
        .flat_map(|pass| sources.reductions(caution, pass))
        .collect()
}

/// Parses a file in any encoding and prints it again. The result is the same bytes.
fn round_trip(text: &[u8], language: Language, catalog: &Catalog) -> Vec<u8> {
    print(&parse::parse(
        &[(text, Some(language.into()))],
        &Vocabulary::new(catalog, language),
        &[],
        EditScope::All,
    ))
}

/// The text, put together again from its tokens.
fn print(syntax: &Syntax) -> Vec<u8> {
    syntax.tokens.iter().flat_map(|token| syntax.slice(&token.span)).copied().collect()
}
