//! How long a bot's threads have run, and how long they have waited for a core. Only Linux tells, in `/proc`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The unit of the times in a `stat` file.
const TICK: Duration = Duration::from_millis(10);

/// A process and its descendants, at one moment.
#[derive(Default)]
pub(super) struct Usage {
    pub threads: HashMap<u32, Thread>,
    /// Of them all, living or not.
    pub cpu: Duration,
    /// Of the children that have ended.
    pub reaped_cpu: Duration,
    /// The wait of the lab's thread that took the sample.
    pub lab_waited: Duration,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Thread {
    pub ran: Duration,
    pub waited: Duration,
    pub is_runnable: bool,
}

/// What happened between two samples.
#[derive(Default)]
pub(super) struct Step {
    /// By the busiest thread.
    pub computed: Duration,
    /// By the thread that waited longest. Threads wait side by side, so their sum could excuse anything.
    pub waited: Duration,
    pub lab_waited: Duration,
    /// A thread wants a core, and its waiting may not show in `waited`.
    pub is_starved: bool,
}

impl Usage {
    pub fn is_known() -> bool {
        lab_thread().is_some()
    }

    pub fn of(process: u32) -> Option<Self> {
        let mut usage = Self { lab_waited: lab_thread()?.waited, ..Self::default() };
        let mut processes = vec![PathBuf::from(format!("/proc/{process}"))];
        // Any of them may end while it is being read.
        while let Some(process) = processes.pop() {
            let stat = read(&process.join("stat")).unwrap_or_default();
            let times = Vec::from_iter(stat_fields(&stat).skip(11).take(4).filter_map(|it| it.parse::<u32>().ok()));
            let &[user, system, childrens_user, childrens_system] = &times[..] else { continue };
            usage.cpu += TICK * user + TICK * system;
            usage.reaped_cpu += TICK * childrens_user + TICK * childrens_system;
            for task in Vec::from_iter(crate::base::fs::entries(&process.join("task"))) {
                let id = task.file_name().and_then(|name| name.to_str()?.parse().ok());
                usage.threads.extend(id.zip(Thread::read(&task)));
                let children = read(&task.join("children")).unwrap_or_default();
                processes.extend(children.split_whitespace().map(|child| Path::new("/proc").join(child)));
            }
        }
        usage.cpu += usage.reaped_cpu;
        (!usage.threads.is_empty()).then_some(usage)
    }

    pub fn since(&self, before: &Self) -> Step {
        let ended = before.threads.iter().filter(|(id, _)| !self.threads.contains_key(id));
        let counted = before.reaped_cpu + ended.map(|(_, thread)| thread.ran).sum();
        let mut step = Step {
            // Children that came and went between the samples.
            computed: self.reaped_cpu.saturating_sub(counted),
            lab_waited: self.lab_waited.saturating_sub(before.lab_waited),
            ..Step::default()
        };
        for (id, now) in &self.threads {
            let known = before.threads.get(id);
            let Thread { ran, waited, .. } = known.copied().unwrap_or_default();
            step.computed = step.computed.max(now.ran.saturating_sub(ran));
            step.waited = step.waited.max(now.waited.saturating_sub(waited));
            // A new thread may be one of many short ones, which take their waits with them.
            step.is_starved |= now.is_runnable && (known.is_none() || now.ran == ran);
        }
        step
    }
}

impl Thread {
    fn read(task: &Path) -> Option<Self> {
        let schedstat = read(&task.join("schedstat"))?;
        let mut times = schedstat.split_whitespace().map(|field| field.parse().ok().map(Duration::from_nanos));
        let is_runnable = stat_fields(&read(&task.join("stat"))?).next()? == "R";
        Some(Self { ran: times.next()??, waited: times.next()??, is_runnable })
    }
}

/// A kernel that keeps no such figures has no file, or zeros in it.
fn lab_thread() -> Option<Thread> {
    Thread::read(Path::new("/proc/thread-self")).filter(|thread| !(thread.ran + thread.waited).is_zero())
}

/// The kernel cuts a program's name short, perhaps within a character.
fn read(file: &Path) -> Option<String> {
    std::fs::read(file).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// From the state on. The program's name comes before that, and may hold anything.
fn stat_fields(stat: &str) -> impl Iterator<Item = &str> {
    stat.rsplit(')').next().unwrap_or_default().split_whitespace()
}
