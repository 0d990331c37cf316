//! Forms change no output, stay with their bearers, and are in a finding only if its bug needs them.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
};

use offsmith::internal::{
    edit::{self, Pass},
    emit, form,
    generate::{CaseId, generate},
    grammar::Catalog,
    ir::{Dialect, Meaning, Program, Trait},
    oracle::{self, Checked},
    run::Outcome,
    toolchain::Toolchain,
};
use rayon::prelude::*;

use crate::{
    generator::sanitizers::{Complaint, complaint},
    grammar::catalog_with,
    lab::{Lab, SEGFAULT, written},
    support::{self, Effect, Fault, Site},
};

const STRATA: [&str; 4] = ["cxx", "modern-fortran", "maths", "spellings"];

/// The first cases of the strata with forms, seed by seed.
fn ids(catalog: &Catalog, seeds: u64) -> impl Iterator<Item = CaseId> {
    let ids = (1..=seeds).flat_map(|seed| {
        STRATA
            .into_iter()
            .flat_map(move |name| Dialect::ALL.map(|dialect| CaseId { stratum: name.into(), dialect, seed }))
    });
    ids.filter(|id| catalog.stratum(&id.stratum).unwrap().speaks(id.dialect))
}

fn cases(catalog: &Catalog, seeds: u64) -> impl Iterator<Item = (CaseId, Checked)> {
    ids(catalog, seeds).map(|id| (id.clone(), generate(catalog, &id).unwrap()))
}

fn names(program: &Program) -> BTreeSet<String> {
    program.all_forms().into_iter().map(|(_, form)| form.name.clone()).collect()
}

/// `case` with only the form `kept`, and C++ if that needs it.
fn with_only(case: &Checked, kept: Option<&str>) -> Checked {
    let mut program = case.program().clone();
    program.reset_forms(|_, form| {
        kept.is_none_or(|kept| kept != form.name && !kept.starts_with(&format!("{}.", form.name)))
    });
    oracle::check(program).unwrap()
}

fn text(case: &Checked) -> String {
    emit::standalone(case).into_iter().map(|file| format!("-- {}\n{}", file.name, file.text)).collect()
}

fn outcomes(toolchain: &Toolchain, cases: &[&Checked]) -> Vec<Outcome> {
    let results = support::runner().run_cases(toolchain, &Catalog::builtin(), cases, Some(32)).unwrap();
    results.into_iter().map(|result| result.execution.outcome).collect()
}

#[test]
fn every_form_is_a_feature() {
    let catalog = Catalog::builtin();
    let features = catalog.all_features().iter().filter(|feature| feature.meaning == Meaning::Form);
    assert_eq!(
        BTreeSet::from_iter(features.map(|feature| &*feature.name)),
        BTreeSet::from_iter(form::names())
    );
    let unknown =
        catalog_with(&[("grammars/mine.toml", "[feature.'form.swatch']\nmeans = 'form'")]).unwrap_err();
    assert!(unknown.contains("did you mean `form.switch`"), "{unknown}");
}

#[test]
fn forms_leave_the_tree_as_it_is_and_are_stored_with_it() {
    let catalog = Catalog::builtin();
    let stratum = include_str!("../../strata/spellings.toml").replace("version = 1\n", "");
    let bare =
        catalog_with(&[("strata/spellings.toml", &stratum.replace("[sizes]", "'form.*' = 0\n[sizes]"))])
            .unwrap();
    let mut formed = 0;
    for (id, case) in cases(&catalog, 5) {
        let stored = serde_json::to_string(case.program()).unwrap();
        assert_eq!(&serde_json::from_str::<Program>(&stored).unwrap(), case.program());
        assert_eq!(stored.contains("\"form."), !names(case.program()).is_empty());
        assert_eq!(id.stratum == "cxx", emit::standalone(&case)[0].name.ends_with(".cpp"), "{id}");
        if id.stratum == "spellings" {
            assert_eq!(generate(&bare, &id).unwrap(), with_only(&case, None), "{id}");
            formed += names(case.program()).len();
        }
    }
    assert!(formed > 10);
}

