//! A local change to the water, as a user describes it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    SettingError, WaterShape, check,
    geometry::{Geometry, Outline},
    limits::{BLEND_TIME, CURRENT, FEATHER, MODIFIER_HEIGHT, WAVE_SCALE},
};
use crate::{checked::checked_serde, waves::GRAVITY};

/// A feathered area of the water that is calmer or rougher, raised or sunken, flowing or white.
///
/// It is drawn, queried and felt like the rest of the surface. Its `Transform` moves it, turns it about
/// the vertical and stretches it. It acts on the water under its area whose level is nearest to its own `y`, and
/// on any other that is within a metre of being so. One that has a [`Water`](crate::Water) as an
/// ancestor, or on its own entity, acts on that alone.
///
/// Where modifiers overlap, their `waves` multiply and the rest adds up. A setting outside its range is
/// refused with a [`WaterError`](crate::WaterError), and the last good one stays.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::prelude::*;
/// # fn spawn(mut commands: Commands) {
/// commands.spawn((WaterModifier::whirlpool(12.0, 2.5), Transform::from_xyz(40.0, 0.0, -15.0)));
/// commands.spawn(WaterModifier { shape: WaterShape::rectangle(120.0, 80.0), ..WaterModifier::calm(40.0) });
/// # }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
#[require(Transform)]
pub struct WaterModifier {
    /// Its outer edge: a circle, a rectangle or a polygon. A change to it takes effect at once.
    pub shape: WaterShape,
    /// The metres from that edge in to where it has its full effect: 0.01 to 50,000.
    pub feather: f32,
    /// What the sea, placed waves and surf are multiplied by: 0 to 2. Rings and wakes are left alone.
    pub waves: f32,
    /// The metres by which it raises the water: -100 to 100.
    pub height: f32,
    /// The flow that it adds, as `(x, z)` in its own frame: up to 50 m/s. It carries what floats, and not the waves.
    pub current: Vec2,
    /// How white it makes the water: 0 to 1.
    pub foam: f32,
    /// A whirlpool around its origin. The default has no depth and no flow.
    pub vortex: Vortex,
    /// The seconds over which it appears, disappears and takes up an edit: 0 to 3,600. Use 0 for one that you animate.
    pub blend_time: f64,
}

/// The funnel and the flow of a whirlpool, in a [`WaterModifier`].
///
/// At `r` core radii from its middle, it is `depth / (1 + r²)` deep and has `2r / (1 + r²)` of its speeds, as in Scully's vortex.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Vortex {
    /// In metres: 0.01 to 50,000. The water is fastest there.
    pub core_radius: f32,
    /// Of the funnel, in metres: -100 to 100.
    pub depth: f32,
    /// The greatest speed round it: -50 to 50 m/s. A positive one is anticlockwise, seen from above.
    pub swirl: f32,
    /// The greatest speed toward its middle: -50 to 50 m/s.
    pub inflow: f32,
}

impl Default for Vortex {
    fn default() -> Self {
        Self { core_radius: 2.0, depth: 0.0, swirl: 0.0, inflow: 0.0 }
    }
}

/// The default is 20 m across, and changes nothing.
impl Default for WaterModifier {
    fn default() -> Self {
        Self::round(10.0)
    }
}

checked_serde!(WaterModifier => WaterModifier::validate);

impl WaterModifier {
    /// Sheltered water, with a twentieth of the waves outside. The outer third of its radius is feathered.
    pub fn calm(radius: f32) -> Self {
        Self { waves: 0.05, ..Self::round(radius) }
    }

    /// A smooth hump, or with a negative height a hollow.
    pub fn mound(radius: f32, height: f32) -> Self {
        Self { height, feather: radius, ..Self::round(radius) }
    }

    /// A foaming whirlpool with a funnel so many metres deep, which draws in what floats.
    ///
    /// It turns at the speed at which the funnel's slope holds the water on its circles.
    pub fn whirlpool(radius: f32, depth: f32) -> Self {
        let swirl = (GRAVITY as f32 * depth.abs() / 2.0).sqrt();
        let vortex = Vortex { core_radius: radius / 4.0, depth, swirl, inflow: 0.2 * swirl };
        Self { vortex, feather: 0.6 * radius, waves: 0.4, foam: 0.2, ..Self::round(radius) }
    }

    /// A stream of `velocity`, in m/s.
    pub fn current(radius: f32, velocity: Vec2) -> Self {
        Self { current: velocity, ..Self::round(radius) }
    }

    /// A patch of foam.
    pub fn foam(radius: f32) -> Self {
        Self { foam: 0.8, feather: 0.8 * radius, ..Self::round(radius) }
    }

    fn round(radius: f32) -> Self {
        let (shape, feather) = (WaterShape::circle(radius), radius / 3.0);
        Self {
            shape,
            feather,
            waves: 1.0,
            height: 0.0,
            current: Vec2::ZERO,
            foam: 0.0,
            vortex: default(),
            blend_time: 0.5,
        }
    }

    /// Finds the first setting that is outside its range. The plugin does this for you.
    pub fn validate(&self) -> Result<(), SettingError> {
        self.checked_outline().map(drop)
    }

    pub(crate) fn checked_outline(&self) -> Result<Outline, SettingError> {
        let Geometry::Outline(outline) =
            Geometry::new(&self.shape).map_err(|error| error.within("shape"))?
        else {
            return Err(SettingError::new(
                "shape",
                "endless or a river",
                "a circle, a rectangle or a polygon",
            ));
        };
        let speeds = -CURRENT.end()..=*CURRENT.end();
        check("feather", self.feather, FEATHER)?;
        check("waves", self.waves, WAVE_SCALE)?;
        check("height", self.height, MODIFIER_HEIGHT)?;
        check("current.length()", self.current.length(), CURRENT)?;
        check("foam", self.foam, 0.0..=1.0)?;
        check("vortex.core_radius", self.vortex.core_radius, FEATHER)?;
        check("vortex.depth", self.vortex.depth, MODIFIER_HEIGHT)?;
        check("vortex.swirl", self.vortex.swirl, speeds.clone())?;
        check("vortex.inflow", self.vortex.inflow, speeds)?;
        check("blend_time", self.blend_time, BLEND_TIME)?;
        Ok(outline)
    }
}
