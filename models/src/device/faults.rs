//! A GPU that stops working. burn tells of that by panicking, also on threads of its own, so it counts for the process.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Once, OnceLock};
use std::thread;
use std::time::Duration;

/// How long the calls that wait for a failed GPU may take to give up.
const GRACE: Duration = Duration::from_secs(20);

/// What has gone wrong, with the remedy.
pub(super) static FAILURE: OnceLock<String> = OnceLock::new();
static CALLS_UNDER_WAY: AtomicUsize = AtomicUsize::new(0);

pub(super) fn record(problem: &str) {
    let remedy = "It may be lost or out of memory: try again, with a smaller batch or network, or use the device cpu";
    let message = format!("the GPU has failed ({}). {remedy}", problem.lines().last().unwrap_or_default().trim());
    if FAILURE.set(message.clone()).is_err() {
        return;
    }
    // Once burn's polling thread has died, a call can wait for ever. Runs and matches survive a kill, so that is better.
    thread::spawn(move || {
        thread::sleep(GRACE);
        if CALLS_UNDER_WAY.load(Ordering::Relaxed) > 0 {
            eprintln!("error: {message}");
            std::process::exit(1);
        }
    });
}

/// Gives the message of a panic in `work` as an error, and does not print it.
pub(super) fn quietly<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            // wgpu's own handler panics on whichever thread meets an error.
            if panic.location().is_some_and(|place| place.file().ends_with("wgpu_core.rs")) {
                record(panic.payload_as_str().unwrap_or_default());
            }
            if !IS_QUIET.get() && FAILURE.get().is_none() {
                report(panic);
            }
        }));
    });
    let was_quiet = IS_QUIET.replace(true);
    CALLS_UNDER_WAY.fetch_add(1, Ordering::Relaxed);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    CALLS_UNDER_WAY.fetch_sub(1, Ordering::Relaxed);
    IS_QUIET.set(was_quiet);
    result.map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        message.unwrap_or_default().to_owned()
    })
}
