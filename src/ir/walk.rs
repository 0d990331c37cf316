//! Traversals of the tree, and questions that the roles of its slots answer.

use super::{Directive, Part, PartMut, Path, Program, Slot, SlotRole, Stmt, StmtKind, VarId};

impl<'p> Part<'p> {
    /// Calls `visit` on this part and then on every part below it.
    pub fn walk(self, visit: &mut impl FnMut(Part<'p>)) {
        visit(self);
        self.slots(|child, _| child.walk(visit));
    }

    /// The variable that this part itself names.
    pub fn var(self) -> Option<VarId> {
        match self {
            Self::Path(path) => Some(path.var),
            Self::Var(var) => Some(*var),
            Self::Expr(_) => None,
        }
    }

    /// The path that it is.
    pub fn path(self) -> Option<&'p Path> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }

    /// Whether `var` is named in or below it.
    pub fn mentions(self, var: VarId) -> bool {
        let mut found = false;
        self.walk(&mut |part| found |= part.var() == Some(var));
        found
    }
}

impl PartMut<'_> {
    /// The same part, for a shorter time.
    pub fn reborrow(&mut self) -> PartMut<'_> {
        match self {
            Self::Expr(expr) => PartMut::Expr(expr),
            Self::Path(path) => PartMut::Path(path),
            Self::Var(var) => PartMut::Var(var),
        }
    }

    /// Calls `visit` on every part below this one and then on it, so that a visitor never meets its
    /// own replacements.
    pub fn walk(mut self, visit: &mut impl FnMut(PartMut<'_>)) {
        self.reborrow().slots(|child, _| child.walk(visit));
        visit(self);
    }
}

impl Stmt {
    /// Its directive, if it is a construct.
    pub fn directive(&self) -> Option<&Directive> {
        if let StmtKind::Construct { directive, .. } = &self.kind { Some(directive) } else { None }
    }

    /// Its own parts that have one of `roles`.
    pub fn parts_in(&self, roles: &[SlotRole]) -> impl Iterator<Item = Part<'_>> + use<'_> {
        let mut parts = Vec::new();
        self.slots(|slot| {
            if let Slot::Part(part, role) = slot
                && roles.contains(&role)
            {
                parts.push(part);
            }
        });
        parts.into_iter()
    }

    /// The paths whose values or targets it sets itself.
    pub fn written(&self) -> impl Iterator<Item = &Path> {
        self.parts_in(&[SlotRole::Written, SlotRole::Repointed]).filter_map(Part::path)
    }

    /// The pointers and allocatables that it allocates, frees or points elsewhere.
    pub fn repointed(&self) -> impl Iterator<Item = &Path> {
        self.parts_in(&[SlotRole::Repointed]).filter_map(Part::path)
    }

    /// The variables that it declares for its body.
    pub fn bound(&self) -> impl Iterator<Item = VarId> {
        self.parts_in(&[SlotRole::Bound]).filter_map(Part::var)
    }

    /// The variables that its clauses list.
    pub fn listed(&self) -> impl Iterator<Item = VarId> {
        self.parts_in(&[SlotRole::Listed]).filter_map(Part::var)
    }

    /// Calls `visit` on it and then on every statement inside it.
    pub fn walk<'p>(&'p self, visit: &mut impl FnMut(&'p Stmt)) {
        visit(self);
        self.slots(|slot| {
            if let Slot::Block(block) = slot {
                block.iter().for_each(|inner| inner.walk(visit));
            }
        });
    }

    /// Calls `visit` on every part in it and in the statements inside it, at every depth.
    pub fn walk_parts<'p>(&'p self, visit: &mut impl FnMut(Part<'p>)) {
        self.slots(|slot| match slot {
            Slot::Part(part, _) => part.walk(visit),
            Slot::Block(block) => block.iter().for_each(|inner| inner.walk_parts(visit)),
        });
    }
}

impl Program {
    /// Every statement at every depth: the body's, then the procedures'.
    pub fn statements(&self) -> Vec<&Stmt> {
        let mut all = Vec::new();
        let bodies = self.procedures.values().flat_map(|procedure| &procedure.body);
        self.body.iter().chain(bodies).for_each(|stmt| stmt.walk(&mut |inner| all.push(inner)));
        all
    }
}
