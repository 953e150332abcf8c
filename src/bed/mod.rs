//! The ground under the water, from the game's meshes and from height images.

mod image;
mod instance;
mod terrain;

use bevy::prelude::*;

pub(crate) use image::LoadedBed;
pub use terrain::Seabed;
#[cfg(feature = "render")]
pub(crate) use terrain::WaterDrawable;
pub(crate) use terrain::{Terrain, update_terrain};

pub(crate) fn plugin(app: &mut App) {
    terrain::plugin(app);
    image::plugin(app);
}
