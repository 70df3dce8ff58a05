//! An outside bot, and the player that runs it on one thread.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::StartUps;
use super::conversation::{Conversation, Form, Tap};
use super::referee::{self, RefereedGame};
use crate::base::error::Result;
use crate::base::hashed_files::HashedFiles;
use crate::base::outcome::Failure;
use crate::maze::{Boards, Deal, Played};
use crate::policy::{Limits, Player, PolicyFactory, Watcher};
use crate::process::{self, Link, NativeLink, Program, Reply, SEED_VARIABLE};

/// A program that speaks the contest protocol.
#[derive(Clone, Debug)]
pub(crate) struct Bot {
    program: Program,
    is_persistent: bool,
    timeout: Duration,
    files: Arc<HashedFiles>,
    start_ups: Option<Arc<StartUps>>,
    /// The result of `check`, which all clones share.
    can_start: Arc<OnceLock<Result<()>>>,
}

impl Bot {
    /// `command` runs in `folder` with no shell, and has `timeout` for each game.
    pub fn new(command: Vec<String>, folder: &Path, timeout: Duration) -> Self {
        let program = Program::new(command, folder);
        Self {
            program,
            is_persistent: false,
            timeout,
            files: Arc::default(),
            start_ups: None,
            can_start: Arc::default(),
        }
    }

    /// Makes it speak the persistent form of the protocol, or the contest's.
    pub fn persistent(self, is_persistent: bool) -> Self {
        Self { is_persistent, ..self }
    }

    /// Makes its players fail with an error once one of these files has changed.
    pub fn made_of(self, files: HashedFiles) -> Self {
        Self { files: Arc::new(files), ..self }
    }

    /// Makes it one of the settings of a search, which share what they learn of the time that a start-up needs.
    pub fn among(self, start_ups: &Arc<StartUps>) -> Self {
        Self { start_ups: Some(Arc::clone(start_ups)), ..self }
    }

    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Lets the program write to the lab's own stderr. Otherwise the end of its stderr is kept.
    pub fn showing_stderr(self) -> Self {
        Self { program: self.program.showing_stderr(), ..self }
    }

    /// Gives what somebody would type into a shell to start the bot as a game does.
    pub fn command_line(&self, seed: u64) -> String {
        let words = self.words();
        if self.is_persistent {
            format!("{words}, with the seed {seed} as its first line")
        } else {
            format!("{SEED_VARIABLE}={seed} {words}")
        }
    }

    /// Gives the command alone, without the seed.
    pub fn words(&self) -> String {
        self.program.words()
    }

    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    /// Starts the program once and ends it. Only that reveals a missing interpreter, or a binary for another machine.
    pub fn check(&self) -> Result<()> {
        self.can_start.get_or_init(|| self.start::<NativeLink>(0).map(drop)).clone()
    }

    /// Runs the program once on its whole input, outside the protocol.
    pub fn reply_to(&self, input: &[u8], limits: Limits) -> Result<Reply> {
        process::reply_to(&self.program, input, 0, self.timeout, limits.stop)
    }

    /// Plays one game in a process of its own. `tap` hears both sides as they speak.
    pub fn play(
        &self,
        deal: &Deal,
        limits: Limits,
        watcher: Option<&mut dyn Watcher>,
        tap: Option<&mut dyn Tap>,
    ) -> Result<RefereedGame> {
        self.play_through::<NativeLink>(deal, limits, watcher, tap)
    }

    pub(super) fn play_through<L: Link>(
        &self,
        deal: &Deal,
        limits: Limits,
        watcher: Option<&mut dyn Watcher>,
        tap: Option<&mut dyn Tap>,
    ) -> Result<RefereedGame> {
        let link: L = self.start(deal.policy_seed)?;
        let form = if self.is_persistent { Form::FirstOfMany } else { Form::Contest };
        referee::play(Conversation::new(link, form, self.timeout, limits, tap), deal, limits.max_queries, watcher)
    }

