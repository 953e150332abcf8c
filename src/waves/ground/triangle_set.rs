//! Triangles in any arrangement: rocks, walls, arches, and terrain that is no grid.

use std::sync::OnceLock;

use bevy::math::{Rect, Vec2, Vec3, Vec3Swizzles};

use super::sounding::Sounding;
use crate::boxes::Boxes;

/// Metres by which a sounding is moved. The seams of spheres and rings are cracks of a rounding error, and lie
/// at just the round coordinates that games ask about.
const NUDGE: Vec2 = Vec2::new(1.3e-4, 0.8e-4);

pub(super) struct TriangleSet {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    /// Built when first needed, which for most of a world is never.
    tree: OnceLock<Boxes<u32>>,
}

impl TriangleSet {
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self { positions, triangles, tree: OnceLock::new() }
    }

    /// The triangles whose boxes touch an area.
    #[inline]
    pub fn touching(&self, area: Rect) -> impl Iterator<Item = [Vec3; 3]> {
        let corners =
            |index: u32| self.triangles[index as usize].map(|it| self.positions[it as usize]);
        let tree = self.tree.get_or_init(|| {
            let indices = 0..self.triangles.len() as u32;
            Boxes::new(indices.map(|index| (bounds(corners(index)), index)).collect())
        });
        tree.touching(area).map(corners)
    }

    /// Adds each triangle that a vertical line passes through, and says whether there was any.
    pub fn sound(&self, position: Vec2, sounding: &mut Sounding) -> bool {
        let mut is_any = false;
        for corners in self.touching(Rect { min: position, max: position + NUDGE }) {
            let [a, b, c] = corners.map(|corner| corner.xz() - position - NUDGE);
            let sides = [is_left(b, c), is_left(c, a), is_left(a, b)];
            let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            if sides == [sides[0]; 3] && weights != Vec3::ZERO {
                let [base, second, third] = corners.map(|corner| corner.y);
                let rise = weights.y * (second - base) + weights.z * (third - base);
                sounding.add(base + rise / weights.element_sum(), !sides[0]);
                is_any = true;
            }
        }
        is_any
    }

    /// Whether any triangle may have a point in an area that is from `low` to `high`.
    pub fn reaches(&self, area: Rect, [low, high]: [f32; 2]) -> bool {
        self.touching(area).any(|[a, b, c]| {
            let (part, normal) = (area.intersect(bounds([a, b, c])), (b - a).cross(c - a));
            let (mut bottom, mut top) = (a.min(b).min(c).y, a.max(b).max(c).y);
            let slope = -normal.xz() / normal.y;
            if slope.is_finite() {
                let middle = a.y + slope.dot(part.center() - a.xz());
                let spread = slope.abs().dot(part.half_size());
                (bottom, top) = (bottom.max(middle - spread), top.min(middle + spread));
            }
            bottom <= high && top >= low
        })
    }
}

fn bounds([a, b, c]: [Vec3; 3]) -> Rect {
    Rect { min: a.min(b).min(c).xz(), max: a.max(b).max(c).xz() }
}

/// Whether the origin is to the left of an edge.
///
/// If it is on the edge, it counts as a little toward `+x`, and less toward `+z`. So it is in exactly one of
/// the triangles that meet there.
fn is_left(from: Vec2, to: Vec2) -> bool {
    let tests = [from.perp_dot(to), from.y - to.y, to.x - from.x];
    tests.into_iter().find(|it| *it != 0.0).is_some_and(|it| it > 0.0)
}
