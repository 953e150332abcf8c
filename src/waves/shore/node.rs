//! What tracing finds at one node of a grid.

use std::f32::consts::TAU;

use bevy::math::Vec2;
use bytemuck::{Pod, Zeroable};

use super::{LANES, Lanes};

/// Eight waves as they are in open water.
#[derive(Clone, Copy)]
pub(super) struct IncidentWaves {
    /// As `x` and `z`, in rad/m.
    pub wavevectors: [Lanes; 2],
    pub are_placed: bool,
}

/// Eight waves at one node.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Node {
    /// The turns by which the phase is ahead of the plane wave's, since the wave has come by a slower way.
    pub lag: Lanes,
    /// The square root of the energy flux, over that in open water.
    pub exposure: Lanes,
    /// The height over that in open water, if nothing broke.
    pub gain: Lanes,
    /// About the least depth that the wave has come over, which is what limits it behind a reef.
    pub sill: Lanes,
    /// The share of the wave that is surf: 0 in open water, and 1 in the shallows.
    pub shoaled: Lanes,
    /// From 1 to 0 beside a thin wall, whose two sides cannot be interpolated. The waves fade out toward it instead.
    pub resolved: Lanes,
}

impl IncidentWaves {
    /// For the keys of caches.
    pub fn bits(&self) -> ([u32; 2 * LANES], bool) {
        (bytemuck::cast(self.wavevectors), self.are_placed)
    }

    /// The sill of open water: a quarter of each wavelength, so that an abyss does not swamp a mean.
    pub fn deepest_sill(&self) -> Lanes {
        let [x, z] = self.wavevectors;
        std::array::from_fn(|lane| TAU / 4.0 / Vec2::new(x[lane], z[lane]).length())
    }
}

impl Node {
    pub fn open(waves: &IncidentWaves) -> Self {
        Self {
            exposure: [1.0; LANES],
            gain: [1.0; LANES],
            resolved: [1.0; LANES],
            sill: waves.deepest_sill(),
            ..Self::zeroed()
        }
    }

    #[inline(always)]
    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        let mut mixed = *self;
        for (own, other) in mixed.floats_mut().iter_mut().zip(other.floats()) {
            *own += (other - *own) * share;
        }
        mixed
    }

    /// Adds a share of another, to make a mean. Its `lag` counts by its exposure, so that a tile which no wave reaches has
    /// no say in the phase. [`finish_mean`](Self::finish_mean) divides that out.
    #[inline(always)]
    pub fn add_to_mean(&mut self, other: &Self, share: f32) {
        let mut term = *other;
        for (lag, exposure) in term.lag.iter_mut().zip(other.exposure) {
            *lag *= exposure + LEAST_SAY;
        }
        for (own, term) in self.floats_mut().iter_mut().zip(term.floats()) {
            *own += term * share;
        }
    }

    #[inline(always)]
    pub fn finish_mean(&mut self) {
        for (lag, exposure) in self.lag.iter_mut().zip(self.exposure) {
            *lag /= exposure + LEAST_SAY;
        }
    }

    #[inline(always)]
    fn floats(&self) -> &[f32; 6 * LANES] {
        bytemuck::cast_ref(self)
    }

    #[inline(always)]
    fn floats_mut(&mut self) -> &mut [f32; 6 * LANES] {
        bytemuck::cast_mut(self)
    }
}

/// The weight of a phase that has no wave.
const LEAST_SAY: f32 = 0.01;
