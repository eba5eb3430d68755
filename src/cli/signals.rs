//! Stopping cleanly when asked to.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, Once};
use std::time::Instant;

/// A flag that Ctrl-C, SIGTERM and SIGHUP set from now on. A second signal ends the program at once.
pub(crate) fn interrupt() -> &'static AtomicBool {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let first = Mutex::new(None);
        let handler = move || {
            INTERRUPTED.store(true, Ordering::Relaxed);
            // A terminal and a supervisor may both pass on the same signal.
            if first.lock().is_ok_and(|mut first| first.get_or_insert_with(Instant::now).elapsed().as_millis() > 300) {
                std::process::exit(1);
            }
        };
        let is_under_nohup = ignore_hangups();
        // Without a handler a signal kills the program, which every job survives.
        let _ = ctrlc::set_handler(handler);
        if is_under_nohup {
            ignore_hangups();
        }
    });
    &INTERRUPTED
}

/// Returns whether SIGHUP was ignored already. The standard library can neither set nor tell that.
#[cfg(unix)]
#[allow(unsafe_code)]
fn ignore_hangups() -> bool {
    // SAFETY: the call takes two integers, and installs no code to run in a signal's context.
    unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) == libc::SIG_IGN }
}

#[cfg(not(unix))]
fn ignore_hangups() -> bool {
    false
}
