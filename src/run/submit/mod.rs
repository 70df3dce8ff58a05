//! An experiment's shards as a Slurm job array, and a merge that waits for them.
//!
//! Each shard's folder gets its manifest before the array is queued, and its task resumes that folder. So the
//! experiment is frozen, boards included, and a refusal comes now and not hours later in a log.

mod slurm;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::destination::check_own_games;
use super::folder::{FolderLock, Inventory, Manifest, SHARDS, SLURM};
use super::pass::Pass;
use super::request::refuse_until;
use super::resume::{self, Donor, Donors, WorkPlan};
use super::{Destination, StoredRun, Task};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::fs::{self, shell_word};
use crate::base::outputs::{Outputs, Subject, marked};
use crate::plan::{Plan, PolicySpec, Shard};
use slurm::{Job, Live};

const FORMAT: u64 = 1;
const JOBS: &str = "jobs.json";
const SHARD_SCRIPT: &str = "shard.sh";
const MERGE_SCRIPT: &str = "merge.sh";
/// A text near the start of each script, in every release.
const MARKS: [(&str, &str); 2] = [(SHARD_SCRIPT, "# Plays one shard"), (MERGE_SCRIPT, "# Joins whatever the shards")];

/// What has been submitted for a folder.
#[derive(Serialize, Deserialize)]
struct JobsFile {
    format: u64,
    shards: u64,
    jobs: Vec<Job>,
}

/// What a call of `lab submit` has to do. Making one changes nothing.
pub(crate) struct Submission<'a, T: Task> {
    task: &'a T,
    control: Control<'a>,
    manifest: Manifest,
    /// The manifest's plan, with its fingerprints as they are now.
    current: Plan,
    /// The run folder, as the user named it.
    folder: PathBuf,
    /// The same folder as an absolute path, for the compute nodes.
    root: PathBuf,
    lab: PathBuf,
    /// What the run folder itself holds.
    own: Inventory<T>,
    sbatch_arguments: Vec<OsString>,
    record: JobsFile,
    live: Vec<Live>,
    /// The shards that are neither finished nor queued nor running.
    due: Vec<u64>,
    needs_merge: bool,
}

impl<'a, T: Task> Submission<'a, T> {
    pub fn new(
        task: &'a T,
        destination: Destination<T>,
        has_out: bool,
        shards: u64,
        sbatch_arguments: Vec<OsString>,
        control: Control<'a>,
    ) -> Result<Self> {
        refuse_own_options(&sbatch_arguments)?;
        refuse_long_array(shards)?;
        let Destination { mut manifest, folder, .. } = destination;
        if manifest.shard.take().is_some() && !has_out {
            return Err(Error::input(format!("{} is one shard; submit the experiment file", folder.display())));
        }
        let mut current = manifest.experiment.clone();
        current.take_fingerprints();
        let own = Inventory::of_destination(&folder)?;
        if let Some(run) = own.runs.first() {
            manifest.keep_luck_method_of(&run.manifest);
            resume::refuse_changes(&manifest, run, false)?;
            // Shards that stopped short of the folder's games could never be merged into it.
            if let Some(note) = resume::keep_stored_games(&mut manifest, &own) {
                control.note(note);
            }
            let mut work = resume::decide(manifest.clone(), own.clone(), Donors::None, false)?;
            check_own_games(task, &mut work, &current, false, control)?;
        }
        refuse_until(&manifest)?;
        let record = read_record(&folder, shards)?;
        let mut submission = Self {
            task,
            control,
            current,
            root: std::path::absolute(&folder).map_err(|cause| Error::io("find", &folder, cause))?,
            lab: fs::own_program()?,
            live: slurm::live(&record.jobs)?,
            own,
            due: Vec::new(),
            needs_merge: false,
            manifest,
            folder,
            sbatch_arguments,
            record,
        };
        let is_merged = submission.find_due_shards()?;
        let is_merge_queued = submission.live.iter().any(|(_, task)| task.is_none());
        submission.needs_merge = !submission.due.is_empty() || !(is_merged || is_merge_queued);
        if submission.needs_merge {
            resume::refuse_unmergeable_tallies(&submission.own)?;
        }
        Ok(submission)
    }

