//! Seeded random walks over a folder's life, against the rule alone.

use super::model::{Ending, Folder, World, assert_is_plain_run, note_merged_tallies};
use crate::base::error::Result;
use crate::plan::{BotSpec, Plan, PolicySpec, Shard, Suite, standard_suites};
use crate::run::folder::Manifest;
use crate::run::resume::{Donor, Donors, Shards, decide};

const SHARDS: u64 = 3;
/// A whole number of rounds of each suite.
const GROWTH: u64 = 6;

struct Walk {
    world: World,
    plan: Plan,
    /// The run, another one with rows to reuse, and the shards.
    folders: Vec<Folder>,
}

impl Walk {
    fn new(seed: u64, keep_games: bool) -> Self {
        let (_, boards) = standard_suites().iter().find(|(name, _)| name == "small").unwrap().clone();
        let plan = Plan { keep_games, ..Plan::single("first", boards, 1, GROWTH, 1000) };
        Self { world: World::new(seed), plan, folders: (0..2 + SHARDS).map(|_| Folder::new()).collect() }
    }

    fn below(&mut self, count: usize) -> usize {
        self.world.rng.below(count)
    }

    fn edit(&mut self, name: String) {
        let (suites, policies) = (self.plan.suites.len(), self.plan.policies.len());
        let (choice, suite, policy) = (self.below(9), self.below(suites), self.below(policies));
        let (after, plan) = (self.below(2), &mut self.plan);
        match choice {
            0 if suites < 3 => {
                let new = Suite { name, repeats: suites as u64 + 1, ..plan.suites[suite].clone() };
                plan.suites.insert(suite + after, new);
            }
            1 if policies < 4 => {
                let bot = (policies % 2 == 1).then(|| BotSpec {
                    reading: None,
                    command: vec![name.clone()],
                    timeout: 1.0,
                    persistent: false,
                });
                let new = PolicySpec { name, kind: policies.to_string(), bot, ..PolicySpec::default() };
                plan.policies.insert(policy + after, PolicySpec { revision: policies as u32, ..new });
            }
            2 => plan.suites[suite].name = name,
            3 => plan.policies[policy].name = name,
            4 => plan.suites.swap(0, suite),
            5 => plan.policies.swap(0, policy),
            _ => plan.suites[suite].games += GROWTH,
        }
        plan.baseline.clone_from(&plan.policies[0].name);
    }

    fn any_ending(&mut self) -> Ending {
        use Ending::*;
        let rare = [KilledAfterSnapshot, KilledBeforeFirstCheckpoint, KilledBeforeTidying];
        [[Finished; 3], [Interrupted; 3], [Killed; 3], rare].as_flattened()[self.below(12)]
    }

    fn run(&mut self, number: usize, reuse: Option<usize>, retry_failed: bool, ending: Ending) -> Result<()> {
        let plan = Plan { keep_games: self.plan.keep_games || number == 1, ..self.plan.clone() };
        let (keep_games, shard) =
            (plan.keep_games, (number > 1).then(|| Shard { number: number as u64 - 1, of: SHARDS }));
        let other = reuse.map(|other| self.folders[other].inventory.clone());
        let other = other.filter(|other| other.runs.first().is_some_and(|run| run.plan().keep_games));
        let own = self.folders[number].inventory.clone();
        let donors = other.map_or(Donors::None, |other| {
            Donors::Reused(other.runs.into_iter().map(|run| Donor::matching(&plan, run)).collect())
        });
        let work = decide(Manifest::new(plan, shard), own, donors, retry_failed).inspect_err(|error| {
            assert!(!keep_games && error.to_string().contains("needs single games"), "{error}");
        })?;
        self.world.pass(&mut self.folders[number], work, ending);
        Ok(())
    }

    /// Of the shards that have begun. It is refused unless they have all of the folder's games.
    fn merge(&mut self, ending: Ending) -> Result<()> {
        let (run, others) = self.folders.split_first_mut().unwrap();
        let begun = Vec::from_iter(others[1..].iter().filter(|shard| !shard.inventory.runs.is_empty()));
        let shards = Shards::new(begun.iter().map(|shard| shard.inventory.clone()).collect())?;
        let work = decide(shards.manifest.clone(), run.inventory.clone(), Donors::Merged(Box::new(shards)), false)?;
        self.world.pass(run, work, ending);
        if !self.plan.keep_games && matches!(ending, Ending::Finished | Ending::KilledBeforeTidying) {
            note_merged_tallies(run, &begun);
        }
        Ok(())
    }

    fn play_shards(&mut self, ending: impl Fn(&mut Self) -> Ending) {
        for number in 2..self.folders.len() {
            let (ending, reuse) = (ending(self), (self.below(4) == 0).then_some(0));
            let _ = self.run(number, reuse, false, ending);
        }
    }

    fn step(&mut self, step: usize) -> Result<()> {
        let (ending, retry_failed) = (self.any_ending(), self.below(3) == 0);
        let other = 1 + self.below(self.folders.len() - 1);
        match self.below(12) {
            0..4 => self.edit(format!("n{step}")),
            4..7 => self.run(0, None, retry_failed, ending)?,
            7 => self.run(0, Some(other), retry_failed, ending)?,
            8 => self.run(other, None, retry_failed, ending)?,
            9 => self.merge(ending)?,
            10 => {
                self.play_shards(|_| Ending::Finished);
                self.merge(ending)?;
            }
            _ => {
                self.play_shards(|_| Ending::Finished);
                self.edit(format!("n{step}"));
                self.play_shards(Self::any_ending);
                self.merge(ending)?;
            }
        }
        Ok(())
    }
}

/// Whether the walk could be brought to an end. Without rows, a bot's games or a partial merge may bar that.
fn ends_as_a_plain_run(seed: u64, keep_games: bool) -> bool {
    println!("seed {seed}");
    let mut walk = Walk::new(seed, keep_games);
    (0..30).for_each(|step| drop(walk.step(step)));
    if walk.run(0, None, false, Ending::Finished).is_err() {
        // The experiment that the folder holds can always be finished, unless it has gaps.
        let stored = &walk.folders[0].inventory.runs;
        if stored.iter().any(|run| run.checkpoint.has_gaps()) {
            return false;
        }
        walk.plan = stored[0].plan().clone();
        walk.run(0, None, false, Ending::Finished).unwrap();
    }
    assert_is_plain_run(&walk.folders[0]);
    true
}

#[test]
fn no_stored_result_is_lost_or_changed_in_a_folder_with_rows() {
    assert!((0..500).all(|seed| ends_as_a_plain_run(seed, true)));
}

#[test]
fn no_stored_result_is_lost_or_changed_in_a_folder_of_tallies() {
    let ended = (500..1000).filter(|&seed| ends_as_a_plain_run(seed, false)).count();
    assert!(ended > 400, "{ended}");
}
