//! The surface at every vertex of a regular grid, vectorised along its rows.
//!
//! On a grid a wave's angle is a column's part plus a row's part, so by angle addition its sine and
//! cosine at a vertex take four multiplications. Real sines are needed only for each wave and
//! column, and each wave and row.

use std::f64::consts::PI;

use bevy::math::{DVec2, UVec2, Vec2};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::{
    Harmonic, WaveSum,
    phase::{sin_cos, to_turns},
    terms::Terms,
};
use crate::parallel;

/// Columns or rows to a [`Block`]: the lanes of the widest vector.
const BLOCK: usize = 16;

/// Columns that are summed before they are written out. Their totals fit in the fastest cache.
const SPAN: usize = 8 * BLOCK;

/// Vertices times waves from which a second thread saves more than it costs to wake.
const PARALLEL_WORK: usize = 600_000;

/// Writing a vertex out costs about as much as summing this many waves for it.
const OUTPUT_WORK: usize = 4;

/// The rest positions of a rectangle of vertices, stored row by row. Rows run along `x`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// The `(x, z)` of the first vertex, in metres.
    pub origin: DVec2,
    /// The distance between columns and between rows, in metres.
    pub spacing: DVec2,
    /// The number of columns and of rows.
    pub points: UVec2,
}

impl Grid {
    /// A grid of `size` metres around the origin, with at least two `points` each way.
    pub fn centred(size: Vec2, points: UVec2) -> Self {
        let size = size.as_dvec2();
        Self { origin: size / -2.0, spacing: size / (points.as_dvec2() - 1.0), points }
    }

    /// The number of vertices.
    pub fn vertices(&self) -> usize {
        self.points.x as usize * self.points.y as usize
    }

    /// How much of a wave this grid shows: all of it with four or more vertices to a wavelength
    /// along both axes, and none with two or fewer, where it would alias into a longer wave.
    pub fn shows(&self, harmonic: &Harmonic) -> f64 {
        let radians_per_cell = (harmonic.wavevector * self.spacing).abs().max_element();
        (2.0 - radians_per_cell * (2.0 / PI)).clamp(0.0, 1.0)
    }
}

/// One wave's sines and cosines for consecutive columns or rows.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Block {
    sin: [f32; BLOCK],
    cos: [f32; BLOCK],
}

/// Evaluates a [`WaveSum`] on a [`Grid`]. Keep it between calls, and it stops allocating.
#[derive(Clone, Debug)]
pub struct GridSampler {
    level: Level,
    threaded: bool,
    weights: Vec<Terms<f32>>,
    lift: f32,
    /// Every wave for the first block of columns, then every wave for the next.
    columns: Vec<Block>,
    rows: Vec<Block>,
    rest_x: Vec<f32>,
}

impl Default for GridSampler {
    /// Uses the CPU's widest vectors, and Bevy's compute task pool for large grids.
    fn default() -> Self {
        Self {
            level: Level::new(),
            threaded: true,
            weights: Vec::new(),
            lift: 0.0,
            columns: Vec::new(),
            rows: Vec::new(),
            rest_x: Vec::new(),
        }
    }
}

impl GridSampler {
    /// A sampler that stays on the calling thread. Its results have the same bits.
    pub fn single_threaded() -> Self {
        Self { threaded: false, ..Self::default() }
    }

    #[cfg(test)]
    pub(super) fn with_level(level: Level) -> Self {
        Self { level, ..Self::default() }
    }

