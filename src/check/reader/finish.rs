//! Reads a whole file, and leaves in its tree what its statements use.

use std::collections::{BTreeSet, HashMap};

use super::{
    implications::{Implications, cross_read, host_associated, implications},
    state::{ReadingAids, TextReader, UNKNOWN},
};
use crate::{
    check::text::{Location, Stretch},
    grammar::Catalog,
    hazard::{CROSS_READ, HOST_ASSOCIATED, Outline},
    ir::{Meaning, NodeId, Program, RecordId, StmtKind, Trait, Type, VarId, Version},
    source::Word,
};

/// Records with more members than this, at all depths, lose those in their inner records.
const MAX_MEMBERS: usize = 500;

/// A written program as patterns see it.
pub(in crate::check) struct Transcription {
    pub outline: Outline,
    /// Where each statement is, and whether it is a directive.
    pub statements: HashMap<NodeId, (Location, bool)>,
    pub variables: HashMap<VarId, (Location, String)>,
    /// The Fortran modules that were not found.
    pub absent: Vec<String>,
}

/// Fails at the place where the text stops making sense.
pub(in crate::check) fn transcribe(
    words: Stretch<'_>,
    with: &ReadingAids<'_>,
    catalog: &Catalog,
) -> Result<Transcription, (Location, String)> {
    let mut reader = TextReader::new(with);
    // Until a directive has a later spelling.
    reader.program.version = Version::new(4, 5).min(reader.program.version);
    if reader.is_fortran() {
        reader.fortran_file(words);
    } else if let Some(bracket) = unpaired(words) {
        reader.fail(bracket, format!("this `{}` has no partner", bracket.text));
    } else {
        reader.find_subscripts(words);
        reader.c_file(words);
    }
    let TextReader {
        mut program,
        mut shown,
        statements_at,
        variables_at,
        failure,
        device_levels,
        modules,
        ..
    } = reader;
    failure.map_or(Ok(()), Err)?;
    for (id, level) in device_levels {
        program.procedures.entry(id).and_modify(|procedure| procedure.device = Some(level));
    }
    keep_what_is_used(&mut program);
    let Implications { shown: implied, remapped } = implications(&program);
    shown.extend(implied);
    // A procedure has places only once it is called, and callers mostly follow what they call.
    for procedure in program.procedures.keys().rev().copied().collect::<Vec<_>>() {
        let call = program.stmt(StmtKind::Call { procedure, arguments: Vec::new(), result: None });
        program.body.push(call);
    }
    let statements = program.statements().into_iter().filter_map(|stmt| {
        let is_directive = matches!(stmt.kind, StmtKind::Construct { .. } | StmtKind::Atomic { .. });
        Some((stmt.id, (*statements_at.get(&stmt.id)?, is_directive)))
    });
    let mut outline = Outline::new(&program, &shown, catalog);
    for (role, vars) in [(HOST_ASSOCIATED, host_associated(&program)), (CROSS_READ, cross_read(&program))] {
        outline.add(role, vars.into_iter().map(|var| (None, var)));
    }
    if let Some(remap) = catalog.meaning(program.dialect, Meaning::Trait(Trait::Remap)) {
        outline.add(&remap.name, remapped);
    }
    Ok(Transcription {
        outline,
        statements: statements.collect(),
        variables: program
            .vars
            .iter()
            .map(|(id, variable)| (*id, (variables_at[id], variable.name.clone())))
            .collect(),
        absent: modules
            .into_iter()
            .filter(|(_, names)| names.is_none())
            .map(|(name, _)| name.to_string())
            .collect(),
    })
}

fn unpaired(words: Stretch<'_>) -> Option<&Word> {
    let mut open = Vec::new();
    for word in words {
        match &*word.text {
            "(" | "[" | "{" => open.push(word),
            close @ (")" | "]" | "}") => match open.pop() {
                Some(partner)
                    if ["()", "[]", "{}"]
                        .iter()
                        .any(|pair| pair[..1] == *partner.text && pair[1..] == *close) => {}
                partner => return partner.or(Some(word)),
            },
            _ => {}
        }
    }
    open.pop()
}

fn record_of(ty: &Type) -> Option<RecordId> {
    if let Type::Record(id) = ty.base() { Some(*id) } else { None }
}

/// Headers and modules declare much that a file has nothing to do with.
fn keep_what_is_used(program: &mut Program) {
    let mappers = program.records.values().filter_map(|record| Some(record.mapper.as_ref()?.var));
    let mut used: BTreeSet<VarId> = mappers.collect();
    let bodies = program.procedures.values().flat_map(|procedure| &procedure.body);
    bodies.chain(&program.body).for_each(|stmt| stmt.walk_parts(&mut |part| used.extend(part.var())));
    program.vars.retain(|id, variable| used.contains(id) || variable.declared.is_some());

    let mut members: HashMap<RecordId, usize> = HashMap::new();
    for (id, record) in &mut program.records {
        let mut count = 0;
        for field in &mut record.fields {
            let inner = record_of(&field.ty).and_then(|inner| members.get(&inner)).copied().unwrap_or(0);
            if inner > 0 && count + inner > MAX_MEMBERS {
                field.ty = Type::Scalar(UNKNOWN);
            } else {
                count += inner + 1;
            }
        }
        members.insert(*id, count);
    }
    let mut pending: Vec<_> = program.vars.values().filter_map(|variable| record_of(&variable.ty)).collect();
    let mut needed = BTreeSet::new();
    while let Some(id) = pending.pop() {
        if needed.insert(id) {
            pending.extend(program.records[&id].fields.iter().filter_map(|field| record_of(&field.ty)));
        }
    }
    program.records.retain(|id, _| needed.contains(id));
}
