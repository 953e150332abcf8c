//! The interface of every kind of body: where it has water, and at what mean level.

use std::sync::Arc;

use bevy::{math::DVec2, prelude::*};

use super::{course::Course, layer::Batch, stack::LayerStack};
use crate::settings::geometry::Outline;

/// Positions are in the body's frame. The defaults are those of level water.
pub(crate) trait Domain: Send + Sync {
    /// In m². Where bodies' spaces overlap, the smaller wins.
    fn area(&self) -> f32;

    /// The water at a position within the body's box, or `None` if there is none.
    fn column(&self, position: DVec2) -> Option<Column>;

    /// The level over the origin of its water within `radius` of a position, or `None` if it surely has none.
    fn level_near(&self, _position: DVec2, _radius: f32) -> Option<f32> {
        Some(0.0)
    }

    /// The lowest of its bed and the highest of its mean surface over the origin, unless it is level.
    fn levels(&self) -> Option<[f32; 2]> {
        None
    }

    /// Metres that are added to its heights when it is ranked against other bodies.
    fn precedence(&self) -> f32 {
        0.0
    }

    /// The velocity that carries its waves, in their own coordinates, given the body's `current`.
    fn drift_velocity(&self, current: Vec2) -> Vec2 {
        current
    }

    /// Makes layers in the waves' coordinates into layers in the body's frame.
    fn carry(&self, waves: LayerStack) -> LayerStack {
        waves
    }

    /// Runs the body's layers on a batch, first adding to it whatever they need to know.
    fn sample(&self, layers: &LayerStack, batch: &mut Batch) {
        layers.sample(batch);
    }

    /// Its edge before any stretch, if it is level and has one.
    fn outline(&self) -> Option<&Outline> {
        None
    }

    /// The line that it runs along, if it does.
    fn course(&self) -> Option<&Arc<Course>> {
        None
    }
}

/// The water at one position, with no waves or tide.
#[derive(Clone, Copy, Default)]
pub(crate) struct Column {
    /// Of the surface, over the body's origin.
    pub level: f32,
    /// From there down to the bed, if that is not the body's own `depth`.
    pub depth: Option<f32>,
}