    /// Writes each vertex's position at `time` and, if asked, its unit normal.
    ///
    /// Waves that the grid is too coarse for are left out: see [`Grid::shows`].
    ///
    /// # Panics
    ///
    /// If a slice does not have [`Grid::vertices`] elements.
    pub fn fill(
        &mut self,
        sum: &WaveSum,
        time: f64,
        grid: &Grid,
        positions: &mut [[f32; 3]],
        normals: Option<&mut [[f32; 3]]>,
    ) {
        assert_eq!(positions.len(), grid.vertices(), "one position for each vertex");
        let normals_fit = normals.as_ref().is_none_or(|normals| normals.len() == positions.len());
        assert!(normals_fit, "one normal for each vertex");
        if positions.is_empty() {
            return;
        }
        dispatch!(self.level, simd => self.tabulate(simd, sum, time, grid));

        let band = BLOCK * grid.points.x as usize;
        let mut normals = normals.map(|normals| normals.chunks_mut(band));
        let bands = positions.chunks_mut(band).enumerate().map(|(index, positions)| {
            (index, positions, normals.as_mut().and_then(Iterator::next))
        });
        let work = grid.vertices() * (self.weights.len() + OUTPUT_WORK);
        let threaded = self.threaded && work >= PARALLEL_WORK;
        parallel::for_each(threaded, bands, |(index, positions, normals)| {
            let band = Band { sampler: self, grid, index };
            dispatch!(self.level, simd => match normals {
                Some(normals) => band.fill::<_, true>(simd, positions, normals),
                None => band.fill::<_, false>(simd, positions, &mut []),
            })
        });
    }

    #[inline(always)]
    fn tabulate<S: Simd>(&mut self, simd: S, sum: &WaveSum, time: f64, grid: &Grid) {
        let harmonics = sum.harmonics();
        self.weights.clear();
        self.weights.extend(harmonics.iter().map(|harmonic| {
            let shown = grid.shows(harmonic) as f32;
            harmonic.weights().map(|weight| weight * shown)
        }));
        self.lift =
            harmonics.iter().map(|wave| wave.lift() * grid.shows(wave).powi(2)).sum::<f64>() as f32;
        self.rest_x.clear();
        let rest_x = |column| (grid.origin.x + grid.spacing.x * f64::from(column)) as f32;
        self.rest_x.extend((0..grid.points.x).map(rest_x));

        tabulate_axis(simd, &mut self.columns, grid.points.x, harmonics, |harmonic| {
            (harmonic.angle(grid.origin, time), harmonic.wavevector.x * grid.spacing.x)
        });
        tabulate_axis(simd, &mut self.rows, grid.points.y, harmonics, |harmonic| {
            (0.0, harmonic.wavevector.y * grid.spacing.y)
        });
    }
}

/// Fills `table` for `points` points, from each wave's first angle and its step from point to point.
#[inline(always)]
fn tabulate_axis<S: Simd>(
    simd: S,
    table: &mut Vec<Block>,
    points: u32,
    harmonics: &[Harmonic],
    angles: impl Fn(&Harmonic) -> (f64, f64),
) {
    table.clear();
    for first in (0..points as i32).step_by(BLOCK) {
        for harmonic in harmonics {
            let (start, step) = angles(harmonic);
            let mut turns = [0.0; BLOCK];
            for (lane, turns) in turns.iter_mut().enumerate() {
                *turns = to_turns(start + step * f64::from(first + lane as i32));
            }
            let (sin, cos) = sin_cos(simd, f32x16::load_array(simd, turns));
            table.push(Block { sin: sin.to_array(), cos: cos.to_array() });
        }
    }
}

/// The rows of one [`Block`]: a thread's unit of work.
struct Band<'a> {
    sampler: &'a GridSampler,
    grid: &'a Grid,
    index: usize,
}

