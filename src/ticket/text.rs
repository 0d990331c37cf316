//! A ticket's text.

use super::{
    Ticket,
    subject::uses_device,
    tracker::{Passage, Tracker},
};
use crate::{
    base::{non_blank_lines, process::shell_quote},
    finding::{Attachment, Standing, pages::words},
    run::Outcome,
    toolchain::ToolchainRecord,
};

/// A longer program is attached and not quoted.
const QUOTED_LINES: usize = 60;
/// The same for the lines that a control changes, and for the expected output.
const QUOTED_CHANGES: usize = 6;

impl Ticket {
    /// The whole text, in the form that its tracker takes.
    pub fn text(&self) -> String {
        let tracker = self.tracker();
        let mut passages = vec![Passage::Sentences(self.opening())];
        passages.extend(self.session());
        passages.push(self.expectation());
        passages.extend(self.change());
        passages.extend(self.grounds());
        passages.extend(match &self.weaknesses()[..] {
            [] => None,
            [one] => Some(Passage::Sentences(format!("Caveat: {one}"))),
            several => Some(Passage::Items("Caveats:".to_owned(), several.to_vec())),
        });
        passages.push(Passage::Sentences(self.closing()));
        let parts =
            [self.heading()].into_iter().chain(passages.iter().map(|passage| tracker.render(passage)));
        Vec::from_iter(parts).join("\n\n") + "\n"
    }

    fn opening(&self) -> String {
        let (finding, toolchain) = (&self.finding, &self.row.toolchain);
        let version = self.compiler().map_or(&toolchain.release, |compiler| &compiler.version);
        // Only the system's libraries say what the system is.
        let system =
            toolchain.libraries.keys().flat_map(|path| path.split('/')).find(|part| part.contains("-linux-"));
        let system = system.map(|system| format!(" for {system}")).unwrap_or_default();
        let effect = match finding.outcome {
            Outcome::WrongAnswer => "prints a wrong result",
            Outcome::Crash => "crashes",
            Outcome::RunError => "stops with an error",
            Outcome::Hang => "never finishes",
            Outcome::Ice => "crashes the compiler",
            Outcome::CompileTimeout => "never finishes compiling",
            Outcome::LinkError => "does not link",
            _ => "is rejected",
        };
        let mut text = format!("With {version}{system}, this program {effect}{}.", self.place());
        if self.tracker() != Tracker::Bugzilla {
            let list = |releases: Vec<&str>| words::and(releases.into_iter().map(str::to_owned));
            let (working, history) = (list(self.releases(Standing::Correct)), finding.history());
            text += &match self.releases(Standing::Incorrect) {
                one if one.len() == 1 && working.is_empty() => {
                    " Nothing is known of other releases.".to_owned()
                }
                affected => format!(" Affected: {}.", list(affected)),
            };
            if !working.is_empty() {
                let is_regression = history.is_some_and(|history| history.last_good.is_some());
                text += &format!(
                    " Not affected: {working}{}.",
                    if is_regression { ", so it is a regression" } else { "" }
                );
            }
        }
        text
    }

    /// The program, and the command with its output.
    fn session(&self) -> Vec<Passage> {
        let (listing, is_markdown) = (&self.finding.reproducer, self.tracker() == Tracker::GitHub);
        let files = Vec::from_iter(listing.sources.iter().chain(&self.finding.includes));
        let quote = |file: &&Attachment| match file.text.to_string() {
            text if is_markdown => {
                Passage::Quote(format!("`{}`:", file.name), words::language(listing), text)
            }
            text => Passage::Quote(String::new(), "", format!("$ cat {}\n{text}", shell_quote(&file.name))),
        };
        let mut passages =
            if files.iter().map(|file| non_blank_lines(&file.text)).sum::<usize>() <= QUOTED_LINES {
                files.iter().map(quote).collect()
            } else {
                let names = words::and(files.iter().map(|file| format!("`{}`", file.name)));
                vec![Passage::Sentences(format!("The program is attached: {names}."))]
            };
        let command = self.command();
        let lead = if self.needs_cpu_device() {
            format!(
                "The attached run.sh needs no GPU: it builds with `{}` and links a small libgomp plugin (cpu-device/) that runs \
                 the regions in a second process, which has its own memory.",
                self.build_command()
            )
        } else if command.contains("${PREFIX") {
            words::variables(&self.finding).unwrap_or_default().to_owned()
        } else {
            String::new()
        };
        let mut lines = [vec![format!("$ {command}")], self.output()].concat();
        let message = self.row.message.trim_start_matches("killed by ");
        match self.finding.outcome {
            Outcome::Hang | Outcome::CompileTimeout => lines.push("[does not finish]".to_owned()),
            _ if lines.len() == 1 || (message.starts_with("SIG") && !lines.concat().contains(message)) => {
                lines.push(format!("[{}]", self.row.message));
            }
            _ => {}
        }
        passages.push(Passage::Quote(lead, "console", lines.join("\n")));
        passages
    }

