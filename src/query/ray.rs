//! Where a ray first meets one body's surface.
//!
//! The surface has one height at each point and is no steeper than is known. So the gap between it and
//! the ray says how far the ray can safely go on, and it cannot step over a crest.

use bevy::{math::DVec3, prelude::*};

use crate::{water::Moment, waves::WavePoint};

/// Metres that a ray is followed among the waves. A level one could skim them for ever.
const MAX_MARCH: f64 = 20_000.0;

/// A step is at least so many metres, plus a share of the way so far. A crest that the ray is inside
/// for less than that can be missed.
const LEAST_STEP: f64 = 0.005;
const LEAST_SHARE: f64 = 1e-4;

/// The crossing is found to within so many metres along the ray.
const TOLERANCE: f64 = 1e-4;

/// The ray and the surface, at some distance along the ray.
#[derive(Clone, Copy)]
struct Probe {
    distance: f64,
    /// Metres by which the ray is above the surface.
    gap: f64,
    point: WavePoint,
}

impl Moment {
    /// It passes through the points of the world at which the surface `is_gone`.
    pub(super) fn cast_ray(
        &self,
        ray: Ray3d,
        max_distance: f32,
        is_gone: impl Fn(Vec3) -> bool,
    ) -> Option<(f32, WavePoint)> {
        let flat = self.pose.localize(ray.origin.xz().as_dvec2());
        let origin = DVec3::new(flat.x, f64::from(ray.origin.y) - f64::from(self.level), flat.y);
        let direction = (self.pose.rotation().transpose() * *ray.direction).as_dvec3();

        // Flat water is given some thickness, so that the ray starts on one side and ends on the other.
        let (centre, half, range) = (self.pose.centre.as_dvec2(), self.half_cover(), self.range());
        let low =
            ((centre - half).extend(f64::from(range[0]) - LEAST_STEP).xzy() - origin) / direction;
        let high =
            ((centre + half).extend(f64::from(range[1]) + LEAST_STEP).xzy() - origin) / direction;
        let start = low.min(high).max_element().max(0.0);
        let end = low.max(high).min_element().min(max_distance.into()).min(start + MAX_MARCH);
        if !(start <= end && start.is_finite()) {
            return None;
        }

        let position = |distance: f64| origin + direction * distance;
        let probe = |distance: f64| {
            let point = self.point_over(position(distance).xz());
            Probe { distance, gap: position(distance).y - f64::from(point.height()), point }
        };
        let closing = direction.y.abs() + f64::from(self.steepest()) * direction.xz().length();
        let mut before = probe(start);
        while before.distance < end {
            let least = LEAST_STEP
                + LEAST_SHARE * (before.distance - start)
                + before.distance * f64::EPSILON;
            let after = probe((before.distance + (before.gap.abs() / closing).max(least)).min(end));
            if before.gap * after.gap <= 0.0 {
                let hit = close_in(before, after, probe);
                let at = position(hit.distance).xz();
                if self.is_near(at)
                    && self.bed_under(at, &hit.point).is_some()
                    && !is_gone(ray.get_point(hit.distance as f32))
                {
                    return Some((hit.distance as f32, hit.point));
                }
            }
            before = after;
        }
        None
    }
}

/// By false position, which on a step this short is done in two or three rounds.
fn close_in(mut before: Probe, mut after: Probe, probe: impl Fn(f64) -> Probe) -> Probe {
    let mut hit = before;
    for _ in 0..16 {
        if hit.gap == 0.0 {
            break;
        }
        let last = hit.distance;
        hit = probe(before.distance.lerp(after.distance, before.gap / (before.gap - after.gap)));
        if (hit.distance - last).abs() < TOLERANCE {
            break;
        }
        *if hit.gap * before.gap > 0.0 { &mut before } else { &mut after } = hit;
    }
    hit
}