    /// Finds the shards that are due, and tells whether the run folder has all that the shards have.
    fn find_due_shards(&mut self) -> Result<bool> {
        let is_finished =
            |run: &StoredRun<T>, plan: &Plan| run.manifest.complete && is_same_experiment(run.plan(), plan);
        let whole = self.own.runs.first().filter(|run| is_finished(run, &self.manifest.experiment));
        let mut outdated = Vec::new();
        let mut games = 0;
        for shard in Shard::all(self.record.shards) {
            let stored = Inventory::of_destination(&self.shard_folder(shard))?;
            let frozen = stored.runs.first().cloned();
            if let Some(frozen) = &frozen {
                self.manifest.keep_luck_method_of(&frozen.manifest);
            }
            let work = self.plan_work(shard, stored, Donors::None)?;
            games += work.manifest.games_of_all_policies();
            if self.live.iter().any(|(_, task)| *task == Some(shard.number)) {
                // A queued shard is checked even if it has no games yet, since its task will play its stored manifest.
                let Some(frozen) = frozen else { continue };
                resume::refuse_changes(&work.manifest, &frozen, false)?;
                if !is_same_experiment(frozen.plan(), work.plan()) {
                    outdated.push(shard.number);
                }
            } else if whole.is_none() && !frozen.is_some_and(|run| is_finished(&run, work.plan())) {
                if self.due.is_empty() {
                    work.players(self.task, work.plan())?;
                }
                self.due.push(shard.number);
            }
        }
        if !outdated.is_empty() {
            let shards = slurm::ranges(&outdated);
            self.control.warn(format!(
                "shards {shards} are under way with the experiment as it was; submit again once they end"
            ));
        }
        Ok(whole.is_some_and(|run| run.manifest.games_of_all_policies() >= games))
    }

    fn shard_folder(&self, shard: Shard) -> PathBuf {
        self.folder.join(SHARDS).join(shard.folder_name())
    }

    fn plan_work(&self, shard: Shard, stored: Inventory<T>, donors: Donors<T>) -> Result<WorkPlan<T>> {
        let mut manifest = self.manifest.clone();
        manifest.shard = Some(shard);
        if stored.has_games() {
            resume::refuse_changes(&manifest, &stored.runs[0], false)?;
        }
        let mut work = resume::decide(manifest, stored, donors, false)?;
        check_own_games(self.task, &mut work, &self.current, false, self.control)?;
        Ok(work)
    }

    fn shard_script(&self) -> String {
        let lab = shell_word(&self.lab);
        let shards = shell_word(self.root.join(SHARDS));
        let of = self.record.shards;
        format!(
            "#!/bin/sh\n# Plays one shard, from the manifest in its folder, on the cores that Slurm has granted.\n\
             exec {lab} run {shards}/\"$SLURM_ARRAY_TASK_ID\"-of-{of} --no-charts --trust\n"
        )
    }

    fn merge_script(&self) -> String {
        let [lab, root] = [&self.lab, &self.root].map(shell_word);
        let shards = shell_word(self.root.join(SHARDS));
        let of = self.record.shards;
        format!(
            "#!/bin/sh\n# Joins whatever the shards have played, however they ended.\n\
             exec {lab} merge {shards}/*-of-{of} --out {root} --partial --trust\n"
        )
    }

    /// The arguments of sbatch. A later option wins, so the user's come after the defaults and before the `fixed` ones.
    fn arguments(&self, script: &Path, log: &str, fixed: Vec<String>) -> Vec<OsString> {
        let slurm = self.root.join(SLURM);
        let name = self.root.file_name().unwrap_or_default().to_string_lossy();
        let logs = slurm.to_string_lossy().replace('%', "%%");
        let defaults =
            ["--parsable".to_owned(), format!("--job-name=lab-{name}"), format!("--output={logs}/{log}.log")];
        let ours = |words: Vec<String>| words.into_iter().map(OsString::from);
        let options = ours(defaults.into()).chain(self.sbatch_arguments.clone()).chain(ours(fixed));
        options.chain([script.into()]).collect()
    }

    fn array_arguments(&self, script: &Path) -> Vec<OsString> {
        self.arguments(script, "shard-%a-%A", vec![format!("--array={}", slurm::ranges(&self.due))])
    }

