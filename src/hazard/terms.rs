//! The words of patterns: the names of features, of classes of features, and of roles of variables.

use crate::{
    grammar::{Catalog, Feature},
    ir::{Combiner, Flag, Leaf, Level, ListKind, Meaning, Trait},
};

/// A variable that is an array.
pub(crate) const ARRAY: &str = "is.array";
/// One that is not.
pub(super) const SCALAR: &str = "is.scalar";
/// A dummy argument.
pub(super) const DUMMY: &str = "is.dummy";
/// A variable that is neither a pointer nor allocatable.
pub(super) const FIXED: &str = "is.fixed";
/// A variable that a clause lists as a whole.
pub(super) const WHOLE: &str = "is.whole-item";
/// One that a compute region uses and does not list.
pub(crate) const IMPLICIT: &str = "is.implicit";
/// One that a statement other than a directive names.
pub(super) const USED: &str = "is.used";
/// One that a statement stores to.
pub(super) const WRITTEN: &str = "is.written";

/// Before the name of a class.
pub(super) const CLASS: &str = "any.";

/// A main program's variable that one of its procedures names too. Only written programs are searched for it.
pub(crate) const HOST_ASSOCIATED: &str = "is.host-associated";
/// One of which an atomic construct stores to one part and reads another. Likewise.
pub(crate) const CROSS_READ: &str = "is.cross-read";
/// The roles that a minimal program has only if it needs them.
pub(super) const PECULIAR: [&str; 2] = [HOST_ASSOCIATED, CROSS_READ];
/// The terms that say what kind of data a variable is.
pub(super) const KINDS: [&str; 5] = [ARRAY, SCALAR, FIXED, "any.reference", "record"];

/// The classes of which nearly every program has a member.
pub(super) const COMMON_CLASSES: [&str; 2] = ["any.compute-construct", "any.data-clause"];
/// The class of `init` and `set`, which both choose a device.
pub(super) const DEVICE_SETUP: &str = "any.device-setup";
/// A pattern of only these would take every loop out of every case.
pub(super) const SCENERY: [&str; 2] = ["any.loop-construct", "any.team"];

/// The classes that a feature belongs to. A bug that shows with `reduction(+)` seldom needs the `+`.
pub(crate) fn classes(feature: &Feature) -> Vec<String> {
    class_names(feature).map(|name| format!("{CLASS}{name}")).collect()
}

/// The same without their prefix.
pub(super) fn class_names(feature: &Feature) -> impl Iterator<Item = &str> {
    use ListKind::*;
    use Meaning::{Construct, List, Trait as Is, Type};
    // The forms of one hint share the start of their names, as `schedule` and `schedule-chunk` do.
    let of_hint = (feature.meaning == Meaning::Hint).then(|| feature.name.split('-').next()).flatten();
    let names: &[&str] = match feature.meaning {
        Construct(leaf) if leaf.takes_loop() => &["loop-construct"],
        Construct(leaf) if leaf.offloads() => &["compute-construct"],
        Construct(Leaf::Teams | Leaf::Parallel) => &["team"],
        Construct(Leaf::AccInit | Leaf::AccSet) => &["device-setup"],
        List(kind) if kind.is_map() => &["data-clause"],
        List(Copy | Copyin | Copyout | Create | Present | NoCreate | Delete) => &["data-clause"],
        List(Private) | Is(Trait::TargetPrivate) => &["private", "privatisation"],
        List(Firstprivate) | Is(Trait::TargetFirstprivate) => &["firstprivate", "privatisation"],
        List(Lastprivate) => &["privatisation"],
        List(UpdateDevice | UpdateHost) => &["update"],
        List(kind) if kind.is_depend() => &["depend"],
        List(UseDevicePtr | UseDeviceAddr | UseDevice) => &["use-device"],
        Meaning::Flag(Flag::BindTeams | Flag::BindParallel | Flag::BindThread) => &["bind"],
        Meaning::Level(Level::Gang | Level::Worker | Level::Vector) => &["level"],
        Meaning::Routine(_) => &["routine"],
        Meaning::Defaultmap(_) => &["defaultmap"],
        Meaning::Reduction(_) | Is(Trait::DeclaredReduction) => &["reduction"],
        Type(scalar) if scalar.is_complex() => &["complex"],
        Type(scalar) if scalar.is_real() => &["real"],
        Is(Trait::Allocatable | Trait::Pointer) => &["reference"],
        Is(Trait::AllocatableMember | Trait::PointerMember) => &["reference-member"],
        Is(Trait::PointerToPointers | Trait::ArrayOfPointers) => &["nested-pointers"],
        Is(Trait::Rank2 | Trait::Rank3) => &["higher-rank"],
        Is(Trait::Global | Trait::CommonBlock) => &["static"],
        Is(Trait::Async | Trait::AsyncDefault) => &["async"],
        Is(Trait::StridedLoop | Trait::NegativeStep) => &["other-step"],
        Is(shown) if (Trait::AtomicRead..=Trait::AtomicCompare).contains(&shown) => &["atomic"],
        _ => &[],
    };
    names.iter().copied().chain(of_hint)
}

/// How likely a term is to name a cause, among those that one change takes away together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    Class,
    /// A feature that a program has only by choice.
    Telling,
    /// One that every program needs some of, or that follows from others.
    Plain,
    Role,
}

impl Weight {
    pub(super) fn of(term: &str, catalog: &Catalog) -> Self {
        let is_by_the_way = |feature: &Feature| match feature.meaning {
            Meaning::Unary(_) | Meaning::Binary(_) => true,
            // A reduction ends with these whatever it starts from.
            Meaning::Reduction(Combiner::Add) | Meaning::Trait(Trait::ScalarReference) => true,
            Meaning::Trait(shown) => {
                matches!(shown, Trait::MainProgram | Trait::Combined | Trait::RegionInProcedure)
                    || is_dynamic(feature)
            }
            _ => false,
        };
        match catalog.feature(term) {
            Some(feature) if feature.essential || is_by_the_way(feature) => Self::Plain,
            Some(_) => Self::Telling,
            None if COMMON_CLASSES.contains(&term) => Self::Plain,
            None if term.starts_with(CLASS) => Self::Class,
            None => Self::Role,
        }
    }
}

/// Whether the oracle alone can tell where a program has it.
pub(super) fn is_dynamic(feature: &Feature) -> bool {
    matches!(feature.meaning, Meaning::Trait(shown) if shown >= Trait::SeparateMemory || shown == Trait::StridedUpdate)
}
