//! How far along a river one of its joints reaches.
//!
//! Wherever the ribbon lies in the other body, it has just that body's height, waves and tide. It eases
//! into that over the two widths before. So there is no step, whatever either does.

use bevy::prelude::*;

use super::course::StreamPoint;

/// The most widths over which the river's own look fades out, and its own flow.
const LOOK_FADE: f32 = 1.5;
pub(super) const FLOW_FADE: f32 = 3.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Span {
    /// Metres from the source to the end that is joined.
    pub end: f32,
    /// Metres from that end to where the ribbon starts to leave the other body, has left it, and is all its own.
    pub covered: f32,
    pub inside: f32,
    pub eased: f32,
}

/// How far a river has become the other body at one place, each from 0 to 1.
pub(crate) struct JointWeights {
    pub surface: f32,
    #[cfg_attr(not(feature = "render"), expect(dead_code))]
    pub look: f32,
    pub flow: f32,
}

impl Span {
    /// `None` beyond its reach.
    pub fn weights(&self, at: &StreamPoint) -> Option<JointWeights> {
        let Self { end, covered, inside, eased } = *self;
        let metres = if end == 0.0 { at.distance } else { end - at.distance };
        let step = |value: f32, from: f32, to: f32| {
            SmoothStepCurve.sample_clamped((from - value) / (from - to).max(1e-6))
        };
        let within =
            |metres_to_fade: f32| step(metres, covered, (covered - metres_to_fade).max(0.0));
        let at_bank = || step(1.0 - at.side.abs(), 0.5, 0.0) * within(0.3 * at.width);
        (metres < eased).then(|| JointWeights {
            surface: step(metres, eased, inside),
            look: within(LOOK_FADE * at.width).max(at_bank()),
            flow: step(metres, covered.min(FLOW_FADE * at.width), 0.0).max(at_bank()),
        })
    }

    /// Shortened to a share of its length, for a river too short for two whole joints.
    pub(super) fn shortened(self, share: f32) -> Self {
        let inside = self.inside.min(0.9 * self.eased * share);
        Self { eased: self.eased * share, inside, covered: self.covered.min(inside), ..self }
    }
}
