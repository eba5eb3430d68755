//! The other threads of alpha-beta. Each searches the whole position, and they help each other through the hash table.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{Builder, ScopedJoinHandle};

use damzero_env::Game;
use damzero_env::endgame::Tables;

use super::endgames::Informed;
use crate::Evaluator;
use crate::alphabeta::{MAX_DEPTH, Memory, Progress, Search, Table};

/// Alpha-beta recurses for up to 200 plies.
const STACK_BYTES: usize = 4 << 20;

pub(super) struct Helper {
    pub(super) memory: Memory,
    evaluator: Box<dyn Evaluator + Send + Sync>,
}

/// What the helpers search.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub(super) game: &'a Game,
    pub(super) table: &'a Table,
    pub(super) endgames: Option<&'a Tables>,
    /// Where the calling thread is.
    pub(super) lead: Progress,
}

impl Helper {
    pub(super) fn new(evaluator: impl Evaluator + Send + Sync + 'static) -> Self {
        Self { memory: Memory::default(), evaluator: Box::new(evaluator) }
    }

    /// Deepens from `ahead` plies past the lead until the task is over, and returns its evaluations.
    fn help(&mut self, Task { game, table, endgames, lead }: Task<'_>, ahead: u32, is_over: &AtomicBool) -> u64 {
        self.memory.prepare();
        let progress = &mut Progress { nodes: 0, evaluations: 0, ..lead };
        let mut search = Search {
            table,
            memory: &mut self.memory,
            game: &mut game.clone(),
            evaluator: &mut Informed { evaluator: &mut *self.evaluator, endgames },
            progress,
            budget: u64::MAX,
            watch: &mut |_| !is_over.load(Ordering::Relaxed),
        };
        (lead.depth + 1 + ahead..=MAX_DEPTH).all(|depth| search.deepen(depth));
        progress.evaluations
    }
}

impl Task<'_> {
    /// Runs `lead` while the helpers work. Returns its result and their evaluations.
    pub(super) fn beside<R>(self, helpers: &mut [Helper], lead: impl FnOnce() -> R) -> (R, u64) {
        if helpers.is_empty() {
            return (lead(), 0);
        }
        let is_over = &AtomicBool::new(false);
        std::thread::scope(|scope| {
            let ending = SetOnDrop(is_over);
            // A thread that the system refuses only slows the search.
            let threads = helpers.iter_mut().zip(1..).filter_map(|(helper, number)| {
                let help = move || helper.help(self, number % 2, is_over);
                Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, help).ok()
            });
            let (threads, result) = (threads.collect::<Vec<_>>(), lead());
            drop(ending);
            let join = |thread: ScopedJoinHandle<'_, u64>| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            (result, threads.into_iter().map(join).sum())
        })
    }
}

/// So that a panic in the caller's evaluator does not leave the scope waiting for ever.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
