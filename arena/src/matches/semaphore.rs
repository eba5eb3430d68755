//! Keeping to a match's number of threads while it plays more games than that.

use std::sync::{Condvar, Mutex, PoisonError};

/// Lets only so many players think at once.
pub(super) struct Semaphore {
    free: Mutex<usize>,
    is_freed: Condvar,
}

pub(super) struct Permit<'a>(&'a Semaphore);

impl Semaphore {
    pub(super) fn new(permits: usize) -> Self {
        Self { free: Mutex::new(permits), is_freed: Condvar::new() }
    }

    pub(super) fn acquire(&self) -> Permit<'_> {
        let free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        *self.is_freed.wait_while(free, |free| *free == 0).unwrap_or_else(PoisonError::into_inner) -= 1;
        Permit(self)
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        *self.0.free.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        self.0.is_freed.notify_one();
    }
}