/// Each form meets the compilers in the smallest of the first cases that have it, and alone.
#[test]
fn no_form_changes_what_a_program_prints() {
    /// No compiler that the tests have knows these.
    const UNTRIED: [&str; 2] = ["form.acc.collapse-force", "form.acc.gang-dimension"];
    const SAMPLES: usize = 16;
    let toolchains = ["gcc-12-host", "llvm-22-host"].map(support::toolchain);
    let [Some(gcc), Some(llvm)] = &toolchains else { return };
    let site = Site::new();
    site.configure("[[toolchain]]\nname = 'six'\nlike = 'llvm-22-host'\ndialects = ['omp-c']\nflags-for.omp = ['-fopenmp-version=60']");
    let clang = &site.toolchain("six");
    let (catalog, mut bearing) = (Catalog::builtin(), BTreeMap::<String, Vec<Checked>>::new());
    // Every compiler has OpenMP in C. The other dialects are for the forms that it lacks, and GCC refuses less of OpenACC.
    let home = |name: &str| {
        let dialects = &catalog.feature(name).unwrap().dialects;
        [Dialect::OmpC, Dialect::AccF, Dialect::OmpF].into_iter().find(|own| dialects.contains(own)).unwrap()
    };
    for id in ids(&catalog, 400) {
        let menu = catalog.menu(catalog.stratum(&id.stratum).unwrap(), id.dialect);
        let is_wanted = |name: &str| home(name) == id.dialect && menu.has(name);
        if form::names()
            .any(|name| is_wanted(name) && bearing.get(name).is_none_or(|cases| cases.len() < SAMPLES))
        {
            let case = generate(&catalog, &id).unwrap();
            for name in names(case.program()).into_iter().filter(|name| is_wanted(name)) {
                bearing.entry(name).or_default().push(case.clone());
            }
        }
    }
    assert_eq!(Vec::from_iter(form::names().filter(|name| !bearing.contains_key(*name))), [""; 0]);

    for (name, cases) in &mut bearing {
        cases.sort_by_cached_key(|case| edit::size(case.program()));
        let (formed, plain) = (with_only(&cases[0], Some(name)), with_only(&cases[0], None));
        assert_eq!(formed.expected(), plain.expected());
        assert_ne!(text(&formed), text(&plain), "{name}");
    }
    // A case may fail for another reason. A form is proved once some compiler gets a case with it right.
    bearing.retain(|name, _| !UNTRIED.contains(&name.as_str()));
    for round in 0..SAMPLES {
        let sample = |(name, cases): (&String, &Vec<Checked>)| {
            Some((name.clone(), with_only(cases.get(round)?, Some(name))))
        };
        let (mut samples, mut wrong) =
            (BTreeMap::from_iter(bearing.iter().filter_map(sample)), BTreeMap::new());
        // Clang has more of OpenMP than GCC, and Flang is slow.
        for (toolchain, dialects) in
            [(clang, &[Dialect::OmpC][..]), (gcc, &Dialect::ALL), (llvm, &[Dialect::OmpF])]
        {
            let mut asked = samples.clone();
            asked.retain(|_, case| dialects.contains(&case.program().dialect));
            for ((name, case), outcome) in
                asked.iter().zip(outcomes(toolchain, &Vec::from_iter(asked.values())))
            {
                if outcome == Outcome::Correct {
                    _ = (bearing.remove(name), samples.remove(name), wrong.remove(name));
                } else if outcome == Outcome::WrongAnswer
                    && outcomes(toolchain, &[&with_only(case, None)]) == [Outcome::Correct]
                {
                    wrong.insert(name.clone(), text(case));
                }
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
    assert_eq!(Vec::from_iter(bearing.keys()), [""; 0]);
}

/// The cases that the sanitizers complain of, found by halving.
fn offenders<'c>(cases: &[&'c (CaseId, Checked)]) -> Vec<(&'c CaseId, Complaint)> {
    match (complaint(&Vec::from_iter(cases.iter().map(|(_, case)| case))), cases) {
        (None, _) => Vec::new(),
        (Some(complaint), [(id, _)]) => vec![(id, complaint)],
        (Some(complaint), _) => {
            let found = Vec::from_iter(cases.chunks(cases.len().div_ceil(2)).flat_map(offenders));
            // If they fail only together, the first stands for all.
            if found.is_empty() { vec![(&cases[0].0, complaint)] } else { found }
        }
    }
}

/// The complaints about cases of one dialect, by seed and stratum.
fn complaints(cases: &[(CaseId, Checked)]) -> BTreeMap<String, Complaint> {
    const BATCH: usize = 25;
    let mut batches = BTreeMap::<_, Vec<_>>::new();
    for (at, named @ (_, case)) in cases.iter().enumerate() {
        batches
            .entry((case.source_kind(), case.program().runs_alone().then_some(at)))
            .or_default()
            .push(named);
    }
    let batches = Vec::from_iter(batches.values().flat_map(|alike| alike.chunks(BATCH)));
    let found = batches.into_par_iter().flat_map_iter(offenders);
    found.map(|(id, complaint)| (id.to_string(), complaint)).collect()
}

/// `case` as it can run on the host. It loses its directives unless they `are_kept`, so that GCC's offloading bugs cannot show.
fn for_the_host(case: Checked, are_kept: bool) -> Option<Checked> {
    let needs_device =
        case.traits().contains(&Trait::SeparateMemory) || case.program().device_controls().count() > 0;
    let mut program = case.into_program();
    // gfortran 12 lacks the first, and gets many uses of the second wrong with no directive near.
    program.reset_forms(|_, form| {
        ["form.fortran.locality", "form.fortran.parameterised"].contains(&&*form.name)
    });
    let case = oracle::check(program).unwrap();
    if are_kept { (!needs_device).then_some(case) } else { edit::without_directives(&case) }
}

/// Whole cases with all their forms, and with none. It lists every failure, and fails for those that need a form.
///
/// `OFFSMITH_CASES` asks for another number of cases in each dialect, `OFFSMITH_DIALECT` for one dialect, and `OFFSMITH_DIRECTIVES` for their directives.
#[test]
fn forms_together_are_clean_under_sanitizers() {
    let count = env::var("OFFSMITH_CASES").map_or(10, |count| count.parse().unwrap());
    let (catalog, has_directives) = (Catalog::builtin(), env::var_os("OFFSMITH_DIRECTIVES").is_some());
    let mut blamed = Vec::new();
    let only: Option<Dialect> = env::var("OFFSMITH_DIALECT").ok().map(|name| name.parse().unwrap());
    for dialect in Dialect::ALL.into_iter().filter(|dialect| only.is_none_or(|only| only == *dialect)) {
        let with_forms = |id: CaseId| {
            let case = for_the_host(generate(&catalog, &id).unwrap(), has_directives)?;
            (!names(case.program()).is_empty()).then_some((id, case))
        };
        let formed = Vec::from_iter(
            ids(&catalog, u64::MAX).filter(|id| id.dialect == dialect).filter_map(with_forms).take(count),
        );
        let plain = Vec::from_iter(formed.iter().map(|(id, case)| (id.clone(), with_only(case, None))));
        let (with, without) = (complaints(&formed), complaints(&plain));
        println!(
            "{dialect}: of {count} cases, {} fail with their forms and {} without",
            with.len(),
            without.len()
        );
        for (id, _) in &formed {
            let id = id.to_string();
            let (when, complaint) = match (with.get(&id), without.get(&id)) {
                (_, Some(complaint)) => ("without forms", complaint),
                // No release of GCC has every directive.
                (Some(complaint @ Complaint::Unbuilt(_)), None) if has_directives => ("refused", complaint),
                (Some(complaint), None) => {
                    blamed.push(id.clone());
                    ("ONLY WITH FORMS", complaint)
                }
                (None, None) => continue,
            };
            let (Complaint::Unbuilt(text) | Complaint::Unclean(text)) = complaint;
            let gist = text
                .lines()
                .find(|line| ["error", "Error", "sorry"].iter().any(|word| line.contains(word)))
                .unwrap_or(text);
            println!("  {id}, {when}: {gist}");
        }
    }
    assert_eq!(blamed, [""; 0]);
}

#[test]
fn every_form_can_be_reset_and_other_edits_keep_it() {
    let catalog = Catalog::builtin();
    for (id, case) in cases(&catalog, 3) {
        let (program, edits) = (case.program(), edit::reductions_in(&case, Pass::Structure));
        let results =
            Vec::from_iter(edits.iter().filter_map(|edit| oracle::check(edit.apply(program)?).ok()));
        for name in names(program) {
            let is_reset = |result: &Checked| {
                !names(result.program()).contains(&name) && result.expected() == case.expected()
            };
            assert!(results.iter().any(is_reset), "{id}: {name}");
        }
        assert_eq!(edit::tidy(program).all_forms(), program.all_forms(), "{id}");
        for smaller in edit::reductions_in(&case, Pass::Sizes).iter().filter_map(|edit| edit.apply(program)) {
            let is_cxx = |program| names(program).contains("form.cxx");
            assert_eq!(is_cxx(&smaller), is_cxx(program), "{id}");
        }
    }
}

#[test]
fn all_mixes_in_cxx_and_few_other_forms() {
    let catalog = Catalog::builtin();
    let case =
        |seed| generate(&catalog, &CaseId { stratum: "all".into(), dialect: Dialect::OmpC, seed }).unwrap();
    let forms = Vec::from_iter((1..=100).map(|seed| names(case(seed).program())));
    let (in_cxx, plain) =
        (forms.iter().filter(|own| own.contains("form.cxx")), forms.iter().filter(|own| own.is_empty()));
    let counts = (in_cxx.count(), plain.count());
    assert!(matches!(counts, (3..=20, 65..=90)), "{counts:?}");
}

/// A host shares all memory, and the CPU device has its own.
#[test]
fn a_requirement_has_an_executable_of_its_own_and_unified_memory_runs_only_where_it_is() {
    let toolchains = ["llvm-22-host", "gcc-12-cpu"].map(support::toolchain);
    let [Some(host), Some(separate)] = &toolchains else { return };
    let case = |dialect, form: &str| {
        let region =
            "let a i32[4]; fill a; proc f() seq { }; !target map_tofrom(a) { a[0] = 5; call f() }; print a";
        written(dialect, &format!("{form}{region}")).1
    };
    for dialect in [Dialect::OmpC, Dialect::OmpF] {
        let (unified, plain) = (case(dialect, "form 'omp.unified_shared_memory'; "), case(dialect, ""));
        assert!(
            text(&unified).contains("omp requires unified_shared_memory") && unified.program().runs_alone()
        );
        assert_eq!(outcomes(host, &[&plain, &unified]), [Outcome::Correct; 2]);
        assert_eq!(outcomes(separate, &[&plain, &unified]), [Outcome::Correct, Outcome::NotApplicable]);
    }
}

const IN_A_TEMPLATE: &str = "form 'cxx'; let a i32[4] global; fill a
    proc f() { !target teams distribute map_tofrom(a) thread_limit(4) do i = 0, 3 { as 'cxx.operators' a[i] = i + 1 } }
    form 'cxx.template' f; call f(); print a";

fn faulty_in_cxx(faults: &[Fault<'_>]) -> Option<Lab> {
    let (site, sound) = (Site::new(), support::toolchain("gcc-12-host")?);
    site.plant_with_cxx("faulty", &sound, faults);
    Some(Lab { toolchains: vec![site.toolchain("faulty"), sound], site, catalog: Catalog::builtin() })
}

#[test]
fn a_finding_is_plain_c_if_its_bug_needs_no_form() {
    let Some(lab) = faulty_in_cxx(&[Fault { when: &[r"thread_limit\("], effect: SEGFAULT }]) else { return };
    let finding = lab.finding(&lab.decide(&written(Dialect::OmpC, IN_A_TEMPLATE)));
    assert_eq!(finding.reproducer.sources[0].name, "repro.c");
    assert!(finding.title.contains("OpenMP C: "), "{}", finding.title);
    assert_eq!(finding.program.unwrap().programs()[0].all_forms(), []);
}

#[test]
fn a_finding_stays_cxx_if_the_same_text_passes_as_c() {
    let effect = Effect::Compiler(
        "[[ ${files[0]} == *.cpp ]] && { echo 'cc1plus: internal compiler error: planted' >&2; exit 4; }",
    );
    let Some(lab) = faulty_in_cxx(&[Fault { when: &[r"thread_limit\("], effect }]) else { return };
    let finding = lab.finding(&lab.decide(&written(Dialect::OmpC, IN_A_TEMPLATE)));
    assert_eq!(finding.reproducer.sources[0].name, "repro.cpp");
    assert!(finding.controls.iter().any(|control| control.description == "C instead of C++"));
    assert_eq!(Vec::from_iter(names(&finding.program.unwrap().programs()[0])), ["form.cxx"]);
}

#[test]
fn a_finding_says_that_its_bug_needs_a_template_and_replays() {
    let fault = Fault { when: &[r"thread_limit\(", "^template .*>$"], effect: Effect::Compiler(ICE) };
    const ICE: &str = "echo 'cc1plus: internal compiler error: planted' >&2; exit 4";
    let Some(lab) = faulty_in_cxx(&[fault]) else { return };
    let decision = lab.decide(&written(Dialect::OmpC, IN_A_TEMPLATE));
    let finding = lab.finding(&decision);
    assert_eq!(finding.reproducer.sources[0].name, "repro.cpp");
    let stored = finding.program.as_ref().unwrap().programs()[0].clone();
    assert_eq!(Vec::from_iter(names(&stored)), ["form.cxx", "form.cxx.template"]);
    assert!(
        finding.title.contains("OpenMP C++: ") && finding.title.contains("a function template"),
        "{}",
        finding.title
    );
    let changes = Vec::from_iter(finding.controls.iter().map(|control| &*control.description));
    assert!(changes.iter().any(|change| change.contains("a function instead of a template")), "{changes:?}");

    let folder = decision.folder(lab.site.path()).unwrap();
    let printed = |arguments: &[&str]| {
        String::from_utf8(lab.site.offsmith().args(arguments).arg(&folder).output().unwrap().stdout).unwrap()
    };
    assert!(printed(&["ticket"]).contains("repro.cpp"));
    assert!(
        printed(&["replay", "-t", "faulty"]).contains("still"),
        "{}",
        printed(&["replay", "-t", "faulty"])
    );
}

#[test]
fn a_finding_says_that_its_bug_needs_fixed_form() {
    let fault = Fault {
        when: &[r"^!\$omp .*thread_limit\(", "^      end"],
        effect: Effect::Compiler(ICE_IN_FIXED_FORM),
    };
    const ICE_IN_FIXED_FORM: &str =
        "[[ ${files[0]} == *.f ]] && { echo 'f951: internal compiler error: planted' >&2; exit 4; }";
    let Some(lab) = Lab::new(&[fault], "") else { return };
    let program = "form 'fortran.fixed-form'; let a i32[4]; fill a
        !target teams distribute map_tofrom(a) thread_limit(4) do i = 0, 3 { a[i] = i }; print a";
    let finding = lab.finding(&lab.decide(&written(Dialect::OmpF, program)));
    assert_eq!(finding.reproducer.sources[0].name, "repro.f");
    assert!(finding.title.contains("fixed form"), "{}", finding.title);
}
