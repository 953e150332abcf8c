//! The spectral propagator of *eWave* (Tessendorf, 2014), which advances a ripple field by one tick.

use std::{cell::RefCell, f64::consts::TAU, sync::Arc};

use bevy::math::{DVec2, Vec2};
use fearless_simd::{Level, dispatch};
use rustfft::{
    Fft,
    FftDirection::{self, Forward, Inverse},
    FftPlanner,
    num_complex::Complex32,
};

use super::{RATE, RippleGrid};
use crate::waves::wave::dispersion;

/// The least share of a wave that a tick takes, which is more than rounding can add.
const LEAST_LOSS: f64 = 1e-5;

/// Lines that are transformed together: a cache line's worth.
const BLOCK: usize = 8;

/// The water that ripples move on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Medium {
    pub depth: f64,
    /// The share of its height that a wave loses in a radian.
    pub damping: f64,
}

pub(super) struct Propagator {
    pub medium: Medium,
    grid: RippleGrid,
    /// What each wave is multiplied by, in columns of a whole period.
    factors: Vec<Complex32>,
}

impl Propagator {
    pub fn new(grid: RippleGrid, medium: Medium) -> Self {
        let (nodes, period, cell) = (grid.nodes(), grid.period(), grid.cell().as_dvec2());
        let frequency = |wavenumber| dispersion(wavenumber, medium.depth);
        // Long waves die no slower than those of 16 cells, or a pool would never be still.
        let slowest = frequency(TAU / (16.0 * cell.max_element()));
        let factor = |crests: DVec2| {
            let per_cell = TAU * crests / period.as_dvec2();
            let frequency = frequency((per_cell / cell).length());
            // Waves of under three cells would only show the grid.
            let damping = medium.damping + (per_cell.length() / 3.6).powi(8);
            let loss = damping * frequency.max(slowest) / RATE + LEAST_LOSS;
            let scale = (-loss).exp() / f64::from(period.element_product());
            Complex32::from_polar(scale as f32, (-frequency / RATE) as f32)
        };
        let mut factors = Vec::with_capacity((nodes.x * period.y) as usize);
        for (x, z) in (0..nodes.x).flat_map(|x| (0..period.y).map(move |z| (x, z))) {
            let (across, down) = (x.min(period.x - x), z.min(period.y - z));
            factors.push(match (across, down) {
                // No splash changes the level.
                (0, 0) => Complex32::ZERO,
                _ if (across, down) == (x, z) => factor(DVec2::new(x.into(), z.into())),
                _ => factors[(across * period.y + down) as usize],
            });
        }
        Self { medium, grid, factors }
    }

    /// Advances the field. Each column is transformed and inverted while in the cache, with no
    /// transpose.
    pub fn apply(&self, state: &mut [Vec2]) {
        let [[width, length], [period_x, period_z]] = [self.grid.nodes(), self.grid.period()]
            .map(|it| it.to_array().map(|count| count as usize));
        WORKSPACE.with_borrow_mut(|workspace| {
            dispatch!(Level::new(), _ => {
                workspace.transform_rows(state, width, period_x, Forward);
                let ffts = [Forward, Inverse].map(|direction| workspace.plan(period_z, direction));
                let Workspace { lines, scratch, .. } = workspace;
                for (factors, first) in self.factors.chunks(BLOCK * period_z).zip((0..).step_by(BLOCK)) {
                    let lines = &mut lines[..factors.len()];
                    for (row, node) in state.chunks_exact(width).zip(0..period_z) {
                        let columns = lines.chunks_exact_mut(period_z).zip(&row[first..]);
                        columns.for_each(|(line, from)| line[node] = Complex32::new(from.x, from.y));
                    }
                    lines.chunks_exact_mut(period_z).for_each(|line| mirror(line, length));
                    ffts[0].process_with_scratch(lines, scratch);
                    lines.iter_mut().zip(factors).for_each(|(wave, factor)| *wave *= factor);
                    ffts[1].process_with_scratch(lines, scratch);
                    for (row, node) in state.chunks_exact_mut(width).zip(0..period_z) {
                        let columns = lines.chunks_exact(period_z).zip(&mut row[first..]);
                        columns.for_each(|(line, to)| *to = Vec2::new(line[node].re, line[node].im));
                    }
                }
                workspace.transform_rows(state, width, period_x, Inverse);
            })
        });
    }
}

struct Workspace {
    planner: FftPlanner<f32>,
    lines: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::new(Workspace {
        planner: FftPlanner::new(),
        lines: Vec::new(),
        scratch: Vec::new(),
    });
}

impl Workspace {
    /// Plans an FFT, and grows the buffers to fit it.
    fn plan(&mut self, period: usize, direction: FftDirection) -> Arc<dyn Fft<f32>> {
        let fft = self.planner.plan_fft(period, direction);
        self.scratch.resize(self.scratch.len().max(fft.get_inplace_scratch_len()), Complex32::ZERO);
        self.lines.resize(self.lines.len().max(BLOCK * period), Complex32::ZERO);
        fft
    }

    #[inline(always)]
    fn transform_rows(
        &mut self,
        state: &mut [Vec2],
        nodes: usize,
        period: usize,
        direction: FftDirection,
    ) {
        let fft = self.plan(period, direction);
        for rows in state.chunks_mut(BLOCK * nodes) {
            let lines = &mut self.lines[..rows.len() / nodes * period];
            for (line, row) in lines.chunks_exact_mut(period).zip(rows.chunks_exact(nodes)) {
                line.iter_mut()
                    .zip(row)
                    .for_each(|(to, from)| *to = Complex32::new(from.x, from.y));
                mirror(line, nodes);
            }
            fft.process_with_scratch(lines, &mut self.scratch);
            for (row, line) in rows.chunks_exact_mut(nodes).zip(lines.chunks_exact(period)) {
                row.iter_mut().zip(line).for_each(|(to, from)| *to = Vec2::new(from.re, from.im));
            }
        }
    }
}

/// Extends a walled line, or its spectrum, to a whole period with its mirror image.
#[inline(always)]
fn mirror(line: &mut [Complex32], nodes: usize) {
    let (own, image) = line.split_at_mut(nodes);
    image.iter_mut().zip(own[..nodes - 1].iter().rev()).for_each(|(to, from)| *to = *from);
}
