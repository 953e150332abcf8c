//! One step of hull forces for 1,000 crates on the default ocean, against four bevy_water heights a crate.

use bevy::prelude::*;
use bevy_swell::prelude::*;

use crate::{Times, hulls::step, query};

pub fn crates() -> Times {
    [step(1000, Hull::cuboid(Vec3::ONE).unwrap()), query::heights() / 0.25]
}

pub fn few() -> Times {
    [step(10, Hull::cuboid(Vec3::ONE).unwrap()), query::heights() / 25.0]
}

pub fn balls() -> Times {
    [step(100, Hull::sphere(0.4).unwrap()), query::heights() / 2.5]
}
