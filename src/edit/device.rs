//! A program's `init`, `set` and `shutdown`, as another compiler or another machine can run them.

use super::walk;
use crate::ir::{Clause, Directive, Flag, GpuVendor, Leaf, StmtKind};
use crate::oracle::{self, Checked};

/// The program with those directives written as the matching routines, if it has any. It prints the same.
pub fn with_routines(checked: &Checked) -> Option<Checked> {
    let mut program = checked.program().clone();
    if program.device_controls().all(|directive| directive.as_routine) {
        return None;
    }
    walk::each_stmt(&mut program, |stmt| match &mut stmt.kind {
        StmtKind::Construct { directive, .. } if directive.controls_device() => call_routines(directive),
        _ => {}
    });
    // libgomp refuses to shut down a device that nothing has started, and no output depends on when it starts.
    let stops_idle_device =
        checked.device_regions() == 0 && program.device_controls().any(|found| found.has(Leaf::AccShutdown));
    let started = stops_idle_device.then(|| {
        let mut program = program.clone();
        let directive = Directive { as_routine: true, ..Directive::new([Leaf::AccInit], []) };
        let init = program.stmt(StmtKind::Construct { directive, body: Vec::new() });
        program.body.insert(0, init);
        program
    });
    let legal = started.into_iter().chain([program]).find_map(|program| oracle::check(program).ok());
    legal.filter(|legal| legal.expected() == checked.expected())
}

/// A type or number can only be that of the device in use, on which the routines act in any case.
fn call_routines(directive: &mut Directive) {
    directive.as_routine = true;
    if !directive.has(Leaf::AccSet) {
        directive
            .clauses
            .retain(|clause| !matches!(clause, Clause::DeviceType(_) | Clause::Flag(Flag::CurrentDevice)));
    }
    rename(directive, &Clause::default_device_type());
}

/// The program for a machine with GPUs of `vendor`, if it names another's.
pub(crate) fn naming(checked: &Checked, vendor: GpuVendor) -> Option<Checked> {
    checked.program().named_vendors().find(|named| *named != vendor)?;
    let mut program = checked.program().clone();
    walk::each_stmt(&mut program, |stmt| {
        if let StmtKind::Construct { directive, .. } = &mut stmt.kind {
            rename(directive, &vendor.into());
        }
    });
    oracle::check(program).ok()
}

fn rename(directive: &mut Directive, to: &Clause) {
    let named = directive.clauses.iter_mut().filter(|clause| clause.vendor().is_some());
    named.for_each(|clause| clause.clone_from(to));
}
