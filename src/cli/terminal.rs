//! What goes to stderr while a command is under way: bars, notes and warnings.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use super::signals;
use crate::base::control::{Nobody, Observer, Progress};
use crate::base::text::grouped;

/// It draws nothing when stderr is not a terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub(super) struct Terminal {
    /// Only warnings and errors are shown.
    pub is_quiet: bool,
}

impl Observer for Terminal {
    fn note(&self, message: &dyn Display) {
        if !self.is_quiet {
            say(message);
        }
    }

    fn warn(&self, message: &dyn Display) {
        say(format_args!("{} {message}", console::style("warning:").for_stderr().yellow().bold()));
    }

    /// The bar shows the rate and the time left, and clears itself when dropped.
    fn progress(&self, total: u64, unit: &str) -> Box<dyn Progress + '_> {
        if self.is_quiet {
            return Box::new(Nobody);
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
        Box::new(BARS.add(ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear)))
    }

    fn without_exit(&self, work: &mut dyn FnMut()) {
        signals::defer_exit(work);
    }

    fn with_farewell(&self, farewell: &str, work: &mut dyn FnMut()) {
        signals::exit_on_signal(&|| self.warn(&farewell), work);
    }
}

impl Progress for ProgressBar {
    fn advance(&self, things: u64) {
        self.inc(things);
    }

    fn set_remaining(&self, things: u64) {
        self.set_length(self.position().saturating_add(things));
    }

    fn set_label(&self, label: &str) {
        self.set_message(label.to_owned());
    }

    fn is_visible(&self) -> bool {
        !self.is_hidden()
    }
}

pub(super) fn error(message: impl Display) {
    say(format_args!("{} {message}", console::style("error:").for_stderr().red().bold()));
}

/// A failure to write is ignored, since with stderr gone there is nobody left to tell.
fn say(line: impl Display) {
    let _ = if BARS.is_hidden() { writeln!(io::stderr(), "{line}") } else { BARS.println(line.to_string()) };
}
