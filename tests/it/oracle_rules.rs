//! Every rule of the oracle refuses illegal programs, and accepts their nearest legal twins.
//!
//! `tests/rules/RULE.txt` holds the pairs. Each starts with `@ DIALECTS: what it shows`, goes on in
//! the [notation](crate::support::notation) with `<<illegal|legal>>` where the two differ, and ends
//! with the legal twin's output after `= `. Section numbers are OpenMP 5.2's and OpenACC 3.3's.

use std::{fs, sync::LazyLock};

use offsmith::internal::{
    ir::{Dialect, Program},
    oracle::{self, Rule},
};
use regex::Regex;
use strum::IntoEnumIterator;

use crate::support::notation;

/// An illegal program and its legal twin.
pub struct Pair {
    pub title: String,
    illegal: Program,
    pub legal: Program,
    output: String,
}

pub fn pairs(rule: Rule) -> Vec<Pair> {
    static CHOICE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<<(.*?)\|(.*?)>>").unwrap());
    let file = fs::read_to_string(format!("{}/tests/rules/{rule}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut pairs = Vec::new();
    for entry in file.split("@ ").skip(1) {
        let (heading, rest) = entry.split_once('\n').unwrap();
        let ((group, title), (text, output)) =
            (heading.split_once(": ").unwrap(), rest.split_once("\n= ").unwrap());
        let in_group = |dialect: &Dialect| {
            group == "all"
                || dialect.to_string().starts_with(group)
                || dialect.language().to_string().eq_ignore_ascii_case(group)
        };
        assert!(Dialect::ALL.iter().any(in_group), "no dialect is `{group}`");
        pairs.extend(Dialect::ALL.into_iter().filter(in_group).map(|dialect| Pair {
            title: format!("{rule}, {dialect}: {title}"),
            illegal: notation::program(dialect, &CHOICE.replace_all(text, "$1")),
            legal: notation::program(dialect, &CHOICE.replace_all(text, "$2")),
            output: format!("{}\n", output.trim()),
        }));
    }
    pairs
}

fn check_pairs(rule: Rule) {
    let verdict =
        |program| oracle::check(program).map(|legal| legal.expected().to_owned()).map_err(|r| r.rule);
    let pairs = pairs(rule);
    assert!(!pairs.is_empty());
    let mut wrong = Vec::new();
    for Pair { title, illegal, legal, output } in pairs {
        let verdicts = (verdict(illegal), verdict(legal));
        if verdicts != (Err(rule), Ok(output)) {
            wrong.push(format!("{title}: (illegal, legal) gave {verdicts:?}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

macro_rules! rules {
    ($($test:ident: $rule:ident,)*) => {
        $(#[test] fn $test() { check_pairs(Rule::$rule) })*

        #[test]
        fn every_rule_has_its_test() {
            let untested = Rule::iter().filter(|rule| ![$(Rule::$rule),*].contains(rule));
            assert_eq!(untested.collect::<Vec<_>>(), []);
        }
    };
}

rules! {
    malformed: Malformed,
    dialect: Dialect,
    declaration: Declaration,
    clause_placement: ClausePlacement,
    clause_conflict: ClauseConflict,
    clause_item: ClauseItem,
    nesting: Nesting,
    loop_form: LoopForm,
    shared_counter: SharedCounter,
    unlisted_variable: UnlistedVariable,
    unlisted_member: UnlistedMember,
    reduction_span: ReductionSpan,
    host_only: HostOnly,
    device_procedure: DeviceProcedure,
    read_only: ReadOnly,
    atomic_form: AtomicForm,
    form: Form,
    undefined_read: UndefinedRead,
    stale_read: StaleRead,
    bounds: Bounds,
    overflow: Overflow,
    arithmetic: Arithmetic,
    shape: Shape,
    race: Race,
    redundant_write: RedundantWrite,
    schedule_dependent: ScheduleDependent,
    partial_reduction: PartialReduction,
    original: Original,
    linear: Linear,
    unmapped: Unmapped,
    not_present: NotPresent,
    partly_present: PartlyPresent,
    not_contiguous: NotContiguous,
    overlap: Overlap,
    attachment: Attachment,
    still_mapped: StillMapped,
    allocation: Allocation,
    aliasing: Aliasing,
    unordered: Unordered,
    dependence: Dependence,
    device_state: DeviceState,
    too_large: TooLarge,
}
