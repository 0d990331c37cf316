//! A program whose latest changes can be taken back, at a cost that does not depend on its size.

use std::ops::Deref;

use crate::ir::{ProcId, Procedure, Program, Record, RecordId, SizeId, Stmt, StmtKind, VarId, Variable};

/// A program that changes only through these methods.
pub(crate) struct GrowingProgram {
    program: Program,
    undo: Vec<Undo>,
}

/// A declaration as it was before a change; none if it is new.
enum Undo {
    Size(SizeId),
    Var(VarId, Option<Variable>),
    Record(RecordId, Option<Record>),
    Procedure(ProcId, Option<Procedure>),
}

/// A moment to go back to.
#[derive(Clone, Copy)]
pub(crate) struct UndoMark {
    changes: usize,
    next_node: u32,
}

impl GrowingProgram {
    pub(crate) fn new(program: Program) -> Self {
        Self { program, undo: Vec::new() }
    }

    pub(crate) fn finish(self) -> Program {
        self.program
    }

    pub(crate) fn mark(&self) -> UndoMark {
        UndoMark { changes: self.undo.len(), next_node: self.program.next_node }
    }

    pub(crate) fn go_back(&mut self, mark: UndoMark) {
        fn restore<K: Ord, V>(table: &mut std::collections::BTreeMap<K, V>, id: K, old: Option<V>) {
            table.remove(&id);
            table.extend(old.map(|old| (id, old)));
        }
        self.program.next_node = mark.next_node;
        for undo in self.undo.drain(mark.changes..).rev() {
            match undo {
                Undo::Size(id) => restore(&mut self.program.sizes, id, None),
                Undo::Var(id, old) => restore(&mut self.program.vars, id, old),
                Undo::Record(id, old) => restore(&mut self.program.records, id, old),
                Undo::Procedure(id, old) => restore(&mut self.program.procedures, id, old),
            }
        }
    }

    pub(crate) fn stmt(&mut self, kind: StmtKind) -> Stmt {
        self.program.stmt(kind)
    }

    pub(crate) fn add_size(&mut self, value: i64) -> SizeId {
        let id = self.program.add_size(value);
        self.undo.push(Undo::Size(id));
        id
    }

    pub(crate) fn add_var(&mut self, variable: Variable) -> VarId {
        let id = self.program.add_var(variable);
        self.undo.push(Undo::Var(id, None));
        id
    }

    pub(crate) fn add_record(&mut self, record: Record) -> RecordId {
        let id = self.program.add_record(record);
        self.undo.push(Undo::Record(id, None));
        id
    }

    pub(crate) fn add_procedure(&mut self, procedure: Procedure) -> ProcId {
        let id = self.program.add_procedure(procedure);
        self.undo.push(Undo::Procedure(id, None));
        id
    }

    pub(crate) fn variable_mut(&mut self, id: VarId) -> &mut Variable {
        self.undo.push(Undo::Var(id, self.program.vars.get(&id).cloned()));
        self.program.vars.get_mut(&id).expect("the generator removes no variables")
    }

    pub(crate) fn record_mut(&mut self, id: RecordId) -> &mut Record {
        self.undo.push(Undo::Record(id, self.program.records.get(&id).cloned()));
        self.program.records.get_mut(&id).expect("the generator removes no records")
    }

    pub(crate) fn procedure_mut(&mut self, id: ProcId) -> &mut Procedure {
        self.undo.push(Undo::Procedure(id, self.program.procedures.get(&id).cloned()));
        self.program.procedures.get_mut(&id).expect("the generator removes no procedures")
    }
}

impl Deref for GrowingProgram {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.program
    }
}
