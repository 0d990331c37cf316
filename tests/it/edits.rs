//! Edits of the program tree, judged by the oracle alone.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use offsmith::internal::{
    edit::{self, Edit, Pass},
    emit,
    generate::{self, CaseId},
    grammar::Catalog,
    ir::{Dialect, NodeId, Trait},
    oracle::{self, Checked, Rule},
};
use strum::IntoEnumIterator;

use crate::support::notation;

/// Generated cases of every stratum but `large`; `OFFSMITH_SEEDS` asks for more seeds than one.
static CASES: LazyLock<Vec<(CaseId, Checked)>> = LazyLock::new(|| {
    let catalog = Catalog::builtin();
    let seeds = std::env::var("OFFSMITH_SEEDS").map_or(1, |seeds| seeds.parse().unwrap());
    let mut cases = Vec::new();
    for stratum in catalog.strata().iter().filter(|stratum| stratum.name != "large") {
        for (dialect, seed) in Dialect::ALL.into_iter().flat_map(|d| (1..=seeds).map(move |seed| (d, seed))) {
            let id = CaseId { stratum: stratum.name.clone(), dialect, seed };
            let case = generate::generate(&catalog, &id).ok();
            cases.extend(case.filter(|case| !case.traits().contains(&Trait::Large)).map(|case| (id, case)));
        }
    }
    cases
});

fn text(checked: &Checked) -> String {
    emit::standalone(checked).into_iter().map(|file| file.text.to_string()).collect()
}

fn lines(checked: &Checked) -> usize {
    text(checked).lines().filter(|line| !line.trim().is_empty()).count()
}

fn features(catalog: &Catalog, checked: &Checked) -> Vec<String> {
    catalog.features(checked.program(), checked.traits())
}

fn apply(edit: &Edit, checked: &Checked) -> Option<Checked> {
    oracle::check(edit.apply(checked.program())?).ok()
}

/// The reductions of every pass, coarsest first.
fn reductions(checked: &Checked) -> Vec<Edit> {
    Pass::iter().flat_map(|pass| edit::reductions_in(checked, pass)).collect()
}

/// The edit that keeps only what the statement `observation` depends on.
fn slice(observation: NodeId) -> Edit {
    serde_json::from_value(serde_json::json!({"slice": {"observation": observation, "inputs": true}}))
        .unwrap()
}

/// Goes through each list of edits to its end, so that most are applied after others have been.
fn reduce(mut best: Checked, keeps: impl Fn(&Checked) -> bool) -> Checked {
    loop {
        let start = edit::size(best.program());
        for edit in reductions(&best) {
            let is_better =
                |result: &Checked| edit::size(result.program()) < edit::size(best.program()) && keeps(result);
            best = apply(&edit, &best).filter(is_better).unwrap_or(best);
        }
        if edit::size(best.program()) == start {
            return oracle::check(edit::tidy(best.program())).expect("names do not make a program illegal");
        }
    }
}

#[test]
fn reduction_to_one_feature_reaches_a_small_program() {
    let catalog = Catalog::builtin();
    let mut sizes = Vec::new();
    for (index, (id, case)) in CASES.iter().cloned().step_by(3).enumerate() {
        let mut rare = features(&catalog, &case);
        rare.retain(|name| !catalog.feature(name).unwrap().essential && !name.contains("main"));
        let Some(feature) = rare.get(index * 7 % rare.len().max(1)) else { continue };
        let keeps = |result: &Checked| {
            result.device_regions() > 0
                && !result.expected().is_empty()
                && features(&catalog, result).contains(feature)
        };
        if keeps(&case) {
            let reduced = reduce(case.clone(), keeps);
            println!(
                "== {id} {feature}: {} lines from {}\n{}",
                lines(&reduced),
                lines(&case),
                text(&reduced)
            );
            sizes.push(lines(&reduced));
        }
    }
    sizes.sort_unstable();
    let (median, ninth_decile) = (sizes[sizes.len() / 2], sizes[sizes.len() * 9 / 10]);
    println!("{} cases: median {median}, 90% at most {ninth_decile}", sizes.len());
    assert!(sizes.len() >= 10 && median <= 15 && ninth_decile <= 25, "{sizes:?}");
}

