//! Ctrl-C and SIGTERM. They end the lab at once, with status 130, unless it has games to put away first.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{process, thread};

use signal_hook::{consts, flag};

use crate::progress;

struct Flags {
    stop: Arc<AtomicBool>,
    exit_at_once: Arc<AtomicBool>,
}

static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let flags = Flags { stop: Arc::default(), exit_at_once: Arc::new(true.into()) };
    let mut signals = vec![consts::SIGINT, consts::SIGTERM];
    // A handler would undo `nohup`, which leaves neither of these on the terminal.
    if io::stdout().is_terminal() || io::stderr().is_terminal() {
        #[cfg(unix)]
        signals.push(consts::SIGHUP);
    }
    for signal in signals {
        // Without a handler the signal kills the lab, which a run survives too.
        let _ = flag::register_conditional_shutdown(signal, 130, Arc::clone(&flags.exit_at_once));
        let _ = flag::register(signal, Arc::clone(&flags.stop));
    }
    flags
});

/// From now on an interrupt only sets the flag that this returns.
pub(crate) fn catch() -> &'static AtomicBool {
    FLAGS.exit_at_once.store(false, Ordering::SeqCst);
    &FLAGS.stop
}

/// From now on an interrupt ends the lab at once, unless one is being dealt with already.
pub(crate) fn exit_at_once() {
    FLAGS.exit_at_once.store(!FLAGS.stop.load(Ordering::SeqCst), Ordering::SeqCst);
}

/// Does work that is safe to drop at any point. An interrupt meanwhile ends the lab with the `farewell`.
pub(crate) fn abandoning<T>(farewell: &str, work: impl FnOnce() -> T) -> T {
    let stop = catch();
    let (finished, wait) = mpsc::channel::<()>();
    let result = thread::scope(|scope| {
        scope.spawn(move || {
            let mut is_working = true;
            while is_working {
                is_working = wait.recv_timeout(Duration::from_millis(20)) == Err(RecvTimeoutError::Timeout);
                if stop.load(Ordering::Relaxed) {
                    progress::warn(farewell);
                    process::exit(130);
                }
            }
        });
        let _finished = finished;
        work()
    });
    exit_at_once();
    result
}
