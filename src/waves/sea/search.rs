//! The sea over a point, by Newton's method on the horizontal displacement.

use bevy::math::{DVec2, Vec2};
use bytemuck::Zeroable;
use fearless_simd::{Simd, dispatch};

use super::{
    SeaFrame,
    cascades::SHAPING,
    field::{Texel, Texels},
    frame::Displacements,
    tangents::Tangents,
    taps::{Taps, TexelCoords},
    warp::InverseWarp,
};

/// A step shorter than this, in metres, is the last, and is taken along the tangent plane. That is
/// off by under 0.1 mm.
const LAST_STEP: f32 = 0.015;

/// A moderate sea needs two evaluations of the whole sea, and a storm three or four.
const MAX_EVALUATIONS: usize = 32;

/// How many searches are interleaved, to hide the latency of each one's dependent steps.
const INTERLEAVED: usize = 16;

/// The sea directly above or below a horizontal position.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct SeaPoint {
    /// From the position to the lattice coordinates of the water that is there.
    pub offset: Vec2,
    pub height: f32,
    /// The height's gradient by the position.
    pub slope: Vec2,
    /// The parts of the height and slope that are chop.
    pub chop: f32,
    pub chop_slope: Vec2,
    /// The share by which the horizontal displacement squeezes an area here. It is greatest on steep crests.
    pub compression: f32,
}

impl SeaFrame {
    #[inline]
    pub(crate) fn point_over(&self, position: DVec2) -> SeaPoint {
        let mut point = [SeaPoint::default()];
        self.search::<1>(&[position], &mut point);
        point[0]
    }

    /// Gives the same bits as [`point_over`](Self::point_over), for many positions.
    pub(crate) fn points_over(&self, positions: &[DVec2], points: &mut [SeaPoint]) {
        self.search::<INTERLEAVED>(positions, points);
    }

    #[inline(always)]
    fn search<const N: usize>(&self, positions: &[DVec2], points: &mut [SeaPoint]) {
        let (level, inverse_warp) = (self.synthesis.level, self.is_warped().then(InverseWarp::get));
        match &self.displacements(positions.len()) {
            Displacements::Mixed(fields) => {
                dispatch!(level, simd => search_all::<_, N>(simd, fields, inverse_warp, positions, points))
            }
            Displacements::Ticks(fields) => {
                dispatch!(level, simd => search_all::<_, N>(simd, fields, inverse_warp, positions, points))
            }
        }
    }
}

/// Each stage is a loop of its own over the searches, so that the processor can overlap them.
#[inline(always)]
fn search_all<S: Simd, const N: usize>(
    simd: S,
    fields: &[Option<impl Texels>; SHAPING],
    inverse_warp: Option<&InverseWarp>,
    positions: &[DVec2],
    points: &mut [SeaPoint],
) {
    let (mut taps, mut readings) = ([Taps::zeroed(); N], [[[0.0; 4]; 3]; N]);
    for (positions, points) in positions.chunks(N).zip(points.chunks_mut(N)) {
        let mut searches = [Search::FRESH; N];
        for ((search, taps), position) in searches.iter_mut().zip(&mut taps).zip(positions) {
            search.start = TexelCoords::at(*position);
            let unwarped = inverse_warp.map_or(Vec2::ZERO, |table| table.at(search.start.first()));
            *taps = search.start.taps(simd, unwarped);
        }
        // The first step is long, and would only be misled by the shortest waves.
        for (search, taps) in searches.iter_mut().zip(&taps).take(positions.len()) {
            let [x, _, z, _] = taps.value(simd, &fields[..SHAPING - 1]);
            search.trial = -Vec2::new(x, z);
        }

        let (mut open, mut count) = (std::array::from_fn::<_, N, _>(|i| i), positions.len());
        for _ in 0..MAX_EVALUATIONS {
            for (taps, index) in taps.iter_mut().zip(&open[..count]) {
                let search = &searches[index % N];
                *taps = search.start.taps(simd, search.trial);
            }
            for (reading, taps) in readings.iter_mut().zip(&taps[..count]) {
                *reading = taps.value_and_rates(simd, fields);
            }
            for (slot, reading) in (0..std::mem::take(&mut count)).zip(&readings) {
                let index = open[slot];
                open[count] = index;
                count += usize::from(!searches[index % N].step(reading, &mut points[index]));
            }
            if count == 0 {
                break;
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Search {
    start: TexelCoords,
    /// The offset to try next, the best so far, and how far that missed by, squared.
    trial: Vec2,
    best: Vec2,
    nearest: f32,
}

impl Search {
    const FRESH: Self = Self {
        start: TexelCoords::ZERO,
        trial: Vec2::ZERO,
        best: Vec2::ZERO,
        nearest: f32::INFINITY,
    };

    /// Takes the displacement at the trial and its derivatives, and says whether the search is over.
    #[inline(always)]
    fn step(&mut self, reading: &[Texel; 3], found: &mut SeaPoint) -> bool {
        let [[x, height, z, chop], by_x, by_z] = *reading;
        let miss = self.trial + Vec2::new(x, z);
        // A full step can overshoot a sharp crest, so one that does not get nearer is halved.
        if miss.length_squared() >= self.nearest {
            self.trial = self.trial.midpoint(self.best);
            return false;
        }
        let tangents = Tangents::new(by_x, by_z);
        let step = tangents.undo(miss);
        (self.best, self.nearest) = (self.trial, miss.length_squared());
        self.trial += step;
        *found = SeaPoint {
            offset: self.trial,
            height: height + tangents.gradient.dot(step),
            slope: tangents.slope(),
            chop: chop + tangents.chop_gradient.dot(step),
            chop_slope: tangents.chop_slope(),
            compression: -(by_x[0] + by_z[2]),
        };
        step.length_squared() < LAST_STEP * LAST_STEP
    }
}
