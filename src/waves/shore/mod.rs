//! What a bed does to waves: they shorten, turn, steepen, break, and wash up the beach.
//!
//! ```text
//! Relief ─► Shoal ─► rays ─► Shore ─► Surf
//! heights   under    traced  at one   at eight
//!           a body   once    time     points
//! ```
//!
//! An FFT needs one depth, so over shallows the open water's long waves give way to a few *trains* of
//! eight waves each. Every wave's phase and height over the bed are traced once, and kept in a table.
//! A placed wave carries on as itself. A sea carries on as the rungs of a fixed ladder of frequencies
//! and directions, so weather changes only their amplitudes, and the surf does not swim.
//!
//! All of it only raises and lowers the water where the open waves have put it. So a query has nothing
//! more to undo, and it cannot differ from the mesh.

mod frame;
mod rays;
mod relief;
mod shoal;
mod shoals;
mod soundings;
mod surf;
mod train;

use bevy::math::DVec2;
use fearless_simd::{f32x8, prelude::*};

pub(crate) use frame::Shore;
pub(crate) use relief::Relief;
pub(crate) use shoal::Shoal;
pub(crate) use shoals::Shoals;
pub(super) use surf::Open;

/// Waves to a train, and points to a call.
pub(super) const LANES: usize = 8;

type Lanes = [f32; LANES];

/// Up to [`LANES`] positions of a body's frame. The spare lanes can hold any.
#[derive(Default)]
pub(super) struct Places {
    pub x: [f64; LANES],
    pub z: [f64; LANES],
    pub count: usize,
}

impl Places {
    #[inline(always)]
    pub fn new(positions: &[DVec2]) -> Self {
        let lane = |lane: usize| positions[lane.min(positions.len() - 1)];
        let (x, z) = (std::array::from_fn(|i| lane(i).x), std::array::from_fn(|i| lane(i).y));
        Self { x, z, count: positions.len() }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: Lanes) -> f32x8<S> {
    f32x8::load_array(simd, lanes)
}
