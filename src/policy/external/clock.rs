//! A game's clock, which stands still while the lab is suspended.

use std::time::{Duration, Instant};

/// The longest that the lab waits for a bot before it looks at the clock and at Ctrl-C again.
pub(super) const SLICE: Duration = Duration::from_millis(25);

/// Since no wait is longer than a slice, a gap this long between readings means that the lab was not running.
const SUSPENSION: Duration = Duration::from_millis(250);

pub(super) struct Clock {
    used: Duration,
    last_reading: Instant,
}

impl Clock {
    pub fn start() -> Self {
        Self { used: Duration::ZERO, last_reading: Instant::now() }
    }

    /// The time since the start, less the time suspended.
    pub fn read(&mut self) -> Duration {
        self.read_at(Instant::now())
    }

    /// Does some work of the lab's own, with the clock stopped.
    pub fn stopped_for(&mut self, work: impl FnOnce()) {
        self.read();
        work();
        self.last_reading = Instant::now();
    }

    fn read_at(&mut self, now: Instant) -> Duration {
        let gap = now - std::mem::replace(&mut self.last_reading, now);
        // Counting a slice for it lets a game time out even on a machine so busy that every gap is long.
        self.used += if gap < SUSPENSION { gap } else { SLICE };
        self.used
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_hour_suspended_costs_one_slice() {
        let mut clock = Clock::start();
        let start = clock.last_reading;
        let readings = [20, 50, 3_600_050, 3_600_060].map(|ms| clock.read_at(start + Duration::from_millis(ms)));
        assert_eq!(readings.map(|used| used.as_millis()), [20, 50, 75, 85]);
    }
}
