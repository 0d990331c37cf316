//! The page of one reproducer. It opens with what goes wrong, the program and the workaround.

use maud::{Markup, html};

use super::{
    block::{TextBlock, download, source},
    evidence::{control, evidence},
    parts::{heading, page, prose, tags},
};
use crate::{
    base::process::shell_quote,
    finding::{Attachment, Finding, Optimisation, Row, StoredUsage, pages::words},
    report::overview::{Bug, Overview, PAGES, Reproducer},
    run::Outcome,
    ticket::Ticket,
};

/// What a page shows.
pub(crate) struct FindingPage<'a> {
    pub bug: &'a Bug,
    pub reproducer: &'a Reproducer,
    /// A finding that is in doubt has none.
    pub ticket: Option<&'a Ticket>,
    /// Whether its folder, and its ticket's archive, lie beside the page.
    pub has_folder: bool,
}

impl FindingPage<'_> {
    pub(crate) fn html(&self, overview: &Overview) -> String {
        let finding = &self.reproducer.finding;
        let (tracking, row) = (&finding.tracking, self.ticket.map(|ticket| &ticket.row).or(finding.home()));
        let is_link = |ticket: &str| ticket.starts_with("https://") || ticket.starts_with("http://");
        let body = html! {
            h1 { (prose(finding.statement())) }
            p.tags {
                (tags(self.bug, finding))
                @if let Some(ticket) = &tracking.ticket {
                    span.tag { "ticket " @if is_link(ticket) { a href=(ticket) { (ticket) } } @else { (ticket) } }
                }
            }
            @if let Some(reason) = &finding.set_aside { p.warning { (prose(&words::set_aside(reason))) } }
            @if let Some(note) = &tracking.note { p.lead { (prose(note)) } }
            div.columns {
                section #wrong { (heading("What goes wrong")) (self.outputs(row)) }
                section #code {
                    (heading("Program"))
                    @for file in finding.reproducer.sources.iter().chain(&finding.includes) { (source(file)) }
                }
                section #cure { (heading("Workaround")) (workaround(finding, row)) }
            }
            (heading("Reproduce"))
            (self.commands(row))
            @if let Some(ticket) = self.ticket { (heading("Ticket")) (self.ticket(ticket)) }
            (evidence(self.bug, self.reproducer))
        };
        page(overview, &finding.title.replace('`', ""), None, body)
    }

    fn outputs(&self, row: Option<&Row>) -> Markup {
        let finding = &self.reproducer.finding;
        let expected = match &finding.reproducer.expected {
            _ if finding.signature().shows_in_build() => "It compiles.",
            Some(expected) if !expected.text.is_empty() => &expected.text.to_string(),
            _ => "It exits with status 0.",
        };
        let observed =
            self.ticket.map(|ticket| ticket.output().join("\n")).or(row.map(|row| row.observed.clone()));
        let observed =
            observed.filter(|text| !text.trim().is_empty()).unwrap_or_else(|| finding.message.clone());
        let lines: Vec<_> = expected.lines().zip(observed.lines()).collect();
        let sample = finding.sample(&finding.reproducer);
        let differs = |position: usize| {
            finding.outcome == Outcome::WrongAnswer
                && lines
                    .get(position)
                    .is_some_and(|(expected, observed)| sample.compare(expected, observed).is_some())
        };
        let caption = format!("Observed on {}", row.map_or(&finding.toolchain, |row| &row.toolchain.name));
        html! {
            div.outputs.pair[finding.outcome == Outcome::WrongAnswer] {
                (TextBlock::new(&caption, "wrap", &observed).coloured(|position, _| differs(position).then_some("bad")))
                (TextBlock::new("Expected", "wrap", expected).coloured(|position, _| differs(position).then_some("good")))
            }
            @for rule in self.ticket.iter().flat_map(|ticket| ticket.rules()) {
                p.note { (prose(&words::rule(rule, finding.reproducer.dialect))) }
            }
        }
    }

    fn commands(&self, row: Option<&Row>) -> Markup {
        let Reproducer { page, finding, .. } = self.reproducer;
        let in_full = || Vec::from_iter(row.iter().flat_map(|row| row.commands.lines())).join("\n");
        let command = self.ticket.map_or_else(in_full, Ticket::command);
        let (caption, name) = match self.has_folder {
            true => ("On your toolchains, in the report's folder", format!("{PAGES}/{page}")),
            false => ("On your toolchains", finding.id.clone()),
        };
        let read = finding.usage.iter().flat_map(StoredUsage::files);
        let files = finding.reproducer.sources.iter().chain(&finding.includes).chain(read);
        html! {
            (TextBlock::new("With the finding's files", "wrap command", &command).plain())
            (TextBlock::new(caption, "wrap", &format!("offsmith replay {}", shell_quote(&name))).plain())
            @if let Some(sentence) = words::variables(finding).filter(|_| command.contains("${PREFIX")) { p.note { (prose(sentence)) } }
            p.tags {
                @if self.has_folder && self.ticket.is_some() {
                    a.button href={ (page) ".tar.gz" } download="reproducer.tar.gz" { "All files, with run.sh" }
                }
                @for file in files { (download(file, &file.name)) }
                @if self.has_folder { a href={ (page) "/README.md" } { "README.md" } }
            }
        }
    }

    fn ticket(&self, ticket: &Ticket) -> Markup {
        let text = ticket.text();
        let file = Attachment::new(ticket.file_name(), &text);
        html! {
            p.note {
                "For the compiler's tracker. Attach " (words::and(ticket.attachment_names())) "; "
                code { "offsmith ticket ID --out DIR" } " writes all of it."
            }
            @for weakness in ticket.weaknesses() { p.warning { (prose(&weakness)) } }
            (TextBlock { file: Some(&file), ..TextBlock::new(&file.name, "wrap ticket", &text) }.plain())
        }
    }
}

fn workaround(finding: &Finding, row: Option<&Row>) -> Markup {
    let culprit = finding.optimisation.as_ref().and_then(Optimisation::culprit_sentence);
    html! {
        @match row.and_then(|row| words::best_control(finding, row)) {
            Some((_, best)) => {
                p.note { "The same compiler is correct with this change: " (prose(&best.description)) "." }
                (control(finding, best))
            },
            None => p { "None was found: no single change that was tried makes the program correct." },
        }
        @if let Some(sentence) = culprit { p { (prose(&sentence)) } }
    }
}
