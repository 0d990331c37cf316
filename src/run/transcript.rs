//! Reads the markers in the standard output of a batch.

use crate::emit::MARKER;

/// What one process of a batch printed.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Transcript<'a> {
    /// Where a region ran, if the process got far enough to measure that.
    pub(super) on_device: Option<bool>,
    /// The output of each case that ended, from the first that the process ran.
    pub(super) ended: Vec<&'a str>,
    /// The output of a case that began and did not end.
    pub(super) unfinished: Option<&'a str>,
}

impl<'a> Transcript<'a> {
    pub(super) fn read(stdout: &'a str, first: usize) -> Self {
        let after = |text: &'a str, word: &str| text.split_once(&format!("{MARKER}{word}"));
        let on_device = after(stdout, "device ").map(|(_, rest)| !rest.starts_with('0'));
        let mut transcript = Self { on_device, ended: Vec::new(), unfinished: None };
        let mut rest = stdout;
        for case in first.. {
            let Some((_, output)) = after(rest, &format!("begin {case}\n")) else { break };
            let Some((whole, following)) = after(output, &format!("end {case}\n")) else {
                transcript.unfinished = Some(output);
                break;
            };
            transcript.ended.push(whole);
            rest = following;
        }
        transcript
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_output_at_the_markers_even_within_a_line() {
        let stdout =
            "banner\n@@offsmith device 1\n@@offsmith begin 2\na 1\nb@@offsmith end 2\n@@offsmith begin 3\nc";
        let transcript = Transcript { on_device: Some(true), ended: vec!["a 1\nb"], unfinished: Some("c") };
        assert_eq!(Transcript::read(stdout, 2), transcript);
        assert_eq!(Transcript::read("", 0), Transcript { on_device: None, ended: vec![], unfinished: None });
    }
}
