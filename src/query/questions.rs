//! What each kind of query makes of one body's surface.

use bevy::{math::FloatOrd, prelude::*};

use super::{WaterSample, WaterSurface};
use crate::{water::Moment, waves::WavePoint};

/// Where bodies overlap, the highest answers.
pub(super) type Rank = (bool, FloatOrd);

/// A body's water at a position.
pub(super) struct Found<'a> {
    pub body: Entity,
    pub moment: &'a Moment,
    pub point: &'a WavePoint,
    /// The world `y` of the surface, and of the bed.
    pub height: f32,
    pub bed: f32,
}

pub(super) trait Question: Sync {
    type Answer: Send;

    fn position(&self) -> Vec2;

    /// `None` if this body cannot answer. It is displaced from the points of the world that are `gone`.
    #[inline(always)]
    fn rank(&self, found: &Found, gone: impl Fn(Vec3) -> bool) -> Option<Rank> {
        let is_there = !gone(self.position().extend(found.height).xzy());
        is_there.then(|| (false, FloatOrd(found.height + found.moment.precedence())))
    }

    fn answer(&self, found: &Found) -> Self::Answer;
}

pub(super) struct Height(pub Vec2);

impl Question for Height {
    type Answer = f32;

    fn position(&self) -> Vec2 {
        self.0
    }

    #[inline(always)]
    fn answer(&self, found: &Found) -> f32 {
        found.height
    }
}

pub(super) struct Surface(pub Vec2);

impl Question for Surface {
    type Answer = WaterSurface;

    fn position(&self) -> Vec2 {
        self.0
    }

    #[inline(always)]
    fn answer(&self, &Found { body, moment, point, height, bed }: &Found) -> WaterSurface {
        let normal = moment.pose.rotation() * point.normal();
        WaterSurface { body, height, normal, bed_depth: (height - bed).max(0.0) }
    }
}

pub(super) struct Sample(pub Vec3);

/// As [`Sample`], without the velocity, which takes transforms of its own.
pub(super) struct Nearest(pub Vec3);

impl Question for Nearest {
    type Answer = WaterSurface;

    fn position(&self) -> Vec2 {
        self.0.xz()
    }

    fn rank(&self, found: &Found, gone: impl Fn(Vec3) -> bool) -> Option<Rank> {
        Sample(self.0).rank(found, gone)
    }

    fn answer(&self, found: &Found) -> WaterSurface {
        Surface(self.position()).answer(found)
    }
}

impl Question for Sample {
    type Answer = WaterSample;

    fn position(&self) -> Vec2 {
        self.0.xz()
    }

    fn rank(&self, found: &Found, gone: impl Fn(Vec3) -> bool) -> Option<Rank> {
        let is_submerged = (found.bed..=found.height).contains(&self.0.y);
        let is_there = !gone(self.0) && (is_submerged || !gone(self.0.with_y(found.height)));
        let nearness = found.moment.precedence() - (found.height - self.0.y).abs();
        (is_there && self.0.y.is_finite()).then_some((is_submerged, FloatOrd(nearness)))
    }

    fn answer(&self, found: &Found) -> WaterSample {
        let WaterSurface { body, height, normal, bed_depth } =
            Surface(self.position()).answer(found);
        let (depth, moment) = (height - self.0.y, found.moment);
        WaterSample {
            body,
            height,
            depth,
            bed_depth,
            submerged: (found.bed..=height).contains(&self.0.y),
            normal,
            velocity: moment.pose.rotation() * moment.velocity_under(found.point, depth, None),
        }
    }
}
