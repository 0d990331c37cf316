//! Takes a site's own values out of what release 0.1.0 stored.

use std::collections::BTreeMap;

use super::{Preset, Secrets, ToolchainRecord, preset::COMMON, site_setup::SiteSetup};
use crate::base::process::shell_quote;

/// Takes the site's values out of a record and its commands as release 0.1.0 stored them, and gives
/// them, for masking in the messages beside it. A later record has none, and stays as it is.
pub fn withhold_secrets(
    record: &mut ToolchainRecord,
    setup: &mut Vec<String>,
    build: &mut [String],
    run: &mut [String],
) -> Secrets {
    let mut secrets = Secrets::default();
    if record.withheld.is_some() {
        return secrets;
    }
    let common = Preset::built_in(COMMON);
    let is_listed = |name: &str| common.as_ref().is_ok_and(|common| common.lists(name));
    let mut variables = BTreeMap::new();

    // The site's lines came before the one for the stack; after it, only the settings and the CPU device's.
    let stack = setup.iter().rposition(|line| line.starts_with("ulimit -s ")).unwrap_or(setup.len());
    let (installation, own): (Vec<_>, Vec<_>) =
        setup.drain(..stack).partition(|line| is_installation(line, record));
    for word in own.iter().filter_map(|line| shlex::split(line)).flatten() {
        let assignment = word.trim_end_matches(';').split_once('=');
        let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        variables
            .extend(assignment.filter(|(name, _)| is_name(name)).map(|(n, v)| (n.to_owned(), v.to_owned())));
    }
    variables.append(&mut record.environment);
    let (listed, withheld): (BTreeMap<_, _>, _) =
        variables.into_iter().partition(|(name, _)| is_listed(name));
    withheld.iter().for_each(|(name, value)| secrets.insert(name, value));
    (record.environment, record.withheld) = (listed, Some(withheld.into_keys().collect()));

    let Some(first) = build.first() else {
        setup.clear();
        return secrets;
    };
    let start = |compiler: &str| format!(" {first}").rfind(&format!(" {} ", shell_quote(compiler)));
    let length = record.compilers.values().filter_map(|compiler| start(&compiler.command)).max().unwrap_or(0);
    let inside = first[..length].to_owned();
    let program = |words: &str| shlex::split(words)?.into_iter().find(|word| !word.contains('='));
    let launcher = run.first().and_then(|line| program(&line[..line.rfind(&format!("{inside}./"))?]));
    let prefix = program(&inside);
    let around = SiteSetup {
        record,
        has_setup: !own.is_empty(),
        installation,
        prefix: prefix.as_deref(),
        launcher: launcher.as_deref(),
    };
    let moved = |line: &String| around.inside(line.strip_prefix(&inside).unwrap_or(line));
    let device = setup.iter().skip(1).filter(|line| !line.starts_with("export ")).map(moved).collect();
    *setup = [around.setup(), device].concat();
    build.iter_mut().for_each(|line| *line = moved(line));
    run.iter_mut().for_each(|line| *line = around.launched(line.rsplit(' ').next().unwrap_or_default()));
    secrets
}

/// Whether offsmith itself made a line, from `modules`, `unload` or `root`.
fn is_installation(line: &str, record: &ToolchainRecord) -> bool {
    let extends = |path| {
        line.starts_with(&format!("export {path}=")) && line.ends_with(&format!("\"${{{path}:+:${path}}}\""))
    };
    let words = shlex::split(line).unwrap_or_default();
    let is_module = match &words[..] {
        [module, verb, names @ ..] if module == "module" => {
            (verb == "load" && names == record.modules) || (verb == "unload" && names.len() == 1)
        }
        _ => line.starts_with("command -v module >/dev/null"),
    };
    (is_module && !record.modules.is_empty()) || extends("PATH") || extends("LD_LIBRARY_PATH")
}
