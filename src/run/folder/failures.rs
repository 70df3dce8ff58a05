//! `failures/`: a note on each bot's first few failed games, with the reason and the end of its stderr.
//!
//! A note's heading ends with a checksum. A note that no longer fits it has been edited, and is the user's.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::{FolderLock, scratch};
use crate::base::error::{Error, Result};
use crate::base::fs::{self, file_word};
use crate::base::home::bytes_without_home;
use crate::base::outcome::Failure;
use crate::base::outputs::name_beside;
use crate::plan::{Plan, PolicyId, SuiteId};

pub(crate) const FOLDER: &str = "failures";
const KEPT_FOR_EACH_BOT: usize = 5;
const CHECKSUM: &str = "checksum: ";

/// One bot's notes, by suite and game.
type Notes = BTreeMap<(SuiteId, u64), PathBuf>;

/// The notes that one pass has written.
#[derive(Default)]
pub(crate) struct FailureLog(RefCell<HashMap<PolicyId, Notes>>);

impl FailureLog {
    /// Writes a note if the game is among the bot's first few failures. Games end in any order, so this may remove the
    /// note of a later game.
    pub fn record(
        &self,
        lock: &FolderLock,
        plan: &Plan,
        suite: SuiteId,
        policy: PolicyId,
        failure: &Failure,
    ) -> Result<()> {
        let Failure { game, outcome, reason, stderr, scratch } = failure;
        let mut log = self.0.borrow_mut();
        let notes = log.entry(policy).or_default();
        if notes.range(..(suite, *game)).count() >= KEPT_FOR_EACH_BOT {
            return Ok(());
        }
        let policy = &plan.policies[policy].name;
        let suite_name = &plan.suites[suite].name;
        let outcome = outcome.name();
        let heading = format!(
            "policy: {policy}\nsuite: {suite_name}\ngame: {game}\noutcome: {outcome}\nreason: {reason}\n\n\
             The end of its stderr:\n"
        );
        let name = format!("{}.{}.game-{game}.txt", file_word(policy), file_word(suite_name));
        if let Some(scratch) = scratch {
            scratch::keep(scratch.path(), &lock.folder()?.join(FOLDER).join(&name))?;
        }
        notes.insert((suite, *game), write(lock, &name, &[heading.as_bytes(), stderr].concat())?);
        if notes.len() > KEPT_FOR_EACH_BOT
            && let Some((_, last)) = notes.pop_last()
            && is_unedited(&last)
        {
            remove(&last)?;
        }
        Ok(())
    }
}

fn remove(note: &Path) -> Result<()> {
    scratch::remove(note)?;
    fs::remove_file(note)
}

/// Writes a note, beside any file of the user's that has its name.
fn write(lock: &FolderLock, name: &str, note: &[u8]) -> Result<PathBuf> {
    let folder = lock.folder()?.join(FOLDER);
    fs::create_folder(&folder)?;
    let mut name = name.to_owned();
    while folder.join(&name).exists() && !is_unedited(&folder.join(&name)) {
        name = name_beside(&name);
    }
    // A bot's stderr often has full paths, as in a Python traceback.
    let content = with_checksum(&bytes_without_home(note));
    fs::write_atomically(&folder.join(&name), content).map(|()| folder.join(name))
}

/// The lines before the first blank one, and all the rest.
fn split_heading(note: &[u8]) -> (&[u8], &[u8]) {
    note.split_at(note.windows(2).position(|pair| pair == b"\n\n").map_or(note.len(), |end| end + 1))
}

fn with_checksum(note: &[u8]) -> Vec<u8> {
    let (heading, rest) = split_heading(note);
    [heading, format!("{CHECKSUM}{:016x}\n", xxh3_64(note)).as_bytes(), rest].concat()
}

fn without_checksum(note: &[u8]) -> Vec<u8> {
    let (heading, rest) = split_heading(note);
    let lines = heading.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.starts_with(CHECKSUM.as_bytes()));
    Vec::from_iter(lines.chain([rest])).concat()
}

fn is_unedited(path: &Path) -> bool {
    let fits = |found: Vec<u8>| {
        let note = without_checksum(&found);
        // Releases before 0.3.0 wrote no checksum, so an edit of their notes cannot be seen.
        found == with_checksum(&note) || (found == note && note.starts_with(b"policy: "))
    };
    path.is_file() && std::fs::read(path).is_ok_and(fits)
}

/// Lists the unedited notes in a run folder as (bot, suite, game, path). Names are spelled as in the file's name.
fn list(run: &Path) -> impl Iterator<Item = (String, String, u64, PathBuf)> + use<> {
    fs::entries(&run.join(FOLDER)).filter_map(|path| {
        let (names, game) = path.file_name()?.to_str()?.strip_suffix(".txt")?.split_once(".game-")?;
        let (bot, suite) = names.split_once('.')?;
        let game = game.trim_end_matches(".new").parse().ok()?;
        is_unedited(&path).then(|| (bot.to_owned(), suite.to_owned(), game, path.clone()))
    })
}

pub(crate) fn remove_all(run: &Path) -> Result<()> {
    list(run).try_for_each(|(.., path)| remove(&path))?;
    fs::remove_folder_if_empty(&run.join(FOLDER));
    Ok(())
}

/// Keeps the notes of each bot's first few games that are still failures, and removes the rest.
/// Notes that the folder lacks are copied from the `others`, such as merged shards.
pub(crate) fn tidy<'a>(
    lock: &'a FolderLock,
    plan: &Plan,
    others: impl Iterator<Item = &'a Path>,
    mut is_mended: impl FnMut(SuiteId, PolicyId, u64) -> Result<bool>,
) -> Result<()> {
    let run = lock.folder()?;
    let own = run.join(FOLDER);
    let policies: HashMap<_, _> = plan.policy_ids().map(|id| (file_word(&plan.policies[id].name), id)).collect();
    let suites: HashMap<_, _> = plan.suite_ids().map(|id| (file_word(&plan.suites[id].name), id)).collect();
    let mut bots: HashMap<PolicyId, Notes> = HashMap::new();
    for (bot, suite, game, path) in std::iter::once(run).chain(others).flat_map(list) {
        // Notes under names that have since been changed stay as they are.
        if let Some((&policy, &suite)) = policies.get(&bot).zip(suites.get(&suite)) {
            bots.entry(policy).or_default().entry((suite, game)).or_insert(path);
        }
    }
    for (policy, notes) in bots {
        let mut kept = 0;
        for ((suite, game), path) in notes {
            let is_wanted = kept < KEPT_FOR_EACH_BOT && !is_mended(suite, policy, game)?;
            kept += usize::from(is_wanted);
            match (is_wanted, path.parent() == Some(&own)) {
                (false, true) => remove(&path)?,
                (true, false) => {
                    let content = std::fs::read(&path).map_err(|cause| Error::io("read", &path, cause))?;
                    write(lock, &path.file_name().unwrap_or_default().to_string_lossy(), &without_checksum(&content))?;
                }
                _ => {}
            }
        }
    }
    fs::remove_folder_if_empty(&own);
    Ok(())
}
