//! The run loop. Workers play tasks in any order; the caller's thread hands them out and commits them in order.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::batcher::Batcher;
use super::suite::BATCH_RESULTS;
use super::worker::{Effort, Task, Worker};
use super::{Batch, Control, Engine, Event, Known, Sink, SuiteContext};
use crate::base::error::{Error, Result};
use crate::maze_task::MOST_PAIRED;
use crate::plan::SuiteId;
use crate::policy::Limits;

/// Tasks handed out for each thread, so that none runs dry while this one writes.
const TASKS_A_THREAD: usize = 4;
/// However few the threads, they may get this many results ahead of a long game.
const LEAST_WINDOW: usize = 1 << 17;
/// A result that comes before its turn is offered to the sink if playing it again would take longer than this.
const WORTH_KEEPING: Duration = Duration::from_micros(20);
/// A cluster ends a job by signalling its processes one by one, and a bot that dies just before the lab has not
/// failed. So a failure counts only once the lab has outlived it by this long.
const FAILURE_DELAY: Duration = Duration::from_millis(150);
const POLL: Duration = Duration::from_millis(20);

/// A task that is back from its worker.
struct TaskResult {
    task: Task,
    /// With the batch, if the task was a whole one.
    ending: Result<Option<Batch>>,
}

/// A batch that is not committed yet.
struct Pending {
    suite: Arc<SuiteContext>,
    /// The games that have been reported as played.
    played: u64,
    /// The memory that it takes, counted in results.
    size: usize,
    /// The parts that are back, until all are.
    gathered: Option<Task>,
    finished: Option<Batch>,
}

struct Scheduler<'a> {
    control: Control<'a>,
    batcher: Batcher<'a>,
    sink: &'a mut dyn Sink,
    /// By suite and first game.
    pending: BTreeMap<(SuiteId, u64), Pending>,
    pending_size: usize,
    plan: &'a crate::plan::Plan,
    stopped: BTreeSet<SuiteId>,
}

pub(super) fn run(engine: &Engine, known: Known, sink: &mut dyn Sink) -> Result<()> {
    let &Engine { plan, policies, control, .. } = engine;
    let control = Control { threads: policies.most_threads(plan, control.threads), ..control };
    let batcher = Batcher::starting_at(SuiteId(0), engine, sink);
    let stopped = BTreeSet::new();
    let mut scheduler = Scheduler { control, batcher, sink, pending: BTreeMap::new(), pending_size: 0, plan, stopped };
    // An earlier pass may have ended at the very look that settles a suite.
    plan.suite_ids().for_each(|suite| scheduler.look_at(suite));
    let ((to_workers, tasks), (to_scheduler, results)) = (mpsc::channel::<Task>(), mpsc::channel());
    let (tasks, halt) = (Mutex::new(tasks), AtomicBool::new(false));
    let work = || {
        let mut worker = Worker::new(plan, policies, Limits { max_queries: plan.max_queries, stop: &halt });
        let next_task = || tasks.lock().expect("waiting does not panic").recv();
        while let Ok(mut task) = next_task() {
            let ending = worker.play(&mut task).map(|()| task.to_batch());
            to_scheduler.send(TaskResult { task, ending }).expect("the receiver outlives the workers");
        }
    };
    let ending = thread::scope(|scope| {
        let workers = Workers { tasks: to_workers, halt: &halt };
        for _ in 0..control.threads {
            thread::Builder::new().spawn_scoped(scope, work).map_err(|cause| {
                let threads = control.threads;
                Error::failed(format!("cannot start {threads} threads: {cause}; lower `--threads`")).caused_by(cause)
            })?;
        }
        scheduler.drive(known, &workers.tasks, &results)
    });
    // What the workers had finished when they were halted. The first error is the one to tell.
    for result in results.try_iter().filter(|result| result.task.failures.is_empty()) {
        let _ = scheduler.accept(result);
    }
    ending
}

/// Dropping this stops the workers, even if the caller's own code has panicked.
struct Workers<'a> {
    tasks: Sender<Task>,
    halt: &'a AtomicBool,
}

impl Drop for Workers<'_> {
    fn drop(&mut self) {
        self.halt.store(true, Ordering::Relaxed);
    }
}

