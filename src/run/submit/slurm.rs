//! Speaking to Slurm, through `sbatch` and `squeue`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::text::quoted;

/// A job, or a whole job array.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Job {
    pub id: u64,
    /// The cluster's name, unless it is the local one.
    pub cluster: Option<String>,
}

/// A job that is queued or running, with its index if it is a task of an array.
pub(super) type Live = (Job, Option<u64>);

pub(super) fn sbatch(arguments: &[OsString]) -> Result<Job> {
    // If the lab itself runs in a job, the new tasks would inherit that job's count of CPUs and take it for theirs.
    let answer = ask(Command::new("sbatch").args(arguments).env_remove("SLURM_CPUS_PER_TASK"))?;
    // Some sites make sbatch print notices before the job's number.
    let last = answer.lines().last().unwrap_or_default().trim();
    let (id, cluster) = last.split_once(';').map_or((last, None), |(id, cluster)| (id, Some(cluster.to_owned())));
    let no_id =
        |_| Error::failed(format!("sbatch answered {} in place of a job's number; check its options", quoted(last)));
    Ok(Job { id: id.parse().map_err(no_id)?, cluster })
}

/// The most tasks that an array may have, when they are numbered from 1.
pub(super) fn most_tasks() -> u64 {
    const DEFAULT_MAX_ARRAY_SIZE: u64 = 1001;
    let answer = Command::new("scontrol").args(["show", "config"]).stdin(Stdio::null()).output();
    let config = answer.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let setting = |line: &str| line.strip_prefix("MaxArraySize")?.split_once('=')?.1.trim().parse().ok();
    config.lines().find_map(setting).unwrap_or(DEFAULT_MAX_ARRAY_SIZE).saturating_sub(1)
}

/// What is left of `jobs` in the queue.
pub(super) fn live(jobs: &[Job]) -> Result<Vec<Live>> {
    let mut live = Vec::new();
    for cluster in jobs.iter().map(|job| &job.cluster).collect::<BTreeSet<_>>() {
        // This lists all the user's jobs, since `--jobs` fails on one that Slurm has forgotten.
        // `SQUEUE_*` variables are removed, since they could filter some out.
        let mut squeue = Command::new("squeue");
        squeue.args(["--me", "--all", "--noheader", "--array", "--format=%F %K"]);
        squeue.args(cluster.iter().map(|name| format!("--clusters={name}")));
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"SQUEUE_")) {
            squeue.env_remove(name);
        }
        let queued = |line: &str| {
            let (id, task) = line.trim().split_once(' ')?;
            let job = Job { id: id.parse().ok()?, cluster: cluster.clone() };
            jobs.contains(&job).then(|| (job, task.parse().ok()))
        };
        live.extend(ask(&mut squeue)?.lines().filter_map(queued));
    }
    Ok(live)
}

fn ask(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output().map_err(|cause| {
        Error::failed(format!(
            "cannot start {name}: {cause}; submit from a machine with Slurm, or use `lab run --shard`"
        ))
    })?;
    if !output.status.success() {
        return Err(Error::failed(format!(
            "{name} failed ({}); mend what it says above, and submit again",
            output.status
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Rising numbers as `--array` takes them: `1-3,7`.
pub(super) fn ranges(numbers: &[u64]) -> String {
    let range = |run: &[u64]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}
