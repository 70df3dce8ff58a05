//! Single games over the contest protocol, with the lab as judge or as player.

mod contestant;
mod listener;

use std::path::Path;

pub(crate) use contestant::{contend, contend_persistently};
pub(crate) use listener::Listener;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::text::{MEBIBYTE, Text};
use crate::maze::{Boards, Dealer, Maze};
use crate::policy::Limits;
use crate::policy::external::{Bot, RefereedGame, Tap};

/// Plays what would be game 0 of an experiment with this seed and this board file.
pub(crate) fn judge(
    bot: &Bot,
    board: &Path,
    seed: u64,
    max_queries: u64,
    tap: &mut dyn Tap,
    control: Control,
) -> Result<RefereedGame> {
    let maze = Maze::parse(&Text::read(board, MEBIBYTE)?)?;
    let deal = Dealer::new(seed, Boards::single(maze), 1).deal(0);
    interruptible(max_queries, control, |limits| bot.play(&deal, limits, None, Some(tap)))
}

/// Lets Ctrl-C stop the game and not the lab, which then still ends a bot's processes.
pub(crate) fn interruptible<T>(
    max_queries: u64,
    control: Control,
    play: impl FnOnce(Limits) -> Result<T>,
) -> Result<T> {
    control.without_exit(|| {
        let limits = Limits { max_queries, stop: control.stop };
        let played = play(limits);
        limits.check_stop().and(played)
    })
}
