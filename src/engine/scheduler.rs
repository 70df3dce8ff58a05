//! The run loop. Workers play jobs in any order; the caller's thread hands them out and commits them in order.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::batcher::{Batcher, LookUp};
use super::sink::EachBatch;
use super::worker::{Effort, Job};
use super::{Batch, Digester, Players, Sink, Stretch};
use crate::base::control::{Control, Nobody, POLL, Progress};
use crate::base::error::{Error, Result};
use crate::base::outcome::Failure;
use crate::plan::{Plan, PolicyId, Slot, SuiteId};

/// Jobs handed out for each thread, so that none runs dry while the caller's thread writes.
const JOBS_A_THREAD: usize = 4;
/// However few the threads, they may get this many results ahead of a long game.
const LEAST_WINDOW: usize = 1 << 17;
/// A result that comes before its turn is offered to the sink if playing it again would take longer than this.
const WORTH_KEEPING: Duration = Duration::from_micros(20);
/// A cluster ends a job by signalling its processes one by one, and a bot that dies just before the lab has not
/// failed. So a failure counts only once the lab has outlived it by this long.
const FAILURE_DELAY: Duration = Duration::from_millis(150);

pub(crate) struct Engine<'a, R> {
    pub plan: &'a Plan,
    pub players: &'a dyn Players<Result = R>,
    pub control: Control<'a>,
    /// Counts each policy's game as one.
    pub progress: &'a dyn Progress,
    pub on_failure: &'a dyn Fn(SuiteId, PolicyId, &Failure) -> Result<()>,
    /// Gives every job a new seat, and so a persistent policy a new process.
    pub renews_seats: bool,
}

impl<'a, R: Send> Engine<'a, R> {
    /// An engine that shows no progress and tells of no failure.
    pub fn new(plan: &'a Plan, players: &'a dyn Players<Result = R>, control: Control<'a>) -> Self {
        Self { plan, players, control, progress: &Nobody, on_failure: &|_, _, _| Ok(()), renews_seats: false }
    }

    /// Plays the stretches, and passes their batches to `take` in order.
    pub fn for_each_batch(&self, stretches: &[Stretch], take: &mut dyn FnMut(Batch<R>) -> Result<()>) -> Result<()> {
        self.play(stretches, &mut |_, _, _| Ok(()), &mut EachBatch(take))
    }

    /// Plays the games of the stretches that `look_up` has no result for. Whatever stops it, the sink has been given
    /// the finished games.
    pub fn play<D: Send>(
        &self,
        stretches: &[Stretch],
        look_up: LookUp<R>,
        sink: &mut dyn Sink<R, Digest = D>,
    ) -> Result<()> {
        let &Self { plan, players, control, renews_seats, .. } = self;
        let threads = players.most_threads(control.threads);
        let ended = Vec::from_iter(stretches.iter().map(|_| AtomicBool::new(false)));
        let new_batcher = |(place, stretch)| Batcher::new(plan, place, stretch, players);
        let batchers = stretches.iter().enumerate().map(new_batcher).collect();
        let mut scheduler = Scheduler {
            engine: self,
            stretches,
            ended: &ended,
            batchers,
            sink,
            pending: BTreeMap::new(),
            pending_size: 0,
        };
        // An earlier pass may have ended at the very look that settles a suite.
        for place in 0..stretches.len() {
            scheduler.let_leave(place);
        }

        let (to_workers, jobs) = mpsc::channel::<(Job<R>, Digester<R, D>)>();
        let (to_scheduler, returns) = mpsc::channel();
        let jobs = Mutex::new(jobs);
        let halt = AtomicBool::new(false);
        let work = || {
            let mut seat = players.seat();
            let next_job = || jobs.lock().expect("waiting does not panic").recv();
            while let Ok((mut job, digester)) = next_job() {
                let stretch = &stretches[job.stretch];
                let is_unwanted = halt.load(Ordering::Relaxed) || ended[job.stretch].load(Ordering::Relaxed);
                let ending = if is_unwanted {
                    Err(Error::interrupted())
                } else {
                    job.play(plan, stretch, players, &mut *seat, &halt)
                };
                if renews_seats {
                    seat = players.seat();
                }
                let ending = ending.map(|()| finish(&mut job, stretch, &digester));
                to_scheduler.send(Returned { job, ending }).expect("the receiver outlives the workers");
            }
        };
        let ending = thread::scope(|scope| {
            let workers = Workers { jobs: to_workers, halt: &halt };
            for _ in 0..threads {
                thread::Builder::new()
                    .spawn_scoped(scope, work)
                    .map_err(|cause| control.cannot_start_threads(cause))?;
            }
            scheduler.drive(threads, look_up, &workers.jobs, &returns)
        });
        // These are the jobs that the workers had finished when they were halted. The first error is the one to tell.
        for returned in returns.try_iter().filter(|returned| returned.job.failures.is_empty()) {
            let _ = scheduler.accept(returned);
        }
        ending
    }
}

