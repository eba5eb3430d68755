//! The other threads of a search.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{Builder, ScopedJoinHandle};

use crate::Evaluator;
use crate::alphabeta::Memory;
use crate::graph::Scratch;

/// Both searches recurse for up to 200 plies.
const STACK_BYTES: usize = 4 << 20;

pub(super) struct Helper {
    pub(super) evaluator: Box<dyn Evaluator + Send + Sync>,
    pub(super) memory: Memory,
    pub(super) scratch: Scratch,
}

impl Helper {
    pub(super) fn new(evaluator: impl Evaluator + Send + Sync + 'static) -> Self {
        Self { evaluator: Box::new(evaluator), memory: Memory::default(), scratch: Scratch::default() }
    }

    pub(super) fn clear(&mut self) {
        self.memory.clear();
        self.scratch.clear();
    }
}

/// Runs `lead` while each helper runs `help`, with its number and a function that tells whether the lead still works.
/// Returns the lead's result and the sum of theirs.
pub(super) fn beside<R>(
    helpers: &mut [Helper],
    help: impl Fn(&mut Helper, u32, &dyn Fn() -> bool) -> u64 + Copy + Send,
    lead: impl FnOnce() -> R,
) -> (R, u64) {
    if helpers.is_empty() {
        return (lead(), 0);
    }
    let is_over = &AtomicBool::new(false);
    std::thread::scope(|scope| {
        let ending = SetOnDrop(is_over);
        // A thread that the system refuses only slows the search.
        let threads = helpers.iter_mut().zip(1..).filter_map(|(helper, number)| {
            let help = move || help(helper, number, &|| !is_over.load(Ordering::Relaxed));
            Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, help).ok()
        });
        let threads = threads.collect::<Vec<_>>();
        let result = lead();
        drop(ending);
        let join =
            |thread: ScopedJoinHandle<'_, u64>| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        (result, threads.into_iter().map(join).sum())
    })
}

/// So that a panic in the caller's evaluator does not leave the scope waiting for ever.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
