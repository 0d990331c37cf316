//! Runs the experiments on a witness that give its pattern.

use crate::{
    base::process::{Cancelled, side_by_side},
    grammar::Catalog,
    hazard::{self, Experiment, Lesson},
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

    /// Tries `width` changes at once. `original` is what the witness was reduced from. `None` if the
    /// machine got in the way.
    pub(crate) fn lesson(
        &self,
        witness: &Checked,
        original: Option<&Checked>,
        width: usize,
    ) -> Result<Option<Lesson>, Cancelled> {
        let (mut passing, mut failing) = (Vec::new(), Vec::new());
        for round in hazard::experiments(witness, self.catalog).chunks(width) {
            let endings = side_by_side(round, |tried: &Experiment| self.ending(&tried.program));
            for (tried, ending) in round.iter().zip(endings) {
                match ending? {
                    ending if ending.outcome.passed() => passing.push(tried.clone()),
                    ending if ending == *self.signature => failing.push(tried.clone()),
                    ending
                        if ending.outcome == Outcome::Environment
                            && self.ending(witness)? != *self.signature =>
                    {
                        return Ok(None);
                    }
                    _ => {}
                }
            }
        }
        Ok(Some(Lesson::learn(witness, self.signature.outcome, passing, &failing, original, self.catalog)))
    }
}
