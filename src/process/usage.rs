//! How long a program's threads have run, and how long they have waited for a core. Only Linux tells, in `/proc`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The unit of the times in a `stat` file.
const TICK: Duration = Duration::from_millis(10);

/// The CPU use of a process and its descendants, up to one moment.
#[derive(Default)]
pub(crate) struct Usage {
    pub threads: HashMap<u32, Thread>,
    /// The CPU time of all these processes, living or not.
    pub cpu: Duration,
    /// The CPU time of the children that have ended.
    pub reaped_cpu: Duration,
    /// How long the lab's thread that took the sample has waited for a core.
    pub lab_waited: Duration,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Thread {
    pub ran: Duration,
    pub waited: Duration,
    pub is_runnable: bool,
}

/// What happened between two samples.
#[derive(Default)]
pub(crate) struct Step {
    /// The CPU time of the busiest thread.
    pub computed: Duration,
    /// The longest that any one thread waited for a core. Threads wait side by side, so their sum would be too much.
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
        // Any process may end while its files are being read.
        while let Some(process) = processes.pop() {
            let stat = read(&process.join("stat")).unwrap_or_default();
            let times =
                Vec::from_iter(stat_fields(&stat).skip(11).take(4).filter_map(|field| field.parse::<u32>().ok()));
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
        let already_counted = before.reaped_cpu + ended.map(|(_, thread)| thread.ran).sum();
        let mut step = Step {
            // This is the CPU time of children that started and ended between the two samples.
            computed: self.reaped_cpu.saturating_sub(already_counted),
            lab_waited: self.lab_waited.saturating_sub(before.lab_waited),
            ..Step::default()
        };
        for (id, now) in &self.threads {
            let known = before.threads.get(id);
            let Thread { ran, waited, .. } = known.copied().unwrap_or_default();
            step.computed = step.computed.max(now.ran.saturating_sub(ran));
            step.waited = step.waited.max(now.waited.saturating_sub(waited));
            // A new thread may be one of many short-lived ones, whose waits are never seen.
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

/// Reads the calling thread's figures. A kernel that keeps none has no file, or has zeros in it.
fn lab_thread() -> Option<Thread> {
    Thread::read(Path::new("/proc/thread-self")).filter(|thread| !(thread.ran + thread.waited).is_zero())
}

/// Reads a file that may not be UTF-8: the kernel cuts a program's name short, perhaps within a character.
fn read(file: &Path) -> Option<String> {
    std::fs::read(file).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// Gives the fields of a `stat` file from the state on. The program's name comes before that, and may hold spaces.
fn stat_fields(stat: &str) -> impl Iterator<Item = &str> {
    stat.rsplit(')').next().unwrap_or_default().split_whitespace()
}
