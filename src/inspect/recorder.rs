//! Recording a game's queries, each with its assessment.

use crate::base::error::Result;
use crate::maze::{Deal, Maze, Query};
use crate::policy::{Limits, Meter, Opinion, Player, ValueFunction, Watcher};
use crate::report::replay::{Playthrough, Recording, Step, TurningPoints};

/// Plays a game, assesses its first queries, and hands them over in recordings.
pub(crate) struct Recorder {
    pub values: ValueFunction,
    /// The most queries in one recording.
    pub length: usize,
    /// The most queries in all recordings of a game together.
    pub most_queries: u64,
}

impl Recorder {
    /// Plays the game, and hands each recording to `take`. Even a game without a query gives one recording.
    pub fn play(
        &self,
        player: &mut dyn Player,
        deal: &Deal,
        limits: Limits,
        mut take: impl FnMut(Recording),
    ) -> Result<Playthrough> {
        let mut recording = Recording::empty(0, deal.maze.clone());
        let mut turning_points = TurningPoints::default();
        let meter = Meter::new(self.values.for_one_thread(), &deal.maze, |maze: &Maze, query, opinion, assessment| {
            if recording.steps.len() == self.length {
                let next = Recording::empty(recording.end(), maze.clone());
                take(std::mem::replace(&mut recording, next));
            }
            recording.steps.push(Step::new(query, opinion, assessment));
            turning_points.consider(recording.end(), &assessment);
        });
        let mut watcher = FirstQueries { watcher: meter, left: self.most_queries, end: deal.maze.clone() };
        let played = player.play(deal, limits, Some(&mut watcher))?;
        let account = watcher.watcher.account;
        let end = watcher.end.clone();
        drop(watcher);
        take(recording);
        Ok(Playthrough { played, end, account, turning_points, remarks: Vec::new() })
    }
}

/// Shows a watcher the first queries only, and follows the rest to the end.
struct FirstQueries<W> {
    watcher: W,
    left: u64,
    end: Maze,
}

impl<W: Watcher> Watcher for FirstQueries<W> {
    fn see(&mut self, maze: &Maze, query: Query, opinion: Option<Opinion>) {
        if self.left > 0 {
            self.left -= 1;
            self.watcher.see(maze, query, opinion);
        }
        self.end.act(query.action, query.direction);
    }
}
