//! The ground under a body: from meshes, from an image, or from heights that the game gives.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Heightmap, SettingError, heightmap::check_extent};

/// What lies under a body of [`Water`](crate::Water), where that is higher than its flat `depth`.
///
/// Waves shoal, turn and break over it, and where it is above the surface there is no water. It is not
/// drawn: that is the game's terrain. A change takes effect at once, and the waves ease over to it within 2.5 s.
#[derive(Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[serde(remote = "Self", deny_unknown_fields)]
#[non_exhaustive]
pub enum Bed {
    /// The meshes that are marked [`Seabed`](crate::Seabed), if there are any.
    #[default]
    Terrain,
    /// Nothing. Use it for water under the terrain, such as a lake in a cave.
    Flat,
    /// A grey picture, which needs `AssetPlugin`, and Bevy's feature for its file format.
    ///
    /// It can have 8 or 16 bits or floats, and is read as it is stored, with no gamma.
    Image {
        /// As for `AssetServer::load`. Saving the file changes the bed, if assets are being watched.
        path: String,
        /// Metres from its first pixel to its last, around the origin. Its top is toward `-z`.
        size: Vec2,
        /// The metres over the body's origin that black and white stand for.
        heights: Vec2,
    },
    /// Heights from a function, or from an image that is already in memory.
    Heights(Heightmap),
}

impl Bed {
    pub(super) fn validate(&self) -> Result<(), SettingError> {
        let Self::Image { path, size, heights } = self else { return Ok(()) };
        if path.is_empty() || bevy::asset::AssetPath::try_parse(path).is_err() {
            return Err(SettingError::new("path", format_args!("{path:?}"), "an asset's path"));
        }
        check_extent(*size, *heights)
    }
}
