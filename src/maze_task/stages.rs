//! The tallies of a suite that policies may leave early.
//!
//! When some leave, the tally so far is set aside for them, and a copy goes on with the rest. So any two policies are
//! paired on exactly the games that both played.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error as _, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Design, PolicyTally, Tally};
use crate::engine::Batch;
use crate::maze::Played;
use crate::plan::Slot;
use crate::run::{Remembered, Tallying};
use crate::stats::{Sample, Scoresheet};

/// The first stage has every policy, and each later one has fewer policies and more games.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stages(Vec<Stage>);

#[derive(Clone, Debug, PartialEq)]
struct Stage {
    /// The slot of each policy of the tally, rising.
    slots: Vec<Slot>,
    /// All the games of these policies from the first on, not only those since the stage before.
    tally: Arc<Tally>,
}

impl Stage {
    fn place_of(&self, slot: usize) -> Option<usize> {
        self.slots.binary_search(&Slot(slot)).ok()
    }
}

impl From<Tally> for Stages {
    fn from(tally: Tally) -> Self {
        Self(vec![Stage { slots: (0..tally.policies()).map(Slot).collect(), tally: Arc::new(tally) }])
    }
}

impl Stages {
    /// The tally of the policies that have not left.
    pub fn latest(&self) -> &Tally {
        &self.last().tally
    }

    pub fn design(&self) -> Design {
        self.latest().design()
    }

    /// The tally with all the games of a policy, and its place there.
    pub fn of(&self, slot: usize) -> (&Tally, usize) {
        let found = self.0.iter().rev().find_map(|stage| Some((&*stage.tally, stage.place_of(slot)?)));
        found.expect("the first stage has every policy")
    }

    pub fn policy(&self, slot: usize) -> &PolicyTally {
        let (tally, place) = self.of(slot);
        tally.policy(place)
    }

    fn last(&self) -> &Stage {
        self.0.last().expect("there is a stage")
    }

    /// The tally to add games of just these policies to. The others have left.
    fn narrowed_to(&mut self, slots: &[Slot]) -> &mut Tally {
        let last = self.0.last_mut().expect("there is a stage");
        if last.slots.len() > slots.len() {
            let (stayers, leavers): (Vec<usize>, Vec<usize>) =
                (0..last.slots.len()).partition(|&place| slots.binary_search(&last.slots[place]).is_ok());
            let next = Stage { slots: slots.to_vec(), tally: Arc::new(last.tally.select(&stayers)) };
            if last.tally.games() == 0 {
                // Only the tally of a single batch starts without some policies.
                *last = next;
            } else {
                Arc::make_mut(&mut last.tally).keep_pairs_with(&leavers);
                self.0.push(next);
            }
        }
        Arc::make_mut(&mut self.0.last_mut().expect("there is a stage").tally)
    }

    fn is_sound(&self) -> bool {
        let narrows = |earlier: &Stage, later: &Stage| {
            later.tally.games() > earlier.tally.games()
                && later.tally.design() == earlier.tally.design()
                && later.slots.iter().all(|slot| earlier.place_of(slot.0).is_some())
        };
        let is_whole =
            |stage: &Stage| stage.slots.is_sorted_by(|a, b| a < b) && stage.slots.len() == stage.tally.policies();
        self.0.first().is_some_and(|first| first.slots.iter().copied().eq((0..first.slots.len()).map(Slot)))
            && self.0.iter().all(is_whole)
            && self.0.is_sorted_by(narrows)
    }
}

impl Scoresheet for Stages {
    fn games(&self) -> u64 {
        self.latest().games()
    }

    fn games_of(&self, slot: usize) -> u64 {
        self.of(slot).0.games()
    }

    fn failed(&self, slot: usize) -> u64 {
        self.policy(slot).failed()
    }

    fn time(&self, slot: usize) -> Option<Duration> {
        self.policy(slot).time()
    }

    fn shared(&self, slots: &[usize]) -> Option<Sample> {
        let sample = |stage: &Stage| {
            let slots = slots.iter().map(|&slot| stage.place_of(slot)).collect::<Option<_>>()?;
            Some(Sample { scores: stage.tally.clone(), slots })
        };
        self.0.iter().rev().filter(|stage| stage.tally.games() > 0).find_map(sample)
    }
}

