//! Joining the shards of one experiment into one run.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::checkpoint::Checkpoint;
use super::files::{self, GAMES};
use super::row_writer::{HEADER, RowWriter};
use super::{Claim, GameRows, Manifest, SHARDS, Shard, StoredRun, failures, folder, lineage, refuse_changes};
use crate::error::{Error, Result};
use crate::experiment::{Entry, Plan, Suite};
use crate::progress;
use crate::tally::MOST_PAIRED;
use crate::text::{grouped, quoted};

/// Shards that belong together, in the order of their numbers.
pub(crate) struct Shards {
    runs: Vec<(Shard, StoredRun)>,
    /// Of the whole experiment.
    manifest: Manifest,
}

impl Shards {
    /// Each path is a shard, or a folder that holds shards.
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let mut runs: Vec<_> =
            paths.iter().flat_map(|path| shard_folders(path)).map(open_shard).collect::<Result<_>>()?;
        runs.sort_by_key(|(shard, _)| shard.number);
        let Some((_, first)) = runs.first() else { return Err(Error::input("name at least one shard")) };
        let mut manifest = Manifest { luck: first.manifest.luck.clone(), ..Manifest::new(first.plan().clone(), None) };
        for (_, run) in &runs[1..] {
            refuse_foreign(run, first)?;
            for (suite, theirs) in manifest.experiment.suites.iter_mut().zip(&run.plan().suites) {
                suite.games = suite.games.max(theirs.games);
            }
        }
        if let Some([(shard, one), (_, other)]) = runs.array_windows().find(|[(a, _), (b, _)]| a == b) {
            let (one, other) = (one.folder.display(), other.folder.display());
            return Err(Error::input(format!("shard {shard} is repeated, in {one} and in {other}; name it once")));
        }
        Ok(Self { runs, manifest })
    }

    /// Which shards are missing or unfinished, in words.
    pub fn shortfall(&self) -> Option<String> {
        let of = self.runs[0].0.of;
        let missing = Shard::all(of).filter(|&shard| self.find(shard).is_none()).map(|shard| shard.to_string());
        let unfinished = self.runs.iter().filter_map(|(shard, run)| {
            let suites = || self.manifest.experiment.suites.iter().enumerate();
            let stored: u64 = suites().map(|(suite, _)| run.tally(suite).games()).sum();
            let wanted: u64 = suites().map(|(_, suite)| shard.count(suite.games, suite.repeats)).sum();
            (stored < wanted).then(|| format!("{shard} ({} of {} games)", grouped(stored), grouped(wanted)))
        });
        let parts = [listed("missing", missing.collect()), listed("unfinished", unfinished.collect())];
        parts.into_iter().flatten().reduce(|one, other| format!("{one}; {other}"))
    }

    fn find(&self, shard: Shard) -> Option<&StoredRun> {
        self.runs.binary_search_by_key(&shard.number, |(shard, _)| shard.number).ok().map(|place| &self.runs[place].1)
    }

    /// How many of the suite's games each shard has, from the first shard to the last.
    fn counts(&self, suite: usize) -> Vec<u64> {
        Shard::all(self.runs[0].0.of).map(|shard| self.find(shard).map_or(0, |run| run.tally(suite).games())).collect()
    }

    /// Refuses a folder with any game that the merge would not put back.
    fn check_target(&self, target: &Path) -> Result<()> {
        if !Manifest::is_in(target) {
            return folder::refuse_orphans(target);
        }
        let run = StoredRun::open(target)?;
        let kinship = lineage::Kinship::between(&self.manifest.experiment, run.plan());
        let covers = |(suite, old): (usize, &Option<usize>)| old.is_none_or(|old| self.covers(suite, &run, old));
        let is_safe = refuse_changes(&self.manifest, &run, false).is_ok()
            && kinship.policies.iter().flatten().count() == run.plan().policies.len()
            && kinship.suites.iter().enumerate().all(covers);
        if folder::earlier_runs(target)?.is_empty() && (is_safe || (!run.has_games() && run.manifest.shard.is_none())) {
            return Ok(());
        }
        Err(Error::input(format!("{} holds games that these shards lack; choose another `--out`", target.display())))
    }

    fn covers(&self, suite: usize, run: &StoredRun, old: usize) -> bool {
        let (counts, theirs) = (self.counts(suite), &run.checkpoint.suites[old].from_shards);
        if theirs.len() == counts.len() {
            return counts.iter().zip(theirs).all(|(ours, theirs)| ours >= theirs);
        }
        let repeats = run.plan().suites[old].repeats;
        Shard::all(counts.len() as u64).zip(counts).all(|(shard, count)| count >= shard.count(run.reach(old), repeats))
    }

    /// Writes the joined run. Its manifest on disk stays incomplete until `StoredRun::finish`.
    pub fn merge_into(self, claim: &Claim) -> Result<StoredRun> {
        self.check_target(&claim.folder)?;
        let plan = &self.manifest.experiment;
        let mut checkpoint = Checkpoint::empty(plan);
        for (suite, progress) in checkpoint.suites.iter_mut().enumerate() {
            self.runs.iter().for_each(|(_, run)| progress.tally.merge(run.tally(suite)));
            if progress.tally.games() < plan.suites[suite].games {
                progress.from_shards = self.counts(suite);
            }
        }
        // Under a name of its own, so that a shard with a bad row costs the folder nothing.
        let draft = claim.folder.join("games.csv.merging");
        if plan.keep_games {
            checkpoint.games_bytes = self.write_rows(&draft).inspect_err(|_| drop(files::remove(&draft)))?;
        }
        claim.discard_games()?;
        self.manifest.write(&claim.folder)?;
        if plan.keep_games {
            files::rename(&draft, &claim.folder.join(GAMES))?;
        }
        checkpoint.write(&claim.folder)?;
        failures::gather(self.runs.iter().map(|(_, run)| run.folder.as_path()), &claim.folder)?;
        let manifest = Manifest { complete: !checkpoint.has_gaps(), ..self.manifest };
        Ok(StoredRun { folder: claim.folder.clone(), manifest, checkpoint })
    }

    /// Interleaves the shards' rows by suite and game. Returns their length.
    fn write_rows(&self, path: &Path) -> Result<u64> {
        let plan = &self.manifest.experiment;
        let failed = |cause| Error::io("write", path, cause);
        let mut file = BufWriter::with_capacity(1 << 18, File::create(path).map_err(failed)?);
        file.write_all(HEADER.as_bytes()).map_err(failed)?;
        let writers: Vec<RowWriter> = (0..plan.suites.len()).map(|suite| RowWriter::new(plan, suite)).collect();
        let mut readers: Vec<GameRows> = self.runs.iter().map(|(_, run)| run.games()).collect::<Result<_>>()?;
        let advance = |readers: &mut [GameRows], shard: usize| {
            readers[shard].next_game().map(|row| row.map(|row| Reverse((row.suite, row.game, shard))))
        };
        let mut queue = BinaryHeap::new();
        for shard in 0..readers.len() {
            queue.extend(advance(&mut readers, shard)?);
        }
        let bar = progress::bar(self.runs.iter().map(|(_, run)| run.games_stored_and_wanted().0).sum(), "games");
        let mut rows = Vec::new();
        while let Some(Reverse((suite, game, shard))) = queue.pop() {
            let played = &readers[shard].current().expect("the queue holds each reader's current game").played;
            rows.clear();
            writers[suite].write(game, played, &mut rows);
            file.write_all(&rows).map_err(failed)?;
            bar.inc(played.len() as u64);
            queue.extend(advance(&mut readers, shard)?);
        }
        let file = file.into_inner().map_err(|error| failed(error.into_error()))?;
        file.sync_data().and_then(|()| file.metadata()).map(|file| file.len()).map_err(failed)
    }
}

