//! The run loop. Threads play blocks of games in any order; this thread hands them out and stores them in order.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use rayon::ThreadPool;

use super::blocks::{BLOCK_RESULTS, Cutter};
use super::checkpoint::Ahead;
use super::failures::FailureLog;
use super::field::Field;
use super::ledger::{Digest, Ledger};
use super::task::{Bench, Column, Pitch, Task};
use crate::error::{Error, Result};
use crate::policy::Limits;
use crate::tally::MOST_PAIRED;

/// Tasks handed out for each thread, so that none runs dry while this one writes.
const TASKS_A_THREAD: usize = 4;
/// However few the threads, they may get this many results ahead of a long game.
const LEAST_WINDOW: usize = 1 << 17;
/// A result that is ahead of its turn goes into checkpoints if playing it again would take longer than this.
const WORTH_KEEPING: Duration = Duration::from_micros(20);
/// A scheduler ends a job by signalling its processes one by one. A bot that dies just before the lab has not failed.
const QUARANTINE: Duration = Duration::from_millis(150);
const POLL: Duration = Duration::from_millis(20);

/// A task that is back from its thread.
struct Report {
    pitch: Arc<Pitch>,
    task: Task,
    /// With the digest, if the task was a whole block.
    ending: Result<Option<Digest>>,
}

/// A block that is not stored yet.
struct Pending {
    /// The memory that it takes, counted in results.
    size: usize,
    /// Those that are back, until all are.
    columns: Vec<Column>,
    digest: Option<Digest>,
}

pub(super) struct Scheduler<'a, 'run> {
    pub cutter: Cutter<'a>,
    pub ledger: &'a mut Ledger,
    pub failures: &'a mut FailureLog<'run>,
    pub bar: &'a ProgressBar,
    pub should_stop: &'a dyn Fn() -> bool,
}

/// The work that is under way.
#[derive(Default)]
struct Window {
    /// By suite and first game.
    blocks: BTreeMap<(usize, u64), Pending>,
    size: usize,
    tasks_out: usize,
    quarantined: VecDeque<(Instant, Report)>,
}

impl Scheduler<'_, '_> {
    /// Goes through every game that is left. Whatever stops it, the finished games are in the ledger.
    pub fn run(mut self, field: &Field, pool: &ThreadPool) -> Result<()> {
        let halt = AtomicBool::new(false);
        let limits = Limits { max_queries: field.agenda().plan().max_queries, stop: &halt };
        let threads = pool.current_num_threads();
        let benches: Vec<Mutex<Bench>> = (0..threads).map(|_| Mutex::default()).collect();
        let (sender, reports) = mpsc::channel();
        let work = |pitch: Arc<Pitch>, mut task: Task| {
            let mut bench = benches[pool.current_thread_index().unwrap_or(0)].lock().expect("a bench catches panics");
            let played = limits.check_stop().and_then(|()| bench.play(&mut task, &pitch, field, limits));
            let is_whole = task.columns.len() == pitch.players.len();
            let ending = played.map(|()| is_whole.then(|| pitch.digest(task.first, &task.columns)));
            sender.send(Report { pitch, task, ending }).expect("the receiver outlives the threads");
        };
        let mut window = Window::default();
        let ending = pool.in_place_scope_fifo(|scope| {
            let work = &work;
            let start = |pitch, task| scope.spawn_fifo(move |_| work(pitch, task));
            let ending = self.drive(&mut window, threads, &start, &reports);
            halt.store(true, Ordering::Relaxed);
            ending
        });
        // What the threads had finished when they were halted. The first error is the one to tell.
        for report in reports.try_iter().filter(|report| report.task.incidents.is_empty()) {
            let _ = self.accept(&mut window, report);
        }
        ending
    }

    fn drive(
        &mut self,
        window: &mut Window,
        threads: usize,
        start: &dyn Fn(Arc<Pitch>, Task),
        reports: &mpsc::Receiver<Report>,
    ) -> Result<()> {
        let most_tasks = TASKS_A_THREAD * threads;
        let most_results = LEAST_WINDOW.max(2 * most_tasks * BLOCK_RESULTS);
        let mut has_more = true;
        loop {
            while has_more && window.tasks_out < most_tasks && window.size < most_results {
                match self.cutter.next_block(self.ledger, self.should_stop)? {
                    Some((pitch, tasks)) => {
                        window.open(&pitch, &tasks);
                        tasks.into_iter().for_each(|task| start(Arc::clone(&pitch), task));
                    }
                    None => has_more = false,
                }
            }
            if window.blocks.is_empty() {
                return Ok(());
            }
            if let Ok(report) = reports.recv_timeout(POLL) {
                window.tasks_out -= 1;
                match report.task.incidents.is_empty() {
                    true => self.accept(window, report)?,
                    false => window.quarantined.push_back((Instant::now(), report)),
                }
            }
            if (self.should_stop)() {
                return Err(Error::interrupted());
            }
            while let Some((_, report)) = window.quarantined.pop_front_if(|(since, _)| since.elapsed() > QUARANTINE) {
                self.accept(window, report)?;
            }
            self.ledger.tick()?;
        }
    }

    fn accept(&mut self, window: &mut Window, Report { pitch, task, ending }: Report) -> Result<()> {
        self.cutter.learn(pitch.suite, &task);
        self.bar.set_message(pitch.name.clone());
        self.bar.inc(task.columns.iter().map(|column| column.effort.0).sum());
        let is_stored_at_once =
            matches!(ending, Ok(Some(_))) && window.blocks.keys().next() == Some(&(pitch.suite, task.first));
        if !is_stored_at_once {
            task.columns.iter().for_each(|column| self.keep_if_dear(pitch.suite, task.first, column));
        }
        task.incidents.iter().try_for_each(|incident| self.failures.record(pitch.suite, incident))?;
        let block = window.blocks.get_mut(&(pitch.suite, task.first)).expect("a block stays until its tasks are back");
        block.digest = ending?.or_else(|| {
            block.columns.extend(task.columns);
            (block.columns.len() == pitch.players.len()).then(|| {
                block.columns.sort_by_key(|column| column.index);
                pitch.digest(task.first, &std::mem::take(&mut block.columns))
            })
        });
        while let Some(mut first) = window.blocks.first_entry()
            && let Some(digest) = first.get_mut().digest.take()
        {
            // If this fails, the block stays in the way of all later ones, as it must.
            self.ledger.commit(first.key().0, &digest)?;
            window.size -= first.remove().size;
        }
        Ok(())
    }

    fn keep_if_dear(&mut self, suite: usize, first: u64, column: &Column) {
        let (games, time) = column.effort;
        let Some(each) = time.checked_div(games as u32).filter(|&each| each > WORTH_KEEPING) else { return };
        for (game, played) in (first..).zip(&column.results) {
            if let &Some(played) = played {
                let result = Ahead { game, column: column.index, played, nanoseconds: each.as_nanos() as u64 };
                self.ledger.keep_ahead(suite, result);
            }
        }
    }
}

impl Window {
    fn open(&mut self, pitch: &Pitch, tasks: &[Task]) {
        let players = pitch.players.len();
        // Its tally has every pair of players, however few the games.
        let size = tasks[0].columns[0].results.len() * players + players.min(MOST_PAIRED).pow(2);
        self.blocks.insert((pitch.suite, tasks[0].first), Pending { size, columns: Vec::new(), digest: None });
        self.size += size;
        self.tasks_out += tasks.len();
    }
}
