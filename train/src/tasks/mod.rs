//! Sharing a thread pool between the learner and self-play.
//!
//! The learner is a long chain of short tasks, and self-play is many independent games. One thread starts the chain, the
//! others play, and whichever runs out of work helps the rest. On many cores the learner would then finish last and
//! nearly alone, so there the games give way to its tasks after every move.

pub(crate) mod graph;
pub(crate) mod record;

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use self::graph::games_give_way;

thread_local! {
    /// Whether this thread is in the urgent work or the filler of a [`beside`].
    static IS_ENGAGED: Cell<bool> = const { Cell::new(false) };
}

/// Calls `task` with each number below `count`, on this thread and on any others that can come at once.
pub(crate) fn fork(count: usize, task: &(dyn Fn(usize) + Sync)) {
    if record::is_on() {
        return record::fork(count, task);
    }
    let next = AtomicUsize::new(0);
    let work =
        || std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&at| at < count).for_each(task);
    rayon::scope(|scope| {
        (1..count.min(rayon::current_num_threads())).for_each(|_| scope.spawn(|_| work()));
        work();
    });
}

/// How a filler lets urgent work go first.
#[derive(Default)]
pub(crate) struct Pause {
    is_wanted: AtomicBool,
}

impl Pause {
    /// Runs a task of the urgent work, if one is waiting and the pool is large.
    pub(crate) fn give_way(&self) {
        record::count_pause();
        if self.is_wanted.load(Ordering::Relaxed) {
            rayon::yield_now();
        }
    }

    /// Marks the end of a piece of the filler that no other thread could have shared.
    pub(crate) fn end_task(&self) {
        record::end_filler_task();
    }
}

/// Runs `urgent` on one thread of the pool, and `filler` on every thread that has nothing else to do. The filler takes
/// work from a common store, and returns once none is left.
pub(crate) fn beside<A: Send>(urgent: impl FnOnce() -> A + Send, filler: impl Fn(&Pause) + Sync) -> A {
    let pause = Pause { is_wanted: games_give_way(rayon::current_num_threads()).into() };
    let shift = Shift { filler: &filler, pause, is_over: AtomicBool::new(false) };
    rayon::scope(|scope| {
        (1..rayon::current_num_threads()).for_each(|_| shift.offer(scope));
        let _engagement = Engagement::begin(&shift.is_over);
        record::beside(urgent, || {
            shift.pause.is_wanted.store(false, Ordering::Relaxed);
            filler(&shift.pause);
        })
    })
}

struct Shift<'a> {
    filler: &'a (dyn Fn(&Pause) + Sync),
    pause: Pause,
    is_over: AtomicBool,
}

impl Shift<'_> {
    /// Leaves the filler for a free thread to take.
    fn offer<'scope>(&'scope self, scope: &rayon::Scope<'scope>) {
        scope.spawn(|scope| {
            if self.is_over.load(Ordering::Relaxed) {
                return;
            }
            // rayon hands any job to a thread that waits. A filler there would hold up what the thread was doing.
            if IS_ENGAGED.get() {
                return self.offer(scope);
            }
            let _engagement = Engagement::begin(&self.is_over);
            (self.filler)(&self.pause);
        });
    }
}

/// A thread's part in a shift. When it ends, by a panic too, no further thread need join.
struct Engagement<'a> {
    was_engaged: bool,
    is_over: &'a AtomicBool,
}

impl<'a> Engagement<'a> {
    fn begin(is_over: &'a AtomicBool) -> Self {
        Self { was_engaged: IS_ENGAGED.replace(true), is_over }
    }
}

impl Drop for Engagement<'_> {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::Relaxed);
        IS_ENGAGED.set(self.was_engaged);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Barrier, mpsc};

    use rayon::{ThreadPool, ThreadPoolBuilder};

    use super::*;

    fn pool(threads: usize) -> ThreadPool {
        ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
    }

    /// The tasks of the fork cannot end until all nine threads are in them, and the fillers end only after the fork.
    #[test]
    fn threads_that_play_games_take_the_learners_tasks() {
        let (all_filling, all_forked, is_done) = (Barrier::new(9), Barrier::new(9), AtomicBool::new(false));
        let leaders = AtomicUsize::new(0);
        let urgent = || {
            all_filling.wait();
            fork(9, &|_| _ = leaders.fetch_add(all_forked.wait().is_leader().into(), Ordering::Relaxed));
            is_done.store(true, Ordering::Relaxed);
        };
        pool(9).install(|| {
            beside(urgent, |pause| {
                if !is_done.load(Ordering::Relaxed) {
                    all_filling.wait();
                }
                while !is_done.load(Ordering::Relaxed) {
                    pause.give_way();
                    std::thread::yield_now();
                }
            });
        });
        assert_eq!(leaders.into_inner(), 1);
    }

    /// One thread is held by other work throughout, and two trainers share the rest.
    #[test]
    fn all_work_is_done_once_on_a_pool_that_is_shared() {
        let (pool, (release, held)) = (pool(9), mpsc::channel::<()>());
        let (tell, has_begun) = mpsc::channel();
        pool.spawn(move || _ = (tell.send(()), held.recv()));
        has_begun.recv().unwrap();
        let generation = || {
            let [forked, taken, filled] = [0; 3].map(AtomicUsize::new);
            let urgent = || (0..20).for_each(|_| fork(5, &|task| _ = forked.fetch_add(task, Ordering::Relaxed)));
            beside(urgent, |pause| {
                while taken.fetch_add(1, Ordering::Relaxed) < 100 {
                    pause.give_way();
                    filled.fetch_add(1, Ordering::Relaxed);
                }
            });
            (forked.into_inner(), filled.into_inner())
        };
        for _ in 0..200 {
            assert_eq!(pool.join(generation, generation), ((200, 100), (200, 100)));
        }
        drop(release);
    }
}
