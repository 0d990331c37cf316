//! The pages in headless Chromium, opened from disk.

use std::{fs, path::Path, time::Duration};

use offsmith::internal::{
    finding::Citation,
    ir::Dialect,
    probe::{Combination, Probed, SupportTable},
    run::{Cell, Outcome},
};
use serde_json::{Value, json};

use super::records::{campaign, cell, finding, keep, manifest, row};
use crate::support::{self, Site};

/// Text that becomes an element, an attribute or a link wherever it is not escaped.
const MARKUP: &str = r#"a "b' </title></pre><i id=x>c</i> &amp; [d](e) *f* | g"#;

/// What `script`, the body of a function, returns on a page once the page's own script has run.
fn evaluate(browser: &Path, page: &Path, fragment: &str, script: &str) -> Value {
    let probe = format!(
        "<script>const all = (selector) => [...document.querySelectorAll(selector)];
        const shown = (selector) => all(selector).filter((e) => e.checkVisibility()).map((e) => e.textContent);
        let result;
        try {{ result = (() => {{ {script} }})(); }} catch (error) {{ result = String(error); }}
        const bytes = new TextEncoder().encode(JSON.stringify(result));
        document.body.textContent = `result[${{bytes}}]`;</script></body>"
    );
    let probed = page.with_file_name("probed.html");
    fs::write(&probed, fs::read_to_string(page).unwrap().replace("</body>", &probe)).unwrap();
    let profile = tempfile::tempdir().unwrap();
    let quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
        --disable-component-update --disable-sync --dump-dom";
    let done = assert_cmd::Command::new(browser)
        .args(quiet.split_whitespace())
        // Chromium does not start as root with its sandbox.
        .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg(format!("file://{}#{fragment}", probed.display()))
        .timeout(Duration::from_secs(120))
        .assert()
        .success();
    let dom = String::from_utf8_lossy(&done.get_output().stdout).into_owned();
    let bytes = dom.rsplit_once("result").unwrap().1.split_inclusive(']').next().unwrap();
    serde_json::from_slice(&serde_json::from_str::<Vec<u8>>(bytes).unwrap()).unwrap()
}

#[test]
fn filters_choose_findings_and_a_findings_page_is_coloured() {
    let Some(browser) = support::program("chromium") else { return };
    let site = Site::new();
    let folder = campaign(&site, "night", &manifest(&["gcc-a"]), &[cell(1, "gcc-a", Outcome::WrongAnswer)]);
    keep(&folder, finding("a", "#pragma omp teams\n", vec![row("gcc-a", "a 2"), row("llvm-a", "a 1")]));
    let mut fortran = finding("b", "b", vec![row("gcc-b", "a 2")]);
    fortran.reproducer.dialect = Dialect::AccF;
    keep(&folder, fortran);
    let mut hang = finding("c", "c", vec![row("llvm-a", "a 2")]);
    hang.outcome = Outcome::Hang;
    keep(&folder, hang);
    site.offsmith().args(["report", "night"]).assert().success();

    let script = "const titles = () => shown('.bug > a').map((title) => title.at(-1)).join('');
        const form = document.forms[0];
        const choose = (choices) => {
            for (const field of all('select, input')) field.value = choices[field.name] ?? '';
            form.dispatchEvent(new Event('input'));
            return titles();
        };
        return [titles(), ...[{}, {compiler: 'gcc'}, {compiler: 'llvm-a'}, {language: 'Fortran'},
            {kind: 'Hangs at run time'}, {search: 'GCC-B'}, {compiler: 'gcc', model: 'OpenMP'}].map(choose),
            location.hash, shown('output'), all('.chart circle').length, all('.bug > a')[0].getAttribute('href')];";
    assert_eq!(
        evaluate(&browser, &folder.join("report/index.html"), "model=OpenACC", script),
        json!([
            "b",
            "abc",
            "ab",
            "c",
            "b",
            "c",
            "b",
            "a",
            "#compiler=gcc&model=OpenMP",
            ["1 of 3 shown"],
            3,
            "pages/a.html"
        ])
    );

    let script = "const colours = all('.matrix td.result').map((e) => getComputedStyle(e).backgroundColor);
        return [shown('.matrix td.result'), colours.map((colour) => colours.indexOf(colour)),
            shown('.diff .bad'), shown('.diff .good'), shown('.pair .bad')];";
    let results = ["behaves incorrectly", "correct", "correct", "correct"];
    assert_eq!(
        evaluate(&browser, &folder.join("report/pages/a.html"), "", script),
        json!([results, [0, 1, 1, 1], ["-#pragma omp teams\n"], ["+cured\n"], ["a 2\n"]])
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
    let Some(browser) = support::program("chromium") else { return };
    let site = report_full_of_markup();
    // Whatever starts like the text must be all of it.
    let script = format!(
        "const count = (part) => document.querySelector('main').textContent.split(part).length - 1;
        const text = {};
        const titles = all('[title^=a]').every((e) => e.title.startsWith(text));
        const choices = all('option[value^=a]').every((e) => e.value === text);
        return [all('i, a[href^=javascript]').length, count(text) > 0, count('a \"b') - count(text), titles, choices,
            all('form[hidden]').length];",
        json!(MARKUP).to_string().replace('<', "\\x3c")
    );
    for page in ["index.html", "parity.html", "support.html", "pages/_i___id___.html"] {
        let found = evaluate(&browser, &site.path().join("report").join(page), "", &script);
        assert_eq!(found, json!([0, true, 0, true, true, 0]), "{page}");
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
