//! Everything that a user can set about a body of water.

use bevy::prelude::*;

use super::{Bed, Overlap, WaterLook, WaterShape};
use crate::waves::{Sea, Wave};

/// A body of water. Spawn it, and edit it at any time.
///
/// Its `Transform`, and those of its ancestors, move it, turn it about the vertical and stretch its
/// extent. They never stretch its waves, and tilt is ignored, since water lies level. The waves
/// move and turn with the body, and the mean level is the body's `y` plus its tide.
///
/// A setting outside its range is refused with a [`WaterError`](crate::WaterError), and the last
/// good water stays. The default is flat; [`Water::ocean`] and [`Water::pond`] have waves.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::prelude::*;
/// # fn spawn(mut commands: Commands) {
/// commands.spawn((
///     Water { shape: WaterShape::rectangle(25.0, 12.5), ..Water::pond() },
///     Transform::from_xyz(0.0, 1.5, -20.0),
/// ));
/// # }
/// ```
#[derive(Component, Asset, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[require(Transform)]
#[cfg_attr(feature = "render", require(Visibility))]
pub struct Water {
    /// The outline, in the entity's frame.
    pub shape: WaterShape,
    /// The mesh's vertices along `x` and along `z`: 2 to 4,096 each, and 4,194,304 in all.
    ///
    /// A wave needs four vertices to a wavelength to be drawn in full. Queries ignore this. So do
    /// rivers, endless water and lakes that are too large for it, whose detail follows the cameras.
    pub resolution: UVec2,
    /// Metres from the mean level to the flat bed: 0.01 to 11,000. Shallow water slows long waves.
    pub depth: f64,
    /// Single waves, which add up on top of the sea: at most 256.
    pub waves: Vec<Wave>,
    /// The seconds over which an edit to the waves, tide or current eases in: 0 to 3,600.
    ///
    /// While the clock stands still, edits take effect at once.
    pub blend_time: f64,
    /// Colours and shading.
    pub look: WaterLook,
    /// Random waves that follow a spectrum.
    pub sea: Option<Sea>,
    /// The seconds over which an edit to the sea eases in: 0 to 86,400.
    ///
    /// Changing it hurries or slows a change that is under way.
    pub weather_time: f64,
    /// Metres by which the mean level is raised, while the bed stays: -100 to 100, and above the bed.
    pub tide: f64,
    /// How all of the water flows, with its waves, as `(x, z)` in the body's frame: up to 50 m/s.
    ///
    /// A river has its own flow, and ignores this.
    pub current: Vec2,
    /// In kg/m³, for what floats in it: 1 to 25,000. Fresh water has 1,000, and the sea 1,025.
    pub density: f64,
    /// The share of their height that rings and wakes lose in a radian: 0 to 1. Syrup might have 0.3.
    pub ripple_damping: f64,
    /// The ground that rises above the flat bed, to make shallows and shores.
    pub bed: Bed,
    /// Whether it keeps other bodies out.
    pub overlap: Overlap,
}

// A preset takes these for the fields that it omits, so changing one changes users' files.
impl Default for Water {
    fn default() -> Self {
        Self {
            shape: WaterShape::rectangle(16.0, 16.0),
            resolution: UVec2::splat(128),
            depth: 4000.0,
            waves: Vec::new(),
            blend_time: 0.25,
            look: WaterLook::default(),
            sea: None,
            weather_time: 1.0,
            tide: 0.0,
            current: Vec2::ZERO,
            density: 1000.0,
            ripple_damping: 0.006,
            bed: Bed::Terrain,
            overlap: Overlap::Shared,
        }
    }
}

impl Water {
    /// An endless sea with waves of 2 m, in a fresh breeze: the preset `ocean.water.ron`.
    pub fn ocean() -> Self {
        Self::built_in(include_bytes!("../../assets/presets/ocean.water.ron"))
    }

    /// An endless sea in a light breeze, over a low swell: the preset `calm.water.ron`.
    pub fn calm() -> Self {
        Self::built_in(include_bytes!("../../assets/presets/calm.water.ron"))
    }

    /// An endless sea with waves of 8 m: the preset `storm.water.ron`.
    pub fn storm() -> Self {
        Self::built_in(include_bytes!("../../assets/presets/storm.water.ron"))
    }

    /// A 16 m pond in a light breeze: the preset `pond.water.ron`.
    pub fn pond() -> Self {
        Self::built_in(include_bytes!("../../assets/presets/pond.water.ron"))
    }

    /// Clear, ruffled water for a [`WaterShape::River`]: the preset `river.water.ron`, with this shape.
    pub fn river(shape: WaterShape) -> Self {
        Self { shape, ..Self::built_in(include_bytes!("../../assets/presets/river.water.ron")) }
    }

    /// A space that other water is kept out of, from `depth` below the origin to `headroom` above it.
    pub fn dry(shape: WaterShape, depth: f64, headroom: f32) -> Self {
        Self { shape, depth, overlap: Overlap::Dry { headroom }, ..default() }
    }

    /// Heads for `sea` over so many seconds, from whatever the weather is now, even in mid-change.
    ///
    /// That is the same as setting [`sea`](Self::sea) and [`weather_time`](Self::weather_time).
    pub fn change_weather(&mut self, sea: impl Into<Option<Sea>>, seconds: f64) {
        (self.sea, self.weather_time) = (sea.into(), seconds);
    }

    fn built_in(preset: &[u8]) -> Self {
        Self::from_preset(preset).expect("the presets that ship with the crate are valid")
    }
}
