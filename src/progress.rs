//! What goes to stderr while a command is under way: bars, notes and warnings. Outside a command it is silent.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU8, Ordering};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::base::text::{first_few, grouped};

#[derive(Clone, Copy)]
pub(crate) enum Verbosity {
    Silent,
    /// Warnings and errors.
    Quiet,
    /// Bars and notes too.
    Full,
}

static VERBOSITY: AtomicU8 = AtomicU8::new(Verbosity::Silent as u8);
/// Draws nothing when stderr is not a terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Does the work at this verbosity, and then returns to the one before.
pub(crate) fn with_verbosity<T>(verbosity: Verbosity, work: impl FnOnce() -> T) -> T {
    let before = VERBOSITY.swap(verbosity as u8, Ordering::Relaxed);
    let result = work();
    VERBOSITY.store(before, Ordering::Relaxed);
    result
}

fn shows(least: Verbosity) -> bool {
    VERBOSITY.load(Ordering::Relaxed) >= least as u8
}

/// A bar over `total` things called `unit`, with their rate and the time left. It clears itself when dropped.
pub(crate) fn bar(total: u64, unit: &str) -> ProgressBar {
    if !shows(Verbosity::Full) {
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
    if shows(Verbosity::Full) {
        say(message);
    }
}

pub(crate) fn warn(message: impl Display) {
    if shows(Verbosity::Quiet) {
        say(format_args!("{} {message}", console::style("warning:").for_stderr().yellow().bold()));
    }
}

/// Gives the first few of what may be thousands of warnings.
pub(crate) fn warn_briefly(warnings: &[String]) {
    first_few(warnings.to_vec(), 8).iter().for_each(warn);
}

pub(crate) fn error(message: impl Display) {
    say(format_args!("{} {message}", console::style("error:").for_stderr().red().bold()));
}

/// With stderr gone there is nobody left to tell. `MultiProgress::suspend` would panic then.
fn say(line: impl Display) {
    let _ = if BARS.is_hidden() { writeln!(io::stderr(), "{line}") } else { BARS.println(line.to_string()) };
}

pub(crate) fn control() -> crate::base::control::Control<'static> {
    crate::base::control::Control::unwatched(crate::base::control::default_threads())
}
