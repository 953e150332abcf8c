//! Shares work between the calling thread and Bevy's task pools.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::tasks::{AsyncComputeTaskPool, ComputeTaskPool};

/// Calls `run` on every job, with the pool's help if `worthwhile`.
///
/// Waking a worker takes tens of microseconds, and it may be busy with another system. So jobs are
/// not dealt out in advance: the caller starts at once, and helpers take what is left when they
/// arrive. That also keeps the number of tasks independent of the number of jobs.
pub(crate) fn for_each<J>(
    worthwhile: bool,
    jobs: impl Iterator<Item = J> + Send,
    run: impl Fn(J) + Sync,
) {
    let Some(pool) = ComputeTaskPool::try_get().filter(|_| worthwhile) else {
        return jobs.for_each(run);
    };
    let jobs = Mutex::new(jobs);
    let next = || lock(&jobs).next();
    let drain = || std::iter::from_fn(next).for_each(&run);
    pool.scope(|scope| {
        for _ in 0..pool.thread_num() {
            scope.spawn(async { drain() });
        }
        drain();
    });
}

/// Calls `work` in the background, unless its subject has been dropped by then.
///
/// It is for filling a `OnceLock` ahead of need. Whoever gets there first fills it, so no result depends on this.
pub(crate) fn ahead<T: Send + Sync + 'static>(
    subject: &Arc<T>,
    work: impl FnOnce(&T) + Send + 'static,
) {
    if let Some(pool) = AsyncComputeTaskPool::try_get() {
        let subject = Arc::downgrade(subject);
        pool.spawn(async move { subject.upgrade().as_deref().map(work) }).detach();
    }
}

/// Every lock here guards a cache or a queue, which a panic elsewhere leaves usable.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
