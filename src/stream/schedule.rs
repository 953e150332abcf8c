//! When the streaming systems run.

use bevy::prelude::*;

/// The plugin's system sets, in the order in which they run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StreamSystems {
    /// In `PostUpdate`: takes the [`Batches`](super::Batches) that were submitted so far, for this frame.
    Batches,
    /// In `PostUpdate`: refits the `Aabb` of entities whose mesh has moved. Edit before this.
    Bounds,
    /// In `Last`: copies the edited bytes to the staging ring. Later edits wait a frame.
    Stage,
    /// In `Last`: fills in [`StreamStats`](super::StreamStats).
    Report,
}
