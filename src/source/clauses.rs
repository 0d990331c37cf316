//! Cuts that simplify a directive, for reductions and controls alike.

use super::directive::{WrittenClause, WrittenDirective};
use super::syntax::{Cut, Part, Sort, Syntax};
use crate::ir::{Language, Leaf};

impl Syntax {
    /// Ways to simplify a list clause: an item fewer, a modifier fewer, or a whole instead of a part.
    pub(super) fn plainer_lists(&self, clause: &WrittenClause) -> Vec<Vec<Cut>> {
        let items =
            clause.items.iter().filter(|_| clause.items.len() > 1).filter_map(|item| self.element(item));
        let modifiers = clause.modifiers.windows(2).map(|pair| Cut::delete(pair[0].start..pair[1].start));
        let wholes = clause.items.iter().filter_map(|item| {
            let tokens = self.code_in(item);
            let name = tokens
                .iter()
                .take_while(|token| !token.is(&self.text, b'(') && !token.is(&self.text, b'['))
                .last()?;
            (name.span.end < item.end).then(|| Cut::delete(name.span.end..item.end))
        });
        items.chain(modifiers).chain(wholes).map(|cut| vec![cut]).collect()
    }

    /// Ways to shorten a combined OpenMP directive that leave no work to be done twice.
    pub(super) fn fewer_constructs(&self, item: &Part) -> Vec<Vec<Cut>> {
        let Sort::Directive(open, close) = item.sort else { return Vec::new() };
        let directive = &self.directives[open];
        let leaves: Vec<_> = directive.leaves().collect();
        let keeps = (1..leaves.len()).filter(|kept| match (leaves[kept - 1], leaves[*kept]) {
            _ if leaves.len() != directive.constructs.len() => false,
            (Leaf::Target | Leaf::Distribute | Leaf::For, _) => true,
            _ => false,
        });
        let shorten = |kept: usize| {
            let tail = |directive: &WrittenDirective| {
                Some(directive.constructs.get(kept - 1)?.1..directive.constructs.last()?.1)
            };
            let mut cuts: Vec<_> = [open]
                .into_iter()
                .chain(close)
                .filter_map(|index| tail(&self.directives[index]))
                .map(Cut::delete)
                .collect();
            if kept == 1 && leaves[0] == Leaf::Target {
                let stays = [
                    "map",
                    "defaultmap",
                    "device",
                    "if",
                    "nowait",
                    "depend",
                    "private",
                    "firstprivate",
                    "is_device_ptr",
                    "has_device_addr",
                ];
                cuts.extend(
                    directive
                        .clauses
                        .iter()
                        .filter(|clause| !stays.contains(&&*clause.name))
                        .filter_map(|clause| self.element(&clause.span)),
                );
                if self.language_at(item.span.start) == Language::Fortran && close.is_none() {
                    cuts.push(Cut::replace(item.span.end..item.span.end, "\n!$omp end target"));
                }
            }
            cuts
        };
        keeps.map(shorten).collect()
    }
}