#[test]
fn every_edit_on_offer_applies_and_has_words() {
    let catalog = Catalog::builtin();
    let mut tally = BTreeMap::<Pass, (usize, usize)>::new();
    for (id, case) in CASES.iter().cloned().step_by(7) {
        let (program, reductions) = (case.program(), reductions(&case));
        assert!(reductions.is_sorted_by_key(Edit::pass), "{id}");
        for edit in reductions.iter().step_by(3) {
            let result = edit.apply(program).unwrap();
            assert!(edit::size(&result) < edit::size(program), "{id}: {edit:?}");
            assert_ne!(edit.kind(program), "none", "{id}: {edit:?}");
            let verdict = oracle::check(result).map(|result| lines(&result));
            let (offered, malformed) = tally.entry(edit.pass()).or_insert((0, 0));
            *offered += 1;
            if verdict.is_err_and(|refusal| refusal.rule == Rule::Malformed) {
                *malformed += 1;
                println!("{id}: ill-formed after {}", edit.describe(program));
            }
        }
        let names: BTreeSet<_> = program.vars.values().map(|var| format!("`{}`", var.name)).collect();
        for control in edit::controls(&case, &catalog).iter().step_by(3) {
            let (kind, description) = (control.kind(program), control.describe(program));
            assert!(kind != "none" && !description.contains('\n'), "{id}: {control:?}");
            assert!(names.iter().all(|name| !kind.contains(name)), "{id}: {kind}");
        }
    }
    // An edit may break a rule of its model, but should seldom break the tree itself.
    assert!(tally.values().all(|(offered, malformed)| malformed * 4 <= *offered), "{tally:?}");
}

#[test]
fn nearly_every_feature_can_be_taken_out_and_little_else_goes() {
    let catalog = Catalog::builtin();
    let (mut seen, mut kept, mut failures) = (BTreeSet::new(), Vec::new(), Vec::new());
    for (id, case) in CASES.iter().cloned() {
        for feature in features(&catalog, &case) {
            if catalog.feature(&feature).unwrap().essential || !seen.insert((feature.clone(), id.seed)) {
                continue;
            }
            match offsmith::internal::hazard::without(&case, &catalog, &feature) {
                Some(variant) => {
                    assert!(!features(&catalog, &variant).contains(&feature), "{id} {feature}");
                    kept.push(100 * lines(&variant) / lines(&case));
                    println!("{}% of {id} is left without {feature}", kept.last().unwrap());
                }
                None => failures.push(format!("{id} {feature}")),
            }
        }
    }
    kept.sort_unstable();
    println!(
        "{} removed, {} not; lines kept: median {}%, first decile {}%",
        kept.len(),
        failures.len(),
        kept[kept.len() / 2],
        kept[kept.len() / 10]
    );
    println!("{failures:?}");
    assert!(failures.len() * 20 <= kept.len() && kept[kept.len() / 10] >= 70, "{failures:?} {kept:?}");
}

#[test]
fn most_reproducers_have_a_translation() {
    let (mut tried, mut translated) = (0, 0);
    for (id, case) in CASES.iter().cloned() {
        // A slice is as far as a reduction gets in its first step.
        let Some(slice) = case.observations().last().and_then(|node| apply(&slice(*node), &case)) else {
            continue;
        };
        tried += 1;
        match edit::translate(&slice) {
            Some(other) => {
                assert_ne!(other.program().dialect.language(), id.dialect.language());
                assert_eq!(other.observations(), slice.observations(), "{id}");
                translated += 1;
            }
            None => println!("== {id}\n{}", text(&slice)),
        }
    }
    println!("{translated} of {tried} translated");
    assert!(tried >= 30 && translated * 2 > tried, "{translated} of {tried}");
}

fn checked(dialect: Dialect, text: &str) -> Checked {
    oracle::check(notation::program(dialect, text)).unwrap()
}

/// The descriptions of the legal controls.
fn controls(case: &Checked) -> Vec<String> {
    let legal = edit::controls(case, &Catalog::builtin())
        .into_iter()
        .filter(|control| apply(control, case).is_some());
    legal.map(|control| control.describe(case.program())).collect()
}