impl Scheduler<'_> {
    fn drive(&mut self, known: Known, workers: &Sender<Task>, results: &Receiver<TaskResult>) -> Result<()> {
        let most_tasks = TASKS_A_THREAD * self.control.threads;
        let most_results = LEAST_WINDOW.max(2 * most_tasks * BATCH_RESULTS);
        let (mut tasks_out, mut delayed) = (0, VecDeque::new());
        loop {
            while tasks_out < most_tasks
                && self.pending_size < most_results
                && let Some(tasks) = self.batcher.next_batch(known, self.sink, &self.stopped)?
            {
                self.open(&tasks[0]);
                tasks_out += tasks.len();
                tasks.into_iter().for_each(|task| workers.send(task).expect("the receiver outlives the scheduler"));
            }
            // The tasks of a stopped suite are no longer pending, but may have kept the batcher from being asked.
            if self.pending.is_empty() && tasks_out < most_tasks {
                return Ok(());
            }
            if let Ok(result) = results.recv_timeout(POLL) {
                tasks_out -= 1;
                match result.task.failures.is_empty() {
                    true => self.accept(result)?,
                    false => delayed.push_back((Instant::now(), result)),
                }
            }
            if (self.control.is_cancelled)() {
                return Err(Error::interrupted());
            }
            while let Some((_, result)) = delayed.pop_front_if(|(since, _)| since.elapsed() > FAILURE_DELAY) {
                self.accept(result)?;
            }
            self.sink.tick()?;
        }
    }

    fn open(&mut self, task: &Task) {
        let players = task.suite.players.len();
        // Its tally has every pair of players, however few the games.
        let size = task.games() * players + players.min(MOST_PAIRED).pow(2);
        let pending = Pending { suite: Arc::clone(&task.suite), played: 0, size, gathered: None, finished: None };
        self.pending.insert((task.suite.id, task.first), pending);
        self.pending_size += size;
    }

    fn accept(&mut self, TaskResult { task, ending }: TaskResult) -> Result<()> {
        let key @ (suite, _) = (task.suite.id, task.first);
        if self.stopped.contains(&suite) {
            return Ok(());
        }
        let games = task.parts.iter().map(|part| part.effort.games).sum();
        self.batcher.learn(&task);
        (self.control.notify)(Event::Played { suite, games });
        if !(matches!(ending, Ok(Some(_))) && self.pending.keys().next() == Some(&key)) {
            self.offer_costly_results(&task);
        }
        for &(policy, ref failure) in &task.failures {
            (self.control.notify)(Event::Failed { suite, policy, failure });
            self.sink.note_failure(suite, policy, failure)?;
        }
        let pending = self.pending.get_mut(&key).expect("a batch stays until its tasks are back");
        pending.played += games;
        pending.finished = ending?.or_else(|| pending.gather(task));
        while let Some(mut first) = self.pending.first_entry()
            && let Some(batch) = first.get_mut().finished.take()
        {
            // If this fails, the batch stays in the way of all later ones, as it must.
            self.sink.commit(&batch)?;
            self.pending_size -= first.remove().size;
            self.look_at(batch.suite);
        }
        Ok(())
    }

    /// Ends the suite if the sink's games settle it. Later ones never count, however soon they were finished.
    fn look_at(&mut self, suite: SuiteId) {
        let Some(look) = self.plan.look(suite, self.sink.tally(suite)) else { return };
        (self.control.notify)(Event::Looked { suite, look: &look });
        if self.sink.stops_at(suite, &look) {
            self.stopped.insert(suite);
            for (_, late) in self.pending.extract_if((suite, 0)..=(suite, u64::MAX), |_, _| true) {
                late.suite.is_stopped.store(true, Ordering::Relaxed);
                self.pending_size -= late.size;
                (self.control.notify)(Event::Discarded { games: late.played });
            }
        }
    }

    fn offer_costly_results(&mut self, task: &Task) {
        for part in &task.parts {
            let Effort { games, time } = part.effort;
            let Some(each) = time.checked_div(games as u32).filter(|&each| each > WORTH_KEEPING) else { continue };
            for (index, played) in (task.first..).zip(&part.results) {
                played.inspect(|&played| self.sink.keep_early(task.suite.id, index, part.slot, (played, each)));
            }
        }
    }
}

impl Pending {
    /// Takes in some policies' parts, and gives the batch once it has them all.
    fn gather(&mut self, mut task: Task) -> Option<Batch> {
        task.parts.extend(self.gathered.take().into_iter().flat_map(|earlier| earlier.parts));
        if task.parts.len() < task.suite.players.len() {
            self.gathered = Some(task);
            return None;
        }
        task.parts.sort_by_key(|part| part.slot);
        task.to_batch()
    }
}