impl Tallying<Played> for Stages {
    fn add(&mut self, game: u64, slots: &[Slot], played: &[Played]) {
        self.narrowed_to(slots).add(game, played);
    }

    fn with_batch(mut self, batch: &Batch<Played>) -> Self {
        let tally = self.narrowed_to(&batch.slots);
        for (game, played) in batch.iter() {
            tally.add(game, played);
        }
        for (place, &time) in batch.times.iter().enumerate() {
            tally.add_time(place, time);
        }
        self
    }

    fn merge(&mut self, other: &Self) {
        assert_eq!(other.0.len(), 1, "no policy leaves within a batch or a shard");
        self.narrowed_to(&other.last().slots).merge(other.latest());
    }

    fn select(&self, slots: &[usize]) -> Self {
        let mut stages: Vec<Stage> = Vec::new();
        for stage in &self.0 {
            let found = slots.iter().enumerate().filter_map(|(new, &slot)| Some((Slot(new), stage.place_of(slot)?)));
            let (slots, places): (Vec<Slot>, Vec<usize>) = found.unzip();
            if !slots.is_empty() {
                stages.pop_if(|earlier| earlier.slots == slots);
                stages.push(Stage { slots, tally: Arc::new(stage.tally.select(&places)) });
            }
        }
        Self(stages)
    }

    fn fits(&self, empty: &Self) -> bool {
        self.0[0].slots == empty.0[0].slots && self.design() == empty.design()
    }

    fn lacks_figures_of(&self, empty: &Self) -> bool {
        self.latest().lacks_figures_of(empty.latest())
    }

    fn has_pairs_with(&self, slot: usize) -> bool {
        let (tally, place) = self.of(slot);
        tally.has_pairs_with(place)
    }

    fn confirm(&mut self, original: &Self) -> Result<(), usize> {
        if let Some(slot) = (0..self.0[0].slots.len()).find(|&slot| self.games_of(slot) != original.games_of(slot)) {
            return Err(slot);
        }
        for (ours, theirs) in self.0.iter_mut().zip(&original.0) {
            Arc::make_mut(&mut ours.tally).confirm(&theirs.tally).map_err(|place| ours.slots[place].0)?;
        }
        Ok(())
    }

    fn has_same_results(&self, slot: usize, other: &Self, other_slot: usize) -> bool {
        self.policy(slot).has_same_results(other.policy(other_slot))
    }

    fn remembered(&self, slot: usize) -> Vec<Remembered> {
        let worst = self.policy(slot).worst().iter();
        worst.map(|game| Remembered { game: game.game, outcome: game.outcome(), score: game.score as f64 }).collect()
    }

    fn add_time(&mut self, slot: usize, time: Duration) {
        if let Some((place, stage)) = self.0.iter_mut().rev().find_map(|stage| Some((stage.place_of(slot)?, stage))) {
            Arc::make_mut(&mut stage.tally).add_time(place, time);
        }
    }

    fn seconds_a_step(&self, slot: usize) -> Option<f64> {
        let steps = self.policy(slot).queries() + u128::from(self.games_of(slot));
        Some(self.time(slot)?.as_secs_f64() / steps.max(1) as f64)
    }
}

/// A suite that nobody has left is stored as its tally. Any other is a list of stages, each as its slots and its tally.
impl Serialize for Stages {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0[..] {
            [only] => only.tally.serialize(serializer),
            stages => serializer.collect_seq(stages.iter().map(|stage| (&stage.slots, &*stage.tally))),
        }
    }
}

impl<'de> Deserialize<'de> for Stages {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TallyOrList)
    }
}

struct TallyOrList;

impl<'de> Visitor<'de> for TallyOrList {
    type Value = Stages;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a tally, or a list of stages")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Stages, A::Error> {
        <Tally as Deserialize>::deserialize(MapAccessDeserializer::new(map)).map(Stages::from)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Stages, A::Error> {
        let list = Vec::<(Vec<Slot>, Tally)>::deserialize(SeqAccessDeserializer::new(list))?;
        let stages = Stages(list.into_iter().map(|(slots, tally)| Stage { slots, tally: Arc::new(tally) }).collect());
        if stages.is_sound() {
            Ok(stages)
        } else {
            Err(A::Error::custom("the stages of a tally do not follow each other"))
        }
    }
}
