//! One policy's games on some boards, with no experiment around them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::{Batch, Control, Engine, PreparedPolicies, Sink, Tallies};
use crate::base::error::{ErrorKind, Result};
use crate::base::outcome::Failure;
use crate::maze::{Boards, Deal, Played};
use crate::maze_task::Tally;
use crate::plan::{Plan, PolicyId, Shard, SuiteId};
use crate::policy::luck::LuckValues;
use crate::policy::{Limits, Player, PolicyFactory, Watcher};

/// The first games that a seed deals.
#[derive(Clone)]
pub(crate) struct Games {
    pub boards: Boards,
    pub seed: u64,
    pub count: u64,
    pub max_queries: u64,
}

impl Games {
    /// Each game's result, in order. `name` is what errors call the policy.
    pub fn results(&self, name: &str, policy: Arc<dyn PolicyFactory>, control: Control) -> Result<Vec<Played>> {
        self.observe(name, policy, control, |player, deal, limits| player.play(deal, limits, None).map(|it| (it, it)))
    }

    /// What `play` notes of each game, in order. It plays the game itself, and so can watch it.
    pub fn observe<T: Send + 'static>(
        &self,
        name: &str,
        policy: Arc<dyn PolicyFactory>,
        control: Control,
        play: impl Fn(&mut dyn Player, &Deal, Limits) -> Result<(Played, T)> + Send + Sync + 'static,
    ) -> Result<Vec<T>> {
        let mut notes = Vec::new();
        observe(&self.plan(name), policy, control, play, &mut |_, note| {
            notes.push(note);
            Ok(())
        })?;
        Ok(notes)
    }

    /// The tally of the games that a prepared policy finishes before it is cancelled.
    pub fn tally_until_cancelled(&self, name: &str, policy: Arc<dyn PolicyFactory>, control: Control) -> Result<Tally> {
        let plan = self.plan(name);
        let mut tallies = Tallies::new(&plan);
        match play_into(&mut tallies, &plan, policy, control) {
            Err(error) if error.kind() != ErrorKind::Interrupted => Err(error),
            _ => Ok(tallies.0.remove(0)),
        }
    }

    fn plan(&self, name: &str) -> Plan {
        Plan::single(name, self.boards.clone(), self.seed, self.count, self.max_queries)
    }
}

/// Plays a plan of one suite and one policy through `play`, and hands what that notes of each game to `take`: in
/// order, with the game's number, and on the caller's thread. Only the notes that are ahead of their turn are held.
pub(crate) fn observe<T: Send + 'static>(
    plan: &Plan,
    policy: Arc<dyn PolicyFactory>,
    control: Control,
    play: impl Fn(&mut dyn Player, &Deal, Limits) -> Result<(Played, T)> + Send + Sync + 'static,
    take: &mut dyn FnMut(u64, T) -> Result<()>,
) -> Result<Tally> {
    policy.prepare(&plan.suites[0].boards, crate::progress::control())?;
    let mut sink = Notes { tallies: Tallies::new(plan), waiting: Arc::default(), take };
    let waiting = Arc::clone(&sink.waiting);
    let play = Arc::new(move |player: &mut dyn Player, deal: &Deal, limits: Limits| {
        let (played, note) = play(player, deal, limits)?;
        waiting.lock().expect("inserting does not panic").insert(deal.game, note);
        Ok(played)
    });
    play_into(&mut sink, plan, Arc::new(Observed { inner: policy, play }), control)?;
    Ok(sink.tallies.0.remove(0))
}

fn play_into(sink: &mut dyn Sink, plan: &Plan, policy: Arc<dyn PolicyFactory>, control: Control) -> Result<()> {
    let mut policies = PreparedPolicies::none(plan, LuckValues::default());
    policies.set(plan, PolicyId(0), policy);
    Engine { plan, shard: Shard::WHOLE, policies: &policies, control }.play(sink)
}

/// The sink that passes each game's note on.
struct Notes<'a, T> {
    tallies: Tallies,
    waiting: Arc<Mutex<BTreeMap<u64, T>>>,
    take: &'a mut dyn FnMut(u64, T) -> Result<()>,
}

impl<T> Sink for Notes<'_, T> {
    fn tally(&self, suite: SuiteId) -> &Tally {
        self.tallies.tally(suite)
    }

    fn commit(&mut self, batch: &Batch) -> Result<()> {
        for game in (self.games(batch.suite)..).take(batch.tally.games() as usize) {
            let note = self.waiting.lock().expect("removing does not panic").remove(&game);
            (self.take)(game, note.expect("a finished game has its note"))?;
        }
        self.tallies.commit(batch)
    }
}

type PlayOneGame = dyn Fn(&mut dyn Player, &Deal, Limits) -> Result<Played> + Send + Sync;

/// A factory or a player whose games go through a function.
struct Observed<T> {
    inner: T,
    play: Arc<PlayOneGame>,
}

impl PolicyFactory for Observed<Arc<dyn PolicyFactory>> {
    fn is_external(&self) -> bool {
        self.inner.is_external()
    }

    fn batch_size(&self) -> Option<usize> {
        self.inner.batch_size()
    }

    fn player(&self) -> Box<dyn Player> {
        Box::new(Observed { inner: self.inner.player(), play: Arc::clone(&self.play) })
    }
}

impl Player for Observed<Box<dyn Player>> {
    fn play(&mut self, deal: &Deal, limits: Limits, _: Option<&mut dyn Watcher>) -> Result<Played> {
        (self.play)(&mut *self.inner, deal, limits)
    }

    fn rehearse(&mut self, deals: &[Deal], limits: Limits) -> Result<()> {
        self.inner.rehearse(deals, limits)
    }

    fn take_wait(&mut self) -> Duration {
        self.inner.take_wait()
    }

    fn take_failures(&mut self) -> Vec<Failure> {
        self.inner.take_failures()
    }
}
