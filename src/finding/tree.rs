//! The stored form of generated programs.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ir::Program;

/// A program's tree, or those of a batch in order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
// An untagged enum would hide what is wrong with a tree that cannot be read.
#[serde(untagged, try_from = "Value")]
pub enum Tree {
    /// A program of its own.
    One(Box<Program>),
    /// Programs that share an executable.
    Batch(Vec<Program>),
}

impl TryFrom<Value> for Tree {
    type Error = serde_json::Error;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        if value.is_array() {
            serde_json::from_value(value).map(Self::Batch)
        } else {
            serde_json::from_value(value).map(Self::One)
        }
    }
}

impl Tree {
    /// Its programs, in order.
    pub fn programs(&self) -> &[Program] {
        match self {
            Self::One(program) => std::slice::from_ref(program),
            Self::Batch(programs) => programs,
        }
    }
}
