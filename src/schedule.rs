//! The system sets that games order their own systems around.

use bevy::prelude::*;

/// The plugin's system sets, in the order in which they run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WaterSystems {
    /// Advances the [`WaterClock`](crate::WaterClock), and takes up changes to each body's settings and transform.
    ///
    /// It runs around each fixed step (`FixedFirst` and `FixedLast`), before `Update`
    /// (`RunFixedMainLoop`) and before drawing (`PostUpdate`).
    Step,
    /// In `FixedPostUpdate`: turns each [`HullMotion`](crate::HullMotion) into its forces and its wake.
    Float,
    /// In `PostUpdate`: puts each [`Bob`](crate::Bob) on the surface.
    Bob,
    /// In `PostUpdate`: makes meshes and materials, and puts them in place.
    Build,
    /// In `PostUpdate`: rewrites the meshes that a camera can see.
    Deform,
}
