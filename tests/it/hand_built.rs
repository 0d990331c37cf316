//! Trees that no generator made: their features, and what real compilers make of them.

use std::collections::BTreeSet;

use offsmith::internal::{
    grammar::{self, Catalog},
    ir::{Dialect, Leaf, ListKind, Meaning, Trait},
    oracle::{self, Rule},
    run::Outcome,
};
use strum::IntoEnumIterator;

use crate::{
    oracle_rules::pairs,
    support::{self, notation},
};

/// A record's allocatable component (in C, a pointer member) is mapped and passed to a procedure
/// that finds it present, so that only the outer region's copy-back delivers the result.
fn component_program(dialect: Dialect) -> String {
    let (member, dummy, actual, item) = match dialect {
        Dialect::OmpF | Dialect::AccF => ("alloc", "i32[*]", "s.a", "d"),
        Dialect::OmpC | Dialect::AccC => ("ptr", "ptr i32[:]", "s.a[0:5]", "d[0:5]"),
    };
    let (outer, inner) = match dialect {
        Dialect::OmpF | Dialect::OmpC => ("target_data map_tofrom", "target teams distribute map_to"),
        Dialect::AccF | Dialect::AccC => {
            ("acc_data copyin(s) { !acc_data copy", "acc_parallel acc_loop gang present")
        }
    };
    let close = "}".repeat(outer.matches('{').count());
    format!(
        "type t {{ n i32; a {member} i32[:] }}; let s t
         proc scale(d {dummy}, k i32 value) {{ !{inner}({item}) do i = 0, 4 {{ d[i] = d[i] * k }} }}
         s.n = 3; allocate s.a(5); fill {actual}
         !{outer}({actual}) {{ call scale(&{actual}, s.n) }} {close}
         print {actual}; free s.a"
    )
}

#[test]
fn a_mapped_component_is_passed_to_a_procedure() {
    let (runner, catalog) = (support::runner(), Catalog::builtin());
    for dialect in Dialect::ALL {
        let case = oracle::check(notation::program(dialect, &component_program(dialect))).unwrap();
        assert_eq!((case.expected(), case.device_regions()), ("s.a 45\n", 1));
        for toolchain in ["gcc-12-cpu", "llvm-22-host"].into_iter().filter_map(support::toolchain) {
            if toolchain.supports(dialect) {
                let execution = runner.run_case(&toolchain, &catalog, &case).unwrap();
                // GCC 12 maps no allocatable component in OpenMP, and claims no version that has them.
                let lacks_it = dialect == Dialect::OmpF && toolchain.name.starts_with("gcc");
                let expected = if lacks_it { Outcome::Unsupported } else { Outcome::Correct };
                assert_eq!(execution.outcome, expected, "{dialect} on {}: {execution:?}", toolchain.name);
            }
        }
    }
}

#[test]
fn uses_relate_construct_clause_type_and_storage_on_one_variable() {
    let program = notation::program(Dialect::OmpF, &component_program(Dialect::OmpF));
    let (record, _) = program.vars.iter().find(|(_, variable)| variable.name == "s").unwrap();
    let uses = grammar::uses(&program);
    let find = |meaning| uses.iter().find(|found| found.meaning == meaning).unwrap();
    assert_eq!(find(Meaning::Trait(Trait::AllocatableMember)).var, Some(*record));
    let clause = find(Meaning::List(ListKind::MapTofrom));
    assert_eq!((clause.var, clause.node), (Some(*record), find(Meaning::Construct(Leaf::TargetData)).node));
}

#[test]
fn features_are_exactly_those_that_the_tree_shows() {
    let catalog = Catalog::builtin();
    for (dialect, text, expected) in [
        (
            Dialect::OmpC,
            "let a f32[4, 2]; !target simd hint 'omp.safelen' collapse(2) do j = 1, 0, -1 { do i = 0, j { a[i, j] = f32(i) } }",
            "expr.conversion loop.negative-step omp.collapse omp.combined omp.non-rectangular omp.safelen omp.simd \
             omp.target storage.rank2 type.f32 type.i32",
        ),
        (
            Dialect::OmpF,
            "let g i32[1:4] global enter; let x i32; proc f() seq { atomic update g[1] add= 1 }
             !target { !simd do i = 0, 1 { call f() } }; !target_update update_host(g[1:2:2]); !taskwait depend_in(x)",
            "omp.array-section omp.atomic-update omp.declare-target omp.depend-in omp.enter omp.enter-spelling \
             omp.nested-in-simd omp.simd omp.strided-update omp.target omp.target-update omp.taskwait \
             omp.taskwait-depend omp.update-from storage.global type.i32",
        ),
        (
            Dialect::AccF,
            "let a alloc i32[:]; allocate a(0); free a; allocate a(1:4); !routine acc_enter_data copyin(a) async(1)
             do k = 0, 1 { !acc_data default_present wait(1) { !acc_wait wait(1) } }",
            "acc.async acc.copyin acc.data acc.data-async acc.data-default acc.data-routine acc.default-present \
             acc.wait acc.wait-clause loop.host storage.allocatable storage.lower-bound storage.reallocation \
             storage.zero-size type.i32",
        ),
    ] {
        assert_eq!(catalog.features(&notation::program(dialect, text), &BTreeSet::new()).join(" "), expected);
    }
}

#[test]
fn whatever_a_legal_program_uses_is_a_feature_of_its_dialect() {
    let catalog = Catalog::builtin();
    for pair in Rule::iter().flat_map(pairs) {
        let case = oracle::check(pair.legal).unwrap();
        let in_tree = grammar::uses(case.program()).into_iter().map(|found| found.meaning);
        for meaning in in_tree.chain(case.traits().iter().copied().map(Meaning::Trait)) {
            let known = meaning.needs_name() || catalog.meaning(case.program().dialect, meaning).is_some();
            assert!(known, "{meaning:?} in {}", pair.title);
        }
    }
}
