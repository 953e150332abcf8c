//! One mesh, or one block of a heightmap, in its place in the world.

use std::{
    hash::BuildHasher,
    sync::atomic::{AtomicU64, Ordering},
};

use bevy::{
    math::{DAffine3, DVec2, DVec3, Rect, Vec2, Vec3, Vec3Swizzles},
    platform::hash::FixedHasher,
};

use super::{Area, Lattice, sounding::Sounding, triangle_set::TriangleSet};
use crate::boxes::touches;

/// The widest crack between two meshes that is closed, in metres, besides what `f32` rounds their places by.
const CRACK: f32 = 0.01;

pub(crate) struct Piece {
    /// Unlike any other piece's.
    pub(super) fingerprint: u64,
    /// The corner that its shape is measured from, so that `f32` is as fine far out as at the origin.
    corner: DVec2,
    size: Vec2,
    /// Metres past its box that still count as on its edge.
    slack: f32,
    /// Its lowest and highest points.
    range: [f32; 2],
    shape: Shape,
}

enum Shape {
    Lattice(Lattice),
    Triangles(TriangleSet),
}

impl Piece {
    pub fn of_lattice(corner: DVec2, lattice: Lattice) -> Self {
        let heights = lattice.heights.iter();
        let range =
            heights.fold([f32::MAX, f32::MIN], |[low, high], it| [low.min(*it), high.max(*it)]);
        let size = lattice.size();
        Self::new(corner, size, 1e-6 * size.max_element(), range, Shape::Lattice(lattice))
    }

    /// There must be a triangle. `rounding` is the error of the transform's translation, in metres.
    pub fn of_triangles(
        positions: &[Vec3],
        mut triangles: Vec<[u32; 3]>,
        transform: DAffine3,
        rounding: f32,
    ) -> Self {
        let placed = || positions.iter().map(|it| transform.transform_point3(it.as_dvec3()));
        let (low, high) =
            placed().fold((DVec3::MAX, DVec3::MIN), |(low, high), it| (low.min(it), high.max(it)));
        let positions: Vec<_> = placed().map(|it| (it - low.with_y(0.0)).as_vec3()).collect();
        if transform.matrix3.determinant() < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.reverse());
        }
        let size = (high - low).xz().as_vec2();
        let shape = match Lattice::of_triangles(&positions, &triangles, size) {
            Some(lattice) => Shape::Lattice(lattice),
            None => Shape::Triangles(TriangleSet::new(positions, triangles)),
        };
        Self::new(low.xz(), size, CRACK + rounding, [low.y as f32, high.y as f32], shape)
    }

    fn new(corner: DVec2, size: Vec2, slack: f32, range: [f32; 2], shape: Shape) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(1);
        let fingerprint = FixedHasher.hash_one(COUNT.fetch_add(1, Ordering::Relaxed));
        Self { fingerprint, corner, size, slack, range, shape }
    }

    pub fn lattice(&self) -> Option<&Lattice> {
        match &self.shape {
            Shape::Lattice(lattice) => Some(lattice),
            Shape::Triangles(_) => None,
        }
    }

    pub(super) fn bounds(&self) -> Area {
        Area { min: self.corner, max: self.corner + self.size.as_dvec2() }
            .inflated(self.slack.into())
    }

    /// Adds its faces at a position to the first sounding, or to the second if it only just misses.
    #[inline]
    pub(super) fn sound(&self, position: DVec2, [exact, near]: &mut [Sounding; 2]) {
        let local = (position - self.corner).as_vec2();
        let inside = local.min(self.size * (1.0 - f32::EPSILON)).max(Vec2::ZERO);
        if !local.abs_diff_eq(inside, self.slack) {
            return;
        }
        let sounding = if local == inside { exact } else { &mut *near };
        match &self.shape {
            Shape::Lattice(lattice) => sounding.add(lattice.height(inside), true),
            Shape::Triangles(triangles) => {
                let around = Rect::from_center_half_size(inside, Vec2::splat(self.slack));
                if !triangles.sound(inside, sounding) && triangles.touching(around).next().is_some()
                {
                    let sides =
                        [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
                    _ = sides.iter().any(|side| triangles.sound(inside + side * self.slack, near));
                }
            }
        }
    }

    /// Whether it may have a point in an area that is from `low` to `high`.
    pub(super) fn reaches(&self, area: Area, [low, high]: [f32; 2]) -> bool {
        let overlaps = |[bottom, top]: [f32; 2]| bottom <= high && top >= low;
        let Some(part) = self.part_in(area).filter(|_| overlaps(self.range)) else { return false };
        match &self.shape {
            _ if part.size() == self.size => true,
            Shape::Lattice(lattice) => overlaps(lattice.range_in(part)),
            Shape::Triangles(triangles) => triangles.reaches(part, [low, high]),
        }
    }

    /// Visits the segments along which it passes through a level, in and near an area.
    pub(super) fn contour(&self, area: Area, level: f32, visit: &mut impl FnMut([DVec2; 2])) {
        let is_across = (self.range[0]..self.range[1]).contains(&level);
        let Some(part) = self.part_in(area).filter(|_| is_across) else { return };
        let cut = |corners| {
            if let Some(ends) = cut(corners, level) {
                visit(ends.map(|end| self.corner + end.as_dvec2()));
            }
        };
        match &self.shape {
            Shape::Lattice(lattice) => lattice.triangles_across(part, level, cut),
            Shape::Triangles(triangles) => triangles.touching(part).for_each(cut),
        }
    }

    fn part_in(&self, area: Area) -> Option<Rect> {
        let (own, area) =
            (Rect { min: Vec2::ZERO, max: self.size }, area.measured_from(self.corner));
        touches(own, area).then(|| own.intersect(area))
    }
}

/// Where a triangle passes through a level. Two that share an edge get the same point on it.
fn cut([a, b, c]: [Vec3; 3], level: f32) -> Option<[Vec2; 2]> {
    let mut crossings = [[a, b], [b, c], [c, a]].into_iter().filter_map(|[from, to]| {
        let [low, high] = if from.y < to.y { [from, to] } else { [to, from] };
        let share = (level - low.y) / (high.y - low.y);
        (low.y..high.y).contains(&level).then(|| low.xz() + (high - low).xz() * share)
    });
    Some([crossings.next()?, crossings.next()?])
}
