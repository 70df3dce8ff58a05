//! The costliest single choices. Which they are does not depend on the order in which games end.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::maze::{Cell, Maze};
use crate::policy::situation::{Choice, Situation};
use crate::report::explain::{LISTED_MISTAKES, Mistake};
use crate::report::replay::{AssessedChoice, Playthrough, Recording};

/// The costliest mistakes, and after them the costliest of each kind that is not among those.
/// The same choice in the same position, or in a mirror image of it, counts once.
#[derive(Default)]
pub(super) struct Costliest(pub Vec<Mistake>);

/// Those of one game's mistakes that may be among the costliest.
pub(super) struct Candidates {
    /// By `Choice::index`, the least that a mistake must cost to have a chance of being listed.
    least: [f32; Choice::COUNT],
    found: Costliest,
    /// The recordings that hold those mistakes, in the order of their queries.
    recordings: Vec<Arc<Recording>>,
}

impl Costliest {
    /// Starts an empty list for one game, which skips mistakes that are cheaper than those known so far.
    pub fn candidates(&self) -> Candidates {
        let mut least = [0.0; Choice::COUNT];
        if let Some(last) = self.0.get(LISTED_MISTAKES - 1) {
            for mistake in self.0.iter().rev() {
                least[mistake.choice.index()] = mistake.cost.min(last.cost);
            }
        }
        Candidates { least, found: Self::default(), recordings: Vec::new() }
    }

    /// Takes in one game's candidates. `side` is how that game went.
    pub fn merge(&mut self, Candidates { found, recordings, .. }: Candidates, side: Playthrough) {
        let side = Arc::new(side);
        for mistake in found.0 {
            let recording = &recordings[recordings.partition_point(|recording| recording.end() < mistake.query)];
            self.insert(Mistake { replay: Some((Arc::clone(recording), Arc::clone(&side))), ..mistake });
        }
    }

    fn insert(&mut self, new: Mistake) {
        let place = self.0.partition_point(|mistake| rank(mistake, &new).is_lt());
        let is_twin = |mistake: &Mistake| mistake.choice == new.choice && are_mirror_images(&mistake.maze, &new.maze);
        match self.0.iter().position(is_twin) {
            Some(twin) if twin < place => return,
            Some(twin) => drop(self.0.remove(twin)),
            None => {}
        }
        self.0.insert(place, new);
        let mut count = 0;
        let mut is_seen = [false; Choice::COUNT];
        self.0.retain(|mistake| {
            count += 1;
            let is_first_of_its_kind = !std::mem::replace(&mut is_seen[mistake.choice.index()], true);
            is_first_of_its_kind || count <= LISTED_MISTAKES
        });
    }
}

/// Whether one of the square's eight symmetries turns one position into the other.
fn are_mirror_images(a: &Maze, b: &Maze) -> bool {
    let is_image = |symmetry: u8| {
        let flip = |number: usize, bit: u8| if symmetry & bit == 0 { number } else { a.size() + 1 - number };
        let image = |cell: Cell| {
            let (row, column) = (flip(cell.row(), 1), flip(cell.column(), 2));
            if symmetry & 4 == 0 { Cell::new(row, column) } else { Cell::new(column, row) }
        };
        [image(a.piece()), image(a.finish())] == [b.piece(), b.finish()]
            && a.board().cells().all(|cell| a.is_block(cell) == b.is_block(image(cell)))
    };
    a == b || a.size() == b.size() && (1..8).any(is_image)
}

/// The costlier first, and of equals the earlier.
fn rank(a: &Mistake, b: &Mistake) -> Ordering {
    let time = |mistake: &Mistake| (mistake.game, mistake.query, mistake.choice.index());
    b.cost.total_cmp(&a.cost).then(time(a).cmp(&time(b)))
}

impl Candidates {
    pub fn consider(&mut self, game: u64, recording: &Arc<Recording>, assessed: AssessedChoice) {
        let AssessedChoice { query, maze, situation: Situation::Mistake(choice, _), regret, costs, outcomes } =
            assessed
        else {
            return;
        };
        if regret < self.least[choice.index()] {
            return;
        }
        self.found.insert(Mistake {
            game,
            query,
            maze: Box::new(maze.clone()),
            choice,
            cost: regret,
            costs,
            outcomes: *outcomes,
            replay: None,
        });
        if self.recordings.last().is_none_or(|last| last.first != recording.first) {
            // However long the game, only the recordings that hold a candidate stay.
            let holds = |recording: &Recording, query: u64| (recording.first..recording.end()).contains(&(query - 1));
            self.recordings.retain(|recording| self.found.0.iter().any(|mistake| holds(recording, mistake.query)));
            self.recordings.push(Arc::clone(recording));
            let raised = self.found.candidates().least;
            for (least, raised) in self.least.iter_mut().zip(raised) {
                *least = least.max(raised);
            }
        }
    }
}
