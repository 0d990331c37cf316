//! Markdown in which text from compilers and users stays text.

/// Text for a paragraph, heading or table cell, on one line.
pub(crate) fn text(raw: &str) -> String {
    let mut escaped = String::with_capacity(raw.len());
    let mut previous = ' ';
    let mut characters = raw.chars().peekable();
    while let Some(c) = characters.next() {
        let within_word =
            previous.is_alphanumeric() && characters.peek().is_some_and(|next| next.is_alphanumeric());
        match c {
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            '_' if within_word => escaped.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '>' => escaped.extend(['\\', c]),
            c if c.is_control() => escaped.push(' '),
            c => escaped.push(c),
        }
        previous = c;
    }
    escaped
}

/// One of offsmith's own sentences, in which backquotes mark code.
pub(crate) fn prose(raw: &str) -> String {
    if raw.matches('`').count() % 2 == 1 || raw.contains("``") {
        return text(raw);
    }
    let part = |(index, part)| if index % 2 == 1 { code(part) } else { text(part) };
    raw.split('`').enumerate().map(part).collect()
}

/// A code span, on one line.
pub(crate) fn code(raw: &str) -> String {
    let line = raw.replace(char::is_control, " ");
    if line.trim().is_empty() {
        return String::new();
    }
    let fence = "`".repeat(longest_backquote_run(&line) + 1);
    let pad = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{pad}{line}{pad}{fence}")
}

/// A fenced block.
pub(crate) fn block(language: &str, raw: &str) -> String {
    let fence = "`".repeat(longest_backquote_run(raw).max(2) + 1);
    let body = raw.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "");
    format!("{fence}{language}\n{}\n{fence}", body.trim_end_matches('\n'))
}

/// A table of cells that are Markdown already.
pub(crate) fn table(header: &[String], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    // A bar ends a cell even inside a code span.
    let cell = |cell: &String| cell.replace("\\|", "|").replace('|', "\\|");
    let line = |cells: &[String]| format!("| {} |", cells.iter().map(cell).collect::<Vec<_>>().join(" | "));
    let head = [line(header), format!("|{}", "---|".repeat(header.len()))];
    head.into_iter().chain(rows.into_iter().map(|row| line(&row))).collect::<Vec<_>>().join("\n")
}

fn longest_backquote_run(raw: &str) -> usize {
    raw.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(text("<b>*a*</b>\n[x](y) num_teams"), r"&lt;b\>\*a\*&lt;/b\> \[x\](y) num_teams");
        assert_eq!(code("Assertion `x' failed"), "`` Assertion `x' failed ``");
        assert_eq!(prose("`a*b` <removed>"), r"`a*b` &lt;removed\>");
        assert_eq!(block("", "```\n# x\n"), "````\n```\n# x\n````");
        assert_eq!(table(&[text("a|b")], [vec![code("c|d")]]), "| a\\|b |\n|---|\n| `c\\|d` |");
    }
}
