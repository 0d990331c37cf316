//! Lines of source text, nested by depth.

/// A statement, directive or brace, however long.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Line {
    pub depth: usize,
    pub text: String,
}

impl<T: Into<String>> From<T> for Line {
    fn from(text: T) -> Self {
        Self { depth: 0, text: text.into() }
    }
}

/// Lines from anything that converts to them.
pub(crate) fn lines<T: Into<Line>>(texts: impl IntoIterator<Item = T>) -> Vec<Line> {
    texts.into_iter().map(Into::into).collect()
}

/// `inner`, one level deeper.
pub(crate) fn indent(inner: Vec<Line>) -> impl Iterator<Item = Line> {
    inner.into_iter().map(|line| Line { depth: line.depth + 1, ..line })
}

/// `inner`, indented between two lines.
pub(crate) fn enclose(open: impl Into<Line>, inner: Vec<Line>, close: impl Into<Line>) -> Vec<Line> {
    [open.into()].into_iter().chain(indent(inner)).chain([close.into()]).collect()
}

/// The parts that are not empty, with a blank line between them.
pub(crate) fn paragraphs(parts: impl IntoIterator<Item = Vec<Line>>) -> Vec<Line> {
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    parts.join(&Line::from(""))
}

/// Texts separated by commas.
pub(crate) fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
