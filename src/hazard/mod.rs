//! What toolchains are known to get wrong or to refuse, and how cases avoid it. It runs no compiler.

mod avoid;
mod census;
mod experience;
mod fact;
mod kinship;
mod learn;
mod outline;
mod pattern;
mod phrase;
mod record;
mod resemblance;
mod terms;

pub use avoid::{Avoidance, without};
pub use experience::{Experience, Review};
pub(crate) use learn::Experiment;
pub use learn::{Lesson, experiments};
pub use outline::Outline;
pub(crate) use pattern::Pattern;
pub use phrase::Phrase;
pub use record::{Hazard, HazardKind};
pub(crate) use resemblance::{Occurrence, Resemblance};
pub(crate) use terms::{ARRAY, CROSS_READ, HOST_ASSOCIATED, IMPLICIT, classes};
