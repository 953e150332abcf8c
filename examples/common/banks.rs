//! Carves ground to hold a lake or a river, so that the water's edges run into it.

use bevy::{math::FloatOrd, prelude::*};
use bevy_swell::prelude::*;

use crate::{
    land::Spot,
    noise::{bumps, ramp},
};

/// Metres from the water's edge over which the ground returns to its own height.
const VALLEY: f32 = 13.0;

pub struct Banks {
    shape: WaterShape,
    line: Vec<RiverPoint>,
    bounds: Rect,
    level: f32,
    depth: f32,
}

impl Banks {
    /// For water at the origin, raised to `level`.
    pub fn new(water: &Water, level: f32) -> Self {
        let (shape, depth) = (water.shape.clone(), water.depth.min(4.0) as f32);
        let bounds = shape.bounds().unwrap_or_default().inflate(VALLEY);
        Self { line: shape.centre_line(), bounds, shape, level, depth }
    }

    /// `raising` is how far ground that is too low is built up to hold the water, from 0 to 1.
    pub fn carve(&self, at: Vec2, ground: Spot, raising: f32) -> Spot {
        if !self.bounds.contains(at) {
            return ground;
        }
        let (outside, level, depth) = self.nearest(at);
        // The waterline wanders, and stays a little inside the outline.
        let inland = outside + 0.9 + 1.1 * bumps(at, 5.0);
        let profile = if inland < 0.0 {
            depth * (inland / (1.5 * depth)).exp_m1()
        } else {
            -0.8 * (-0.8 * inland).exp_m1()
        };
        let carved = (level + profile + 0.2 * bumps(at, 1.3))
            .lerp(ground.height, ramp(outside, 0.5, VALLEY));
        Spot {
            height: carved.min(ground.height).lerp(carved, raising),
            gravel: ground.gravel.max(ramp(inland, 1.6, -0.4)),
        }
    }

    /// Metres outside the water's edge.
    pub fn outside(&self, at: Vec2) -> f32 {
        if self.bounds.contains(at) { self.nearest(at).0 } else { VALLEY }
    }

    /// That, and the water's level and depth there.
    fn nearest(&self, at: Vec2) -> (f32, f32, f32) {
        let outside = match &self.shape {
            WaterShape::Circle { radius } => at.length() - radius,
            WaterShape::Polygon { outline, holes } => holes
                .iter()
                .map(|hole| -outside_ring(hole, at))
                .fold(outside_ring(outline, at), f32::max),
            _ => return self.nearest_on_river(at),
        };
        (outside, self.level, self.depth)
    }

    fn nearest_on_river(&self, at: Vec2) -> (f32, f32, f32) {
        let sections = self.line.array_windows().map(|[from, to]| {
            let (start, along) = (from.position.xz(), (to.position - from.position).xz());
            let share = ((at - start).dot(along) / along.length_squared()).clamp(0.0, 1.0);
            let outside =
                at.distance(start + along * share) - from.width.lerp(to.width, share) / 2.0;
            (outside, self.level + from.position.y.lerp(to.position.y, share), from.depth)
        });
        sections.min_by_key(|(outside, ..)| FloatOrd(*outside)).unwrap_or((VALLEY, 0.0, 0.0))
    }
}

/// It is negative inside.
fn outside_ring(ring: &[Vec2], at: Vec2) -> f32 {
    let edges = ring.iter().zip(ring.iter().cycle().skip(1)).filter(|(a, b)| a != b);
    let turned = edges.clone().map(|(a, b)| (a - at).angle_to(b - at)).sum::<f32>();
    let distances = edges.map(|(a, b)| Segment2d::new(*a, *b).closest_point(at).distance(at));
    distances.fold(f32::MAX, f32::min) * if turned.abs() > 3.0 { -1.0 } else { 1.0 }
}
