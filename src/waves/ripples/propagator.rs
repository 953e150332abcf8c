//! Takes a field one tick on, in its spectrum.

use std::{cell::RefCell, f64::consts::TAU, slice::ChunksExactMut, sync::Arc};

use bevy::math::{DVec2, Vec2};
use rustfft::{
    Fft,
    FftDirection::{Forward, Inverse},
    FftPlanner,
    num_complex::Complex32,
};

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
    /// What each wave is multiplied by, in columns of a whole period.
    turns: Vec<Complex32>,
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
            Complex32::from_polar(scale as f32, (-frequency / RATE) as f32)
        };
        let mut turns = Vec::with_capacity((nodes.x * period.y) as usize);
        for (x, z) in (0..nodes.x).flat_map(|x| (0..period.y).map(move |z| (x, z))) {
            let (across, down) = (x.min(period.x - x), z.min(period.y - z));
            turns.push(match (across, down) {
                // No splash changes the level.
                (0, 0) => Complex32::ZERO,
                _ if (across, down) == (x, z) => turn(DVec2::new(x.into(), z.into())),
                _ => turns[(across * period.y + down) as usize],
            });
        }
        Self { medium, layout, turns }
    }

    /// Each column goes there and back while it is in the cache, so there are only two transposes.
    pub fn apply(&self, state: &mut [Vec2]) {
        let [nodes, period] =
            [self.layout.nodes(), self.layout.period()].map(|it| it.as_usizevec2());
        WORKSPACE.with_borrow_mut(|Workspace { planner, lines, scratch, between }| {
            let [forward_x, inverse_x, forward_z, inverse_z] = [
                (period.x, Forward),
                (period.x, Inverse),
                (period.y, Forward),
                (period.y, Inverse),
            ]
            .map(|(len, direction)| planner.plan_fft(len, direction));
            let mut run = |fft: &Arc<dyn Fft<f32>>, lines: &mut [Complex32]| {
                scratch.resize(fft.get_inplace_scratch_len(), Complex32::ZERO);
                fft.process_with_scratch(lines, scratch);
            };
            between.resize(state.len(), Vec2::ZERO);
            lines.resize(BLOCK * period.max_element(), Complex32::ZERO);

            for (block, rows) in state.chunks(BLOCK * nodes.x).enumerate() {
                let lines = unfold(rows, nodes.x, period.x, lines);
                run(&forward_x, lines);
                transpose(lines, period.x, block * BLOCK, between.chunks_exact_mut(nodes.y));
            }
            let columns = between.chunks(BLOCK * nodes.y).zip(self.turns.chunks(BLOCK * period.y));
            for (block, (columns, turns)) in columns.enumerate() {
                let lines = unfold(columns, nodes.y, period.y, lines);
                run(&forward_z, lines);
                lines.iter_mut().zip(turns).for_each(|(wave, turn)| *wave *= turn);
                run(&inverse_z, lines);
                transpose(lines, period.y, block * BLOCK, state.chunks_exact_mut(nodes.x));
            }
            for rows in state.chunks_mut(BLOCK * nodes.x) {
                let lines = unfold(rows, nodes.x, period.x, lines);
                run(&inverse_x, lines);
                for (row, line) in rows.chunks_exact_mut(nodes.x).zip(lines.chunks_exact(period.x))
                {
                    row.iter_mut()
                        .zip(line)
                        .for_each(|(to, from)| *to = Vec2::new(from.re, from.im));
                }
            }
        });
    }
}

struct Workspace {
    planner: FftPlanner<f32>,
    lines: Vec<Complex32>,
    scratch: Vec<Complex32>,
    between: Vec<Vec2>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::new(Workspace {
        planner: FftPlanner::new(),
        lines: Vec::new(),
        scratch: Vec::new(),
        between: Vec::new(),
    });
}

/// Copies rows into lines. A row that is shorter than its period is mirrored, and then so is its spectrum.
fn unfold<'a>(
    rows: &[Vec2],
    nodes: usize,
    period: usize,
    lines: &'a mut [Complex32],
) -> &'a mut [Complex32] {
    let lines = &mut lines[..rows.len() / nodes * period];
    for (line, row) in lines.chunks_exact_mut(period).zip(rows.chunks_exact(nodes)) {
        let (own, mirrored) = line.split_at_mut(nodes);
        own.iter_mut().zip(row).for_each(|(to, from)| *to = Complex32::new(from.x, from.y));
        mirrored.iter_mut().zip(own[..nodes - 1].iter().rev()).for_each(|(to, from)| *to = *from);
    }
    lines
}

/// Writes lines down the columns of `rows`, from column `first`.
fn transpose(lines: &[Complex32], period: usize, first: usize, rows: ChunksExactMut<Vec2>) {
    // A short block repeats its last line, so that every block is the same unrolled loop.
    let count = lines.len() / period;
    let lines: [_; BLOCK] = std::array::from_fn(|i| &lines[i.min(count - 1) * period..][..period]);
    for (node, row) in (0..period).zip(rows) {
        let values = lines.map(|line| Vec2::new(line[node].re, line[node].im));
        match row[first..].first_chunk_mut() {
            Some(whole) => *whole = values,
            None => row[first..].copy_from_slice(&values[..count]),
        }
    }
}
