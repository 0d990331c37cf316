//! Text that a reader may copy or download.

use maud::{Markup, html};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

use crate::finding::Attachment;

/// Lines of text under a caption, with a button that copies them.
pub(super) struct TextBlock<'a> {
    pub caption: &'a str,
    pub class: &'a str,
    pub text: &'a str,
    /// The file that they are.
    pub file: Option<&'a Attachment>,
}

impl<'a> TextBlock<'a> {
    pub(super) fn new(caption: &'a str, class: &'a str, text: &'a str) -> Self {
        Self { caption, class, text, file: None }
    }

    pub(super) fn plain(&self) -> Markup {
        self.coloured(|_, _| None)
    }

    /// `class_of` gives each line's class from its position and text.
    pub(super) fn coloured(&self, class_of: impl Fn(usize, &str) -> Option<&'static str>) -> Markup {
        html! {
            figure.panel {
                figcaption {
                    span { (self.caption) }
                    @if let Some(file) = self.file { (download(file, "Download")) }
                    button.copy type="button" hidden aria-label={ "Copy: " (self.caption) } { "Copy" }
                }
                pre class=(self.class) {
                    @for (position, line) in self.text.lines().enumerate() {
                        span class=[class_of(position, line)] { (line) "\n" }
                    }
                }
            }
        }
    }
}

/// A browser shows a file that lies beside a page on disk instead of saving it, so the link holds the bytes.
pub(super) fn download(file: &Attachment, label: &str) -> Markup {
    let name = file.name.rsplit('/').next().unwrap_or_default();
    let address = format!("data:application/octet-stream,{}", percent_encode(&file.text, NON_ALPHANUMERIC));
    html! { a.button download=(name) href=(address) { (label) } }
}

pub(super) fn source(file: &Attachment) -> Markup {
    let is_directive =
        |line: &str| ["!$", "#pragma"].iter().any(|start| line.trim_start().starts_with(start));
    let text = file.text.to_string();
    TextBlock { file: Some(file), ..TextBlock::new(&file.name, "source", &text) }
        .coloured(|_, line| is_directive(line).then_some("directive"))
}
