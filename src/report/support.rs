//! Support tables for the terminal.

use std::fmt::Write;

use crate::{
    grammar::Feature,
    ir::Dialect,
    probe::{Probed, SupportTable},
};

fn works(probed: &Probed) -> bool {
    probed.outcome.passed()
}

/// For each dialect and toolchain: how many of `features` work, and a line for each that does not.
pub(crate) fn support_text(tables: &[SupportTable], features: &[(Dialect, Vec<&Feature>)]) -> String {
    let mut text = String::new();
    for (dialect, features) in features {
        let width = features.iter().map(|feature| feature.name.len()).max().unwrap_or(0);
        for table in tables {
            let Some(known) = table.features.get(dialect) else { continue };
            let probed: Vec<_> =
                features.iter().filter_map(|f| Some((&f.name, known.get(&f.name)?))).collect();
            let working = probed.iter().filter(|(_, probed)| works(probed)).count();
            let _ =
                writeln!(text, "{} {dialect}: {working} of {} features work", table.toolchain, probed.len());
            for (name, probed) in probed.into_iter().filter(|(_, probed)| !works(probed)) {
                let _ = match &probed.blocked_by {
                    Some(other) => writeln!(text, "  {name:width$}  unknown: its probe needs {other}"),
                    None => writeln!(text, "  {name:width$}  {}: {}", probed.outcome, probed.message),
                };
            }
        }
        let has_probe = |name: &str| {
            tables.iter().any(|t| t.features.get(dialect).is_some_and(|known| known.contains_key(name)))
        };
        let unprobed: Vec<&str> =
            features.iter().map(|f| f.name.as_str()).filter(|name| !has_probe(name)).collect();
        if !unprobed.is_empty() {
            let _ = writeln!(text, "No {dialect} case was found for: {}", unprobed.join(", "));
        }
        text.push('\n');
    }
    text
}