#[test]
fn controls_change_clauses_directives_and_declarations() {
    let expect = |dialect, text, wanted: &[&str]| {
        let found = controls(&checked(dialect, text));
        let positions: Vec<_> =
            wanted.iter().map(|wanted| found.iter().position(|text| text == wanted)).collect();
        assert!(positions.is_sorted() && positions[0].is_some(), "{positions:?} in {found:#?}");
    };
    expect(
        Dialect::OmpF,
        "let w alloc i32[:]; let s i32; allocate w(4); fill w
         !target firstprivate(w) map_from(s) { s = w[1] }
         print s",
        &[
            "`firstprivate(w)` removed from `target`",
            "`map(tofrom: s)` instead of `map(from: s)` on `target`",
            "`integer :: w(0:3)` instead of `integer, allocatable :: w(:)`",
        ],
    );
    expect(
        Dialect::OmpC,
        "let v i32[12]; fill v
         !target_data map_to(v) { !target { v[2] = 9 }; !target_update update_host(v[2:4:3]) }
         print v",
        &[
            "`v` instead of `v[2:4:3]` in `target update`",
            "`v[2:4]` instead of `v[2:4:3]` in `target update`",
        ],
    );
    expect(
        Dialect::AccF,
        "let a i32[8]; fill a; !acc_init; !acc_set default_async(2)
         !acc_parallel acc_loop copy(a) do i = 0, 7 { a[i] = 2 }
         print a",
        &[
            "`!$acc init` removed",
            "`device_type(radeon)` added to `init` and `set`",
            "`num_gangs(1)` added to `parallel loop`",
        ],
    );
}

#[test]
fn a_clause_on_an_enclosing_counter_outlives_other_edits() {
    let case = checked(
        Dialect::OmpC,
        "let a i32[2, 2]; let spare i32; spare = 1; print spare
         do j = 0, 1 { !target parallel for default_none shared(a) firstprivate(j) do i = 0, 1 { a[i, j] = j } }
         print a",
    );
    let reduced = text(&reduce(case, |candidate| {
        text(candidate).contains("default(none)") && text(candidate).contains("firstprivate(j)")
    }));
    assert!(reduced.lines().count() <= 6 && reduced.contains("firstprivate(i)"), "{reduced}");
}

#[test]
fn an_unused_member_outlives_other_edits() {
    let case = checked(
        Dialect::AccF,
        "type t { n i32; w alloc i32[:] }; let x t; let r i32[8]; let spare i32; spare = 1; print spare
         !acc_parallel acc_loop copyout(r) do k = 0, 7 { r[k] = k }
         x.n = 2; print x.n; print r",
    );
    let slice = apply(&slice(case.observations()[1]), &case).unwrap();
    assert_eq!(slice.expected(), "x.n 2\n");
    assert!(
        text(&slice).contains("allocatable :: w(:)") && !text(&slice).contains("spare"),
        "{}",
        text(&slice)
    );
}

#[test]
fn inlining_and_translation_keep_the_output() {
    let case = checked(
        Dialect::OmpF,
        "let a alloc i32[:]; allocate a(-3:12); fill a
         proc f(x i32[*], k i32 value) { !target map_tofrom(x) { do i = 0, 2 { x[i] = x[i] * k } } }
         call f(&a[1:3], 5); print a; free a",
    );
    let inline = reductions(&case).into_iter().find(|edit| edit.kind(case.program()) == "inline").unwrap();
    let inlined = apply(&inline, &case).unwrap();
    assert!(inlined.program().procedures.is_empty());
    let in_c = edit::translate(&case).unwrap();
    let plain = edit::without_directives(&case).unwrap();
    assert!(!text(&plain).contains("!$omp"));
    for other in [&inlined, &in_c, &edit::translate(&in_c).unwrap(), &plain] {
        assert_eq!(other.expected(), case.expected(), "{}", text(other));
    }
}

#[test]
fn folding_a_subscript_leaves_constants_of_other_types_alone() {
    let case = checked(Dialect::OmpC, "let a i64[4]; fill a; do i = 0, 3 { a[i] = a[i] + i64(5) }; print a");
    assert_eq!(edit::translate(&case).unwrap().expected(), "a 30\n");
}

#[test]
fn equal_programs_get_equal_names() {
    let tidied = |text| text_of(checked(Dialect::OmpC, text));
    fn text_of(case: Checked) -> String {
        text(&oracle::check(edit::tidy(case.program())).unwrap())
    }
    let one = tidied("let data i32[4]; fill data; !target { do row = 0, 3 { data[row] = 1 } }; print data");
    assert_eq!(one, tidied("let z9 i32[4]; fill z9; !target { do q = 0, 3 { z9[q] = 1 } }; print z9"));
    assert!(one.contains("a[i] = 1"), "{one}");
}