    fn expectation(&self) -> Passage {
        let expected =
            self.finding.reproducer.expected.as_ref().filter(|file| non_blank_lines(&file.text) > 0);
        let leeway =
            words::leeway(&self.finding).iter().flat_map(|sentence| [" ", sentence]).collect::<String>();
        Passage::Sentences(match expected.map(|file| (&file.name, file.text.to_string())) {
            _ if self.shows_in_build() => "Expected: it compiles.".to_owned(),
            None => "Expected: it exits with status 0.".to_owned(),
            Some((_, text)) if text.trim().lines().count() == 1 && !text.contains('`') => {
                format!("Expected: it prints `{}`.{leeway}", text.trim())
            }
            Some((_, text)) if text.lines().count() <= QUOTED_CHANGES => {
                return Passage::Quote(format!("Expected output:{leeway}"), "", text);
            }
            Some((name, _)) => {
                format!("Expected: it prints what the attached `{name}` has; {}.{leeway}", self.row.message)
            }
        })
    }

    /// The control that changes least.
    fn change(&self) -> Option<Passage> {
        let (position, control) = words::best_control(&self.finding, &self.row)?;
        let verb = if self.shows_in_build() { "compiles" } else { "runs correctly" };
        let tried =
            self.affected().filter(|row| row.controls.get(position).is_some_and(|outcome| outcome.passed()));
        let tried = Vec::from_iter(tried.map(|row| &row.toolchain));
        let own = &self.row.toolchain;
        let is_alike = |other: &ToolchainRecord| {
            other.release == own.release && (other.target.is_gpu() || !own.target.is_gpu())
        };
        let proviso = match tried.last() {
            Some(_) if tried.iter().any(|other| is_alike(other)) => String::new(),
            Some(_) if tried.iter().any(|other| other.release == own.release) => {
                " (tried only without the GPU)".to_owned()
            }
            Some(other) => format!(" (tried with {})", other.release),
            None => String::new(),
        };
        let lines = words::changed_lines(&self.finding, control);
        Some(if (1..=QUOTED_CHANGES).contains(&lines.len()) {
            Passage::Quote(format!("It {verb} with this change{proviso}:"), "diff", lines.join("\n"))
        } else {
            let names = words::and(control.listing.sources.iter().map(|file| format!("`{}`", file.name)));
            Passage::Sentences(format!("The attached {names} {verb}{proviso}: {}.", control.description))
        })
    }

    /// The rules, and who agrees.
    fn grounds(&self) -> Option<Passage> {
        let rules = self.rules().into_iter().map(|rule| words::rule(rule, self.finding.reproducer.dialect));
        let support = Some(self.support().join(" ")).filter(|support| !support.is_empty());
        let lines = Vec::from_iter(rules.chain(support));
        (!lines.is_empty()).then_some(Passage::Items(String::new(), lines))
    }

    fn closing(&self) -> String {
        let has_device = self.affected().any(uses_device);
        let fallback = if has_device && !self.needs_cpu_device() {
            " Without a GPU, its run.sh shows the same with a small libgomp plugin that runs the regions in a second process."
        } else {
            ""
        };
        let holder = self.archive_name().unwrap_or("README.md".to_owned());
        let others =
            self.finding.matrix.iter().any(|row| row.standing != Standing::NotApplicable && *row != self.row);
        let contents =
            if others { "the results on other compilers and further evidence" } else { "further evidence" };
        let verb = if self.finding.legality.oracle { "Found" } else { "Reduced" };
        format!(
            "{verb} with offsmith, a fuzzer for offloading compilers. The attached {holder} has {contents}.{fallback}"
        )
    }
}
