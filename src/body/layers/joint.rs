//! The end of a river as a layer, which blends it into the surface of the body that it joins.

use std::sync::Arc;

use bevy::prelude::*;

use super::river::turned;
use crate::body::{
    course::{Course, STREAM_BATCH},
    frame::Joint,
    layer::{Batch, Extent, Layer, PointsBelow, Slopes},
    pose::Pose,
    sample::{Sample, Velocity},
};

/// It comes after every other layer of the river.
pub(crate) struct JointLayer {
    pub joint: Joint,
    /// The river's own.
    pub course: Arc<Course>,
    pub pose: Pose,
    pub level: f32,
}

impl Layer for JointLayer {
    fn extent(&self, _: Rect, below: Extent) -> Extent {
        let (other, rise) = (self.joint.other.extent, self.joint.other.level - self.level);
        // Easing from one level to the other has a slope of its own.
        Extent {
            low: below.low.min(other.low + rise),
            high: below.high.max(other.high + rise),
            steepest: below.steepest + other.steepest + 0.5,
            ..below
        }
    }

    fn is_still(&self) -> bool {
        self.joint.other.is_still()
    }

    fn raise(&self, batch: &mut Batch) {
        let Joint { other, span, .. } = &self.joint;
        if batch.stream.iter().all(|at| span.weights(at).is_none()) {
            return;
        }
        let (mut theirs, mut joined, mut count) =
            ([Sample::flat(default()); STREAM_BATCH], [(0, 0.0); STREAM_BATCH], 0);
        for (index, at) in batch.stream.iter().enumerate() {
            if let Some(weights) = span.weights(at) {
                theirs[count] = Sample::flat(self.pose.carry_to(&other.pose, at.position));
                (joined[count], count) = ((index, weights.surface), count + 1);
            }
        }
        // The river's textures have none of the other body's slopes, so all of them are wanted.
        other.sample(&mut theirs[..count], Slopes::All, batch.except);
        let turn = self.pose.turn_from(&other.pose);
        for (&(index, share), mut theirs) in joined[..count].iter().zip(theirs) {
            let own = &mut batch.samples[index];
            own.breaking = own.breaking.lerp(theirs.breaking, share);
            theirs.base.height += other.level - self.level;
            for (own, theirs) in own.bands_mut().into_iter().zip(theirs.bands_mut()) {
                theirs.slope = turn.rotate(theirs.slope);
                *own = *own * (1.0 - share) + *theirs * share;
            }
        }
    }

    fn add_velocity(&self, points: PointsBelow, velocities: &mut [Velocity]) {
        let PointsBelow { samples, below, except } = points;
        let (Joint { other, span, .. }, pose) = (&self.joint, &self.pose);
        for (sample, own) in samples.iter().zip(velocities) {
            let Some(weights) = span.weights(&self.course.locate(sample.position)) else {
                continue;
            };
            let theirs = other.velocity_under(
                &other.sample_at(pose.carry_to(&other.pose, sample.position), Slopes::None),
                below,
                except,
            );
            own.current =
                own.current.lerp(turned(theirs.current, pose.turn_from(&other.pose)), weights.flow);
            own.orbit =
                own.orbit.lerp(turned(theirs.orbit, pose.turn_from(&other.pose)), weights.surface);
        }
    }
}
