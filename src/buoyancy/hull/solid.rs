//! A closed mesh with a spatial index: which points are inside it, and which triangles near a box.

use std::sync::OnceLock;

use bevy::{
    math::{DVec2, Vec3A},
    prelude::*,
};

use super::mesh::{TriangleMesh, bounds_of};
use crate::boxes::Boxes;

pub(super) struct Solid {
    pub mesh: TriangleMesh,
    pub bounds: Aabb3d,
    /// Its triangles as seen from above. A hull of one part never needs it.
    index: OnceLock<Boxes<[u32; 3]>>,
}

impl Solid {
    pub fn new(mesh: TriangleMesh) -> Self {
        Self { bounds: mesh.bounds(), mesh, index: OnceLock::new() }
    }

    /// The triangles that are over, under or in a box.
    fn in_column(&self, bounds: Aabb3d) -> impl Iterator<Item = [Vec3A; 3]> {
        let index = self.index.get_or_init(|| {
            let plans = self.mesh.iter().map(|corners| plan(bounds_of(&corners)));
            Boxes::new(plans.zip(self.mesh.triangles.iter().copied()).collect())
        });
        index.touching(plan(bounds)).map(|triangle| self.mesh.corners(triangle))
    }

    pub fn triangles_near(&self, bounds: Aabb3d) -> impl Iterator<Item = [Vec3A; 3]> {
        self.in_column(bounds).filter(move |corners| bounds_of(corners).intersects(&bounds))
    }

    /// Whether a ray that goes up from the point leaves more often than it enters.
    pub fn contains(&self, point: Vec3A) -> bool {
        let at = Aabb3d { min: point, max: point };
        let crossings = || self.in_column(at).filter_map(|corners| crossing(corners, point));
        self.bounds.intersects(&at)
            && crossings().filter(|(rise, _)| *rise > 0.0).map(|(_, sign)| sign).sum::<i32>() > 0
    }
}

/// A box as seen from above.
pub(super) fn plan(Aabb3d { min, max }: Aabb3d) -> Rect {
    Rect { min: min.xz(), max: max.xz() }
}

/// Where the vertical through a point meets a triangle: how far up, and 1 if it faces up or else -1.
///
/// A line through an edge meets exactly one of the two triangles beside it.
pub(super) fn crossing(corners: [Vec3A; 3], point: Vec3A) -> Option<(f32, i32)> {
    let [a, b, c] = corners.map(|corner| (corner - point).zx().as_dvec2());
    let side = |from: DVec2, to: DVec2| {
        let area = from.perp_dot(to);
        (area, if area == 0.0 { from.to_array() < to.to_array() } else { area > 0.0 })
    };
    let [(p, faces_up), (q, second), (r, third)] = [side(b, c), side(c, a), side(a, b)];
    let [a, b, c] = corners.map(|corner| f64::from(corner.y - point.y));
    (faces_up == second && second == third && p + q + r != 0.0)
        .then(|| (((a * p + b * q + c * r) / (p + q + r)) as f32, if faces_up { 1 } else { -1 }))
}
