//! Samples the waves on a grid under a hull. The cost depends on its size, not its triangle count.

use bevy::{
    math::{DVec2, Mat3A, UVec2, Vec3A},
    prelude::*,
};

use super::{hull::HullShape, hydro::Vector6};
use crate::body::{BodyFrame, Sample, Slopes, Velocity};

/// The least spacing of probes in metres, and the most probes along a hull and in all.
const MIN_SPACING: f32 = 0.75;
const MAX_ALONG: f32 = 24.0;
const MAX_PROBES: f32 = 96.0;

/// Among waves that are short for that spacing, the least is this many radians of the typical one.
const MIN_PHASE: f32 = 0.7;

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
    counts: UVec2,
    offsets: Vec<Vec2>,
    samples: Vec<Sample>,
    heights: Vec<f32>,
    /// The hull, whose own wake is left out of the samples.
    hull: Option<Entity>,
}

impl Probes {
    /// Places the grid and samples it. `axes` are the hull's axes in the water's frame, and `origin` is
    /// its centre of mass in the hull's frame and in the water's.
    #[inline(always)]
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
        let least = MIN_SPACING.min((MIN_PHASE / frame.wavenumber()).max(long / 4.0));
        let spacing = least.max(long / MAX_ALONG).max((size.element_product() / MAX_PROBES).sqrt());
        self.counts = (size / spacing + 0.9).as_uvec2().max(UVec2::splat(2));

        let step = 2.0 * self.half_size / self.counts.as_vec2();
        self.offsets.clear();
        for row in 0..self.counts.y {
            let offset = |column| (UVec2::new(column, row).as_vec2() + 0.5) * step - self.half_size;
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

    /// The probes, and the corners of their grid, as offsets from the centre of mass.
    pub fn places(&self) -> impl Iterator<Item = Vec2> {
        let corners = [Vec2::ONE, Vec2::NEG_ONE, vec2(1.0, -1.0), vec2(-1.0, 1.0)];
        let corners =
            corners.into_iter().map(|corner| self.heading.rotate(corner * self.half_size));
        corners.chain(self.offsets.iter().copied()).map(|offset| self.middle + offset)
    }

    pub fn mean_height(&self) -> f32 {
        self.heights.iter().sum::<f32>() / self.heights.len() as f32
    }

    /// The plane that the waves ride on: its height at the centre of mass, and its slope.
    #[inline(always)]
    pub fn base(&self) -> (f32, Vec2) {
        if self.samples.iter().all(|sample| sample.base.height == 0.0) {
            return default();
        }
        let mut fit = PlaneFit::default();
        for (sample, offset) in self.samples.iter().zip(&self.offsets) {
            fit.add(self.to_grid(*offset), sample.base.height, 1.0);
        }
        self.plane(&fit)
    }

    /// A plane that was fitted on the grid: its value at the centre of mass, and its slope in the water's frame.
    fn plane(&self, fit: &PlaneFit) -> (f32, Vec2) {
        let (middle, slope) = fit.solve();
        let slope = self.heading.rotate(slope);
        (middle - slope.dot(self.middle), slope)
    }

    /// The height at an offset from the centre of mass: bilinear, extrapolated past the outer probes.
    #[inline(always)]
    pub fn surface(&self) -> impl Fn(Vec2) -> f32 {
        let (counts, scale) =
            (self.counts.as_vec2(), self.counts.as_vec2() / (2.0 * self.half_size));
        move |offset| {
            let at = self.to_grid(offset - self.middle) * scale + 0.5 * (counts - 1.0);
            let cell = at.clamp(Vec2::ZERO, counts - 2.0).as_ivec2();
            let (share, width) = (at - cell.as_vec2(), self.counts.x as usize);
            let row = |row: usize| {
                let pair = &self.heights[row * width + cell.x as usize..][..2];
                pair[0] + (pair[1] - pair[0]) * share.x
            };
            let (near, far) = (row(cell.y as usize), row(cell.y as usize + 1));
            near + (far - near) * share.y
        }
    }

    /// The rigid motion about the centre of mass that best fits the flow `below` metres down, and the current.
    ///
    /// Only the probes over `waterplane` count, if there is one. It gives a rectangle's centre, as an
    /// offset from the centre of mass, and its half size along a direction.
    #[inline(always)]
    pub fn flow(
        &self,
        frame: &BodyFrame,
        below: f32,
        waterplane: Option<(Vec2, impl Fn(Vec2) -> f32)>,
    ) -> (Vector6, Vec2) {
        let motion = |linear: Vec3, tilting: Vec2| Vector6 {
            linear: linear.into(),
            angular: Vec3A::new(-tilting.y, self.swirl(), tilting.x),
        };
        if let [first, _, _, last] = &self.samples[..] {
            // With no vorticity, the rise changes along a wave as fast as the sway does with depth.
            let velocity = frame.velocity_under(&first.midway(last), below, self.hull);
            let tilting = velocity.orbit.xz() * frame.wavenumber();
            let linear = velocity.total() - Vec3::Y * tilting.dot(self.middle);
            return (motion(linear, tilting), velocity.current.xz());
        }
        let step = 2.0 * self.half_size / self.counts.as_vec2();
        let (centre, half) = waterplane.map_or((Vec2::ZERO, Vec2::MAX), |(centre, half)| {
            let centre = self.to_grid(centre - self.middle).clamp(-self.half_size, self.half_size);
            (centre, vec2(half(self.heading), half(self.heading.perp())).max(1.5 * step))
        });
        let ([mut sum, mut current], mut fit) = ([Vec2::ZERO; 2], PlaneFit::default());
        for (samples, offsets) in self.samples.chunks(BATCH).zip(self.offsets.chunks(BATCH)) {
            let mut velocities = [Velocity::default(); BATCH];
            frame.velocities(samples, below, self.hull, &mut velocities);
            for (velocity, offset) in velocities.iter().zip(offsets) {
                let offset = self.to_grid(*offset);
                let inside = (half - (offset - centre).abs()) / step + 0.5;
                let weight = inside.clamp(Vec2::splat(1e-3), Vec2::ONE).element_product();
                sum += velocity.total().xz() * weight;
                current += velocity.current.xz() * weight;
                fit.add(offset, velocity.total().y, weight);
            }
        }
        let (rise, tilting) = self.plane(&fit);
        (motion((sum / fit.weight).extend(rise).xzy(), tilting), current / fit.weight)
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

/// The sums for a plane by weighted least squares. On a grid, its two slopes are independent.
#[derive(Default)]
struct PlaneFit {
    weight: f32,
    value: f32,
    offset: Vec2,
    squared: Vec2,
    product: Vec2,
}

impl PlaneFit {
    #[inline(always)]
    fn add(&mut self, offset: Vec2, value: f32, weight: f32) {
        self.weight += weight;
        self.value += weight * value;
        self.offset += weight * offset;
        self.squared += weight * offset * offset;
        self.product += weight * value * offset;
    }

    /// The value at no offset, and the slope.
    fn solve(&self) -> (f32, Vec2) {
        let (value, offset) = (self.value / self.weight, self.offset / self.weight);
        let slope = (self.product - value * self.offset) / (self.squared - offset * self.offset);
        (value - slope.dot(offset), slope)
    }
}
