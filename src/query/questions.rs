//! What each kind of query makes of one body's surface, and which body wins where several have one.

use bevy::{math::FloatOrd, prelude::*};

use super::{WaterSample, WaterSurface};
use crate::body::{BodyFrame, Sample, Slopes};

/// Where bodies overlap, the one with the highest rank answers.
pub(crate) type Rank = (bool, FloatOrd);

/// A body's water at a position.
pub(super) struct Found<'a> {
    pub body: Entity,
    pub frame: &'a BodyFrame,
    pub sample: &'a Sample,
    /// The world `y` of the surface, and of the bed.
    pub height: f32,
    pub bed: f32,
}

pub(super) trait Question: Sync {
    type Answer: Send;

    const SLOPES: Slopes = Slopes::All;

    fn position(&self) -> Vec2;

    /// `None` if this body cannot answer. By default the topmost wins.
    #[inline(always)]
    fn rank(&self, found: &Found, is_displaced: impl Fn(Vec3) -> bool) -> Option<Rank> {
        let is_there = !is_displaced(self.position().extend(found.height).xzy());
        is_there.then(|| (false, FloatOrd(found.height + found.frame.domain.precedence())))
    }

    fn answer(&self, found: &Found) -> Self::Answer;
}

/// The rule for which body a point is in: one that holds it, and of those, the one whose surface is nearest.
pub(crate) fn rank_at(
    point: Vec3,
    frame: &BodyFrame,
    [bed, surface]: [f32; 2],
    is_displaced: impl Fn(Vec3) -> bool,
) -> Option<Rank> {
    let is_submerged = (bed..=surface).contains(&point.y);
    let is_there = !is_displaced(point) && (is_submerged || !is_displaced(point.with_y(surface)));
    let nearness = frame.domain.precedence() - (surface - point.y).abs();
    (is_there && point.y.is_finite()).then_some((is_submerged, FloatOrd(nearness)))
}

impl Found<'_> {
    #[inline(always)]
    fn surface(&self) -> WaterSurface {
        let Self { body, frame, sample, height, bed } = *self;
        let normal = frame.pose.rotation() * sample.total().normal();
        WaterSurface {
            body,
            height,
            normal,
            bed_depth: (height - bed).max(0.0),
            breaking: sample.breaking.max(sample.foam).min(1.0),
            wind: frame.wind,
        }
    }
}

pub(super) struct Height(pub Vec2);

impl Question for Height {
    type Answer = f32;

    const SLOPES: Slopes = Slopes::None;

    fn position(&self) -> Vec2 {
        self.0
    }

    #[inline(always)]
    fn answer(&self, found: &Found) -> f32 {
        found.height
    }
}

pub(super) struct Topmost(pub Vec2);

impl Question for Topmost {
    type Answer = WaterSurface;

    fn position(&self) -> Vec2 {
        self.0
    }

    #[inline(always)]
    fn answer(&self, found: &Found) -> WaterSurface {
        found.surface()
    }
}

/// As [`AtPoint`], without the velocity, which takes transforms of its own.
pub(super) struct Nearest(pub Vec3);

impl Question for Nearest {
    type Answer = WaterSurface;

    fn position(&self) -> Vec2 {
        self.0.xz()
    }

    fn rank(&self, found: &Found, is_displaced: impl Fn(Vec3) -> bool) -> Option<Rank> {
        AtPoint(self.0).rank(found, is_displaced)
    }

    fn answer(&self, found: &Found) -> WaterSurface {
        found.surface()
    }
}

pub(super) struct AtPoint(pub Vec3);

impl Question for AtPoint {
    type Answer = WaterSample;

    fn position(&self) -> Vec2 {
        self.0.xz()
    }

    fn rank(&self, found: &Found, is_displaced: impl Fn(Vec3) -> bool) -> Option<Rank> {
        rank_at(self.0, found.frame, [found.bed, found.height], is_displaced)
    }

    fn answer(&self, found: &Found) -> WaterSample {
        let WaterSurface { body, height, normal, bed_depth, breaking, wind } = found.surface();
        let (depth, frame) = (height - self.0.y, found.frame);
        let submerged = (found.bed..=height).contains(&self.0.y);
        let velocity =
            frame.pose.rotation() * frame.velocity_under(found.sample, depth, None).total();
        WaterSample { body, height, depth, bed_depth, submerged, normal, velocity, breaking, wind }
    }
}
