//! The search, one generation at a time.

use super::model::Model;
use super::race::{Race, RaceResult};
use super::state::REVISION;
use super::{Generation, State, Watch};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::streams::Streams;
use crate::base::text::{grouped, quoted};
use crate::plan::{Plan, Question, Suite, Tunable};
use crate::run::Task;

/// The games that a setting of the first generations plays over all suites, and on any one.
const FIRST_GAMES: u64 = 8;
const FEWEST_GAMES: u64 = 2;
/// A generation plays this share of all games before it. Only the last generation's size depends on the budget, so a
/// search can go on with a larger one.
const GROWTH: f64 = 0.1;
/// A game is cut short at this many times the mean queries. As a rule, only a policy that is stuck in a loop gets that far.
const CAP_IN_MEANS: f64 = 200.0;
const LEAST_CAP: u64 = 10_000;
/// The search gives up after this many generations in a row without a won game.
const MOST_WINLESS: usize = 3;

pub(crate) struct Search<'a, T: Task> {
    pub tunable: &'a Tunable,
    pub(super) task: T,
}

impl<'a, T: Task> Search<'a, T> {
    /// Refuses a policy that could not play, and does its slow set-up.
    pub fn prepare(task: &T, tunable: &'a Tunable, control: Control) -> Result<Self> {
        task.players(&tunable.plan, &tunable.plan.pairings())?.prepare(control)?;
        Ok(Self::new(task, tunable))
    }

    pub(super) fn new(task: &T, tunable: &'a Tunable) -> Self {
        Self { tunable, task: task.for_search() }
    }

    /// The games of the first generation.
    pub fn least_budget(tunable: &Tunable) -> u64 {
        2 * pairs(tunable) as u64 * tunable.plan.suites.len() as u64 * first_games(tunable)
    }

    /// Plays the generation that follows `state`, unless the budget is spent or only one setting is left to try.
    pub fn next(&self, state: &State, budget: u64, watch: Watch) -> Result<Option<Generation>> {
        let Tunable { plan, ranges, .. } = self.tunable;
        let past = &state.generations;
        if state.winless().len() >= MOST_WINLESS {
            return Err(self.never_won(state.winless()));
        }
        if self.is_over(state, budget) {
            return Ok(None);
        }
        let region = state.region();
        let settings = self.next_settings(state);
        let games = self.games_each(state, budget, settings.len());
        let race = self.race(past, &settings, games)?;
        let result = watch.keeping_failures(&race.plan, |watch| race.run(settings, true, watch))?;
        let cap = result.typical_steps.map_or(10 * race.plan.max_queries, |steps| (CAP_IN_MEANS * steps) as u64);
        let cap = cap.max(LEAST_CAP).min(plan.max_queries);
        let mut all = past.clone();
        let RaceResult { settings, games, variance, .. } = result;
        all.push(Generation {
            revision: REVISION,
            settings,
            games,
            variance,
            cap,
            next: region.clone(),
            estimate: 0.0,
        });
        let model = Model::fit(ranges, &region, &all);
        let next = region.moved(ranges, &model);
        let generation = all.pop().expect("it was just added");
        // The generation's level is the median residual, as the model fits hopeless settings badly.
        let mut levels = Vec::from_iter(
            generation
                .settings
                .iter()
                .filter(|setting| !setting.is_dropped)
                .map(|setting| setting.score - model.at(&setting.positions)),
        );
        levels.sort_by(f64::total_cmp);
        let estimate = if T::IS_MAZE {
            (levels[(levels.len() - 1) / 2] + model.at(&next.centre)).exp().clamp(1.0, plan.max_queries as f64)
        } else {
            let means = Vec::from_iter(generation.settings.iter().filter(|it| !it.is_dropped).filter_map(|it| it.mean));
            means.iter().sum::<f64>() / means.len() as f64
        };
        Ok(Some(Generation { next, estimate, ..generation }))
    }

