//! Published bugs need several ingredients at once. Each test finds a case that has them all.

use offsmith::internal::{
    base::process::shell_quote,
    generate::generate,
    grammar::Catalog,
    ir::{
        Clause, Combiner, Dialect, Directive, Expr, Extent, Indirection, Leaf, Level, ListKind, Part, Path,
        Program, Setting, Step, Stmt, StmtKind, Type, Variable,
    },
    oracle::Checked,
    run::Outcome,
};

use super::case;
use crate::{
    grammar::catalog_with,
    lab::Lab,
    support::{self, Effect, Fault},
};

const SEEDS: u64 = 20_000;

/// The first seeds, beginning at `start`. That is where a match was last seen, which only saves time:
/// any seed will do.
fn seeds_from(start: u64) -> impl Iterator<Item = u64> {
    (start..=SEEDS).chain(1..start)
}

fn assert_generated(stratum: &str, dialect: Dialect, start: u64, has_ingredients: impl Fn(&Checked) -> bool) {
    first_among(seeds_from(start), stratum, dialect, has_ingredients);
}

/// The first case with the ingredients, and its name.
fn first_among(
    seeds: impl Iterator<Item = u64>,
    stratum: &str,
    dialect: Dialect,
    has_ingredients: impl Fn(&Checked) -> bool,
) -> (String, Checked) {
    let catalog = Catalog::builtin();
    let ids = seeds.map(|seed| case(stratum, dialect, seed));
    let mut cases = ids.map(|id| (id.to_string(), generate(&catalog, &id).unwrap()));
    let found = cases.find(|(_, case)| has_ingredients(case)).expect("no case has the ingredients");
    eprintln!("{}", found.0);
    found
}

/// Whether statements that the tests accept come in this order.
fn in_order(program: &Program, tests: &[&dyn Fn(&Stmt) -> bool]) -> bool {
    let mut statements = program.statements().into_iter();
    tests.iter().all(|test| statements.any(test))
}

fn written(stmt: &Stmt, leaf: Leaf) -> Option<&Directive> {
    stmt.directive().filter(|directive| directive.has(leaf) && !directive.as_routine)
}

fn lists(stmt: &Stmt, leaf: Leaf, kind: ListKind, item: &Path) -> bool {
    written(stmt, leaf).is_some_and(|directive| directive.items(kind).any(|listed| listed == item))
}

fn is_allocatable(program: &Program, path: &Path) -> bool {
    program.designate(path).is_some_and(|found| found.ty.indirection() == Some(Indirection::Allocatable))
}

#[test]
fn an_allocatable_is_read_after_shutdown() {
    assert_generated("device", Dialect::AccF, 1, |case| {
        let program = case.program();
        let reads = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Observe { path, .. } if is_allocatable(program, path));
        in_order(program, &[&|stmt| written(stmt, Leaf::AccShutdown).is_some(), &reads])
    });
}

#[test]
fn a_member_is_detached_and_then_deleted() {
    assert_generated("derived", Dialect::AccF, 1, |case| {
        let program = case.program();
        let statements = program.statements();
        let mut detached = statements
            .iter()
            .filter_map(|stmt| written(stmt, Leaf::AccExitData))
            .flat_map(|exit| exit.items(ListKind::Detach));
        detached.any(|member| {
            let parent = member.prefix(0);
            matches!(member.steps[..], [Step::Member(_)])
                && is_allocatable(program, member)
                && in_order(
                    program,
                    &[
                        &|stmt| lists(stmt, Leaf::AccEnterData, ListKind::Copyin, &parent),
                        &|stmt| lists(stmt, Leaf::AccEnterData, ListKind::Copyin, member),
                        &|stmt| stmt.directive().is_some_and(Directive::offloads),
                        &|stmt| lists(stmt, Leaf::AccExitData, ListKind::Detach, member),
                        &|stmt| lists(stmt, Leaf::AccExitData, ListKind::Delete, member),
                        &|stmt| lists(stmt, Leaf::AccExitData, ListKind::Delete, &parent),
                    ],
                )
        })
    });
}

#[test]
fn init_is_followed_by_a_default_queue_that_is_used_and_asked_for() {
    assert_generated("device", Dialect::AccF, 1, |case| {
        in_order(
            case.program(),
            &[
                &|stmt| written(stmt, Leaf::AccInit).is_some_and(|init| init.clauses.is_empty()),
                &|stmt| {
                    written(stmt, Leaf::AccSet)
                        .is_some_and(|set| set.setting(Setting::DefaultAsync).is_some())
                },
                &|stmt| {
                    stmt.directive().is_some_and(|region| {
                        region.offloads() && region.clauses.contains(&Clause::Async(None))
                    })
                },
                &|stmt| written(stmt, Leaf::AccWait).is_some(),
                &|stmt| stmt.kind == StmtKind::ObserveQueue,
            ],
        )
    });
}

#[test]
fn init_set_and_shutdown_name_the_device() {
    for dialect in [Dialect::AccF, Dialect::AccC] {
        for leaf in [Leaf::AccInit, Leaf::AccSet, Leaf::AccShutdown] {
            assert_generated("device", dialect, 1, |case| {
                let radeon = Clause::DeviceType("radeon".into());
                case.program()
                    .device_controls()
                    .any(|found| found.has(leaf) && found.clauses.contains(&radeon))
            });
        }
    }
}

