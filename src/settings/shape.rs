//! A body's outline and its place among the others, as a user describes them.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::limits::{MAX_OUTLINE_POINTS, MAX_RIVER_POINTS};
use crate::bounded::at_most;

/// The outline of a body of [`Water`](crate::Water), seen from above. A point is `(x, z)` in its frame.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[serde(remote = "Self", deny_unknown_fields)]
#[non_exhaustive]
pub enum WaterShape {
    /// A rectangle around the origin.
    Rectangle {
        /// Metres along `x` and along `z`: 0.01 to 100,000 each.
        size: Vec2,
    },
    /// Water out to the horizon, in every direction.
    Endless,
    /// A circle around the origin.
    Circle {
        /// In metres: 0.005 to 50,000.
        radius: f32,
    },
    /// Any outline that does not cross itself, with up to 8,192 points in all.
    Polygon {
        /// Its corners, either way round. The first may be repeated at the end.
        #[serde(deserialize_with = "at_most::<MAX_OUTLINE_POINTS, _, _>")]
        outline: Vec<Vec2>,
        /// Islands, each inside the outline and clear of the others.
        #[serde(default, deserialize_with = "at_most::<MAX_OUTLINE_POINTS, _, _>")]
        holes: Vec<Vec<Vec2>>,
    },
    /// Water that runs downhill along a smooth curve.
    ///
    /// Its waves and ripples are carried by the flow, with their `x` pointing downstream. An end that
    /// lies in another body, at about its level, joins it.
    River {
        /// What the curve goes through, from the source to the mouth: 2 to 4,096.
        #[serde(deserialize_with = "at_most::<MAX_RIVER_POINTS, _, _>")]
        points: Vec<RiverPoint>,
    },
}

/// A river at one place. Width, depth and speed are linear from one to the next.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct RiverPoint {
    /// The middle of the surface, in the body's frame. It is no higher than the point before.
    pub position: Vec3,
    /// From bank to bank, in metres: 0.1 to 5,000. Let the edges run into the ground.
    pub width: f32,
    /// From the surface to the bed, in metres: 0.01 to 1,000.
    pub depth: f32,
    /// Of the middle of the stream, in m/s: 0.05 to 50.
    pub speed: f32,
}

impl Default for RiverPoint {
    fn default() -> Self {
        Self { position: Vec3::ZERO, width: 6.0, depth: 1.5, speed: 1.0 }
    }
}

impl WaterShape {
    /// A rectangle of `x` by `z` metres.
    pub const fn rectangle(x: f32, z: f32) -> Self {
        Self::Rectangle { size: Vec2::new(x, z) }
    }

    /// A circle of so many metres' radius.
    pub const fn circle(radius: f32) -> Self {
        Self::Circle { radius }
    }

    /// A polygon with no holes.
    pub fn polygon(outline: impl IntoIterator<Item = Vec2>) -> Self {
        Self::Polygon { outline: outline.into_iter().collect(), holes: Vec::new() }
    }

    /// A river through these points.
    pub fn river(points: impl IntoIterator<Item = RiverPoint>) -> Self {
        Self::River { points: points.into_iter().collect() }
    }

    /// A river along any of Bevy's curves, through `count` evenly spaced samples of it.
    ///
    /// `section` is given the share of the way, from 0 to 1, and the position in its result is ignored.
    /// Where the curve overshoots and rises again, the river runs level.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_swell::prelude::*;
    /// let corners = [vec3(0.0, 6.0, 0.0), vec3(60.0, 4.0, 0.0), vec3(70.0, 0.0, 80.0)];
    /// let spline = CubicCardinalSpline::new_catmull_rom(corners).to_curve()?;
    /// let widening = |share: f32| RiverPoint { width: 5.0 + 9.0 * share, ..default() };
    /// Water::river(WaterShape::river_along(&spline, 24, widening)).validate()?;
    /// # Ok::<_, BevyError>(())
    /// ```
    pub fn river_along(
        curve: &impl Curve<Vec3>,
        count: usize,
        section: impl Fn(f32) -> RiverPoint,
    ) -> Self {
        let (domain, mut level) = (curve.domain(), f32::INFINITY);
        // One more than the limit is enough to be refused.
        Self::river((0..count.min(MAX_RIVER_POINTS + 1)).map(|index| {
            let share = index as f32 / (count - 1).max(1) as f32;
            let position = curve.sample_clamped(domain.start().lerp(domain.end(), share));
            level = level.min(position.y);
            RiverPoint { position: position.with_y(level), ..section(share) }
        }))
    }
}

/// What a body does to the other bodies that reach into it.
///
/// A body's *space* is its outline, from its `depth` below its origin up to `headroom` above it. Where
/// two spaces overlap, the one with the smaller outline wins. So a pool can stand in a dry cave.
///
/// Queries obey any number of spaces. A body is drawn without the eight of them nearest to a camera.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[serde(remote = "Self", deny_unknown_fields)]
#[non_exhaustive]
pub enum Overlap {
    /// Both are there. A point in both is in the one whose surface is nearer.
    #[default]
    Shared,
    /// Every larger body is kept out of its space: a lock, a lagoon, or a pool on a deck.
    Displace {
        /// In metres: 0 to 11,000.
        headroom: f32,
    },
    /// As `Displace`, but with no water of its own: a dry dock, a cave, or a diving bell.
    Dry {
        /// In metres: 0 to 11,000.
        headroom: f32,
    },
}

impl Overlap {
    pub(crate) fn headroom(self) -> Option<f32> {
        match self {
            Self::Shared => None,
            Self::Displace { headroom } | Self::Dry { headroom } => Some(headroom),
        }
    }

    pub(crate) fn is_dry(self) -> bool {
        matches!(self, Self::Dry { .. })
    }
}
