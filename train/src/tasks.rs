//! Sharing a thread pool between the learner and self-play.
//!
//! The learner is a long chain of short tasks, and self-play is many independent games. One thread starts the chain, the
//! others play, and whichever runs out of work helps the rest. On many cores the learner would then finish last and
//! nearly alone, so there the games give way to its tasks after every move.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

/// Up to this many threads the learner keeps up alone, and sharing its tasks would only cost time.
const FEW_THREADS: usize = 8;

/// Makes a task of each item, for this thread and any others that can come at once, and returns their results in order.
pub(crate) fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, task: impl Fn(T) -> R + Sync) -> Vec<R> {
    let places: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        while let Some(place) = places.get(next.fetch_add(1, Ordering::Relaxed)) {
            let (item, result) = &mut *place.lock().unwrap_or_else(PoisonError::into_inner);
            *result = item.take().map(&task);
        }
    };
    rayon::scope(|scope| {
        (1..places.len().min(rayon::current_num_threads())).for_each(|_| scope.spawn(|_| work()));
        work();
    });
    places.into_iter().filter_map(|place| place.into_inner().ok()?.1).collect()
}

/// How a filler lets urgent work go first.
pub(crate) struct Pause {
    is_wanted: AtomicBool,
    /// The fillers that no thread has begun. A thread that gave way could be handed one, and be lost to the urgent work.
    unclaimed: AtomicUsize,
}

impl Pause {
    /// Runs a task of the urgent work, if one is waiting and the pool is large.
    pub(crate) fn give_way(&self) {
        if self.is_wanted.load(Ordering::Relaxed) && self.unclaimed.load(Ordering::Relaxed) == 0 {
            rayon::yield_now();
        }
    }
}

/// Runs `urgent` on one thread of the pool, and `filler` on every thread that has nothing else to do. The filler takes
/// work from a common store, and returns once none is left.
pub(crate) fn beside<A: Send>(urgent: impl FnOnce() -> A + Send, filler: impl Fn(&Pause) + Sync) -> A {
    let threads = rayon::current_num_threads();
    let pause = Pause { is_wanted: (threads > FEW_THREADS).into(), unclaimed: (threads - 1).into() };
    rayon::scope(|scope| {
        // Other threads steal the oldest jobs first. So the fillers are gone before `urgent` can have to wait for a
        // stolen task of its own, which is when its thread would take one.
        for _ in 1..threads {
            scope.spawn(|_| {
                pause.unclaimed.fetch_sub(1, Ordering::Relaxed);
                filler(&pause);
            });
        }
        let result = urgent();
        pause.is_wanted.store(false, Ordering::Relaxed);
        filler(&pause);
        result
    })
}

/// Runs `urgent` here, and `waiter` on a thread outside the pool. Otherwise a pool of one would work and wait by turns.
pub(crate) fn beside_waiter<A, B: Send>(urgent: impl FnOnce() -> A, waiter: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let waiting = scope.spawn(waiter);
        (urgent(), waiting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

#[cfg(test)]
mod tests {
    use std::sync::{Barrier, mpsc};

    use rayon::{ThreadPool, ThreadPoolBuilder};

    use super::*;

    fn pool(threads: usize) -> ThreadPool {
        ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
    }

    /// The urgent tasks cannot end until all nine threads are in them, and the fillers end only after those tasks.
    #[test]
    fn threads_that_play_games_take_the_learners_tasks() {
        let (all_filling, all_forked, is_done) = (Barrier::new(9), Barrier::new(9), AtomicBool::new(false));
        let urgent = || {
            all_filling.wait();
            let leaders = map(0..9, |_| all_forked.wait().is_leader());
            is_done.store(true, Ordering::Relaxed);
            assert_eq!(leaders.iter().filter(|&&leads| leads).count(), 1);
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
    }

    /// One thread is held by other work throughout, and two trainers share the rest.
    #[test]
    fn all_work_is_done_once_on_a_pool_that_is_shared() {
        let (pool, (release, held)) = (pool(9), mpsc::channel::<()>());
        let (tell, has_begun) = mpsc::channel();
        pool.spawn(move || _ = (tell.send(()), held.recv()));
        has_begun.recv().unwrap();
        let generation = || {
            let [taken, filled] = [0; 2].map(AtomicUsize::new);
            let urgent = || (0..20).flat_map(|_| map(0..5, |task| task)).sum::<usize>();
            let forked = beside(urgent, |pause| {
                while taken.fetch_add(1, Ordering::Relaxed) < 100 {
                    pause.give_way();
                    filled.fetch_add(1, Ordering::Relaxed);
                }
            });
            (forked, filled.into_inner())
        };
        for _ in 0..200 {
            assert_eq!(pool.join(generation, generation), ((200, 100), (200, 100)));
        }
        drop(release);
    }
}
