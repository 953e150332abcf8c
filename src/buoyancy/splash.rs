//! Splashes that the game triggers, which add rings to the ripple simulation.

use bevy::prelude::*;

use crate::{
    body::Ripples,
    query::{Bodies, WaterQuery, WaterSurface},
    settings::{
        SettingError, check,
        limits::{SPLASH_RADIUS, SPLASH_STRENGTH},
    },
};

/// Makes rings, foam and spray on the water that a point is in or nearest to. With none, it does nothing.
///
/// Trigger it in `FixedUpdate` for the same bits at any frame rate.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::prelude::*;
/// # fn throw(mut commands: Commands) {
/// commands.trigger(Splash::new(Vec3::new(3.0, 0.0, -2.0), 0.25));
/// # }
/// ```
#[derive(Event, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
pub struct Splash {
    /// Where it lands, in the world.
    pub point: Vec3,
    /// The crater's radius, in metres: 0.01 to 100. The rings are about three radii apart.
    pub radius: f32,
    /// The crater's depth over its radius: 0 to 2. A fingertip is 0.1, and a thrown stone 1.
    pub strength: f32,
}

impl Splash {
    /// A splash with the strength of a thrown stone.
    pub const fn new(point: Vec3, radius: f32) -> Self {
        Self { point, radius, strength: 1.0 }
    }

    /// Validates the splash, and finds the surface that it lands on.
    pub(crate) fn landing(&self, water: &WaterQuery) -> Result<Option<WaterSurface>, SettingError> {
        check("point.length()", self.point.length(), 0.0..=1e12)?;
        check("radius", self.radius, SPLASH_RADIUS)?;
        check("strength", self.strength, SPLASH_STRENGTH)?;
        Ok(water.nearest(self.point))
    }
}

pub(super) fn add_ripples(splash: On<Splash>, water: WaterQuery, mut bodies: Query<&mut Ripples>) {
    let Splash { point, radius, strength } = *splash;
    if let Ok(Some(sample)) = splash.landing(&water).inspect_err(|error| error!("Splash: {error}"))
        && let Some(frame) = water.frame(sample.body)
        && let (body, position, _) =
            frame.to_ripple_space(sample.body, frame.pose.localize(point.xz().as_dvec2()), Vec2::X)
        && let (Some(frame), Ok(mut ripples)) = (water.frame(body), bodies.get_mut(body))
    {
        ripples.splash(&frame, position, radius, strength * radius);
    }
}
