//! Figures for the progress line.
//!
//! Each generation has games of its own, so its mean says more about their luck than about the search. The centre
//! therefore plays one fixed set of games now and then. Those games steer nothing.

use std::time::{Duration, Instant};

use super::{Search, State, Watch};
use crate::base::error::Result;
use crate::base::text::counted;
use crate::plan::Tunable;
use crate::run::Task;

/// The search plays this many games for each one that goes into a figure.
const SEARCH_GAMES_FOR_EACH: u64 = 20;
/// The figures that a budget has room for, and the least and the most games of each on one suite.
const FIGURES: u64 = 10;
const GAMES: [u64; 2] = [20, 2000];
/// A log file gets no bar, but a line at most this often.
const NOTE_EVERY: Duration = Duration::from_secs(10);

/// How the search stands.
pub(crate) struct Reading {
    pub centre: Vec<f64>,
    /// The centre's mean on the fixed games, and their number, once the search can afford them.
    pub mean: Option<(f64, u64)>,
}

pub(super) struct ProgressLine {
    describe: fn(&Tunable, &Reading) -> String,
    /// The fixed games on each suite.
    games: u64,
    /// The games that the search had spent when the centre last played them.
    measured_at: Option<u64>,
    noted: Instant,
}

impl ProgressLine {
    pub fn new(tunable: &Tunable, budget: u64, describe: fn(&Tunable, &Reading) -> String) -> Self {
        let games = budget / (FIGURES * SEARCH_GAMES_FOR_EACH * tunable.plan.suites.len() as u64);
        Self { describe, games: games.clamp(GAMES[0], GAMES[1]), measured_at: None, noted: Instant::now() }
    }

    /// Tells of the search after a generation, if somebody will see it.
    pub fn update<T: Task>(&mut self, search: &Search<T>, state: &State, watch: Watch) -> Result<()> {
        if !watch.progress.is_visible() && self.noted.elapsed() < NOTE_EVERY {
            return Ok(());
        }
        let games = self.games * search.tunable.plan.suites.len() as u64;
        let mut reading = Reading { centre: state.tuned(), mean: None };
        if state.spent() - self.measured_at.unwrap_or(0) >= SEARCH_GAMES_FOR_EACH * games {
            let settings = vec![state.tuned()];
            let race = search.race_apart("progress", state, &settings, self.games)?;
            let centre = race.run(settings, true, Watch::quiet(watch.control))?.settings.remove(0);
            reading.mean = Some((centre.mean.unwrap_or(centre.score.exp()), games));
            self.measured_at = Some(state.spent());
        } else if self.measured_at.is_some() {
            // The last figure stays on show, with the values that it belongs to.
            return Ok(());
        }
        let words = (self.describe)(search.tunable, &reading);
        if !watch.progress.is_visible() {
            watch.control.note(format!("After {}: {words}", counted(state.spent(), "game")));
            self.noted = Instant::now();
        }
        watch.progress.set_label(&words);
        Ok(())
    }
}
