//! The ground under a body: from meshes, from an image, or from heights that the game gives.

mod heightmap;
mod image;
mod terrain;

use std::sync::Arc;

use bevy::{
    math::{DAffine2, DVec2},
    prelude::*,
};
use serde::{Deserialize, Serialize};

pub use heightmap::Heightmap;
pub(super) use image::LoadedBed;
pub use terrain::Seabed;
pub(super) use terrain::{Terrain, survey as survey_terrain};

use super::{
    Moment,
    limits::{GROUND, SIZE, SettingError, check},
};
use crate::waves::shore::{Relief, Shoal};

pub(super) fn plugin(app: &mut App) {
    terrain::plugin(app);
    image::plugin(app);
}

/// What lies under a body of [`Water`](crate::Water), where that is higher than its flat `depth`.
///
/// Waves shoal, turn and break over it, and where it is above the surface there is no water. It is not
/// drawn: that is the game's terrain. A change takes effect at once.
#[derive(Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Bed {
    /// The meshes that are marked [`Seabed`], if there are any.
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

fn check_extent(size: Vec2, heights: Vec2) -> Result<(), SettingError> {
    check("size.x", size.x, SIZE)?;
    check("size.y", size.y, SIZE)?;
    check("heights.x", heights.x, GROUND)?;
    check("heights.y", heights.y, GROUND)
}

/// All that a body's shoals are made from.
#[derive(Default)]
pub(super) struct Footing {
    reliefs: Vec<Arc<Relief>>,
    setting: Option<Setting>,
}

#[derive(Clone, Copy, PartialEq)]
struct Setting {
    to_relief: DAffine2,
    datum: f32,
    floor: f32,
    water: Option<Rect>,
}

impl Footing {
    /// Gives a body new shoals, if any of that has changed.
    pub fn fit(&mut self, now: &mut Moment, bed: &Bed, loaded: &LoadedBed, terrain: &Terrain) {
        let reliefs = match bed {
            _ if now.overlap.is_dry() => &[],
            Bed::Terrain => &terrain.reliefs[..],
            Bed::Flat => &[],
            Bed::Image { .. } => loaded.relief.as_slice(),
            Bed::Heights(heights) => std::slice::from_ref(&heights.0),
        };
        let setting = (!reliefs.is_empty()).then(|| Setting::new(now, *bed == Bed::Terrain));
        if setting == self.setting
            && reliefs.iter().map(Arc::as_ptr).eq(self.reliefs.iter().map(Arc::as_ptr))
        {
            return;
        }
        let old = if setting == self.setting { &now.shoals[..] } else { &[] };
        *self = Self { reliefs: reliefs.to_vec(), setting };
        let shoals = reliefs.iter().filter_map(|relief| {
            let Setting { to_relief, datum, floor, water } = setting?;
            let kept = old.iter().find(|shoal| shoal.is_of(relief)).cloned();
            kept.or_else(|| Shoal::new(relief, to_relief, datum, floor, water).map(Arc::new))
        });
        now.lay_on(shoals.collect());
    }
}

impl Setting {
    fn new(now: &Moment, is_in_world: bool) -> Self {
        let pose = &now.pose;
        let (to_relief, datum) = if is_in_world {
            (pose.to_world(), pose.origin.y)
        } else {
            (DAffine2::from_scale(DVec2::ONE / pose.stretch.xz().as_dvec2()), 0.0)
        };
        let floor = now.plan.river().map_or(now.depth, |course| -course.levels[0]);
        // In whole metres, since the size of a body that turns wavers in its last bits.
        let water =
            pose.bounds().map(|it| Rect::from_corners(it.min.round() - 2.0, it.max.round() + 2.0));
        Self { to_relief, datum, floor, water }
    }
}
