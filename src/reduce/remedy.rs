//! A change that shows a written program's failure to be a compiler's, where no other toolchain can.

use crate::source::{Cause, Changed, Sources};

/// At how many places a change is made at most.
const PLACES: usize = 8;

/// A kind of change, and what tells where it belongs.
#[derive(Clone)]
pub(super) struct Remedy {
    /// As in a control.
    kind: String,
    cause: Cause,
}

impl Remedy {
    /// The changes of `sources` that are worth a try, those that leave its data clauses alone first.
    pub(super) fn candidates(sources: &Sources) -> Vec<Self> {
        let declared = sources.changes(|_, cause| matches!(cause, Cause::Declared { .. }));
        let remedy = |Changed { kind, cause, .. }| Some(Self { kind, cause: cause? });
        declared.take(1).filter_map(remedy).collect()
    }

    pub(super) fn moves_data(&self) -> bool {
        self.cause.moves_data()
    }

    /// `sources` with the change at every place that it is for, and then at each alone.
    pub(super) fn applied(&self, sources: &Sources) -> Vec<Sources> {
        let steps = |sources: &Sources| -> Vec<Sources> {
            let changes = sources.changes(|kind, cause| kind == self.kind && *cause == self.cause);
            changes.map(|changed| changed.sources).take(PLACES).collect()
        };
        let mut singly = steps(sources);
        if singly.len() > 1 {
            let all = std::iter::successors(singly.first().cloned(), |last| steps(last).into_iter().next());
            singly.splice(..0, all.take(PLACES).last());
        }
        singly
    }

    pub(super) fn sentence(&self) -> String {
        "It is correct once the `enter data` that its `declare` directive implies is spelt out.".to_owned()
    }
}
