//! `lab import`: from a table of scores, as people keep them, to a run.

mod entries;
mod numbers;
mod rows;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::outcome::Outcome;
use crate::base::text::{Text, counted, quoted};
use crate::engine::Batch;
use crate::plan::{Material, Names, Plan, PolicySpec, Question, RELEASE, Scoring, Seeds, Slot, Suite, SuiteId};
use crate::program_task::{ProgramTask, Scored};
use crate::publish::Reporter;
use crate::report::Findings;
use crate::run::{self, Finished, Manifest, Publisher, UNKNOWN_TIME};
use entries::Entry;
use rows::Table;

const KIND: &str = "imported";

/// A table's scores, ready to be stored.
pub(crate) struct Import {
    plan: Plan,
    /// For each suite and each of its games, the result of each policy that played it, by its place in the plan.
    games: Vec<Vec<BTreeMap<usize, Scored>>>,
}

/// Numbers names in the order in which they first come.
#[derive(Default)]
struct Numbering<'a> {
    names: Vec<&'a str>,
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Numbering<'a> {
    fn number(&mut self, name: &'a str) -> usize {
        *self.numbers.entry(name).or_insert_with(|| {
            self.names.push(name);
            self.names.len() - 1
        })
    }
}

impl Import {
    pub fn read(file: &Text, scoring: Scoring, question: Question, control: Control) -> Result<Self> {
        let table = Table::read(file)?;
        let entries = entries::read(&table, file)?;
        let mut suites = Numbering::default();
        let mut policies = Numbering::default();
        let mut seeds: Vec<Numbering> = Vec::new();
        let mut games: Vec<Vec<BTreeMap<usize, Scored>>> = Vec::new();
        for entry in &entries {
            for name in [entry.suite, entry.policy] {
                Names::default().take(name).map_err(|problem| file.error(entry.line, problem))?;
            }
            let suite = suites.number(entry.suite);
            seeds.resize_with(suites.names.len(), Numbering::default);
            games.resize_with(suites.names.len(), Vec::new);
            let game = seeds[suite].number(&entry.seed);
            games[suite].resize_with(seeds[suite].names.len(), BTreeMap::new);
            let score = if scoring.fault_of(entry.score).is_none() { Ok(entry.score) } else { Err(Outcome::Illegal) };
            if games[suite][game].insert(policies.number(entry.policy), Scored::new(score)).is_some() {
                return Err(repeated(entry, &entries, file));
            }
        }
        let mut faults = entries.iter().filter_map(|entry| Some((entry, scoring.fault_of(entry.score)?)));
        if let Some((first, fault)) = faults.next() {
            let all = counted(1 + faults.count() as u64, "such score");
            control.warn(format!(
                "{}, line {}: the score is {fault}; the table has {all}, each of which counts as a failure",
                file.name, first.line
            ));
        }

        let suite = |(name, seeds): (&&str, &Numbering)| {
            let names = Vec::from_iter(seeds.names.iter().map(|&seed| seed.to_owned()));
            Suite::new(name, Material::Seeds(Seeds::Imported(names)), seeds.names.len() as u64)
        };
        let policy = |(number, &name): (usize, &&str)| {
            let played = suites
                .names
                .iter()
                .zip(&games)
                .filter(|(_, games)| games.iter().any(|game| game.contains_key(&number)));
            let played = BTreeSet::from_iter(played.map(|(&suite, _)| suite.to_owned()));
            let scores = games.iter().flatten().map(|game| game.get(&number).map(|result| result.score));
            PolicySpec {
                name: name.to_owned(),
                family: name.to_owned(),
                kind: KIND.to_owned(),
                release: RELEASE.to_owned(),
                suites: (played.len() < suites.names.len()).then_some(played),
                version: Some(format!("{:016x}", xxh3_64(format!("{:?}", Vec::from_iter(scores)).as_bytes()))),
                ..PolicySpec::default()
            }
        };
        let plan = Plan {
            scoring: Some(scoring),
            question,
            ..Plan::new(
                suites.names.iter().zip(&seeds).map(suite).collect(),
                policies.names.iter().enumerate().map(policy).collect(),
            )
        };
        plan.check().map_err(|problem| Error::input(problem).within(&file.name))?;
        Ok(Self { plan, games })
    }

    /// Unless `is_fresh`, it refuses a folder with a run that has other scores.
    pub fn store(
        self,
        folder: &Path,
        is_fresh: bool,
        reporter: &Reporter,
        control: Control,
    ) -> Result<Finished<ProgramTask, Findings>> {
        let Self { plan, games } = self;
        if Manifest::is_in(folder) {
            let versions = |plan: &Plan| {
                Vec::from_iter(plan.policies.iter().map(|policy| (policy.name.clone(), policy.version.clone())))
            };
            let is_same = |stored: Manifest| {
                stored.experiment.suites == plan.suites && versions(&stored.experiment) == versions(&plan)
            };
            if is_fresh {
                Publisher::<ProgramTask>::remove(reporter, folder)?;
            } else if !Manifest::read(folder).is_ok_and(is_same) {
                return Err(Error::input(format!(
                    "{} holds a run with other scores; give `--out` another folder, or discard them with `--fresh`",
                    folder.display()
                )));
            }
        }
        let players = Vec::from_iter(plan.suite_ids().map(|suite| plan.players(suite)));
        let batches = games.into_iter().zip(players).enumerate().flat_map(|(suite, (games, players))| {
            (0..).zip(games).map(move |(game, results)| {
                let slot = |&policy: &usize| Slot(players.partition_point(|player| player.0 < policy));
                let mut batch = Batch::empty(SuiteId(suite), results.keys().map(slot).collect());
                batch.times.fill(UNKNOWN_TIME);
                batch.games.push(game);
                batch.results.extend(results.into_values());
                batch
            })
        });
        run::store(plan, batches, folder, reporter, control)
    }
}

fn repeated(entry: &Entry, entries: &[Entry], file: &Text) -> Error {
    let is_same = |other: &&Entry| (other.suite, other.policy, &other.seed) == (entry.suite, entry.policy, &entry.seed);
    let first = entries.iter().find(is_same).map_or(entry.line, |first| first.line);
    let [policy, seed] = [entry.policy, &entry.seed].map(quoted);
    let remedy = if first == entry.line {
        "give each column a name of its own"
    } else {
        "keep one of the two, or tell them apart in a column `suite`"
    };
    file.error(entry.line, format!("policy {policy} has a score for seed {seed} already, in line {first}; {remedy}"))
}
