//! One thing that is true at a place in a program.

use std::{fmt, str::FromStr};

use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::terms::{Weight, classes};
use crate::grammar::Catalog;

/// Where a term is, seen from a place: a statement, and one of its variables.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Relation {
    /// On the statement.
    Here,
    /// On the variable: in its declaration, or in any statement.
    Data,
    /// On the statement or one that encloses it.
    Around,
    /// On the statement or one that it encloses.
    Inside,
    /// On a statement that encloses it, and so not on the statement itself.
    Outside,
    Anywhere,
}

/// A term in a relation to the place, written as `around omp.simd`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub(super) struct Fact {
    pub(super) relation: Relation,
    pub(super) term: String,
}

impl Fact {
    /// That of its term. `around` takes in combined directives too, so `outside` is only for what nothing else tells apart.
    pub(super) fn weight(&self, catalog: &Catalog) -> Weight {
        if self.relation == Relation::Outside { Weight::Role } else { Weight::of(&self.term, catalog) }
    }

    /// Itself, and the weaker facts that hold wherever it does.
    pub(super) fn implied(&self, catalog: &Catalog) -> Vec<Self> {
        let relations: &[Relation] = match self.relation {
            Relation::Here => &[Relation::Here, Relation::Around, Relation::Inside, Relation::Anywhere],
            Relation::Outside => &[Relation::Outside, Relation::Around, Relation::Anywhere],
            Relation::Anywhere => &[Relation::Anywhere],
            other => &[other, Relation::Anywhere],
        };
        let mut terms = vec![self.term.clone()];
        terms.extend(catalog.feature(&self.term).into_iter().flat_map(classes));
        let related = |&relation| terms.iter().map(move |term| Self { relation, term: term.clone() });
        relations.iter().flat_map(related).collect()
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.relation, self.term)
    }
}

impl FromStr for Fact {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once(' ').and_then(|(relation, term)| Some((relation.parse().ok()?, term)));
        let (relation, term) =
            parts.ok_or_else(|| format!("`{text}` is not a fact such as `here omp.simd`"))?;
        Ok(Self { relation, term: term.to_owned() })
    }
}
