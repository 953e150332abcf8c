//! How finely endless water is meshed.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// How many vertices endless water is drawn with. It never changes what a query gives.
///
/// It is a resource, so that it can be a player's graphics setting. `docs/waves.md` has what each
/// costs and how near it comes to the true surface.
#[derive(
    Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize,
)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
pub enum WaterQuality {
    /// About a quarter of `High`'s vertices.
    Low,
    /// About half of `High`'s vertices.
    Medium,
    /// Vertices 25 cm apart near a camera, and 4 m apart at 200 m.
    #[default]
    High,
    /// About three times `High`'s vertices.
    Ultra,
}

impl WaterQuality {
    /// The number of cells along a tile's side, which is even.
    pub(in crate::mesh) fn cells(self) -> usize {
        match self {
            Self::Low => 8,
            Self::Medium => 12,
            Self::High | Self::Ultra => 16,
        }
    }

    /// A tile's side in metres.
    pub(super) fn side(self, level: u8) -> f64 {
        (if self == Self::Ultra { 2.0 } else { 4.0 }) * (1_u64 << level) as f64
    }

    /// A tile is split when it is nearer than this many of its sides. It must be well over √2, since
    /// the tiles of one level have to lie between those of the next and the last.
    pub(super) fn range(self) -> f32 {
        if self == Self::Ultra { 3.6 } else { 2.0 }
    }

    /// The metres between a tile's vertices.
    pub(super) fn spacing(self, level: u8) -> f32 {
        self.side(level) as f32 / self.cells() as f32
    }

    pub(super) fn pages_factor(self) -> usize {
        if self == Self::Ultra { 3 } else { 1 }
    }
}