    /// `array` is the number of the array that is queued just before.
    fn merge_arguments(&self, script: &Path, array: Option<String>) -> Vec<OsString> {
        let mut awaited: Vec<String> = self.live.iter().map(|(job, _)| job.id.to_string()).chain(array).collect();
        awaited.sort();
        awaited.dedup();
        let dependency = (!awaited.is_empty()).then(|| format!("--dependency=afterany:{}", awaited.join(":")));
        let one_core = ["--nodes=1", "--ntasks=1", "--ntasks-per-node=1", "--cpus-per-task=1"].map(str::to_owned);
        self.arguments(script, "merge-%j", one_core.into_iter().chain(dependency).collect())
    }

    /// The scripts, and the commands that would queue them.
    pub fn describe(&self) -> String {
        if !self.needs_merge {
            return self.nothing_to_submit();
        }
        let step = |arguments: Vec<OsString>, script: String| {
            let words: Vec<String> = arguments.iter().map(shell_word).collect();
            format!("$ sbatch {}\n{script}\n", words.join(" "))
        };
        let [shard_file, merge_file] = [SHARD_SCRIPT, MERGE_SCRIPT].map(|name| self.root.join(SLURM).join(name));
        if self.due.is_empty() {
            return step(self.merge_arguments(&merge_file, None), self.merge_script());
        }
        let merge = step(self.merge_arguments(&merge_file, Some("ARRAY_JOB_ID".to_owned())), self.merge_script());
        step(self.array_arguments(&shard_file), self.shard_script()) + &merge
    }

    /// Queues what is due, and says how to watch it.
    pub fn submit(mut self) -> Result<String> {
        if !self.needs_merge {
            return Ok(self.nothing_to_submit());
        }
        if self.has_rows() && !self.due.is_empty() {
            self.own.verify(self.control)?;
        }
        self.manifest.experiment.record_as_own();
        self.due.iter().try_for_each(|&number| self.set_up(Shard { number, of: self.record.shards }))?;
        let [shard_file, merge_file] = self.write_scripts()?;
        self.record.jobs.retain(|job| self.live.iter().any(|(live, _)| live == job));

        let mut said = String::new();
        let array = (!self.due.is_empty()).then(|| self.queue(self.array_arguments(&shard_file))).transpose()?;
        if let Some(id) = array {
            said += &format!("Submitted shards {} of {} as job {id}.\n", slurm::ranges(&self.due), self.record.shards);
        }
        let merge = self.queue(self.merge_arguments(&merge_file, array.map(|id| id.to_string())))?;
        Ok(format!("{said}Submitted the merge as job {merge}.\n{}", self.how_to_watch()))
    }

    /// Returns the paths of the shards' script and the merge's. An edited one stays but is never queued, since the
    /// folder may have come from anyone.
    fn write_scripts(&self) -> Result<[PathBuf; 2]> {
        let slurm = self.root.join(SLURM);
        fs::create_folder(&slurm)?;
        let outputs = Outputs::open(&slurm, "scripts", || marked(&slurm, &MARKS))?.without_edited();
        let write = |name: &str, script: String| outputs.write(name, Subject::of(&[&script]), &script, self.control);
        Ok([write(SHARD_SCRIPT, self.shard_script())?, write(MERGE_SCRIPT, self.merge_script())?])
    }

    /// Gives a shard its manifest, and its share of any games that were played in the run folder itself.
    fn set_up(&self, shard: Shard) -> Result<()> {
        let lock = FolderLock::take(&self.shard_folder(shard))?;
        let mut stored = Inventory::of_destination(&lock.folder)?;
        stored.verify(self.control)?;
        let work = self.plan_work(shard, stored.clone(), Donors::None)?;
        if self.has_rows() {
            let donors = self.own.runs.iter().map(|run| Donor::matching(work.plan(), run.clone())).collect();
            let reusing = self.plan_work(shard, stored, Donors::Reused(donors))?;
            if reusing.games_to_play() < work.games_to_play() {
                let _unchanging = FolderLock::take(&self.folder)?;
                return Pass::new(reusing, lock, Control::unwatched(1)).copy().map(drop);
            }
        }
        Pass::new(work, lock, Control::unwatched(1)).begin()
    }

