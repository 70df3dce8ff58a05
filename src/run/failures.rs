//! `failures/`: why each bot's first few failed games ended, and the end of its stderr.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::files;
use crate::error::{Error, Result};
use crate::experiment::Plan;
use crate::policy::external::Failure;
use crate::progress;
use crate::text::quoted;

pub(crate) const FAILURES: &str = "failures";
const KEPT_FOR_EACH_BOT: usize = 5;
/// A sweep may have thousands that fail alike.
const BOTS_WARNED_OF: usize = 8;

/// One failed game.
pub(super) struct Incident {
    pub policy: usize,
    pub game: u64,
    pub failure: Failure,
}

pub(super) struct FailureLog<'a> {
    run: &'a Path,
    plan: &'a Plan,
    /// By policy.
    bots: HashMap<usize, BotLog>,
}

struct BotLog {
    /// How many files earlier sittings have left room for.
    room: usize,
    /// By suite and game.
    written: BTreeMap<(usize, u64), PathBuf>,
}

impl<'a> FailureLog<'a> {
    pub fn new(run: &'a Path, plan: &'a Plan) -> Self {
        Self { run, plan, bots: HashMap::new() }
    }

    /// Games end in any order, so an earlier one may push a later one out.
    pub fn record(&mut self, suite: usize, Incident { policy, game, failure }: &Incident) -> Result<()> {
        let (policy_name, suite_name) = (&self.plan.policies[*policy].name, &self.plan.suites[suite].name);
        let bot = file_word(policy_name);
        if !self.bots.contains_key(policy) && self.bots.len() < BOTS_WARNED_OF {
            let (policy, suite) = (quoted(policy_name), quoted(suite_name));
            progress::warn(format!("policy {policy} failed game {game} of suite {suite}: {}", failure.account()));
        }
        let log = self.bots.entry(*policy).or_insert_with(|| {
            let present = list(self.run).iter().filter(|(owner, _)| *owner == bot).count();
            BotLog { room: KEPT_FOR_EACH_BOT.saturating_sub(present), written: BTreeMap::new() }
        });
        if log.written.range(..(suite, *game)).count() >= log.room {
            return Ok(());
        }
        let path = self.run.join(FAILURES).join(file_name(self.plan, suite, *policy, *game));
        let (outcome, reason) = (failure.outcome.name(), &failure.reason);
        let heading = format!(
            "policy: {policy_name}\nsuite: {suite_name}\ngame: {game}\noutcome: {outcome}\nreason: {reason}\n\n\
             The end of its stderr:\n"
        );
        files::create_folder(&self.run.join(FAILURES))?;
        files::write_atomically(&path, [heading.as_bytes(), &failure.stderr].concat())?;
        log.written.insert((suite, *game), path);
        if log.written.len() > log.room {
            log.written.pop_last().map_or(Ok(()), |(_, last)| files::remove(&last))?;
        }
        Ok(())
    }
}

pub(super) fn file_name(plan: &Plan, suite: usize, policy: usize, game: u64) -> String {
    format!("{}.{}.game-{game}.txt", file_word(&plan.policies[policy].name), file_word(&plan.suites[suite].name))
}

/// A name as part of a file's name. One that had to be changed gets a hash, which keeps it apart from others.
fn file_word(name: &str) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() || c == '_' { c.to_ascii_lowercase() } else { '-' };
    let word: String = name.chars().take(40).map(safe).collect();
    if word == name { word } else { format!("{}_{:06x}", word.trim_matches('-'), xxh3_64(name.as_bytes()) >> 40) }
}

/// The files that the lab wrote, each with the word for its bot, in order of game.
fn list(run: &Path) -> Vec<(String, PathBuf)> {
    let ours = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let (names, game) = name.strip_suffix(".txt")?.split_once(".game-")?;
        Some((game.parse::<u64>().ok()?, names.split_once('.')?.0.to_owned(), entry.path()))
    };
    let mut found: Vec<_> = fs::read_dir(run.join(FAILURES)).into_iter().flatten().flatten().filter_map(ours).collect();
    found.sort();
    found.into_iter().map(|(_, bot, path)| (bot, path)).collect()
}

pub(super) fn remove_all(run: &Path) -> Result<()> {
    list(run).iter().try_for_each(|(_, path)| files::remove(path))?;
    // This fails, rightly, where anything else is in it.
    let _ = fs::remove_dir(run.join(FAILURES));
    Ok(())
}

/// Tops up each bot's files from other runs. Those named in `mended` are of games that no longer count as failed.
pub(super) fn gather<'a>(others: impl Iterator<Item = &'a Path>, run: &Path, mended: &HashSet<String>) -> Result<()> {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut kept: HashMap<String, usize> = HashMap::new();
    for (bot, path) in list(run) {
        if mended.contains(&name(&path)) { files::remove(&path)? } else { *kept.entry(bot).or_default() += 1 }
    }
    for (bot, path) in others.flat_map(list).filter(|(_, path)| !mended.contains(&name(path))) {
        let (copy, kept) = (run.join(FAILURES).join(name(&path)), kept.entry(bot).or_default());
        if *kept < KEPT_FOR_EACH_BOT && !copy.exists() {
            let content = fs::read(&path).map_err(|cause| Error::io("read", &path, cause))?;
            files::create_folder(&run.join(FAILURES))?;
            files::write_atomically(&copy, content)?;
            *kept += 1;
        }
    }
    // This fails, rightly, where anything is in it.
    let _ = fs::remove_dir(run.join(FAILURES));
    Ok(())
}