impl Band<'_> {
    #[inline(always)]
    fn fill<S: Simd, const NORMALS: bool>(
        &self,
        simd: S,
        positions: &mut [[f32; 3]],
        normals: &mut [[f32; 3]],
    ) {
        let Self { sampler, grid, index } = self;
        let width = sampler.rest_x.len();
        let mut totals = Terms::splat([0.0; SPAN]);
        for (span, rest_x) in sampler.rest_x.chunks(SPAN).enumerate() {
            for row in 0..positions.len() / width {
                for lane in (0..rest_x.len()).step_by(S::f32s::LEN) {
                    let sums = self.sum::<S, NORMALS>(simd, row, span * SPAN + lane);
                    totals.store::<S, NORMALS>(lane, &sums);
                }
                let rest_z = (grid.origin.y + grid.spacing.y * (index * BLOCK + row) as f64) as f32;
                let (first, len) = (row * width + span * SPAN, rest_x.len());
                totals.write_positions(
                    rest_x,
                    sampler.lift,
                    rest_z,
                    &mut positions[first..][..len],
                );
                if NORMALS {
                    totals.write_normals(&mut normals[first..][..len]);
                }
            }
        }
    }

    /// The totals for one vector of vertices, from `column` on.
    #[inline(always)]
    fn sum<S: Simd, const NORMALS: bool>(
        &self,
        simd: S,
        row: usize,
        column: usize,
    ) -> Terms<S::f32s> {
        let GridSampler { weights, columns, rows, .. } = self.sampler;
        let columns = &columns[column / BLOCK * weights.len()..];
        let rows = &rows[self.index * weights.len()..];
        let lanes = column % BLOCK..column % BLOCK + S::f32s::LEN;

        let mut totals = Terms::splat(S::f32s::splat(simd, 0.0));
        for ((wave, across), down) in weights.iter().zip(columns).zip(rows) {
            let sin_across = S::f32s::from_slice(simd, &across.sin[lanes.clone()]);
            let cos_across = S::f32s::from_slice(simd, &across.cos[lanes.clone()]);
            let (sin_down, cos_down) = (down.sin[row % BLOCK], down.cos[row % BLOCK]);
            let sin = sin_across.mul_add(cos_down, cos_across * sin_down);
            let cos = cos_across.mul_sub(cos_down, sin_across * sin_down);
            let wave = wave.map(
                #[inline(always)]
                |weight| S::f32s::splat(simd, weight),
            );
            totals.add::<S, NORMALS>(&wave, sin, cos);
        }
        totals
    }
}

/// Writes a span's totals to a mesh. The compiler vectorises the two plain loops, including the shuffles
/// into `[f32; 3]`.
impl Terms<[f32; SPAN]> {
    #[inline(always)]
    fn store<S: Simd, const NORMALS: bool>(&mut self, lane: usize, sums: &Terms<S::f32s>) {
        let lanes = lane..lane + S::f32s::LEN;
        sums.height.store_slice(&mut self.height[lanes.clone()]);
        for axis in 0..2 {
            sums.shift[axis].store_slice(&mut self.shift[axis][lanes.clone()]);
        }
        if NORMALS {
            for axis in 0..2 {
                sums.slope[axis].store_slice(&mut self.slope[axis][lanes.clone()]);
            }
            for entry in 0..3 {
                sums.compression[entry].store_slice(&mut self.compression[entry][lanes.clone()]);
            }
        }
    }

    #[inline(always)]
    fn write_positions(&self, rest_x: &[f32], lift: f32, rest_z: f32, positions: &mut [[f32; 3]]) {
        for ((i, position), rest_x) in (0..SPAN).zip(positions).zip(rest_x) {
            *position =
                [rest_x + self.shift[0][i], lift + self.height[i], rest_z + self.shift[1][i]];
        }
    }

    #[inline(always)]
    fn write_normals(&self, normals: &mut [[f32; 3]]) {
        let Self { slope: [by_x, by_z], compression: [xx, xz, zz], .. } = self;
        for (i, normal) in (0..SPAN).zip(normals) {
            let (slope, compression) = ([by_x[i], by_z[i]], [xx[i], xz[i], zz[i]]);
            let [x, y, z] = Terms { slope, compression, ..Terms::splat(0.0) }.normal();
            let scale = (x * x + y * y + z * z).sqrt().recip();
            *normal = [x * scale, y * scale, z * scale];
        }
    }
}
