//! Runs the experiments on a witness that give its pattern.

use crate::{
    base::process::Cancelled,
    grammar::Catalog,
    hazard::{self, Lesson},
    oracle::Checked,
    run::{Outcome, Rig, Sample, Signature},
};

/// The way in which a witness fails, and the means to see whether a like program does.
pub(crate) struct Study<'a> {
    /// Where it fails.
    pub rig: Rig<'a>,
    /// The features that patterns name.
    pub catalog: &'a Catalog,
    /// How it fails.
    pub signature: &'a Signature,
    /// How many runs it takes to see that.
    pub runs: u32,
}

impl Study<'_> {
    /// How a program ends.
    pub(crate) fn ending(&self, program: &Checked) -> Result<Signature, Cancelled> {
        let result = self.rig.verdict(&Sample::generated(self.catalog, program), self.runs)?;
        Ok(Signature::unexcused(result.outcome, &result.message))
    }

    /// `None` if the machine got in the way.
    pub(crate) fn lesson(&self, witness: &Checked) -> Result<Option<Lesson>, Cancelled> {
        let (mut passing, mut failing) = (Vec::new(), Vec::new());
        for tried in hazard::experiments(witness, self.catalog) {
            match self.ending(&tried.program)? {
                ending if ending.outcome.passed() => passing.push(tried),
                ending if ending == *self.signature => failing.push(tried),
                ending
                    if ending.outcome == Outcome::Environment && self.ending(witness)? != *self.signature =>
                {
                    return Ok(None);
                }
                _ => {}
            }
        }
        Ok(Some(Lesson::learn(witness, self.signature.outcome, passing, &failing, None, self.catalog)))
    }
}
