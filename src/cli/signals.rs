//! Ctrl-C, SIGTERM and SIGHUP. They end the lab at once, with status 130, unless it has games to store first.
//!
//! Only `Lab::main` calls `install`. Without that, as in any program that uses the library, nothing here has an effect.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock, Once};
use std::{process, thread};

use signal_hook::{consts, flag};

use crate::base::control::POLL;

pub(super) const EXIT_STATUS: u8 = 130;

static RECEIVED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static EXIT_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Handles the signals until it is dropped, and from then on lets them end the process.
pub(super) struct Installed(());

pub(super) fn install() -> Installed {
    static ONCE: Once = Once::new();
    EXIT_AT_ONCE.store(true, Ordering::SeqCst);
    ONCE.call_once(|| {
        for signal in [consts::SIGINT, consts::SIGTERM].into_iter().chain(hangup()) {
            // Without a handler the signal kills the lab, which a run survives too.
            let _ = flag::register_conditional_shutdown(signal, EXIT_STATUS.into(), Arc::clone(&EXIT_AT_ONCE));
            let _ = flag::register(signal, Arc::clone(&RECEIVED));
        }
    });
    Installed(())
}

impl Drop for Installed {
    fn drop(&mut self) {
        RECEIVED.store(false, Ordering::SeqCst);
        EXIT_AT_ONCE.store(true, Ordering::SeqCst);
    }
}

/// SIGHUP, unless the lab was started with it ignored: a handler would undo `nohup`.
#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe wrapper reads a signal's disposition")]
fn hangup() -> Option<i32> {
    // SAFETY: all zeros is a valid `sigaction`, and with a null new action the call only writes to the old one.
    let disposition = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(consts::SIGHUP, std::ptr::null(), &mut action);
        action.sa_sigaction
    };
    (disposition != libc::SIG_IGN).then_some(consts::SIGHUP)
}

#[cfg(not(unix))]
fn hangup() -> Option<i32> {
    None
}

/// The flag that a signal sets.
pub(super) fn received() -> &'static AtomicBool {
    &RECEIVED
}

/// Runs work that must not be cut short. A signal during it only sets the flag that `received` returns.
pub(super) fn defer_exit(work: impl FnOnce()) {
    let exited_at_once = EXIT_AT_ONCE.swap(false, Ordering::SeqCst);
    work();
    // After one signal the lab is already shutting down, and a second must not interrupt that.
    EXIT_AT_ONCE.store(exited_at_once && !RECEIVED.load(Ordering::SeqCst), Ordering::SeqCst);
}

/// Runs work that is safe to abandon at any point. A signal during it calls `farewell`, and then ends the lab.
pub(super) fn exit_on_signal(farewell: &(dyn Fn() + Sync), work: &mut dyn FnMut()) {
    let (finished, wait) = mpsc::channel::<()>();
    let watch = move || {
        let mut is_working = true;
        while is_working {
            is_working = wait.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout);
            if RECEIVED.load(Ordering::SeqCst) {
                farewell();
                process::exit(EXIT_STATUS.into());
            }
        }
    };
    defer_exit(|| {
        thread::scope(|scope| {
            scope.spawn(watch);
            let _finished = finished;
            work();
        });
    });
}
