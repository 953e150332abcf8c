//! The waves under a hull, from a grid of points whose number depends on its size and not its triangles.

use bevy::{
    math::{DVec2, Mat3A, USizeVec2, Vec3A},
    prelude::*,
};

use super::{hull::HullShape, spatial::Vector6};
use crate::body::{BodyFrame, Sample, Slopes, Velocity};

/// Probes are at least so many metres apart, and no more than so many go along a hull, or under it.
const SPACING: f32 = 0.75;
const MOST_ALONG: f32 = 24.0;
const MOST: f32 = 96.0;

/// Probes whose velocities are found together.
const BATCH: usize = 8;

/// A grid is at least so many metres across, or it would take the queries' rounding for slopes.
const SMALLEST: f32 = 0.2;

#[derive(Default)]
pub(super) struct Probes {
    /// Along the grid's rows, and from its middle to its edges, in the water's frame.
    pub heading: Vec2,
    half: Vec2,
    /// From the hull's centre of mass.
    middle: Vec2,
    counts: USizeVec2,
    offsets: Vec<Vec2>,
    samples: Vec<Sample>,
    heights: Vec<f32>,
    maker: Option<Entity>,
}

impl Probes {
    /// `axes` are the hull's in the water's frame, and `origin` is its centre of mass in both.
    pub fn lay(
        &mut self,
        frame: &BodyFrame,
        shape: &HullShape,
        axes: &Mat3A,
        origin: (Vec3A, DVec2),
        maker: Entity,
    ) {
        let sides = [0, 1, 2].map(|axis| axes.col(axis).xz() * shape.half[axis]);
        let longer = |a: Vec2, b: Vec2| if b.length_squared() > a.length_squared() { b } else { a };
        self.heading = longer(longer(sides[0], sides[1]), sides[2]).normalize_or(Vec2::X);
        self.half = self.spread(sides).max(Vec2::splat(SMALLEST / 2.0));
        self.middle = (*axes * (shape.centre - origin.0)).xz();
        self.maker = Some(maker);

        // The counts ignore the attitude, so that they never flicker.
        let (long, short) = (shape.length(), 2.0 * shape.half.min_element());
        let size = Vec2::new(long, 2.0 * shape.half.element_sum() - long - short);
        let spacing = SPACING.max(long / MOST_ALONG).max((size.element_product() / MOST).sqrt());
        self.counts = (size / spacing + 0.9).as_usizevec2().max(USizeVec2::splat(2));

        let step = 2.0 * self.half / self.counts.as_vec2();
        self.offsets.clear();
        for row in 0..self.counts.y {
            let offset = |column| (USizeVec2::new(column, row).as_vec2() + 0.5) * step - self.half;
            self.offsets
                .extend((0..self.counts.x).map(|column| self.heading.rotate(offset(column))));
        }
        self.samples.clear();
        self.samples.extend(
            self.offsets
                .iter()
                .map(|offset| Sample::flat(origin.1 + (self.middle + *offset).as_dvec2())),
        );
        frame.sample(&mut self.samples, Slopes::None, self.maker);
        self.heights.clear();
        self.heights.extend(self.samples.iter().map(Sample::height));
    }

    /// Half the length and width, along the grid's axes, of a box with these half sides.
    pub fn spread(&self, sides: [Vec2; 3]) -> Vec2 {
        sides.iter().map(|side| self.along(*side).abs()).sum()
    }

    #[inline(always)]
    fn along(&self, offset: Vec2) -> Vec2 {
        Vec2::new(self.heading.dot(offset), self.heading.perp_dot(offset))
    }

    pub fn mean_height(&self) -> f32 {
        self.heights.iter().sum::<f32>() / self.heights.len() as f32
    }

    /// The mean height of the waves, over whatever they ride on.
    pub fn mean_wave_height(&self) -> f32 {
        self.mean_height()
            - self.samples.iter().map(|it| it.base.height).sum::<f32>() / self.samples.len() as f32
    }

    /// The height at any offset from the centre of mass: bilinear, and carried on past the outer probes.
    #[inline(always)]
    pub fn surface(&self) -> impl Fn(Vec2) -> f32 {
        let (counts, scale) = (self.counts.as_vec2(), self.counts.as_vec2() / (2.0 * self.half));
        move |offset| {
            let at = self.along(offset - self.middle) * scale + 0.5 * (counts - 1.0);
            let cell = at.clamp(Vec2::ZERO, counts - 2.0).as_ivec2();
            let (share, width) = (at - cell.as_vec2(), self.counts.x);
            let row = |row: usize| {
                let pair = &self.heights[row * width + cell.x as usize..][..2];
                pair[0] + (pair[1] - pair[0]) * share.x
            };
            let (near, far) = (row(cell.y as usize), row(cell.y as usize + 1));
            near + (far - near) * share.y
        }
    }

    /// The rigid motion that is nearest to the water's, `below` metres down, at the centre of mass.
    pub fn flow(&self, frame: &BodyFrame, below: f32) -> Vector6 {
        if let [first, _, _, last] = &self.samples[..] {
            let linear =
                frame.velocity_under(&first.midway(last), below, self.maker).total().into();
            return Vector6 { linear, angular: Vec3A::ZERO };
        }
        let (mut sum, mut moment, mut spread) = (Vec3::ZERO, Vec2::ZERO, Vec2::ZERO);
        for (samples, offsets) in self.samples.chunks(BATCH).zip(self.offsets.chunks(BATCH)) {
            let mut velocities = [Velocity::default(); BATCH];
            frame.velocities(samples, below, self.maker, &mut velocities);
            for (velocity, offset) in velocities.iter().zip(offsets) {
                let (velocity, offset) = (velocity.total(), self.along(*offset));
                sum += velocity;
                moment += offset * velocity.y;
                spread += offset * offset;
            }
        }
        let tilting = self.heading.rotate(moment / spread);
        Vector6 {
            linear: Vec3A::from(sum / self.samples.len() as f32)
                - Vec3A::Y * tilting.dot(self.middle),
            angular: Vec3A::new(-tilting.y, 0.0, tilting.x),
        }
    }
}
