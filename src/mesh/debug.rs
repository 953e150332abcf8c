//! Debug views of the water's mesh and shading.

use bevy::prelude::*;

/// How all the water with our own material is drawn. It changes no setting, and no query.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum WaterDebugView {
    /// As its look says.
    #[default]
    Shaded,
    /// The edges of its triangles, in the colours of `Detail`.
    Wireframe,
    /// A colour for each doubling of the distance between vertices. Red is about 25 cm.
    Detail,
    /// Each pixel's normal, with `x` in red and `z` in blue.
    Normals = 3,
    /// Foam in white, and the air under it in blue.
    Foam = 4,
}

impl WaterDebugView {
    pub(super) fn shows_detail(self) -> bool {
        matches!(self, Self::Wireframe | Self::Detail)
    }
}

/// The debug colour for vertices this many metres apart.
pub(super) fn detail_color(spacing: f32) -> LinearRgba {
    Color::hsl((67.0 * (4.0 * spacing).log2().round()).rem_euclid(360.0), 0.8, 0.55).into()
}
