//! Eight waves or eight points side by side, as one vector holds them.

use bevy::math::DVec2;
use fearless_simd::{f32x4, f32x8, f32x16, prelude::*};

/// The number of waves in a train, and of points in a call.
pub(crate) const LANES: usize = 8;

pub(super) type Lanes = [f32; LANES];

/// Positions in a body's frame.
#[derive(Default)]
pub(crate) struct PointLanes {
    pub x: [f64; LANES],
    pub z: [f64; LANES],
    /// The metres between a mesh's vertices at each. Surf that is too short for them fades out. A query has 0.
    pub spacing: Lanes,
}

impl PointLanes {
    /// `point` gives a position and a spacing. Lanes past `count` repeat the last.
    #[inline(always)]
    pub fn new(count: usize, point: impl Fn(usize) -> (DVec2, f32)) -> Self {
        let mut points = Self::default();
        for lane in 0..LANES {
            (DVec2 { x: points.x[lane], y: points.z[lane] }, points.spacing[lane]) =
                point(lane.min(count - 1));
        }
        points
    }
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, lanes: Lanes) -> f32x8<S> {
    f32x8::load_array(simd, lanes)
}

/// Transposes a row of four numbers for each lane.
#[inline(always)]
pub(crate) fn columns<S: Simd>(simd: S, rows: &[[f32; 4]; LANES]) -> [f32x8<S>; 4] {
    let [a, b, c, d] = f32x4::load_four_interleaved(simd, rows[..4].as_flattened());
    let [e, f, g, h] = f32x4::load_four_interleaved(simd, rows[4..].as_flattened());
    [a.combine(e), b.combine(f), c.combine(g), d.combine(h)]
}

/// The sums of each vector's first half, and those of its second.
#[inline(always)]
pub(super) fn totals<S: Simd>(&[a, b, c, d, e, f, g, h]: &[f32x16<S>; LANES]) -> [f32x8<S>; 2] {
    #[inline(always)]
    fn pairs<S: Simd>(low: f32x16<S>, high: f32x16<S>) -> f32x16<S> {
        low.unzip_low(high) + low.unzip_high(high)
    }
    let (low, high) =
        pairs(pairs(pairs(a, b), pairs(c, d)), pairs(pairs(e, f), pairs(g, h))).split();
    [low.unzip_low(high), low.unzip_high(high)]
}

/// Undoes [`columns`].
#[cfg(feature = "render")]
#[inline(always)]
pub(crate) fn store_columns<S: Simd>([a, b, c, d]: [f32x8<S>; 4], rows: &mut [[f32; 4]; LANES]) {
    let [a, b, c, d] = [a.split(), b.split(), c.split(), d.split()];
    f32x4::store_four_interleaved([a.0, b.0, c.0, d.0], rows[..4].as_flattened_mut());
    f32x4::store_four_interleaved([a.1, b.1, c.1, d.1], rows[4..].as_flattened_mut());
}
