//! Giving freed memory back to the system.

/// glibc has a heap for each thread, and each keeps the most that it ever held. A shard is made by whichever thread is
/// free, so over a long run the heaps together would grow to several times the replay window.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub(crate) fn release_unused() {
    // SAFETY: the call takes an integer, locks each heap in turn, and touches only memory that has been freed.
    unsafe { libc::malloc_trim(0) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(crate) fn release_unused() {}
