//! Messages about floating bodies: entering and leaving the water, and errors.

use bevy::prelude::*;

use super::HullError;

/// A body with [`Buoyancy`](super::Buoyancy) has touched the water, or begun in it.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EnteredWater {
    /// The body.
    pub entity: Entity,
    /// The entity with the [`Water`](crate::Water).
    pub water: Entity,
    /// The point of entry, on the surface.
    pub point: Vec3,
    /// How fast it met the surface, in m/s. It is zero for a body that began in the water.
    pub speed: f32,
    /// About half the body's width, in metres.
    pub radius: f32,
}

/// A body with [`Buoyancy`](super::Buoyancy) is clear of the water that it was in, or one of them is gone.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeftWater {
    /// The body.
    pub entity: Entity,
    /// The entity that has or had the [`Water`](crate::Water).
    pub water: Entity,
}

/// A body's hull, settings or motion were refused. It is also logged, once.
///
/// The last good hull and settings stay. With none, or with a bad motion, the body gets no forces.
#[derive(Message, thiserror::Error, Clone, Debug, PartialEq)]
#[error("floating body {entity}: {cause}")]
#[non_exhaustive]
pub struct BuoyancyError {
    /// The entity with the [`Buoyancy`](super::Buoyancy) or the [`Bob`](super::Bob).
    pub entity: Entity,
    /// What was wrong.
    pub cause: HullError,
}
