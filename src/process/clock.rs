//! The clock of a program's timeout. It runs while the program computes or sleeps, but not while it waits for a core or for the lab.

use std::time::{Duration, Instant};

use super::usage::Usage;

/// The longest that the lab waits for a program before it checks the clock and the request to stop again.
pub(crate) const SLICE: Duration = Duration::from_millis(25);

/// Since no wait is longer than a slice, a gap this long between readings means that the lab was not running.
const SUSPENSION: Duration = Duration::from_millis(250);

/// Counts a program's time in steps, from a sample of its usage at the end of each. A short run needs no sample.
pub(crate) struct Clock {
    /// Wall time, less the time suspended or stopped.
    elapsed: Duration,
    last_reading: Instant,
    step: Duration,
    /// The value of `elapsed` when the current step began.
    step_start: Duration,
    last_sample: Option<Usage>,
    was_answered: bool,
    used: Duration,
    /// What the last step added to `used`.
    last_charge: Duration,
    /// The CPU time of each step's busiest thread, added up. `used` is never less, however long other threads waited.
    computed: Duration,
    /// The CPU time that the process had used before this clock started, once that is known.
    earlier_cpu: Option<Duration>,
}

impl Clock {
    pub fn start(timeout: Duration, is_new_process: bool) -> Self {
        Self {
            elapsed: Duration::ZERO,
            last_reading: Instant::now(),
            step: (timeout / 40).clamp(Duration::from_millis(1), 4 * SLICE),
            step_start: Duration::ZERO,
            last_sample: None,
            was_answered: false,
            used: Duration::ZERO,
            last_charge: Duration::ZERO,
            computed: Duration::ZERO,
            earlier_cpu: is_new_process.then_some(Duration::ZERO),
        }
    }

    /// Gives the time that the program has used. If `sample` gives nothing, that is the elapsed time.
    pub fn read(&mut self, sample: impl FnOnce() -> Option<Usage>) -> Duration {
        if self.elapsed() >= self.step_start + self.step {
            let usage = self.stopped_for(sample);
            self.end_step(usage);
        }
        self.used
    }

    /// Gives the time that the program had used at the last reading.
    pub fn used(&self) -> Duration {
        self.used
    }

    /// Gives how long to wait before the next reading. Sampling by the clock keeps the result independent of when the
    /// program answers.
    pub fn rest_of_step(&self) -> Duration {
        (self.step_start + self.step).saturating_sub(self.elapsed).min(SLICE)
    }

    pub fn elapsed(&mut self) -> Duration {
        self.elapsed_at(Instant::now())
    }

    /// Gives the CPU time of all the program's threads and children, as of the last sample.
    pub fn cpu(&self) -> Option<Duration> {
        Some(self.last_sample.as_ref()?.cpu.saturating_sub(self.earlier_cpu?))
    }

    /// Notes that the program has answered during this step.
    pub fn note_answer(&mut self) {
        self.was_answered = true;
    }

    /// Does some work of the lab's own, with the clock stopped.
    pub fn stopped_for<T>(&mut self, work: impl FnOnce() -> T) -> T {
        self.elapsed();
        let result = work();
        self.last_reading = Instant::now();
        result
    }

    fn elapsed_at(&mut self, now: Instant) -> Duration {
        let gap = now - std::mem::replace(&mut self.last_reading, now);
        // A long gap still counts as one slice, so that a program can time out on a machine so busy that every gap is
        // long.
        self.elapsed += if gap < SUSPENSION { gap } else { SLICE };
        self.elapsed
    }