    /// Whether the run folder has single games, which shards can take over.
    fn has_rows(&self) -> bool {
        self.own.has_games() && self.own.runs.iter().all(StoredRun::has_rows)
    }

    fn queue(&mut self, arguments: Vec<OsString>) -> Result<u64> {
        let job = slurm::sbatch(&arguments)?;
        self.record.jobs.push(job.clone());
        let json = serde_json::to_string_pretty(&self.record).expect("a record is plain data");
        fs::write_atomically(&self.root.join(SLURM).join(JOBS), json + "\n").map(|()| job.id)
    }

    fn nothing_to_submit(&self) -> String {
        if self.live.is_empty() {
            format!("Nothing to submit: every shard is finished and merged into {}\n", self.folder.display())
        } else {
            format!("Nothing to submit: what is not finished is queued or running.\n{}", self.how_to_watch())
        }
    }

    fn how_to_watch(&self) -> String {
        let ids: Vec<String> = self.record.jobs.iter().map(|job| job.id.to_string()).collect();
        let cluster = self.record.jobs.last().and_then(|job| job.cluster.as_ref());
        format!(
            "Watch:    squeue --jobs {}{}\nLogs:     {}\nResults:  {}\n\
             If a task is cancelled or runs out of time, submit again in the same way.\n",
            ids.join(","),
            cluster.map_or(String::new(), |name| format!(" --clusters {}", shell_word(name))),
            self.folder.join(SLURM).display(),
            self.folder.display()
        )
    }
}

/// Compares two plans but for their `folder_files`, which `check_own_games` has already judged.
fn is_same_experiment(a: &Plan, b: &Plan) -> bool {
    let as_written = |plan: &Plan| {
        let mut plan = plan.clone();
        plan.forget_history();
        for policy in &mut plan.policies {
            *policy = PolicySpec { folder: String::new(), folder_files: None, record: None, ..policy.clone() };
        }
        plan
    };
    as_written(a) == as_written(b)
}

/// Refuses sbatch options that would interfere with those that the lab sets.
fn refuse_own_options(sbatch_arguments: &[OsString]) -> Result<()> {
    const ARRAY: &str = "would replace the lab's own job array";
    const NUMBER: &str = "keeps sbatch from telling the job's number, which the lab records";
    /// The short options without a value, which may stand before another in one word.
    const SWITCHES: [char; 6] = ['H', 'k', 'O', 's', 'v', 'W'];
    for word in sbatch_arguments.iter().map(|word| word.to_string_lossy()) {
        let name = word.split('=').next().unwrap_or(&word);
        // Sbatch takes any beginning of a long option that fits no other.
        let is_long = |option: &str| name.len() >= "--ar".len() && option.starts_with(name);
        let is_short =
            |letter| word.strip_prefix('-').is_some_and(|rest| rest.trim_start_matches(SWITCHES).starts_with(letter));
        let problem = if is_short('a') || is_long("--array") || is_long("--wrap") {
            ARRAY
        } else if is_short('Q') || is_long("--quiet") || is_long("--test-only") {
            NUMBER
        } else {
            continue;
        };
        return Err(Error::input(format!("`{word}` {problem}; leave it out")));
    }
    Ok(())
}

fn refuse_long_array(shards: u64) -> Result<()> {
    match slurm::most_tasks() {
        most if shards > most => Err(Error::input(format!(
            "Slurm's `MaxArraySize` allows {most} tasks in an array here; give `--shards {most}` or fewer"
        ))),
        _ => Ok(()),
    }
}

fn read_record(folder: &Path, shards: u64) -> Result<JobsFile> {
    let path = folder.join(SLURM).join(JOBS);
    let record = if path.exists() {
        super::folder::read_json(&path, FORMAT)?
    } else {
        JobsFile { format: FORMAT, shards, jobs: vec![] }
    };
    if record.shards == shards {
        return Ok(record);
    }
    let folder = folder.display();
    let earlier = record.shards;
    Err(Error::input(format!(
        "{folder} was submitted with `--shards {earlier}`; keep to that, or choose another `--out`"
    )))
}
