//! What a policy's choices cost it: a sentence, tables, charts and a page.

mod figures;
mod output;
mod page;
mod prose;
mod tables;
mod terminal;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use output::{foreign_file_in, remove};

use super::replay::{Playthrough, Reason, Recording};
use crate::maze::Maze;
use crate::policy::situation::{Choice, Place, Situation};
use crate::policy::{Outcomes, Reference};
use crate::stats::Estimate;

/// How many mistakes of each suite `mistakes.csv` lists.
pub(crate) const LISTED_MISTAKES: usize = 100;
/// How many suites the page shows, so that it stays small enough to mail.
pub(crate) const SUITES_ON_PAGE: usize = 10;

pub(crate) struct Explanation {
    pub run: PathBuf,
    pub policy: String,
    pub suites: Vec<SuiteExplanation>,
}

pub(crate) struct SuiteExplanation {
    pub name: String,
    pub reference: Reference,
    pub confidence: f64,
    pub games: u64,
    pub capped: u64,
    pub failed: u64,
    /// The mean score.
    pub mean: f64,
    pub means: Means,
    /// The `LISTED_MISTAKES` costliest mistakes in order, and then the costliest of each kind that those lack.
    pub mistakes: Vec<Mistake>,
    /// How the games depart from the stored ones.
    pub departure: Option<String>,
}

/// Means over the games, in queries a game.
pub(crate) struct Means {
    pub expected: f64,
    pub luck: f64,
    pub all: Loss,
    /// The loss of each kind of mistake, at `Choice::index`.
    pub choices: Vec<Loss>,
    /// The loss in each situation, at `Situation::index`.
    pub situations: Vec<Loss>,
}

#[derive(Clone, Copy)]
pub(crate) struct Loss {
    /// How many such decisions there were in all games together.
    pub decisions: u64,
    pub regret: Estimate,
    /// Whether enough games have such a loss for the regret to have an interval.
    pub has_interval: bool,
}

/// A choice that cost more than the other option.
pub(crate) struct Mistake {
    pub game: u64,
    /// The query's number, counted from 1.
    pub query: u64,
    pub maze: Box<Maze>,
    pub choice: Choice,
    pub cost: f32,
    /// The expected queries still to come after this choice, and after the other option.
    pub costs: [f32; 2],
    pub outcomes: Outcomes,
    /// The queries around it, and how its game went.
    pub replay: Option<(Arc<Recording>, Arc<Playthrough>)>,
}

impl Means {
    /// The kinds of mistake that were made, costliest first.
    fn ranked_choices(&self) -> Vec<(Choice, Loss)> {
        ranked(Choice::all(), &self.choices)
    }

    fn ranked_situations(&self) -> Vec<(Situation, Loss)> {
        ranked(Situation::all(), &self.situations)
    }

    /// One kind of mistake's regret in each of `Place::ALL`.
    fn by_place(&self, choice: Choice) -> [f64; 4] {
        Place::ALL.map(|place| self.situations[Situation::Mistake(choice, place).index()].regret.value)
    }

    /// A loss as a share of all the regret, if there is any.
    fn share(&self, loss: Loss) -> Option<f64> {
        (self.all.regret.value > 0.0).then(|| loss.regret.value / self.all.regret.value)
    }
}

fn ranked<T>(things: impl Iterator<Item = T>, losses: &[Loss]) -> Vec<(T, Loss)> {
    let mut ranked = Vec::from_iter(things.zip(losses.iter().copied()).filter(|(_, loss)| loss.decisions > 0));
    ranked.sort_by(|a, b| b.1.regret.value.total_cmp(&a.1.regret.value));
    ranked
}

impl SuiteExplanation {
    fn costliest(&self, choice: Choice) -> Option<&Mistake> {
        self.mistakes.iter().find(|mistake| mistake.choice == choice)
    }

    /// The costliest mistakes. At least one of them is of the kind that loses the most over all games.
    fn examples(&self, count: usize) -> Vec<&Mistake> {
        let mut examples = Vec::from_iter(self.mistakes.iter().take(count));
        if let Some(&(worst, _)) = self.means.ranked_choices().first()
            && examples.iter().all(|mistake| mistake.choice != worst)
        {
            examples.pop();
            examples.extend(self.costliest(worst));
        }
        examples
    }
}

impl Mistake {
    fn reason(&self) -> Reason {
        Reason::new(&self.maze, &self.outcomes, self.choice)
    }

    fn situation(&self) -> Situation {
        Situation::Mistake(self.choice, Place::of(&self.maze))
    }
}
