//! What an outside bot costs the lab, against the round trips through pipes that the protocol cannot do without.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::base::error::{Error, Result};
use crate::maze::protocol::JudgeLines;
use crate::maze::{Deal, Maze, Query};
use crate::policy::{Limits, Opinion, PolicyFactory, Watcher};

/// The lab and the bare round trips are timed in turn this often, so that a busy spell of the machine slows both.
const ROUNDS: usize = 9;

/// Games of `lab bot`, with all that the judge will say in them.
pub(super) struct Script {
    pub command: Vec<String>,
    /// Each of the judge's writes, and whether an answer follows.
    turns: Vec<(String, bool)>,
    lines: JudgeLines,
}

impl Script {
    /// Records the judge's lines by playing the games in this process, with the policy that the bot will use.
    pub fn new(
        kind: &str,
        same_policy: &dyn PolicyFactory,
        deals: &[Deal],
        max_queries: u64,
        is_persistent: bool,
    ) -> Result<Self> {
        let lab = crate::base::fs::own_program()?;
        let mut player = same_policy.player();
        let mut command = Vec::from([&lab.to_string_lossy(), "bot", "--policy", kind].map(str::to_owned));
        if is_persistent {
            command.push("--persistent".to_owned());
        }
        let mut script = Self { command, turns: Vec::new(), lines: JudgeLines::opening(&deals[0].maze) };
        for deal in deals {
            script.lines = JudgeLines::opening(&deal.maze);
            if is_persistent {
                script.lines.put_seed_first(deal.policy_seed);
            }
            player.play(deal, Limits::capped_at(max_queries), Some(&mut script))?;
            script.end_turn(false);
        }
        Ok(script)
    }

    pub fn queries(&self) -> u64 {
        self.turns.iter().filter(|(_, is_answered)| *is_answered).count() as u64 / 2
    }

    /// The median wall seconds of the games as `judged` plays them, and of their bare round trips.
    pub fn time(&self, mut judged: impl FnMut() -> Result<f64>) -> Result<[f64; 2]> {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            times[0].push(judged()?);
            times[1].push(
                self.time_bare_round_trips()
                    .map_err(|cause| Error::failed(format!("cannot time `lab bot`: {cause}")))?,
            );
        }
        Ok(times.map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1))
    }

    /// Sends the script to the bot with only a blocking write and read for each turn, and returns the seconds taken.
    fn time_bare_round_trips(&self) -> io::Result<f64> {
        let start = Instant::now();
        let mut bot = Command::new(&self.command[0])
            .args(&self.command[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (mut to_bot, mut from_bot) = bot.stdin.take().zip(bot.stdout.take()).expect("both are piped");
        let mut answer = *b"COIN1\n";
        let exchanged = self.turns.iter().try_for_each(|(lines, is_answered)| {
            to_bot.write_all(lines.as_bytes())?;
            if *is_answered { from_bot.read_exact(&mut answer) } else { Ok(()) }
        });
        drop(to_bot);
        bot.wait()?;
        exchanged.map(|()| start.elapsed().as_secs_f64())
    }

    fn end_turn(&mut self, is_answered: bool) {
        self.turns.push((self.lines.as_str().to_owned(), is_answered));
        self.lines.clear();
    }
}

impl Watcher for Script {
    fn see(&mut self, maze: &Maze, query: Query, _: Option<Opinion>) {
        self.end_turn(true);
        self.lines.face(query.action);
        self.end_turn(true);
        self.lines.roll(maze, query);
        let mut after = maze.clone();
        after.act(query.action, query.direction);
        self.lines.position(&after);
    }
}
