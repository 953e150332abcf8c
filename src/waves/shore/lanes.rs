//! Eight waves or eight points side by side, as one vector holds them.

use bevy::math::DVec2;
use fearless_simd::{f32x8, prelude::*};

/// The number of waves in a train, and of points in a call.
pub(crate) const LANES: usize = 8;

pub(super) type Lanes = [f32; LANES];

/// Up to [`LANES`] positions in a body's frame. Unused lanes may hold any position.
#[derive(Default)]
pub(crate) struct PointLanes {
    pub x: [f64; LANES],
    pub z: [f64; LANES],
    pub count: usize,
}

impl PointLanes {
    #[inline(always)]
    pub fn new(count: usize, position: impl Fn(usize) -> DVec2) -> Self {
        let mut points = Self { count, ..Self::default() };
        for lane in 0..LANES {
            [points.x[lane], points.z[lane]] = position(lane.min(count - 1)).to_array();
        }
        points
    }
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, lanes: Lanes) -> f32x8<S> {
    f32x8::load_array(simd, lanes)
}