#[test]
fn a_combined_loop_has_teams_and_a_chunked_distribution() {
    use Leaf::{Distribute, For, Parallel, Target, Teams};
    assert_generated("core", Dialect::OmpF, 631, |case| {
        case.program().statements().iter().filter_map(|stmt| stmt.directive()).any(|directive| {
            let chunked = |clause: &Clause| matches!(clause, Clause::Hint(hint) if hint.text.starts_with("dist_schedule(static,"));
            directive.leaves == [Target, Teams, Distribute, Parallel, For]
                && matches!(directive.setting(Setting::NumTeams), Some(Expr::Literal(_, 2..)))
                && directive.clauses.iter().any(chunked)
                && directive.items(ListKind::MapFrom).next().is_some()
        })
    });
}

/// The directives of each OpenACC loop that reduces something, with those of an inner loop that reduces it too.
fn nested_reductions(case: &Checked) -> Vec<(&Directive, &Directive)> {
    let reduced = |directive: &Directive| -> Vec<Path> {
        let reductions = directive.clauses.iter().filter(|clause| matches!(clause, Clause::Reduction { .. }));
        reductions.flat_map(Clause::items).cloned().collect()
    };
    let mut pairs = Vec::new();
    for stmt in case.program().statements() {
        let Some(outer) = written(stmt, Leaf::AccLoop) else { continue };
        stmt.blocks().flatten().for_each(|body| {
            body.walk(&mut |inner| {
                let shares =
                    |inner: &&Directive| reduced(inner).iter().any(|item| reduced(outer).contains(item));
                pairs.extend(written(inner, Leaf::AccLoop).filter(shares).map(|inner| (outer, inner)));
            });
        });
    }
    pairs
}

fn gangs_and_workers_share_a_reduction_with_an_inner_vector(case: &Checked) -> bool {
    nested_reductions(case).into_iter().any(|(outer, inner)| {
        let levels =
            outer.has_level(Level::Gang) && outer.has_level(Level::Worker) && inner.has_level(Level::Vector);
        levels && outer.clauses.contains(&Clause::Collapse(2))
    })
}

/// Whether a sum goes through an assumed-shape dummy of rank 3, as on the page.
fn sums_a_dummy_over_three_levels(case: &Checked) -> bool {
    let is_assumed = |var: &Variable| matches!(&var.ty, Type::Array { dims, .. } if dims.len() == 3 && dims[0].extent == Extent::Assumed);
    let reads_it = |stmt: &&Stmt| {
        let StmtKind::Accumulate { combiner: Combiner::Add, value, .. } = &stmt.kind else { return false };
        case.program().vars.iter().any(|(id, var)| is_assumed(var) && Part::Expr(value).mentions(*id))
    };
    case.program().statements().iter().any(reads_it)
        && gangs_and_workers_share_a_reduction_with_an_inner_vector(case)
}

/// A large case takes seconds to make, so a seed is first tried at a thousandth of the size, where it
/// mostly gives the same directives.
#[test]
fn a_reduction_over_a_dummy_of_ten_million_elements_shows_lost_inner_loops() {
    let stratum = include_str!("../../../strata/large.toml").replace("version = 1\n", "");
    let small = catalog_with(&[("strata/large.toml", &stratum.replace("10_000_000", "10_000"))]).unwrap();
    let promising = |seed: &u64| {
        let case = generate(&small, &case("large", Dialect::AccF, *seed));
        case.is_ok_and(|case| case.longest_region() >= 9_000 && sums_a_dummy_over_three_levels(&case))
    };
    let script = shell_quote(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/generator/loses_inner_loops.pl"));
    let plant = format!(r#"perl -0777 -pi {script} "${{files[@]}}"; set -- "$@" -ffree-line-length-none"#);
    let fault = Fault { when: &["acc .*worker"], effect: Effect::Compiler(&plant) };
    let Some(lab) = support::program("perl").and_then(|_| Lab::new(&[fault], "")) else { return };
    let posted = first_among(seeds_from(456).filter(promising), "large", Dialect::AccF, |case| {
        case.longest_region() >= 9_900_000
            && sums_a_dummy_over_three_levels(case)
            && lab.cell("large", case).outcome == Outcome::WrongAnswer
    });
    let finding = lab.finding(&lab.decide(&posted));
    let text = finding.reproducer.sources[0].text.to_string();
    assert_eq!(finding.outcome, Outcome::WrongAnswer, "{text}");
    let directives: Vec<_> = text.lines().filter(|line| line.contains("reduction(")).collect();
    let has = |line: &str, words: &[&str]| words.iter().all(|word| line.contains(word));
    assert!(
        matches!(directives[..], [outer, inner]
        if has(outer, &["gang", "worker", "collapse(2)"]) && has(inner, &["vector"])),
        "{text}"
    );
    assert!(finding.reproducer.lines() <= 20, "{text}");
    let controls: Vec<_> = finding.controls.iter().map(|control| &*control.description).collect();
    for cause in ["worker", "vector"] {
        assert!(controls.iter().any(|control| control.contains(cause)), "{controls:?}");
    }
}
