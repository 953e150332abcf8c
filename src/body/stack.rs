//! A list of layers, and how they are composed for a query. `stack_mesh.rs` has the forward direction.
//!
//! A mesh knows where its water rests, and runs each layer's displacement forward. A query knows
//! where the water has got to, and undoes them in reverse. Both then raise the surface by the same code.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    layer::{Batch, Extent, Layer, PointsBelow},
    sample::Velocity,
};

#[derive(Default)]
pub(crate) struct LayerStack(pub(super) Vec<Arc<dyn Layer>>);

impl LayerStack {
    pub fn push(&mut self, layer: impl Layer + 'static) {
        self.0.push(Arc::new(layer));
    }

    /// Finds the surface over flat samples.
    #[inline]
    pub fn sample(&self, batch: &mut Batch) {
        self.0.iter().rev().for_each(|layer| layer.undo(batch));
        self.0.iter().for_each(|layer| layer.raise(batch));
    }

    pub fn add_velocity(&self, points: PointsBelow, velocities: &mut [Velocity]) {
        self.0.iter().for_each(|layer| layer.add_velocity(points, velocities));
    }

    pub fn extent(&self, area: Rect) -> Extent {
        self.0.iter().fold(Extent::default(), |below, layer| layer.extent(area, below))
    }

    pub fn is_still(&self) -> bool {
        self.0.iter().all(|layer| layer.is_still())
    }
}
