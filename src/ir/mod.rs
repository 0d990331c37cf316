//! The typed program tree. It knows nothing of the rest of the crate.

mod dialect;

pub use dialect::{Dialect, Language, Model, Version};
