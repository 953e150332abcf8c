//! A river's surface as a layer: its fall, and the waves that its flow carries.

use std::sync::Arc;

use bevy::prelude::*;

use crate::body::{
    course::Course,
    layer::{Batch, EVERYWHERE, Extent, Layer, PointsBelow, Slopes},
    sample::{Elevation, Sample, Velocity},
    stack::LayerStack,
};

/// It is the first of its body's layers.
pub(crate) struct RiverLayer {
    pub course: Arc<Course>,
    /// In flow coordinates.
    pub waves: LayerStack,
}

impl Layer for RiverLayer {
    fn extent(&self, _: Rect, _: Extent) -> Extent {
        let (waves, [low, high]) = (self.waves.extent(EVERYWHERE), self.course.levels);
        Extent {
            low: low + waves.low,
            high: high + waves.high,
            sideways: Vec2::ZERO,
            steepest: waves.steepest + self.course.steepest,
        }
    }

    fn is_still(&self) -> bool {
        self.waves.is_still()
    }

    fn raise(&self, batch: &mut Batch) {
        batch
            .samples
            .iter_mut()
            .zip(batch.stream)
            .for_each(|(sample, at)| *sample = Sample::flat(at.flow));
        self.waves.sample(batch);
        for (sample, at) in batch.samples.iter_mut().zip(batch.stream) {
            for band in sample.bands_mut() {
                band.slope = self.course.slope_at(at, band.slope);
            }
            sample.breaking = sample.breaking.max(at.rapids());
            (sample.position, sample.base) =
                (at.position, Elevation { height: at.level, slope: at.slope });
        }
    }

    fn add_velocity(&self, points: PointsBelow, velocities: &mut [Velocity]) {
        let PointsBelow { samples, below, except } = points;
        for (sample, velocity) in samples.iter().zip(velocities) {
            let at = self.course.locate(sample.position);
            let (mut samples, mut carried) =
                ([Sample::flat(at.flow)], [Velocity { depth: at.depth, ..default() }]);
            self.waves.sample(&mut Batch {
                samples: &mut samples,
                stream: &[],
                slopes: Slopes::None,
                except,
            });
            samples[0].gains.modified = sample.gains.modified;
            self.waves.add_velocity(PointsBelow { samples: &samples, below, except }, &mut carried);
            velocity.orbit += turned(carried[0].orbit, at.heading);
            velocity.current = at.velocity.extend(at.velocity.dot(at.slope)).xzy();
        }
    }
}

/// About the vertical, so that `x` points along `heading`.
pub(super) fn turned(vector: Vec3, heading: Vec2) -> Vec3 {
    heading.rotate(vector.xz()).extend(vector.y).xzy()
}
