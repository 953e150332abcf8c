//! Shares a list of jobs between the calling thread and Bevy's compute task pool.

use std::sync::{Mutex, PoisonError};

use bevy::tasks::ComputeTaskPool;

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
    let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || std::iter::from_fn(next).for_each(&run);
    pool.scope(|scope| {
        for _ in 0..pool.thread_num() {
            scope.spawn(async { drain() });
        }
        drain();
    });
}
