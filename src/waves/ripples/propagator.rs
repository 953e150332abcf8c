//! Takes a field one tick on, in its spectrum.

use std::{cell::RefCell, f64::consts::TAU};

use bevy::math::{DVec2, Vec2};
use rustfft::{FftDirection, FftPlanner, num_complex::Complex32};

use super::{Layout, RATE};
use crate::waves::wave::dispersion;

/// The least share of a wave that a tick takes, which is more than rounding can add.
const LEAST_LOSS: f64 = 1e-5;

/// Lines that are transformed and transposed together: a cache line's worth.
const BLOCK: usize = 8;

/// The water that ripples move on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Medium {
    pub depth: f64,
    /// The share of its height that a wave loses in a radian.
    pub damping: f64,
}

#[derive(Clone)]
pub(super) struct Propagator {
    pub medium: Medium,
    layout: Layout,
    /// What each wave is multiplied by, row by row.
    turns: Vec<Vec2>,
}

impl Propagator {
    pub fn new(layout: Layout, medium: Medium) -> Self {
        let (nodes, period, cell) = (layout.nodes(), layout.period(), layout.cell().as_dvec2());
        let frequency = |wavenumber| dispersion(wavenumber, medium.depth);
        // Long waves die no slower than those of 16 cells, or a pool would never be still.
        let slowest = frequency(TAU / (16.0 * cell.max_element()));
        let turn = |crests: DVec2| {
            let per_cell = TAU * crests / period.as_dvec2();
            let frequency = frequency((per_cell / cell).length());
            // Waves of under three cells would only show the grid.
            let damping = medium.damping + (per_cell.length() / 3.6).powi(8);
            let loss = damping * frequency.max(slowest) / RATE + LEAST_LOSS;
            let scale = (-loss).exp() / f64::from(period.element_product());
            (DVec2::from_angle(-frequency / RATE) * scale).as_vec2()
        };
        let mut turns = Vec::with_capacity(nodes.element_product() as usize);
        for (x, z) in (0..nodes.y).flat_map(|z| (0..nodes.x).map(move |x| (x, z))) {
            let (across, down) = (x.min(period.x - x), z.min(period.y - z));
            turns.push(match (across, down) {
                // No splash changes the level.
                (0, 0) => Vec2::ZERO,
                _ if (across, down) == (x, z) => turn(DVec2::new(x.into(), z.into())),
                _ => turns[(down * nodes.x + across) as usize],
            });
        }
        Self { medium, layout, turns }
    }

    pub fn apply(&self, state: &mut [Vec2]) {
        use FftDirection::{Forward, Inverse};
        let [x, z] =
            [0, 1].map(|i| (self.layout.nodes()[i] as usize, self.layout.period()[i] as usize));
        WORKSPACE.with_borrow_mut(|(workspace, between)| {
            between.resize(state.len(), Vec2::ZERO);
            workspace.transform(Forward, x, state, between);
            workspace.transform(Forward, z, between, state);
            state.iter_mut().zip(&self.turns).for_each(|(wave, turn)| *wave = wave.rotate(*turn));
            workspace.transform(Inverse, x, state, between);
            workspace.transform(Inverse, z, between, state);
        });
    }
}

struct Workspace {
    planner: FftPlanner<f32>,
    lines: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

thread_local! {
    static WORKSPACE: RefCell<(Workspace, Vec<Vec2>)> = {
        let workspace = Workspace { planner: FftPlanner::new(), lines: Vec::new(), scratch: Vec::new() };
        RefCell::new((workspace, Vec::new()))
    };
}

impl Workspace {
    /// Transforms each row of `from` into a column of `to`.
    ///
    /// A row that is shorter than its period is mirrored to fill it. Its spectrum is then mirrored too.
    fn transform(
        &mut self,
        direction: FftDirection,
        (nodes, period): (usize, usize),
        from: &[Vec2],
        to: &mut [Vec2],
    ) {
        let (fft, rows) = (self.planner.plan_fft(period, direction), from.len() / nodes);
        self.lines.resize(BLOCK * period, Complex32::ZERO);
        self.scratch.resize(fft.get_inplace_scratch_len(), Complex32::ZERO);
        for (block, from) in from.chunks(BLOCK * nodes).enumerate() {
            let lines = &mut self.lines[..from.len() / nodes * period];
            for (line, row) in lines.chunks_exact_mut(period).zip(from.chunks_exact(nodes)) {
                let (own, mirrored) = line.split_at_mut(nodes);
                own.iter_mut().zip(row).for_each(|(to, from)| *to = Complex32::new(from.x, from.y));
                mirrored
                    .iter_mut()
                    .zip(own[..nodes - 1].iter().rev())
                    .for_each(|(to, from)| *to = *from);
            }
            fft.process_with_scratch(lines, &mut self.scratch);
            for (node, column) in to.chunks_exact_mut(rows).enumerate() {
                for (to, line) in column[block * BLOCK..].iter_mut().zip(lines.chunks_exact(period))
                {
                    *to = Vec2::new(line[node].re, line[node].im);
                }
            }
        }
    }
}