    fn end_step(&mut self, sample: Option<Usage>) {
        let length = self.elapsed - std::mem::replace(&mut self.step_start, self.elapsed);
        let was_answered = std::mem::take(&mut self.was_answered);
        match (&sample, &self.last_sample) {
            (None, _) => self.used += length,
            // Nothing tells how much of the first step was waiting, so it is free.
            (Some(now), None) => self.earlier_cpu = self.earlier_cpu.or(Some(now.cpu)),
            (Some(now), Some(before)) => {
                let step = now.since(before);
                // The lab's own waits for a core delay only a program that has answered, and now waits for the lab.
                let waited = step.waited + if was_answered { step.lab_waited } else { Duration::ZERO };
                self.computed += step.computed.min(length);
                // The kernel reports a wait only once it is over. So a wait may also cancel the charge of the step
                // before, but no more.
                let waited = waited.min(length + self.last_charge);
                let used = if step.is_starved { self.used } else { (self.used + length).saturating_sub(waited) };
                let used = used.max(self.computed);
                self.last_charge = used.saturating_sub(std::mem::replace(&mut self.used, used));
            }
        }
        self.last_sample = sample;
    }
}

#[cfg(test)]
mod tests {
    use super::super::usage::Thread;
    use super::*;

    fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    #[test]
    fn an_hour_suspended_costs_one_slice() {
        let mut clock = Clock::start(ms(1000), true);
        let start = clock.last_reading;
        let readings = [20, 50, 3_600_050, 3_600_060].map(|at| clock.elapsed_at(start + ms(at)));
        assert_eq!(readings.map(|elapsed| elapsed.as_millis()), [20, 50, 75, 85]);
    }

    /// The milliseconds used in ten steps of 100, in each of which every thread runs and waits for this long.
    fn used(threads: &[[u64; 2]], is_runnable: bool, lab_waits: u64, answers: bool) -> u128 {
        let mut clock = Clock::start(ms(4000), true);
        for step in 0..=10 {
            let thread =
                |&[ran, waited]: &[u64; 2]| Thread { ran: ms(ran * step), waited: ms(waited * step), is_runnable };
            let threads = (0..).zip(threads.iter().map(thread)).collect();
            clock.elapsed = ms(100 * step);
            clock.was_answered = answers;
            clock.end_step(Some(Usage { threads, lab_waited: ms(lab_waits * step), ..Usage::default() }));
        }
        clock.used.as_millis()
    }

    #[test]
    fn computing_and_sleeping_count_and_waiting_for_a_core_does_not() {
        assert_eq!(used(&[[100, 0]], true, 0, false), 1000);
        assert_eq!(used(&[[0, 0]], false, 0, false), 1000);
        assert_eq!(used(&[[10, 90]], true, 0, false), 100);
        assert_eq!(used(&[[10, 60]], false, 0, false), 400);
        assert_eq!(used(&[[0, 0]], true, 0, false), 0, "one long wait, which the kernel has yet to report");
    }

    #[test]
    fn threads_count_as_if_each_had_a_core() {
        assert_eq!(used(&[[100, 0]; 4], true, 0, false), 1000);
        assert_eq!(used(&[[25, 75]; 4], true, 0, false), 250);
    }

    #[test]
    fn the_waits_of_many_sleeping_threads_count_once() {
        assert_eq!(used(&[[1, 20]; 30], false, 0, false), 800);
    }

    #[test]
    fn a_long_wait_takes_back_no_more_than_the_step_before() {
        let mut clock = Clock::start(ms(4000), true);
        let used = [(0, 0), (100, 0), (200, 0), (300, 0), (400, 5000), (500, 9000)].map(|(elapsed, waited)| {
            let threads = [(1, Thread { waited: ms(waited), ..Thread::default() })].into();
            clock.elapsed = ms(elapsed);
            clock.end_step(Some(Usage { threads, ..Usage::default() }));
            clock.used.as_millis()
        });
        assert_eq!(used, [0, 100, 200, 300, 200, 200]);
    }

    #[test]
    fn the_labs_waits_excuse_only_a_program_that_answers() {
        assert_eq!(used(&[[10, 0]], false, 90, true), 100);
        assert_eq!(used(&[[0, 0]], false, 90, false), 1000);
    }
}
