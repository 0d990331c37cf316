//! The pages in headless Chromium, opened from disk.

use std::fs;

use offsmith::internal::{
    finding::{Citation, Decision},
    ir::Dialect,
    journal::{DECISIONS, Journal, Ruling, Shard},
    probe::{Combination, Probed, SupportTable},
    run::{Cell, Outcome},
};
use serde_json::json;

use super::{
    chromium::Browser,
    records::{campaign, cell, finding, keep, manifest, row},
};
use crate::support::{self, Site};

/// Text that becomes an element, an attribute or a link wherever it is not escaped.
const MARKUP: &str = r#"a "b' </title></pre><i id=x>c</i> &amp; [d](e) *f* | g"#;

/// The last letters of the titles that the list shows.
const LISTED: &str = "shown('.bug > a').map((title) => title.at(-1)).join('')";

/// The report of a campaign with a wrong answer `a`, an earlier one `b`, a later crash of the compiler `c`, and an undecided failure.
fn night() -> Option<(Site, Browser)> {
    let site = Site::new();
    let mut epoch = manifest(&["gcc-a", "llvm-a"]);
    epoch.features = ["omp.collapse", "omp.map-to", "omp.teams"].map(String::from).into();
    let results = [
        (1, "gcc-a", Outcome::WrongAnswer),
        (2, "gcc-a", Outcome::Hang),
        (1, "llvm-a", Outcome::Correct),
        (2, "llvm-a", Outcome::Correct),
    ];
    let cells = results.map(|(seed, toolchain, outcome)| cell(seed, toolchain, outcome));
    let folder = campaign(&site, "night", &epoch, &cells);
    let ruling = Ruling::new(&cells[0], Decision::New("a".into()));
    Journal::open(&folder, DECISIONS, Shard::WHOLE).unwrap().append(&[ruling]).unwrap();
    let program = format!("#pragma omp teams {}\n", "long ".repeat(40));
    let mut wrong = finding("a", &program, vec![row("gcc-a", "a 2"), row("llvm-a", "a 1")]);
    wrong.causes = Some(["omp.collapse".to_owned()].into());
    let mut fortran = finding("b", "b", vec![row("gcc-b", "a 2")]);
    (fortran.reproducer.dialect, fortran.found) = (Dialect::AccF, "2020-01-01T00:30:00Z".into());
    let mut crash = finding("c", "c", vec![row("llvm-a", "a 2")]);
    (crash.outcome, crash.found) = (Outcome::Ice, "2020-01-01T02:00:00Z".into());
    [wrong, fortran, crash].into_iter().for_each(|finding| drop(keep(&folder, finding)));
    site.offsmith().args(["report", "night", "--out", "report"]).assert().success();
    let browser = Browser::start(&site)?;
    Some((site, browser))
}

#[test]
fn the_list_puts_the_worst_first_and_follows_its_address_and_the_keyboard() {
    let Some((site, mut browser)) = night() else { return };
    browser.open(&site.path().join("report/index.html#model=OpenACC"));
    browser.expect(LISTED, json!("b"));
    browser.expect(
        "shown('.figure')",
        json!(["3 new findings", "2 silent wrong answers", "1 failure is undecided"]),
    );
    browser.choose("model", "");
    browser.expect(LISTED, json!("abc"));
    browser.click("#new li:last-child a");
    browser.expect(LISTED, json!("c"));
    browser.value("history.back()");
    browser.expect(LISTED, json!("abc"));
    browser.choose("compiler", "gcc");
    browser.press("/GCC-A");
    browser.expect(
        &format!("[{LISTED}, location.hash, shown('output')]"),
        json!(["a", "#search=GCC-A&compiler=gcc", ["1 of 3 shown"]]),
    );
    browser.value("history.back()");
    browser.expect(LISTED, json!("ab"));
    browser.value("history.forward()");
    browser.expect(LISTED, json!("a"));

    browser.press("\n\n");
    browser.expect("document.title", json!("title of a · offsmith"));
    browser.value("history.back()");
    browser.expect(&format!("[{LISTED}, document.forms[0].elements.search.value]"), json!(["a", "GCC-A"]));
    browser.open(&site.path().join("report/releases.html"));
    browser.press("jjjk");
    browser.expect("document.activeElement.textContent", json!("title of b"));
}

