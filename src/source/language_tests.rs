//! C++, fixed form, macros that stand for directives, and text in no known language.

use proptest::prelude::*;

use super::tests::{all_reductions, for_all, fragments, reduce, results};
use super::*;
use crate::grammar::Catalog;
use crate::ir::{Dialect, Model, SourceFile, SourceKind};

const CXX: &str = "\
namespace grid {
template <typename T, int N>
class Row : public Base, Other {
 public:
  Row(int n) : used(n), spare(0) {}
  T sum() const noexcept { return cells[0] + this->used; }
 private:
  T cells[N];
  int used, spare;
};
struct Limits { static const int most = 1'000; };
}
int main() {
  grid::Row<long, 4> row(grid::Limits::most);
  const char *note = R\"(a \" /* b)\";
  auto bump = [&row, note](int by) {
    _Pragma(\"omp target map(row) nowait\")
    total += by;
  };
  bump(1 + 2);
  return row.sum();
}
";

/// With a sequence number after each line.
fn numbered(text: &str) -> String {
    text.lines().zip(1..).map(|(line, number)| format!("{line:<72}SEQ{number:05}\n")).collect()
}

const FIXED: &str = "      PROGRAM P
C     A REMARK
      REAL*8 ALPHA(8), BETA(8),
     &       GAMMA
C$    K = 4
*$OMP TARGETTEAMS DIS
C$OMP+TRIBUTE M A P(TO: AL PHA)
!$OMP ! NOT ITS END
C$OMP1NUM_TEAMS(4)
      DO 10 I = 1, 8
   10 BETA(I) = ALPHA(I)
   20 IF (K .GT. 0) PRINT *, 'NO! REMARK'
      END
";

fn parse(name: &str, text: &str) -> Sources {
    let dialect = if name.ends_with(".f") { Dialect::OmpF } else { Dialect::OmpC };
    Sources::parse(dialect, &[SourceFile { name: name.into(), text: text.into() }], &[], &Catalog::builtin())
}

fn assert_offers(name: &str, text: &str, wanted: &[String]) {
    let offered = results(&parse(name, text), Caution::default());
    for result in wanted {
        assert!(offered.contains(result), "{result}");
    }
}

#[test]
fn takes_the_abstractions_of_cxx_apart() {
    let method = "  T sum() const noexcept { return cells[0] + this->used; }\n";
    let lambda = &CXX[CXX.find("  const char").unwrap()..CXX.find("  return row").unwrap()];
    let wanted = [
        CXX.replace("namespace grid {\n", "").replace("}\nint main", "int main").replace("grid::", ""),
        CXX.replace("struct Limits { static const int most = 1'000; };", " static const int most = 1'000;")
            .replace("Limits::", ""),
        CXX.replace("class Row", "struct Row").replace(" public:\n", "").replace(" private:\n", ""),
        CXX.replace(", int N>", ">").replace("[N]", "[4]").replace("long, 4", "long"),
        CXX.replace("typename T, ", "").replace("  T ", "  long ").replace("long, 4", "4"),
        CXX.replace(", spare(0)", "").replace("used, spare", "used"),
        CXX.replace("public Base, ", ""),
        CXX.replace(" noexcept", ""),
        CXX.replace("&row, note", "note"),
        CXX.replace(method, "").replace("row.sum()", "(row.cells[0] + row.used)"),
        CXX.replace(lambda, "  {\n    _Pragma(\"omp target map(row) nowait\")\n    total += (1 + 2);\n  }\n"),
        CXX.replace(" nowait", ""),
        CXX.replace("_Pragma(\"omp target map(row) nowait\")", "#pragma omp target map(row) nowait"),
        CXX.replace("1'000", "500"),
    ];
    assert_offers("p.cpp", CXX, &wanted);
}

#[test]
fn reads_a_fixed_form_directive_whatever_its_blanks_and_lines() {
    for text in [
        FIXED.to_owned(),
        numbered(FIXED),
        FIXED.to_lowercase().replace('\n', "\r\n"),
        FIXED.replace("     &", "\t1").replace("      ", "\t"),
    ] {
        let syntax = parse("p.f", &text).syntax;
        let [directive] = &syntax.directives[..] else { panic!("{text}") };
        let clauses = Vec::from_iter(directive.clauses.iter().map(|clause| &*clause.name));
        assert_eq!(
            (&*directive.name(), &clauses[..]),
            ("target teams distribute", &["map", "num_teams"][..])
        );
        assert_eq!(syntax.name_at(&directive.clauses[0].items[0]), b"alpha");
        let construct = syntax.around(&directive.span).next().unwrap();
        assert!(syntax.quote(&construct.span).to_uppercase().ends_with("BETA(I) = ALPHA(I)"), "{text}");
        assert!(syntax.items.iter().all(|item| item.sort != syntax::Sort::Line), "{text}");
    }
}

#[test]
fn edits_of_fixed_form_keep_every_column() {
    let wanted = [
        FIXED.replace(",\n     &       GAMMA", ""),
        FIXED.replace("C$    K = 4\n", ""),
        FIXED.replace("BETA(I) = ALPHA(I)", "CONTINUE"),
        FIXED.replace("IF (K .GT. 0) ", ""),
        FIXED.replace("   20 IF (K .GT. 0) PRINT *, 'NO! REMARK'\n", ""),
        FIXED.replace("C     A REMARK\n", "").replace("!$OMP ! NOT ITS END\n", ""),
    ];
    assert_offers("p.f", FIXED, &wanted);
    for result in results(&parse("p.f", &numbered(FIXED)), Caution::default()) {
        assert!(result.lines().all(|line| line.find("SEQ").is_none_or(|column| column == 72)), "{result}");
    }
    let (first, second) = ("A".repeat(50), "B".repeat(50));
    let long = format!("      CALL {first}(X +\n     &Y, {second})\n      END\n");
    let wrapped = format!("      CALL {first}(1, {}\n     &{})\n      END\n", &second[..7], &second[7..]);
    assert_offers("p.f", &long, &[wrapped]);
}

#[test]
fn tells_the_form_from_the_name_the_flags_and_the_text() {
    let (fixed, free) = (Some(SourceKind::FIXED_FORM), Some(SourceKind::FreeForm));
    for (name, text, flag, kind) in [
        ("a.F", FIXED, "", fixed),
        ("a.F", "C     Remark\n#if 0\nSome prose\n#endif\n      END\n", "", fixed),
        ("a.F", "module m\ncontains\nend\n", "", free),
        ("a.F", "      call f(a, &\n        b)\n", "", free),
        ("a.F", "      end\n", "-Mfree", free),
        ("a.f90", FIXED, "-ffixed-form", fixed),
        ("a.for", FIXED, "-ffixed-line-length-132", Some(SourceKind::FixedForm { columns: 132 })),
        ("a.i", "# 0 \"a.c\"\n", "", Some(SourceKind::C)),
        ("a.i", "#line \"./a.F90\" 1\n", "", free),
        ("a.fi", "# 1 \"a.F\"\n", "", fixed),
        ("a.fi", "      INTEGER N\n", "", None),
        ("a.C", "", "", Some(SourceKind::Cxx)),
    ] {
        assert_eq!(kind_of(name, text.as_bytes(), &[flag.to_owned()]), kind, "{name} {text}");
    }
}

const MACROS: &str = "\
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define ACC(x) PRAGMA(acc x)
#define OMP(x) PRAGMA(omp x)
";

#[test]
fn counts_the_directives_behind_macros() {
    let (omp, acc, folder) = (Model::OpenMp, Model::OpenAcc, tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("macros.h"), MACROS).unwrap();
    for (name, text, model, is_ambiguous) in [
        ("a.c", "#include \"macros.h\"\nACC(kernels)\n", acc, false),
        ("a.c", "#include \"macros.h\"\nOMP(target)\nint acc_sum; puts(\"acc total\");\n", omp, false),
        ("a.c", "#include \"macros.h\"\nPRAGMA(acc wait)\n", acc, false),
        ("a.cpp", "_Pragma(\"acc kernels\")\n", acc, false),
        ("a.c", "#pragma omp parallel\n#pragma omp for\n#pragma acc kernels\n", acc, true),
        ("a.c", "#ifdef USE_ACC\n#pragma acc kernels\n#else\n#pragma omp parallel\n#endif\n", omp, true),
        ("a.F90", "#define LOOP !$acc parallel loop\nLOOP\n", acc, false),
        ("a.f", "c$acc kernels\n", acc, false),
        ("a.f90", "use openacc\n", acc, false),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
        let input = read(&[folder.path().join(name)], &[], Purpose::Replay).unwrap();
        assert_eq!((input.dialect.model(), input.ambiguity.is_some()), (model, is_ambiguous), "{text}");
    }
}

#[test]
fn a_macro_becomes_the_directive_that_it_stands_for() {
    let text =
        format!("{MACROS}int main(void) {{\n  int a, b;\n  OMP(target map(a, b) nowait)\n  a = b;\n}}\n");
    let keeps = |text: &str| text.contains("target") && text.contains("nowait");
    let reduced = reduce(parse("p.c", &text), |text| keeps(text) && text.contains("a = b"));
    assert_eq!(reduced, "int main(void) {\n  int a, b;\n  #pragma omp target nowait\n  a = b;\n}\n");
    let careful = results(&parse("p.c", &text), Caution { unwitnessed: false, at_run_time: true });
    assert!(!careful.contains(&text.replace("  OMP(target map(a, b) nowait)\n", "")));
}

#[test]
fn a_library_goes_at_once_but_for_what_is_used() {
    let unused: String = (0..30)
        .map(|n| format!("int __f{n}(_Box __b);\nbool operator<(__T{n}, _Box);\nstruct __T{n};\n"))
        .collect();
    let used = "typedef long size_t;\nnamespace std {\nstruct _Box { size_t __n; };\nbool operator==(_Box __a, _Box __b);\n";
    let main = "}\nint main() {\n  return std::_Box{} == std::_Box{} ? first + second + third : fourth + fifth + sixth + seventh;\n}\n";
    let sources = parse("p.ii", &[used, &unused, main].concat());
    let edits = sources.reductions(Caution::default(), SourcePass::Unreachable);
    let mut results =
        edits.iter().map(|edit| sources.apply(&[edit], &mut |_| true).unwrap().files().remove(0).text);
    assert_eq!(results.nth(1).unwrap(), [used, main].concat());
    let in_library = |sources: &Sources| all_reductions(sources, Caution::default()).len();
    assert!(in_library(&sources) + 90 < in_library(&sources.widened().unwrap()));
}

#[test]
fn plain_text_loses_blocks_lines_and_words() {
    let text = "define @f() {\n  %a = add 1, 2\n  ret %a\n}\n\ndefine @g() {\n  unreachable now\n}\n";
    let keeps = |text: &str| text.contains("unreachable") && text.contains('{') && text.contains('}');
    assert_eq!(reduce(parse("p.ll", text), keeps), "\n{\n  unreachable\n}\n");
}

#[test]
fn damaged_cxx_and_fixed_form_can_be_edited() {
    for_all(
        40,
        (any::<bool>(), 0..FIXED.len(), 0..40usize, fragments()),
        |(is_cxx, at, length, inserted)| {
            let (name, original) = if is_cxx { ("p.cpp", CXX) } else { ("p.f", FIXED) };
            let (mut source, at) = (original.as_bytes().to_vec(), at * original.len() / FIXED.len());
            source.splice(at..(at + length).min(source.len()), inserted);
            let source = String::from_utf8_lossy(&source);
            let sources = parse(name, &source);
            let tokens = sources.syntax.tokens.iter().flat_map(|token| sources.syntax.slice(&token.span));
            assert!(tokens.copied().eq(source.bytes()));
            for group in all_reductions(&sources, Caution::default()).iter().collect::<Vec<_>>().chunks(7) {
                sources.apply(group, &mut |_| true);
            }
            sources.controls();
        },
    );
}