/// The batch and its digest, if the job has every policy's part.
fn finish<R, D>(job: &mut Job<R>, stretch: &Stretch, digester: &Digester<R, D>) -> Option<(Batch<R>, D)> {
    (job.parts.len() == job.policies).then(|| {
        let batch = job.take_batch(stretch);
        let digest = digester(&batch);
        (batch, digest)
    })
}

/// Dropping this stops the workers, even if the caller's own code has panicked.
struct Workers<'a, J> {
    jobs: Sender<J>,
    halt: &'a AtomicBool,
}

impl<J> Drop for Workers<'_, J> {
    fn drop(&mut self) {
        self.halt.store(true, Ordering::Relaxed);
    }
}

/// A job that is back from its worker.
struct Returned<R, D> {
    job: Job<R>,
    ending: Result<Option<(Batch<R>, D)>>,
}

/// A batch that is not committed yet.
struct Pending<R, D> {
    digester: Digester<R, D>,
    /// The memory that it takes, counted in results.
    size: usize,
    /// The parts that are back, until all are.
    gathered: Option<Job<R>>,
    finished: Option<(Batch<R>, D)>,
}

struct Scheduler<'a, R, D> {
    engine: &'a Engine<'a, R>,
    stretches: &'a [Stretch],
    /// For each stretch, whether all its policies have left, so that workers skip its waiting jobs.
    ended: &'a [AtomicBool],
    batchers: Vec<Batcher>,
    sink: &'a mut dyn Sink<R, Digest = D>,
    /// The key is the round, the place of the stretch, and the index of the first game.
    pending: BTreeMap<(usize, usize, u64), Pending<R, D>>,
    pending_size: usize,
}