#[test]
fn a_feature_leads_to_its_bug_whose_files_can_be_copied_and_saved_on_any_screen() {
    let Some((site, mut browser)) = night() else { return };
    let page = |name: &str| site.path().join("report").join(name);
    browser.open(&page("parity.html"));
    browser.expect("all('td a').map((link) => link.getAttribute('href'))", json!(["pages/a.html"]));
    browser.open(&page("support.html"));
    browser.press("/#pragma omp for collapse(2) map(to: data)");
    browser.expect("shown('.feature h3')", json!(["collapse", "map(to: x)"]));
    browser.choose("toolchain", "llvm-a");
    browser.expect("shown('.feature .tag')", json!(vec!["llvm-a: works in 2 cases"; 2]));
    browser.expect("shown('.feature li')", json!([]));
    browser.choose("result", "has bugs");
    browser.expect("shown('.feature h3')", json!([]));
    browser.choose("toolchain", "gcc-a");
    browser.expect("shown('.feature .tag')", json!(["gcc-a: 1 bug"]));
    browser.click(".feature small a");
    browser.expect("[shown(':target'), document.readyState]", json!([["Workaround"], "complete"]));

    browser.expect("shown('h2').slice(0, 3)", json!(["What goes wrong", "Program", "Workaround"]));
    browser.expect("[shown('#wrong .bad'), shown('#cure .good')]", json!([["a 2\n"], ["+cured\n"]]));
    let program = fs::read_to_string(page("pages/a/repro.c")).unwrap();
    let ticket = site.offsmith().args(["ticket", "night/findings/a"]).output().unwrap().stdout;
    let ticket = String::from_utf8(ticket).unwrap();
    for (class, text) in
        [("source", program.trim_end()), ("command", "cc repro.c -o repro && ./repro"), ("ticket", &ticket)]
    {
        browser.click(&format!("figure:has(pre.{class}) .copy"));
        browser.expect("navigator.clipboard.readText()", json!(text));
    }
    browser.click("#code a[download]");
    let saved = || fs::read_to_string(site.path().join("saved/repro.c")).unwrap_or_default();
    support::wait_until(|| saved() == program);
    assert_eq!(saved(), program);
    assert!(page(browser.value("all('a[href$=gz]')[0].pathname").as_str().unwrap()).is_file());

    let background = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128";
    browser.expect(background, json!(false));
    browser.call(
        "Emulation.setEmulatedMedia",
        json!({"features": [{"name": "prefers-color-scheme", "value": "dark"}]}),
    );
    browser.resize(360);
    for name in
        ["index.html", "support.html", "releases.html", "parity.html", "campaign.html", "pages/a.html"]
    {
        browser.open(&page(name));
        browser.expect(
            &format!("[{background}, document.documentElement.scrollWidth <= innerWidth]"),
            json!([true, true]),
        );
    }
    assert!(
        browser.requests.iter().all(|address| address.starts_with("file:") || address.starts_with("data:"))
    );
}

/// A campaign with [`MARKUP`] wherever a user or a compiler has a say, and its report in `report`.
fn report_full_of_markup() -> Site {
    let (site, text) = (Site::new(), || MARKUP.to_owned());
    let mut manifest = manifest(&[MARKUP]);
    manifest.features[2] = format!("z {MARKUP}");
    let failed = Cell { message: text(), removed: vec![text()], ..cell(1, MARKUP, Outcome::Ice) };
    let folder = campaign(&site, MARKUP, &manifest, &[failed]);

    let mut row = row(MARKUP, MARKUP);
    (row.message, row.commands.setup) = (text(), vec![text()]);
    let mut finding = finding("<i> 'id'?#", MARKUP, vec![row]);
    (finding.title, finding.message, finding.controls[0].description) = (text(), text(), text());
    finding.tracking.ticket = Some(format!("javascript:{MARKUP}"));
    finding.legality.rules.push(Citation { feature: text(), section: text(), text: text() });
    finding.origin.also_met.push(text());
    keep(&folder, finding);

    let (dialect, outcome) = (Dialect::OmpC, Outcome::Unsupported);
    let table = SupportTable {
        hazards: Default::default(),
        version: SupportTable::VERSION,
        toolchain: text(),
        identity: text(),
        features: [(dialect, [(text(), Probed { outcome, message: text(), blocked_by: None })].into())]
            .into(),
        combinations: vec![Combination { dialect, features: vec![text()], outcome, message: text() }],
    };
    fs::write(folder.join("support-one.json"), serde_json::to_string(&table).unwrap()).unwrap();
    site.offsmith().args(["report", MARKUP, "--out", "report"]).assert().success();
    site
}

#[test]
fn markup_stays_text_in_every_page() {
    let site = report_full_of_markup();
    let Some(mut browser) = Browser::start(&site) else { return };
    // Whatever starts like the text must be all of it.
    let script = format!(
        "((text, count) => [all('i, a[href^=javascript]').length, count(text) > 0, count('a \"b') - count(text),
            all('[title^=a]').every((e) => e.title.startsWith(text)), all('option[value^=a]').every((e) => e.value === text),
            all('form[hidden]').length])({}, (part) => all('main')[0].textContent.split(part).length - 1)",
        json!(MARKUP)
    );
    for page in [
        "index.html",
        "parity.html",
        "support.html",
        "releases.html",
        "campaign.html",
        "pages/_i___id___.html",
    ] {
        browser.open(&site.path().join("report").join(page));
        assert_eq!(browser.value(&script), json!([0, true, 0, true, true, 0]), "{page}");
    }
}

#[test]
fn markup_stays_text_in_markdown() {
    let site = report_full_of_markup();
    let markdown = fs::read_to_string(site.path().join("report/report.md")).unwrap();
    let escaped = r#"a "b' &lt;/title\>&lt;/pre\>&lt;i id=x\>c&lt;/i\> &amp;amp; \[d\](e) \*f\* \| g"#;
    assert!(markdown.contains(&format!("[{escaped}](pages/_i___id___/README.md)")), "{markdown}");
    let in_code = format!("{}`", MARKUP.replace('|', "\\|"));
    let rest = markdown.replace(escaped, "").replace(&in_code, "");
    assert!(!rest.contains("a \"b"), "{rest}");
}
