//! Where a ray first meets the water, by conservative advancement.
//!
//! A surface has one height at each point and is no steeper than is known. So the gap between it and
//! the ray says how far the ray can safely go on, and it cannot step over a crest.

use bevy::{math::DVec3, prelude::*};

use super::{WaterHit, bodies::Bodies};
use crate::body::{BodyFrame, Slopes};

/// Metres that a ray is followed among the waves. A level one could skim them for ever.
const MAX_MARCH: f64 = 20_000.0;

/// The steepness is looked up afresh after so many metres, so that what is far away does not shorten the steps.
const LEG: f64 = 64.0;

/// A step is at least so many metres, plus a share of the way so far. A crest that the ray is inside
/// for less than that can be missed.
const LEAST_STEP: f64 = 0.005;
const LEAST_SHARE: f64 = 1e-4;

/// The crossing is found to within so many metres along the ray.
const TOLERANCE: f64 = 1e-4;

/// The metres by which the ray is above the surface, at some distance along it.
#[derive(Clone, Copy)]
struct Probe {
    distance: f64,
    gap: f64,
}

pub(super) fn cast(
    bodies: &(impl Bodies + ?Sized),
    ray: Ray3d,
    max_distance: f32,
) -> Option<WaterHit> {
    if !(ray.origin.is_finite() && ray.direction.is_finite()) || max_distance.is_nan() {
        return None;
    }
    let mut nearest: Option<WaterHit> = None;
    let mut cast = |body| {
        let Some(frame) = bodies.frame(body) else { return };
        let reach = nearest.map_or(max_distance, |hit| hit.distance);
        if let Some((distance, normal)) =
            march(&frame, ray, reach, |point| bodies.is_displaced(&frame, point))
        {
            nearest = Some(WaterHit { body, distance, point: ray.get_point(distance), normal });
        }
    };
    bodies.index().always().iter().for_each(|body| cast(*body));
    let (direction, length) = Dir2::new_and_length(ray.direction.xz()).unwrap_or((Dir2::X, 0.0));
    let from_above =
        RayCast2d::new(ray.origin.xz(), direction, length * max_distance.min(f32::MAX));
    bodies.index().others(|&Rect { min, max }| from_above.intersects(&Aabb2d { min, max }), cast);
    nearest
}

/// The distance to the first crossing of one body's surface, and the normal there.
fn march(
    frame: &BodyFrame,
    ray: Ray3d,
    max_distance: f32,
    is_displaced: impl Fn(Vec3) -> bool,
) -> Option<(f32, Vec3)> {
    let flat = frame.pose.localize(ray.origin.xz().as_dvec2());
    let origin = DVec3::new(flat.x, f64::from(ray.origin.y) - f64::from(frame.level), flat.y);
    let direction = (frame.pose.rotation().transpose() * *ray.direction).as_dvec3();
    let (centre, half) =
        (frame.pose.centre.as_dvec2(), frame.half_size() + frame.reach.xz().as_dvec2());
    // Flat water is given some thickness, so that the ray starts on one side and ends on the other.
    let within = |heights: [f32; 2], [from, to]: [f64; 2]| {
        let low =
            ((centre - half).extend(f64::from(heights[0]) - LEAST_STEP).xzy() - origin) / direction;
        let high =
            ((centre + half).extend(f64::from(heights[1]) + LEAST_STEP).xzy() - origin) / direction;
        [low.min(high).max_element().max(from), low.max(high).min_element().min(to)]
    };
    let [start, end] = within([frame.extent.low, frame.extent.high], [0.0, max_distance.into()]);
    let position = |distance: f64| origin + direction * distance;
    let probe = |distance: f64| {
        let height = frame.sample_at(position(distance).xz(), Slopes::None).height();
        Probe { distance, gap: position(distance).y - f64::from(height) }
    };
    let legs = (0..(MAX_MARCH / LEG) as u32).map(|leg| start + f64::from(leg) * LEG);
    for leg in
        legs.take_while(|leg| leg.is_finite() && *leg <= end).map(|leg| [leg, end.min(leg + LEG)])
    {
        let [a, b] = leg.map(|distance| position(distance).xz().as_vec2());
        let extent = frame.layers.extent(Rect::from_corners(a, b));
        let [from, to] = within([extent.low, extent.high], leg);
        if from >= to {
            continue;
        }
        let closing = direction.y.abs() + f64::from(extent.steepest) * direction.xz().length();
        let mut before = probe(from);
        while before.distance < to {
            let least = LEAST_STEP
                + LEAST_SHARE * (before.distance - start)
                + before.distance * f64::EPSILON;
            let after = probe((before.distance + (before.gap.abs() / closing).max(least)).min(to));
            if before.gap * after.gap <= 0.0 {
                let distance = find_crossing(before, after, probe);
                let sample = frame.sample_at(position(distance).xz(), Slopes::All);
                if frame.site_near(sample.position).is_some_and(|site| frame.is_wet(site, &sample))
                    && !is_displaced(ray.get_point(distance as f32))
                {
                    return Some((
                        distance as f32,
                        frame.pose.rotation() * sample.total().normal(),
                    ));
                }
            }
            before = after;
        }
    }
    None
}

/// By false position, which on a step this short is done in two or three rounds.
fn find_crossing(mut before: Probe, mut after: Probe, probe: impl Fn(f64) -> Probe) -> f64 {
    let mut hit = before;
    for _ in 0..16 {
        if hit.gap == 0.0 {
            break;
        }
        let next = before.distance.lerp(after.distance, before.gap / (before.gap - after.gap));
        if (next - hit.distance).abs() < TOLERANCE {
            return next;
        }
        hit = probe(next);
        *if hit.gap * before.gap > 0.0 { &mut before } else { &mut after } = hit;
    }
    hit.distance
}
