//! Findings over time, as a step chart.

use std::time::{Duration, SystemTime};

use maud::{Markup, html};

use crate::report::{numbers::minute, overview::Overview};

const WIDTH: f64 = 1160.0;
const HEIGHT: f64 = 240.0;
/// The room around the plot, for its labels.
const MARGIN: (f64, f64) = (70.0, 34.0);
const TICKS: u32 = 4;

pub(super) fn over_time(overview: &Overview) -> Markup {
    let time = |text: &str| humantime::parse_rfc3339(text).ok();
    let mut steps: Vec<_> =
        overview.findings.iter().filter_map(|bug| Some((time(&bug.found)?, bug))).collect();
    steps.sort_by_key(|(found, _)| *found);
    let (Some(&(first, _)), Some(&(end, _))) = (steps.first(), steps.last()) else { return html! {} };
    let starts = overview.campaigns.iter().filter_map(|campaign| time(campaign.started.as_ref()?));
    // The labels are in minutes, and each should differ from the last.
    let shortest = Duration::from_secs(60) * TICKS;
    let start = starts.fold(first, SystemTime::min);
    let since_start = |time: SystemTime| time.duration_since(start).unwrap_or_default();
    let span = since_start(end).max(shortest);
    let per_tick = (steps.len() as u32).div_ceil(TICKS);

    let x = |after: Duration| (MARGIN.0 + (WIDTH - 2.0 * MARGIN.0) * after.div_duration_f64(span)).round();
    let y = |count: u32| {
        let share = f64::from(count) / f64::from(per_tick * TICKS);
        (HEIGHT - MARGIN.1 - (HEIGHT - 1.6 * MARGIN.1) * share).round()
    };
    let points =
        || steps.iter().zip(1..).map(|((found, bug), count)| (x(since_start(*found)), y(count), bug));
    let line: String = points().map(|(x, y, _)| format!("H{x}V{y}")).collect();
    let label = |after| {
        // The last tick may lie past the year 9999, which has no such form.
        let shown = if time("9999-01-01T00:00:00Z") < Some(start + after) { start } else { start + after };
        minute(&humantime::format_rfc3339_seconds(shown).to_string())
    };
    html! {
        h2 { "Findings over time" }
        p.note { "Distinct findings so far, by the time (UTC) at which each was first found." }
        div.panel.scroll { svg.chart viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label="Findings over time" {
            @for tick in 0..=TICKS {
                @let (height, after) = (y(tick * per_tick), span * tick / TICKS);
                line x1=(MARGIN.0) x2=(WIDTH - MARGIN.0) y1=(height) y2=(height) {}
                text x=(MARGIN.0 - 12.0) y=(height + 4.0) text-anchor="end" { (tick * per_tick) }
                text x=(x(after)) y=(HEIGHT - 12.0) text-anchor="middle" { (label(after)) }
            }
            path d={ "M" (MARGIN.0) " " (y(0)) (line) } {}
            @for (x, y, bug) in points() {
                a href=(bug.page()) tabindex="-1" {
                    circle cx=(x) cy=(y) r="4" { title { (bug.title) } }
                }
            }
        } }
    }
}
