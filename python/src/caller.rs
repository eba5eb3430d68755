//! Long work that leaves the GIL free, hears Ctrl-C, and can still run Python code.
//!
//! The work gets a thread of its own. The thread that called stays behind, because only it may see signals and the
//! user's thread-local state, such as a `no_grad` block.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use pyo3::PyTypeInfo;
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::failure;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(20);
const STACK_BYTES: usize = 16 << 20;

type Errand = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>;

thread_local! {
    static CURRENT: OnceCell<Caller> = const { OnceCell::new() };
}

/// The work's way back to the Python thread that called.
#[derive(Clone, Debug)]
pub(crate) struct Caller {
    /// `None` says that the work is done.
    messages: Sender<Option<Errand>>,
    stop: Arc<AtomicBool>,
}

impl Caller {
    /// That of the work which this thread does, itself or as a member of its [`pool`].
    pub(crate) fn current() -> Self {
        CURRENT.with(|current| current.get().cloned()).expect("this thread works for a call from Python")
    }

    fn make_current(&self) {
        CURRENT.with(|current| _ = current.set(self.clone()));
    }

    /// Set once Python has raised an exception. The work should then end soon, and its result is dropped.
    pub(crate) fn stop(&self) -> &AtomicBool {
        &self.stop
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Has the caller run this, and waits for the result. `None` if the work is stopped, as it is if this raises.
    pub(crate) fn call<T: Send + 'static>(
        &self,
        errand: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> Option<T> {
        let (reply, answer) = mpsc::channel();
        let errand = move |py: Python<'_>| errand(py).map(|result| drop(reply.send(result)));
        let _ = self.messages.send(Some(Box::new(errand)));
        answer.recv().inspect_err(|_| self.stop.store(true, Ordering::Relaxed)).ok()
    }

    pub(crate) fn warn(&self, message: impl ToString) {
        self.warn_as::<PyUserWarning>(message);
    }

    pub(crate) fn warn_as<Category: PyTypeInfo>(&self, message: impl ToString) {
        let message = message.to_string();
        // Stack level 2 makes the warning point at the user's own line.
        self.call(move |py| {
            py.import("warnings")?.call_method1("warn", (message, py.get_type::<Category>(), 2)).map(drop)
        });
    }

    /// Runs errands until the work is done, and returns the first exception.
    fn serve(&self, messages: Receiver<Option<Errand>>) -> PyResult<()> {
        let _finish = Finish(self);
        let mut outcome = Ok(());
        loop {
            let errand = match messages.recv_timeout(SIGNAL_INTERVAL) {
                Ok(None) => return outcome,
                received => received.ok().flatten(),
            };
            if outcome.is_ok() {
                outcome = Python::attach(|py| py.check_signals().and_then(|()| errand.map_or(Ok(()), |run| run(py))));
                self.stop.fetch_or(outcome.is_err(), Ordering::Relaxed);
            }
        }
    }
}

/// Releases the other thread, also after a panic.
struct Finish<'a>(&'a Caller);

impl Drop for Finish<'_> {
    fn drop(&mut self) {
        self.0.stop.store(true, Ordering::Relaxed);
        let _ = self.0.messages.send(None);
    }
}

pub(crate) fn run_long<T: Send>(py: Python<'_>, work: impl FnOnce(&Caller) -> PyResult<T> + Send) -> PyResult<T> {
    py.detach(|| {
        let (sender, messages) = mpsc::channel();
        let caller = &Caller { messages: sender, stop: Arc::default() };
        thread::scope(|scope| {
            let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                let _finish = Finish(caller);
                caller.make_current();
                work(caller)
            })?;
            let served = caller.serve(messages);
            let result = worker.join().unwrap_or_else(|_| Err(failure("damzero has hit a bug: please report it")));
            served.and(result)
        })
    })
}

/// A pool of its own for each call, since a global one would not survive a fork.
pub(crate) fn pool(threads: Option<usize>) -> PyResult<ThreadPool> {
    let threads = threads.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from));
    let (builder, caller) = (ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES), Caller::current());
    builder
        .start_handler(move |_| caller.make_current())
        .build()
        .map_err(|error| failure(format!("cannot start {threads} threads: {error}")))
}