    /// Starts a process. A persistent bot reads its seeds from stdin, so it gets none in its environment.
    fn start<L: Link>(&self, seed: u64) -> Result<L> {
        self.program.start(if self.is_persistent { None } else { Some(seed) })
    }
}

impl PolicyFactory for Bot {
    fn admit(&self, _: &Boards) -> Result<()> {
        self.check()
    }

    fn is_external(&self) -> bool {
        true
    }

    fn player(&self) -> Box<dyn Player> {
        Box::new(BotPlayer::<NativeLink>::new(self.clone()))
    }
}

/// Plays a bot's games on one thread. A persistent bot keeps its process from one game to the next.
pub(super) struct BotPlayer<L: Link> {
    bot: Bot,
    /// A process that is between games, and the game that it has just won.
    idle: Option<(L, Deal)>,
    failures: Vec<Failure>,
    slowest: Duration,
}

impl<L: Link> BotPlayer<L> {
    pub fn new(bot: Bot) -> Self {
        Self { bot, idle: None, failures: Vec::new(), slowest: Duration::ZERO }
    }

    fn play_persistent(
        &mut self,
        deal: &Deal,
        limits: Limits,
        mut watcher: Option<&mut dyn Watcher>,
    ) -> Result<RefereedGame> {
        if let Some((link, last)) = self.idle.take() {
            let game = self.play_in(link, Form::Later, deal, limits, &mut watcher)?;
            if !self.is_due_to_last_game(&game, &last, limits)? {
                return Ok(game);
            }
        }
        self.play_in(self.bot.start(deal.policy_seed)?, Form::FirstOfMany, deal, limits, &mut watcher)
    }

    fn play_in(
        &mut self,
        link: L,
        form: Form,
        deal: &Deal,
        limits: Limits,
        watcher: &mut Option<&mut dyn Watcher>,
    ) -> Result<RefereedGame> {
        let conversation =
            Conversation::new(link, form, self.bot.timeout, limits, None).among(self.bot.start_ups.clone());
        let (game, link) = referee::play_and_keep(conversation, deal, limits.max_queries, watcher)?;
        self.idle = link.map(|link| (link, deal.clone()));
        Ok(game)
    }

    /// Tells whether a game failed only because of what the bot did after winning its `last` one, such as exiting. The
    /// game is then played again in a new process. Otherwise its result would depend on which game the thread had
    /// played before.
    fn is_due_to_last_game(&self, game: &RefereedGame, last: &Deal, limits: Limits) -> Result<bool> {
        if game.failure.is_none() || game.has_answered {
            return Ok(false);
        }
        // If the last game was won before any query, the bot may not even have finished starting.
        if last.maze.is_won() || game.status.is_some_and(|status| status.success()) {
            return Ok(true);
        }
        Ok(self.bot.play(last, limits, None, None)?.warning.is_some())
    }
}

impl<L: Link + Send> Player for BotPlayer<L> {
    fn play(&mut self, deal: &Deal, limits: Limits, watcher: Option<&mut dyn Watcher>) -> Result<Played> {
        let game = if self.bot.is_persistent {
            self.play_persistent(deal, limits, watcher)
        } else {
            self.bot.play(deal, limits, watcher, None)
        };
        // The result must not count if the bot was being rebuilt while it played.
        self.bot.files.require_unchanged("during the run")?;
        let game = game?;
        self.failures.extend(game.failure);
        self.slowest = self.slowest.max(game.time);
        Ok(game.played)
    }

    fn take_slowest(&mut self) -> Duration {
        std::mem::take(&mut self.slowest)
    }

    fn take_failures(&mut self) -> Vec<Failure> {
        std::mem::take(&mut self.failures)
    }
}

impl<L: Link> Drop for BotPlayer<L> {
    fn drop(&mut self) {
        if let Some((link, _)) = self.idle.take() {
            Conversation::new(link, Form::Later, self.bot.timeout, Limits::capped_at(0), None).let_exit();
        }
    }
}
