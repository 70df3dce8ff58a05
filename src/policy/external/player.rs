//! A bot as one thread's player. A persistent bot keeps its process from one game to the next.

use super::conversation::{Conversation, Form};
use super::link::Link;
use super::{Bot, BotGame, referee};
use crate::base::error::Result;
use crate::base::outcome::Failure;
use crate::maze::{Deal, Played};
use crate::policy::{Limits, Player, Watcher};

pub(super) struct BotPlayer<L: Link> {
    bot: Bot,
    /// A process that is between games, and the game that it has just won.
    idle: Option<(L, Deal)>,
    failures: Vec<Failure>,
}

impl<L: Link> BotPlayer<L> {
    pub fn new(bot: Bot) -> Self {
        Self { bot, idle: None, failures: Vec::new() }
    }

    fn play_persistent(
        &mut self,
        deal: &Deal,
        limits: Limits,
        mut watcher: Option<&mut dyn Watcher>,
    ) -> Result<BotGame> {
        if let Some((link, last)) = self.idle.take() {
            let game = self.play_in(link, Form::Later, deal, limits, &mut watcher)?;
            if !self.is_aftermath(&game, &last, limits)? {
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
    ) -> Result<BotGame> {
        let conversation = Conversation::new(link, form, self.bot.timeout, limits, None);
        let (game, link) = referee::play_and_keep(conversation, deal, limits.max_queries, watcher)?;
        self.idle = link.map(|link| (link, deal.clone()));
        Ok(game)
    }

    /// Whether a game failed only because of what the bot did after its `last` win, which costs it nothing. Otherwise
    /// a result would depend on which game its thread had played before.
    fn is_aftermath(&self, game: &BotGame, last: &Deal, limits: Limits) -> Result<bool> {
        if game.failure.is_none() || game.has_answered {
            return Ok(false);
        }
        // After a game without a query, it may not even have finished starting.
        if last.maze.is_won() || game.status.is_some_and(|status| status.success()) {
            return Ok(true);
        }
        Ok(self.bot.play(last, limits, None, None)?.blemish.is_some())
    }
}

impl<L: Link + Send> Player for BotPlayer<L> {
    fn play(&mut self, deal: &Deal, limits: Limits, watcher: Option<&mut dyn Watcher>) -> Result<Played> {
        let game = match self.bot.is_persistent {
            true => self.play_persistent(deal, limits, watcher),
            false => self.bot.play(deal, limits, watcher, None),
        };
        // Before the result counts: a bot that was being rebuilt may have played it.
        self.bot.files.require_unchanged("during the run")?;
        let game = game?;
        self.failures.extend(game.failure);
        Ok(game.played)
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
