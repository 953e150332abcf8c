//! Limits that several folders share.

/// The most vertices in one batch. A frame can have any number of batches.
pub const MAX_BATCH_VERTICES: usize = 1 << 20;
/// The most indices in one batch.
pub const MAX_BATCH_INDICES: usize = 1 << 23;

/// Memory that has not been needed for this many frames is freed.
pub(super) const IDLE_FRAMES: u64 = 60;
