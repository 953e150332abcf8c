//! Samples the waves on a grid under a hull. The cost depends on its size, not its triangle count.

use bevy::{
    math::{DVec2, Mat3A, USizeVec2, Vec3A},
    prelude::*,
};

use super::{hull::HullShape, spatial::Vector6};
use crate::body::{BodyFrame, Sample, Slopes, Velocity};

/// The least spacing of probes in metres, and the most probes along a hull and in all.
const MIN_SPACING: f32 = 0.75;
const MAX_ALONG: f32 = 24.0;
const MAX_PROBES: f32 = 96.0;

/// Velocities are evaluated for this many probes at a time.
const BATCH: usize = 8;

/// The least width of a grid in metres. Any smaller, rounding in the heights would look like slope.
const MIN_WIDTH: f32 = 0.2;

#[derive(Default)]
pub(super) struct Probes {
    /// The direction of the grid's rows, in the water's frame.
    pub heading: Vec2,
    half_size: Vec2,
    /// The grid's centre, measured from the hull's centre of mass.
    middle: Vec2,
    counts: USizeVec2,
    offsets: Vec<Vec2>,
    samples: Vec<Sample>,
    heights: Vec<f32>,
    /// The hull, whose own wake is left out of the samples.
    hull: Option<Entity>,
}

impl Probes {
    /// Places the grid and samples it. `axes` are the hull's axes in the water's frame, and `origin` is
    /// its centre of mass in the hull's frame and in the water's.
    pub fn sample(
        &mut self,
        frame: &BodyFrame,
        shape: &HullShape,
        axes: &Mat3A,
        origin: (Vec3A, DVec2),
        hull: Entity,
    ) {
        let sides = [0, 1, 2].map(|axis| axes.col(axis).xz() * shape.half[axis]);
        let longer = |a: Vec2, b: Vec2| if b.length_squared() > a.length_squared() { b } else { a };
        self.heading = longer(longer(sides[0], sides[1]), sides[2]).normalize_or(Vec2::X);
        self.half_size = self.spread(sides).max(Vec2::splat(MIN_WIDTH / 2.0));
        self.middle = (*axes * (shape.centre - origin.0)).xz();
        self.hull = Some(hull);

        // The counts ignore the attitude, so that they never flicker.
        let (long, short) = (shape.length(), 2.0 * shape.half.min_element());
        let size = Vec2::new(long, 2.0 * shape.half.element_sum() - long - short);
        let spacing =
            MIN_SPACING.max(long / MAX_ALONG).max((size.element_product() / MAX_PROBES).sqrt());
        self.counts = (size / spacing + 0.9).as_usizevec2().max(USizeVec2::splat(2));

        let step = 2.0 * self.half_size / self.counts.as_vec2();
        self.offsets.clear();
        for row in 0..self.counts.y {
            let offset =
                |column| (USizeVec2::new(column, row).as_vec2() + 0.5) * step - self.half_size;
            self.offsets
                .extend((0..self.counts.x).map(|column| self.heading.rotate(offset(column))));
        }
        self.samples.clear();
        self.samples.extend(
            self.offsets
                .iter()
                .map(|offset| Sample::flat(origin.1 + (self.middle + *offset).as_dvec2())),
        );
        frame.sample(&mut self.samples, Slopes::None, self.hull);
        self.heights.clear();
        self.heights.extend(self.samples.iter().map(Sample::height));
    }

    /// Half the length and width, along the grid's axes, of a box with these half sides.
    pub fn spread(&self, sides: [Vec2; 3]) -> Vec2 {
        sides.iter().map(|side| self.to_grid(*side).abs()).sum()
    }

    #[inline(always)]
    fn to_grid(&self, offset: Vec2) -> Vec2 {
        Vec2::new(self.heading.dot(offset), self.heading.perp_dot(offset))
    }

    pub fn mean_height(&self) -> f32 {
        self.heights.iter().sum::<f32>() / self.heights.len() as f32
    }

    /// The mean height of the waves above their base level.
    pub fn mean_wave_height(&self) -> f32 {
        self.mean_height()
            - self.samples.iter().map(|it| it.base.height).sum::<f32>() / self.samples.len() as f32
    }

    /// The height at an offset from the centre of mass: bilinear, extrapolated past the outer probes.
    #[inline(always)]
    pub fn surface(&self) -> impl Fn(Vec2) -> f32 {
        let (counts, scale) =
            (self.counts.as_vec2(), self.counts.as_vec2() / (2.0 * self.half_size));
        move |offset| {
            let at = self.to_grid(offset - self.middle) * scale + 0.5 * (counts - 1.0);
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

    /// The rigid motion about the centre of mass that best fits the flow `below` metres down.
    pub fn flow(&self, frame: &BodyFrame, below: f32) -> Vector6 {
        if let [first, _, _, last] = &self.samples[..] {
            let linear = frame.velocity_under(&first.midway(last), below, self.hull).total().into();
            return Vector6 { linear, angular: Vec3A::Y * self.swirl() };
        }
        let (mut sum, mut moment, mut spread) = (Vec3::ZERO, Vec2::ZERO, Vec2::ZERO);
        for (samples, offsets) in self.samples.chunks(BATCH).zip(self.offsets.chunks(BATCH)) {
            let mut velocities = [Velocity::default(); BATCH];
            frame.velocities(samples, below, self.hull, &mut velocities);
            for (velocity, offset) in velocities.iter().zip(offsets) {
                let (velocity, offset) = (velocity.total(), self.to_grid(*offset));
                sum += velocity;
                moment += offset * velocity.y;
                spread += offset * offset;
            }
        }
        let tilting = self.heading.rotate(moment / spread);
        Vector6 {
            linear: Vec3A::from(sum / self.samples.len() as f32)
                - Vec3A::Y * tilting.dot(self.middle),
            angular: Vec3A::new(-tilting.y, self.swirl(), tilting.x),
        }
    }

    /// The rate at which modifiers turn the water about the vertical. Waves have no vorticity.
    fn swirl(&self) -> f32 {
        let probes = self.samples.iter().zip(&self.offsets);
        let [turning, spread] = probes
            .map(|(sample, offset)| {
                Vec2::new(sample.flow.perp_dot(*offset), offset.length_squared())
            })
            .sum::<Vec2>()
            .into();
        turning / spread
    }
}
