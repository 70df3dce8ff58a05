//! What goes to stderr while work is under way: bars, notes and warnings.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::text::grouped;

static QUIET: AtomicBool = AtomicBool::new(false);
/// Draws nothing when stderr is not a terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Silences bars and notes. Warnings and errors still show.
pub(crate) fn set_quiet(quiet: bool) {
    QUIET.store(quiet, Ordering::Relaxed);
}

/// A bar over `total` things called `unit`, with their rate and the time left. It clears itself when dropped.
pub(crate) fn bar(total: u64, unit: &str) -> ProgressBar {
    if QUIET.load(Ordering::Relaxed) {
        return ProgressBar::hidden();
    }
    let template =
        format!("{{bar:24.cyan/blue}} {{human_pos}}/{{human_len}} {unit}, {{rate}}/s, {{eta}} left {{wide_msg}}");
    let style = ProgressStyle::with_template(&template).expect("the template is well formed").with_key(
        "rate",
        |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            let _ = match state.per_sec() {
                slow if slow < 10.0 => write!(out, "{slow:.1}"),
                fast => out.write_str(&grouped(fast as u64)),
            };
        },
    );
    BARS.add(ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear))
}

pub(crate) fn note(message: impl Display) {
    if !QUIET.load(Ordering::Relaxed) {
        say(message);
    }
}

pub(crate) fn warn(message: impl Display) {
    say(format_args!("{} {message}", console::style("warning:").for_stderr().yellow().bold()));
}

pub(crate) fn error(message: impl Display) {
    say(format_args!("{} {message}", console::style("error:").for_stderr().red().bold()));
}

fn say(line: impl Display) {
    // With stderr gone there is nobody left to tell.
    let _ = BARS.suspend(|| writeln!(io::stderr(), "{line}"));
}
