//! Playing a stored search's games again, for the rule on stored games.

use std::path::Path;

use super::race::Race;
use super::state::{START_AGAIN, Setting};
use super::{Search, State, Watch};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::text::quoted;
use crate::run::{Extent, Ruling, StoredGames, Task, may_build_on, wait_for_next_second};

/// Scores may differ by this share, because another machine may round a logarithm differently.
const TOLERANCE: f64 = 1e-9;

impl<T: Task> Search<'_, T> {
    /// Resumes the `stored` search with the policy as it is now, unless the rule on stored games refuses that.
    pub fn go_on_from(&self, stored: State, file: &Path, control: Control) -> Result<State> {
        let mut plan = self.tunable.plan.with_only(&self.tunable.policy_with_all_files());
        plan.take_fingerprints();
        let mut policy = plan.policies.remove(0);
        if !stored.generations.is_empty() {
            let games = StoredSearch { search: self, state: &stored, control };
            let ruling = may_build_on(&games, &policy.likeness_to(&stored.policy()))?;
            if let Ruling::Refused { reason, .. } = ruling {
                return Err(Error::input(format!(
                    "{} is of another search (policy {}: {reason}); undo that to go on, or {START_AGAIN}",
                    file.display(),
                    quoted(&policy.name)
                )));
            }
            ruling.pass_on(&stored.policy(), &mut policy);
            // A search pairs no stored game with a fresh one.
            policy.is_erratic = false;
        }
        Ok(stored.taken_over(self.tunable, policy))
    }
}

struct StoredSearch<'a, T: Task> {
    search: &'a Search<'a, T>,
    state: &'a State,
    control: Control<'a>,
}

impl<T: Task> StoredSearch<'_, T> {
    /// Plays up to `most_settings` settings of a stored generation again, and pairs each stored result with the new
    /// one. It skips dropped settings, and prefers those that won every game.
    fn play_again(&self, generation: usize, most_settings: usize) -> Result<Vec<(&Setting, Setting)>> {
        let (past, later) = self.state.generations.split_at(generation);
        let mut stored = Vec::from_iter(later[0].settings.iter().filter(|setting| !setting.is_dropped));
        stored.sort_by_key(|setting| setting.unwon > 0);
        stored.truncate(most_settings);
        let positions = Vec::from_iter(stored.iter().map(|setting| setting.positions.clone()));
        let race = Race { revision: later[0].revision, ..self.search.race(past, &positions, later[0].games)? };
        Ok(stored.into_iter().zip(race.run(positions, false, Watch::quiet(self.control))?.settings).collect())
    }
}

/// Whether a setting scores differently now. A timeout need not recur, so a setting that had unwon games is compared
/// only if it has as many again.
fn scores_differ(stored: &Setting, now: &Setting) -> bool {
    let [was, is] = [stored, now].map(|setting| setting.mean.unwrap_or(setting.score));
    (stored.unwon == 0 || stored.unwon == now.unwon) && (was - is).abs() > TOLERANCE * was.abs()
}

impl<T: Task> StoredGames for StoredSearch<'_, T> {
    /// A search stores no rows, but each setting's mean in each generation can be checked in their place.
    fn has_rows(&self) -> bool {
        true
    }

    fn first_departure(&self, extent: Extent) -> Result<Option<String>> {
        let (generations, settings) =
            if extent == Extent::Few { (1, 1) } else { (self.state.generations.len(), usize::MAX) };
        let progress = self.control.progress(generations as u64, "stored generations");
        for generation in 0..generations {
            if self.play_again(generation, settings)?.iter().any(|(stored, now)| scores_differ(stored, now)) {
                return Ok(Some(format!("the games of generation {}", generation + 1)));
            }
            progress.advance(1);
        }
        Ok(None)
    }

    fn repeats_itself(&self) -> Result<bool> {
        let first = self.play_again(0, 2)?;
        if self.search.tunable.plan.has_bot() {
            wait_for_next_second();
        }
        // On other threads, a persistent bot that carries state between games meets them in another order.
        let other_threads = self.control.with_threads(if self.control.threads == 1 { 2 } else { 1 });
        let second = StoredSearch { control: other_threads, ..*self };
        Ok(first.iter().zip(second.play_again(0, 2)?).all(|((_, first), (_, second))| !scores_differ(first, &second)))
    }
}