/// The shards in the folder or in its `SHARDS`, or else the folder itself.
fn shard_folders(path: &Path) -> Vec<PathBuf> {
    let runs_in = |folder: PathBuf| -> Vec<PathBuf> {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(|path| Manifest::is_in(path)).collect()
    };
    let mut found = runs_in(path.join(SHARDS));
    if found.is_empty() && !Manifest::is_in(path) {
        found = runs_in(path.to_owned());
    }
    found.sort();
    if found.is_empty() { vec![path.to_owned()] } else { found }
}

fn open_shard(folder: PathBuf) -> Result<(Shard, StoredRun)> {
    let run = StoredRun::open(&folder)?;
    let not_one =
        || Error::input(format!("{} is not a shard; name folders played with `--shard I/N`", folder.display()));
    Ok((run.manifest.shard.ok_or_else(not_one)?, run))
}

fn refuse_foreign(run: &StoredRun, first: &StoredRun) -> Result<()> {
    let (share, first_share) = (run.manifest.share(), first.manifest.share());
    let mut changes = lineage::changes(run.plan(), first.plan());
    if share.of != first_share.of {
        changes.push(format!("it is one of {} shards, not of {}", share.of, first_share.of));
    }
    let [was, now] = [first, run].map(|run| &run.plan().baseline);
    // So many policies are paired with the baseline alone, and these shards would have no pairs in common.
    if was != now && (0..run.plan().suites.len()).any(|suite| run.plan().players(suite).len() > MOST_PAIRED) {
        changes.push(format!("`baseline` was {} and is now {}", quoted(was), quoted(now)));
    }
    if changes.is_empty()
        && (essence(run.plan()) != essence(first.plan())
            || run.manifest.luck_revision() != first.manifest.luck_revision())
    {
        changes.push("their suites or policies differ in number, name, order or revision".to_owned());
    }
    if changes.is_empty() {
        return Ok(());
    }
    Err(Error::input(format!(
        "{} is foreign to {}: {}; leave it out, or play both from one experiment file",
        run.folder.display(),
        first.folder.display(),
        changes.join("; ")
    )))
}

/// The suites and policies, less all that may differ between shards of one experiment.
fn essence(plan: &Plan) -> (Vec<Suite>, Vec<Entry>) {
    let suite = |suite: &Suite| Suite { games: 0, board: None, ..suite.clone() };
    let policy = |policy: &Entry| Entry {
        release: String::new(),
        folder: String::new(),
        defaulted: Default::default(),
        ..policy.clone()
    };
    (plan.suites.iter().map(suite).collect(), plan.policies.iter().map(policy).collect())
}

fn listed(state: &str, mut shards: Vec<String>) -> Option<String> {
    const SHOWN: usize = 20;
    if shards.len() > SHOWN {
        let more = shards.split_off(SHOWN).len();
        shards.push(format!("and {more} more"));
    }
    let noun = if shards.len() == 1 { "shard" } else { "shards" };
    (!shards.is_empty()).then(|| format!("{state} {noun} {}", shards.join(", ")))
}
