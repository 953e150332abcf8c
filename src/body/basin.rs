//! All of a body that does not depend on the time: where it is, its shape, and its bed.

use std::sync::Arc;

use bevy::{math::DVec2, prelude::*};

use super::{
    domain::{Column, Domain},
    pose::Pose,
};
use crate::{
    settings::{Overlap, limits::MAX_POOL_SIDE},
    waves::ground::Seafloor,
};

/// A point this many metres outside a body's box is still on its edge. It covers rounding in transforms.
const EDGE: f64 = 1e-4;

/// Endless water ends this many metres out, long after `f32` has ceased to tell one wave from the next.
const END: f64 = 1e12;

pub(crate) struct Basin {
    pub pose: Pose,
    pub domain: Arc<dyn Domain>,
    pub overlap: Overlap,
    /// Metres from the pose's origin down to the flat bed.
    pub depth: f32,
    /// In kg/m³.
    pub density: f32,
    /// The ground, if any rises above the flat bed.
    pub(super) seafloor: Option<Seafloor>,
}

/// The water and the bed at one position, with no waves or tide.
#[derive(Clone, Copy, Default)]
pub(crate) struct Site {
    /// Of the surface, over the body's origin.
    pub level: f32,
    /// The world `y` of the bed.
    pub bed: f32,
    /// Whether the bed is ground that a trough can lay bare, and not just the number `depth`.
    pub can_dry: bool,
    /// Whether it is outside the outline, and has water only if the waves have carried the edge over it.
    pub is_past_edge: bool,
}

impl Basin {
    /// Whether ripples fill it and reflect off its edges.
    pub fn is_pool(&self) -> bool {
        self.domain.outline().is_some() && self.pose.size.max_element() <= MAX_POOL_SIDE
    }

    /// Half the size of its box, which is around the pose's centre.
    #[inline(always)]
    pub fn half_size(&self) -> DVec2 {
        (self.pose.size.as_dvec2() / 2.0 + EDGE).min(DVec2::splat(END))
    }

    /// Whether a position is within so many metres of its box, along each axis.
    #[inline(always)]
    pub fn is_near(&self, position: DVec2, metres: Vec2) -> bool {
        (position - self.pose.centre.as_dvec2())
            .abs()
            .cmple(self.half_size() + metres.as_dvec2())
            .all()
    }

    #[inline(always)]
    pub fn column(&self, position: DVec2) -> Option<Column> {
        if self.is_near(position, Vec2::ZERO) { self.domain.column(position) } else { None }
    }

    /// `None` outside the outline or the banks, and in a dry space.
    #[inline(always)]
    pub fn site(&self, position: DVec2) -> Option<Site> {
        Some(self.site_of(self.column(position).filter(|_| !self.overlap.is_dry())?, position))
    }

    #[inline(always)]
    pub fn site_of(&self, Column { level, depth }: Column, position: DVec2) -> Site {
        let flat = level - depth.unwrap_or(self.depth);
        let Some(seafloor) = &self.seafloor else {
            return Site { level, bed: self.pose.origin.y + flat, ..default() };
        };
        let bed = seafloor.height(position, level).map_or(flat, |ground| ground.max(flat));
        Site {
            level,
            bed: self.pose.origin.y + bed,
            can_dry: depth.is_some() || bed > flat,
            is_past_edge: false,
        }
    }

    /// Whether this keeps a body of `area` out of a point of the world.
    pub fn displaces(&self, area: f32, point: Vec3) -> bool {
        let Some(headroom) = self.overlap.headroom() else { return false };
        (-self.depth..=headroom).contains(&(point.y - self.pose.origin.y))
            && self.domain.area() < area
            && self.column(self.pose.localize(point.xz().as_dvec2())).is_some()
    }
}

impl PartialEq for Basin {
    fn eq(&self, other: &Self) -> bool {
        (self.pose, self.overlap, self.depth, self.density)
            == (other.pose, other.overlap, other.depth, other.density)
            && Arc::ptr_eq(&self.domain, &other.domain)
            && self.seafloor == other.seafloor
    }
}
