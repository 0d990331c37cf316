//! What toolchains are known to get wrong or to refuse, and how cases avoid it. It runs no compiler.

mod avoid;
mod experience;
mod fact;
mod kinship;
mod learn;
mod outline;
mod pattern;
mod record;
mod terms;

pub use avoid::{Avoidance, without};
pub use experience::{Experience, Review};
pub(crate) use learn::Experiment;
pub use learn::{Lesson, experiments};
pub use outline::Outline;
pub(crate) use pattern::Pattern;
pub use record::{Hazard, HazardKind};
pub(crate) use terms::{ARRAY, IMPLICIT, classes};