impl<R: Send, D: Send> Scheduler<'_, R, D> {
    fn drive(
        &mut self,
        threads: usize,
        look_up: LookUp<R>,
        workers: &Sender<(Job<R>, Digester<R, D>)>,
        returns: &Receiver<Returned<R, D>>,
    ) -> Result<()> {
        let most_jobs = JOBS_A_THREAD * threads;
        let most_results = LEAST_WINDOW.max(2 * most_jobs * Batch::<R>::MOST_RESULTS);
        let most_paired = self.engine.plan.most_paired();
        let mut jobs_out = 0;
        let mut delayed = VecDeque::new();
        // The stretch that is being cut into batches, its round, and its digester once it has a batch.
        let mut cutting = self.first_of_next_round();
        let mut digester = None;
        loop {
            while jobs_out < most_jobs
                && self.pending_size < most_results
                && let Some((round, place)) = cutting
            {
                if self.round_of(place) != Some(round) {
                    let next = (place + 1..self.stretches.len()).find(|&next| self.round_of(next) == Some(round));
                    cutting = next.map(|next| (round, next)).or_else(|| self.first_of_next_round());
                    digester = None;
                    continue;
                }
                let batcher = &mut self.batchers[place];
                let suite = self.stretches[place].suite;
                let digester = digester.get_or_insert_with(|| self.sink.digester(suite));
                let jobs = batcher.next_batch(look_up, round, self.sink.most_games(suite, batcher.left.start))?;
                // Its tally may have every pair of policies, however few the games.
                let size = jobs[0].games() * jobs[0].policies + jobs[0].policies.min(most_paired).pow(2);
                let pending = Pending { digester: digester.clone(), size, gathered: None, finished: None };
                self.pending.insert((round, place, jobs[0].first), pending);
                self.pending_size += size;
                jobs_out += jobs.len();
                for job in jobs {
                    workers.send((job, digester.clone())).expect("the receiver outlives the scheduler");
                }
            }
            if self.pending.is_empty() && cutting.is_none() {
                return Ok(());
            }
            if let Ok(returned) = returns.recv_timeout(POLL) {
                jobs_out -= 1;
                if returned.job.failures.is_empty() {
                    self.accept(returned)?;
                } else {
                    delayed.push_back((Instant::now(), returned));
                }
            }
            self.engine.control.check()?;
            while let Some((_, returned)) = delayed.pop_front_if(|(since, _)| since.elapsed() > FAILURE_DELAY) {
                self.accept(returned)?;
            }
            self.sink.tick()?;
        }
    }

    /// The round of a stretch's next game, if it has one.
    fn round_of(&self, place: usize) -> Option<usize> {
        let batcher = &self.batchers[place];
        (!batcher.is_done()).then(|| self.sink.round(self.stretches[place].suite, batcher.left.start))
    }

    /// The earliest round that has games left, and the place of its first stretch.
    fn first_of_next_round(&self) -> Option<(usize, usize)> {
        (0..self.stretches.len()).filter_map(|place| Some((self.round_of(place)?, place))).min()
    }

    fn accept(&mut self, Returned { mut job, ending }: Returned<R, D>) -> Result<()> {
        let key = (job.round, job.stretch, job.first);
        let stretch = &self.stretches[job.stretch];
        if !self.pending.contains_key(&key) {
            // Its suite has ended meanwhile.
            return Ok(());
        }
        self.batchers[job.stretch].learn(&job);
        self.engine.progress.advance(job.parts.iter().map(|part| part.effort.games).sum());
        let whole = ending.as_ref().ok().and_then(Option::as_ref).map(|(batch, _)| batch);
        if whole.is_none() || self.pending.keys().next() != Some(&key) {
            self.offer_costly_results(&job, whole);
        }
        for (policy, failure) in &job.failures {
            (self.engine.on_failure)(stretch.suite, *policy, failure)?;
        }
        let pending = self.pending.get_mut(&key).expect("it was just found");
        pending.finished = ending?;
        if pending.finished.is_none() {
            job.parts.extend(pending.gathered.take().into_iter().flat_map(|earlier| earlier.parts));
            job.parts.sort_by_key(|part| part.slot);
            pending.finished = finish(&mut job, stretch, &pending.digester);
            pending.gathered = Some(job);
        }
        self.commit_finished()
    }

    /// Commits the finished batches whose turn has come.
    fn commit_finished(&mut self) -> Result<()> {
        while let Some(mut first) = self.pending.first_entry()
            && let Some((mut batch, mut digest)) = first.get_mut().finished.take()
        {
            let (_, place, _) = *first.key();
            let playing = &self.batchers[place].playing;
            if batch.slots.len() > playing.len() {
                batch.retain(playing);
                digest = (first.get().digester)(&batch);
            }
            // If this fails, the batch stays in the way of all later ones, as it must.
            self.sink.commit(batch, digest)?;
            self.pending_size -= first.remove().size;
            self.let_leave(place);
        }
        Ok(())
    }

    /// Takes out the policies that the sink is done with, and ends each stretch that has none left.
    fn let_leave(&mut self, place: usize) {
        let leavers = HashSet::<(SuiteId, Slot)>::from_iter(self.sink.leavers(self.stretches[place].suite));
        if leavers.is_empty() {
            return;
        }
        for ((stretch, batcher), ended) in self.stretches.iter().zip(&mut self.batchers).zip(self.ended) {
            batcher.playing.retain(|&slot| !leavers.contains(&(stretch.suite, slot)));
            ended.store(batcher.playing.is_empty(), Ordering::Relaxed);
        }
        for (_, late) in self.pending.extract_if(.., |&(_, place, _), _| self.batchers[place].playing.is_empty()) {
            self.pending_size -= late.size;
        }
    }

    /// The results are in the `whole` batch if the job made one, and otherwise still in the job.
    fn offer_costly_results(&mut self, job: &Job<R>, whole: Option<&Batch<R>>) {
        for (column, part) in job.parts.iter().enumerate() {
            let Effort { games, time, .. } = part.effort;
            let Some(each) = time.checked_div(games as u32).filter(|&each| each > WORTH_KEEPING) else { continue };
            for (offset, result) in part.results.iter().enumerate() {
                if let Some(result) =
                    whole.map(|batch| &batch.results[offset * job.policies + column]).or(result.as_ref())
                {
                    self.sink.keep_early(
                        self.stretches[job.stretch].suite,
                        job.first + offset as u64,
                        part.slot,
                        result,
                        each,
                    );
                }
            }
        }
    }
}
