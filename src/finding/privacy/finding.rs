//! A finding without what is private.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::{
    Redactor, commands,
    prefixes::{Prefixes, last_prefix, number_prefixes},
};
use crate::{
    base::process::shell_join,
    finding::{Finding, SetAside},
    ir::SourceKind,
    source,
};

/// What every command shows, stores and packs. Doing it twice changes nothing more.
pub(crate) fn cleaned(mut finding: Finding) -> Finding {
    finding.modernise_title();
    clean(finding).0
}

/// A page of `stored` that a person has changed, without the private parts that offsmith wrote in it.
pub(crate) fn cleaned_page(stored: &Finding, page: &[u8]) -> String {
    let (clean, redactor) = clean(stored.clone());
    let lines = |finding: &Finding| -> HashSet<String> {
        let commands = finding.matrix.iter().flat_map(|row| row.commands.lines()).map(str::to_owned);
        let texts = commands.chain(finding.attachments().map(|file| file.text.to_string()));
        let text = Vec::from_iter(texts).join("\n");
        text.lines().map(str::trim).filter(|line| line.len() > 2).map(str::to_owned).collect()
    };
    let private = &lines(stored) - &lines(&clean);
    let page = page.to_str_lossy();
    let kept =
        page.split_inclusive('\n').filter(|line| private.iter().all(|private| !line.contains(private)));
    redactor.text(&kept.collect::<String>())
}

fn clean(mut finding: Finding) -> (Finding, Redactor) {
    let mut redactor = Redactor::here();
    let mut prefixes = Prefixes { taken: last_prefix(&mut finding), folders: Vec::new() };
    if !finding.origin.is_trimmed && !finding.legality.oracle {
        trim(&mut finding, &mut redactor);
    }
    let translated =
        finding.translation.iter_mut().chain(&mut finding.routines).flat_map(|other| &mut other.matrix);
    let mut rows: Vec<_> = finding.matrix.iter_mut().chain(translated).collect();
    for row in &mut rows {
        redactor.add_toolchain(&mut row.toolchain, &mut row.commands);
        row.commands = commands::cleaned(&row.commands, &row.toolchain, &mut prefixes);
    }
    let for_some = finding.usage.iter_mut().flat_map(|usage| usage.flags_for.values_mut().flatten());
    for flag in finding.flags.iter_mut().chain(for_some) {
        *flag = prefixes.hide(flag, false);
    }
    for node in finding.tracking.cells.iter_mut().filter_map(|cell| cell.node.take()) {
        redactor.add_node(&node);
    }
    prefixes.folders.iter().for_each(|folder| redactor.add_folder(folder));

    let mut texts =
        vec![&mut finding.title, &mut finding.message, &mut finding.signature, &mut finding.origin.case];
    for row in rows {
        redactor.record_with(&mut row.toolchain, &mut prefixes);
        texts.extend([&mut row.message, &mut row.observed]);
    }
    texts.extend(finding.tracking.cells.iter_mut().map(|cell| &mut cell.message));
    texts.extend(finding.origin.also_met.iter_mut().chain(&mut finding.legality.checks));
    texts.extend(finding.reproduction.environments.iter_mut());
    texts.extend(
        finding
            .set_aside
            .iter_mut()
            .map(|(SetAside::Unsupported(why) | SetAside::SuspectOracle(why) | SetAside::Disputed(why))| why),
    );
    texts.into_iter().for_each(|text| *text = redactor.text(text));
    number_prefixes(&mut finding);
    (finding, redactor)
}

/// Without a compiler, takes out the comments and the flags that plainly do nothing. Release 0.1.0
/// left them in the programs that people wrote.
fn trim(finding: &mut Finding, redactor: &mut Redactor) {
    let usual = SourceKind::from(finding.reproducer.dialect.language());
    let controls = finding.controls.iter_mut().map(|control| &mut control.listing);
    let sources =
        [&mut finding.reproducer].into_iter().chain(controls).flat_map(|listing| &mut listing.sources);
    let mut texts = Vec::new();
    for file in sources.chain(&mut finding.includes) {
        let kind = source::kind_of(&file.name, &file.text, &finding.flags).unwrap_or(usual);
        let bare = source::without_comments(&file.text, kind);
        // A compiler's message quotes the line that it is about.
        let kept: HashSet<_> = bare.lines().collect();
        for line in file.text.lines().filter(|line| !kept.contains(line)) {
            let rest = source::without_comments(line, kind);
            redactor.add(line.to_str_lossy().trim(), rest.to_str_lossy().trim());
        }
        texts.push(bare.clone());
        file.text = bare;
    }
    // One macro may expand to another.
    let values = finding.flags.iter().filter_map(|flag| Some(flag.split_once('=')?.1.as_bytes()));
    let texts = || texts.iter().map(|text| text.as_slice()).chain(values.clone());
    let (idle, needed): (Vec<_>, Vec<_>) =
        source::options(&finding.flags).partition(|option| source::is_idle(option, texts()));
    for option in idle {
        for line in finding.matrix.iter_mut().flat_map(|row| &mut row.commands.build) {
            *line = line.replace(&format!(" {} ", shell_join(option)), " ");
        }
        let flag = option.concat();
        redactor.add(&flag, "");
        if let Some(definition) = flag.strip_prefix("-D").filter(|definition| definition.contains('=')) {
            redactor.add(definition, "_");
        }
    }
    finding.flags = needed.concat();
}
