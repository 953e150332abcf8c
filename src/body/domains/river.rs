//! Water that runs downhill along a [`Course`].

use std::sync::Arc;

use bevy::{math::DVec2, prelude::*};

use crate::body::{
    course::{Course, STREAM_BATCH, StreamPoint},
    domain::{Column, Domain},
    layer::Batch,
    layers::RiverLayer,
    stack::LayerStack,
};

pub(super) struct River(pub Arc<Course>);

impl Domain for River {
    fn area(&self) -> f32 {
        self.0.area
    }

    fn column(&self, position: DVec2) -> Option<Column> {
        let at = self.0.locate(position);
        self.0.holds(&at).then_some(Column { level: at.level, depth: Some(at.depth) })
    }

    fn level_near(&self, position: DVec2, radius: f32) -> Option<f32> {
        let at = self.0.locate(position);
        ((at.side.abs() - 1.0) * at.width / 2.0 < radius
            && (-radius..self.0.length() + radius).contains(&at.distance))
        .then_some(at.level)
    }

    fn levels(&self) -> Option<[f32; 2]> {
        Some(self.0.levels)
    }

    /// Where it has joined other water the two have one height, and the river answers.
    fn precedence(&self) -> f32 {
        0.002
    }

    fn drift_velocity(&self, _: Vec2) -> Vec2 {
        Vec2::X * self.0.pace
    }

    fn carry(&self, waves: LayerStack) -> LayerStack {
        let mut layers = LayerStack::default();
        layers.push(RiverLayer { course: self.0.clone(), waves });
        layers
    }

    fn sample(&self, layers: &LayerStack, batch: &mut Batch) {
        let mut stream = [StreamPoint::default(); STREAM_BATCH];
        for samples in batch.samples.chunks_mut(STREAM_BATCH) {
            stream
                .iter_mut()
                .zip(&*samples)
                .for_each(|(at, sample)| *at = self.0.locate(sample.position));
            layers.sample(&mut Batch { stream: &stream[..samples.len()], samples, ..*batch });
        }
    }

    fn course(&self) -> Option<&Arc<Course>> {
        Some(&self.0)
    }
}
