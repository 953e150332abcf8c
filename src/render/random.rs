//! A seeded PCG generator, for visual effects only.

use bevy::math::Vec3;
use rand_pcg::{
    Pcg32,
    rand_core::{Rng, SeedableRng},
};

pub(crate) struct Random(Pcg32);

impl Random {
    pub fn new() -> Self {
        Self(Pcg32::seed_from_u64(1))
    }

    /// A uniform number from 0 to 1.
    pub fn unit(&mut self) -> f32 {
        self.0.next_u32() as f32 / u32::MAX as f32
    }

    /// A uniform point from -1 to 1 along each axis.
    pub fn within_cube(&mut self) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| 2.0 * self.unit() - 1.0))
    }
}