    /// The race of these settings over so many games, as the generation that follows the `past` ones.
    pub(super) fn race(&self, past: &[Generation], settings: &[Vec<f64>], games: u64) -> Result<Race<'_, T>> {
        let own = &self.tunable.plan;
        let plan = Plan {
            seed: self.seed_for("search"),
            max_queries: self.cap(past),
            // Games on one generated board would only repeat its luck. Half of any input files are left for the verdict.
            suites: own.suites.iter().map(|suite| Suite { repeats: 1, ..suite.on_half(1) }).collect(),
            policies: self.tunable.policies(settings)?,
            question: Question::default(),
            ..own.clone()
        };
        let first = past.iter().map(|generation| generation.games).fold(0, u64::saturating_add).min(1 << 60);
        let unwon_as = own.max_queries as f64;
        Ok(Race {
            task: &self.task,
            revision: REVISION,
            plan,
            full_cap: own.max_queries,
            unwon_as,
            games: first..first + games,
        })
    }

    /// A race on games that neither the search nor the verdict plays. The same `purpose` gives the same games.
    pub(super) fn race_apart(
        &self,
        purpose: &str,
        state: &State,
        settings: &[Vec<f64>],
        games: u64,
    ) -> Result<Race<'_, T>> {
        let mut race = self.race(&state.generations, settings, games)?;
        race.plan.seed = self.seed_for(purpose);
        race.games = 0..games;
        Ok(race)
    }

    /// The top bit sets these games apart from the verdict's, and from any that people are likely to play.
    fn seed_for(&self, purpose: &str) -> u64 {
        Streams::new("tuning", self.tunable.plan.seed, purpose).seed(0) | 1 << 63
    }

    pub(super) fn is_over(&self, state: &State, budget: u64) -> bool {
        self.is_settled(state) || self.games_each(state, budget, self.next_settings(state).len()) < FEWEST_GAMES
    }

    /// Whether only one setting is left to try.
    pub fn is_settled(&self, state: &State) -> bool {
        self.next_settings(state).len() < 2
    }

    fn next_settings(&self, state: &State) -> Vec<Vec<f64>> {
        let Tunable { plan, ranges, .. } = self.tunable;
        let mut rng = Streams::new("tuning", plan.seed, "settings").stream(state.generations.len() as u64);
        state.region().draw(ranges, pairs(self.tunable), state.winless().is_empty(), &mut rng)
    }

    /// The queries at which games are cut short after the `past` generations.
    pub(super) fn cap(&self, past: &[Generation]) -> u64 {
        past.last().map_or(LEAST_CAP.min(self.tunable.plan.max_queries), |last| last.cap)
    }

    /// The games that each setting of the next generation plays on each suite.
    fn games_each(&self, state: &State, budget: u64, settings: usize) -> u64 {
        let suites = &self.tunable.plan.suites;
        let pairings = (settings * suites.len()) as u64;
        let wanted = ((GROWTH * state.spent() as f64) as u64 / pairings).max(first_games(self.tunable));
        let left = budget.saturating_sub(state.spent()) / pairings;
        // A remainder too small for a generation of its own goes into this one.
        let games = if left < wanted + wanted / 2 { left } else { wanted };
        // Given boards weigh equally only in whole rounds.
        let round = suites.iter().filter_map(|suite| suite.population()).max().unwrap_or(1);
        if games >= FEWEST_GAMES * round { games - games % round } else { games }
    }

    fn never_won(&self, winless: &[Generation]) -> Error {
        Error::failed(format!(
            "no setting of policy {} won any of the last {} games; see why with `lab run` and one value for each parameter, \
             then mend it and give this command again",
            quoted(self.tunable.name()),
            grouped(winless.iter().map(Generation::spent).fold(0, u64::saturating_add))
        ))
    }
}

fn pairs(tunable: &Tunable) -> usize {
    let choices = tunable.ranges.iter().filter_map(|range| range.choices()).max().unwrap_or(0);
    (tunable.ranges.len() + 3).clamp(6, 24).max(choices.div_ceil(2))
}

fn first_games(tunable: &Tunable) -> u64 {
    FIRST_GAMES.div_ceil(tunable.plan.suites.len() as u64).max(FEWEST_GAMES)
}
