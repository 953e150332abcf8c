//! Spectral synthesis of a cascade (Tessendorf, 2001): amplitudes and phases, then an inverse FFT.
//!
//! Each ring's variance is shared out among its waves by their directions, so a sea has exactly the
//! height that it should, and only phases are random.

use std::{
    cell::RefCell,
    f64::consts::{PI, TAU},
    sync::{Arc, LazyLock},
};

use bevy::math::{DVec2, IVec2, Vec2};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rand_pcg::{
    Pcg64,
    rand_core::{Rng, SeedableRng},
};
use rustfft::{Fft, FftPlanner, num_complex::Complex32};

use super::{
    cascade_spectrum::CascadeSpectrum,
    cascades::{self, MOST_WAVES, RingEdge, SIDE},
    conditions::SEED_AXES,
    warp::WARP_WAVES,
};
use crate::waves::phase::{fraction, sin_cos};

const LANES: usize = 16;

/// A wave's frequency is that of a wavenumber up to this share of a ring from its own. Waves of one
/// length would otherwise keep step for ever, and make some places calmer than others.
const DETUNING: f64 = 0.3;

/// The horizontal and vertical gains `(h, v)` at a wavenumber. A wave of height `a cos θ` gives
/// `v · a cos θ` in `y`, and `-h · a sin θ` along its direction.
pub(super) trait Gains: Fn(&RingEdge) -> DVec2 {}
impl<F: Fn(&RingEdge) -> DVec2> Gains for F {}

/// The parts of a transfer function that are the same at every wavenumber.
#[derive(Clone, Copy, Default)]
pub(super) struct Transfer {
    /// Added to every wave's angle, in turns.
    pub lead: f32,
    /// Whether the texels are a B-spline's coefficients, rather than values.
    pub for_spline: bool,
    /// Added to `y`.
    pub lift: f32,
    pub warped: bool,
}

/// One row of the result.
pub(super) struct Row<'a> {
    channels: [&'a [Complex32; SIDE]; 3],
    is_odd: bool,
}

impl Row<'_> {
    #[inline(always)]
    pub fn texel(&self, x: usize) -> [f32; 3] {
        let [a, b, c] = self.channels;
        if self.is_odd { [a[x].im, b[x].im, c[x].im] } else { [a[x].re, b[x].re, c[x].re] }
    }
}

/// Sixteen waves of one ring, each paired with the wave that runs against it.
#[derive(Default)]
pub(super) struct Modes {
    /// Where each goes in a channel's spectrum.
    pub cell: [u16; LANES],
    pub direction: [[f32; LANES]; 2],
    /// From 0 at the ring's inner edge to 1 at its outer one, detuned.
    pub along: [f32; LANES],
    prefilter: [f32; LANES],
    /// 1, or 0 in a spare lane.
    pub present: [f32; LANES],
    /// The phase of each wave and its opposite in 256ths of a turn, then its rate along each seed axis.
    phases: [[[i8; LANES]; 1 + SEED_AXES]; 2],
}

/// Half of the plane of wavevectors, by how many of a ring's longest waves fit across a cascade.
static MODES: LazyLock<Vec<Vec<Modes>>> = LazyLock::new(|| {
    let mut rings = vec![Vec::new(); MOST_WAVES];
    let most = MOST_WAVES as i32;
    for crests in (0..most).flat_map(|x| (-most..most).map(move |z| IVec2::new(x, z))) {
        if let Some(ring) = rings.get_mut(crests.length_squared().isqrt() as usize)
            && (crests.x > 0 || crests.y > 0)
        {
            ring.push(crests);
        }
    }
    let mut random = Pcg64::seed_from_u64(0);
    let mut pack = |waves: &[IVec2]| {
        // Spare lanes write their zeros to the first cell, which is filled in afterwards.
        let mut modes = Modes::default();
        for (lane, &crests) in waves.iter().enumerate() {
            let length = crests.as_dvec2().length();
            modes.cell[lane] = cell(crests) as u16;
            for axis in 0..2 {
                modes.direction[axis][lane] = (f64::from(crests[axis]) / length) as f32;
            }
            let detuning = DETUNING * f64::from(random.next_u32() as i32) / f64::from(i32::MAX);
            modes.along[lane] = (length.fract() + detuning) as f32;
            modes.prefilter[lane] = prefilter(crests) as f32;
            modes.present[lane] = 1.0;
            for phases in &mut modes.phases {
                for (axis, byte) in phases.iter_mut().zip(random.next_u64().to_le_bytes()) {
                    axis[lane] = byte as i8;
                }
            }
        }
        modes
    };
    rings.iter().map(|ring| ring.chunks(LANES).map(&mut pack).collect()).collect()
});

fn cell(crests: IVec2) -> usize {
    crests.x as usize * SIDE + crests.y.rem_euclid(SIDE as i32) as usize
}

/// The prefilter gain that cancels the B-spline's damping of a wave.
fn prefilter(crests: IVec2) -> f64 {
    let [x, z] = crests.to_array().map(|n| sinc(PI * f64::from(n) / SIDE as f64));
    (x * z).powi(-4)
}

pub(super) fn sinc(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { x.sin() / x }
}

/// Sixteen waves and their opposites, each as `amplitude · cos(k · q + turns)`.
pub(super) struct Phasors<S: Simd> {
    pub amplitudes: [f32x16<S>; 2],
    pub turns: [f32x16<S>; 2],
}

impl CascadeSpectrum {
    /// Calls `visit` with every wave of the cascade, and the ring that it is in.
    #[inline(always)]
    pub(super) fn for_each_wave<S: Simd>(
        &self,
        simd: S,
        mut visit: impl FnMut(usize, &Modes, Phasors<S>),
    ) {
        let (systems, mut seed) = (&self.conditions.systems, self.conditions.seed);
        // The cascades share one table, and must not share their phases.
        seed.rotate_left(self.cascade);
        let headings = systems.each_ref().map(|system| Vec2::from_angle(system.heading));
        for ring in cascades::rings(self.cascade) {
            let blocks = &MODES[cascades::waves_across(self.cascade, ring)];
            let mut spreadings = [None; 2];
            for ((spreading, system), heading) in spreadings.iter_mut().zip(systems).zip(headings) {
                if system.deviations[ring] > 0.0 {
                    let shape = Spreading {
                        heading,
                        concentration: system.concentration(ring),
                        scale: 1.0,
                    };
                    *spreading = Some(shape.scaled_to(simd, blocks, system.deviations[ring]));
                }
            }
            if spreadings.iter().all(Option::is_none) {
                continue;
            }
            let [inner, outer] =
                [ring, ring + 1].map(|edge| self.dispersion.edges[edge].angle(self.time) / TAU);
            for modes in blocks {
                let mut elapsed = [0.0; LANES];
                for (elapsed, along) in elapsed.iter_mut().zip(modes.along) {
                    *elapsed = fraction(inner + (outer - inner) * f64::from(along));
                }
                let zero = f32x16::splat(simd, 0.0);
                let mut phasors = Phasors { amplitudes: [zero; 2], turns: [zero; 2] };
                for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
                    let mut square = zero;
                    for spreading in spreadings.iter().flatten() {
                        square += spreading.weights(simd, modes, sign);
                    }
                    let mut phase = widen(simd, &modes.phases[side][0]);
                    for (axis, share) in modes.phases[side][1..].iter().zip(seed) {
                        phase = widen(simd, axis).mul_add(share, phase);
                    }
                    phasors.amplitudes[side] = square.sqrt();
                    phasors.turns[side] = phase.mul_sub(1.0 / 256.0, elapsed);
                }
                visit(ring, modes, phasors);
            }
        }
    }

    /// Calls `take` with each row of what a shader needs: the slope along `x`, the compression at a
    /// choppiness of 1, and the slope along `z`.
    #[cfg(feature = "render")]
    #[inline(always)]
    pub fn slopes(&self, mut take: impl FnMut(usize, &[[f32; SIDE]; 3])) {
        let mut channels = [[0.0; SIDE]; 3];
        self.synthesize(
            Level::new(),
            |edge: &RingEdge| DVec2::splat(edge.wavenumber),
            Transfer::default(),
            #[inline(always)]
            |z, row| {
                for (channel, values) in channels.iter_mut().enumerate() {
                    for (x, value) in values.iter_mut().enumerate() {
                        *value = row.texel(x)[channel];
                    }
                }
                take(z, &channels);
            },
        );
    }

    /// Calls `take` with each row of the cascade, in order.
    #[inline(always)]
    pub(super) fn synthesize(
        &self,
        level: Level,
        gains: impl Gains,
        transfer: Transfer,
        mut take: impl FnMut(usize, Row),
    ) {
        WORKSPACE.with_borrow_mut(|workspace| {
            dispatch!(level, simd => {
                self.fill_spectra(simd, gains, transfer, &mut workspace.spectra);
                workspace.transform(&mut take);
            })
        });
    }

    #[inline(always)]
    fn fill_spectra<S: Simd>(
        &self,
        simd: S,
        gains_at: impl Gains,
        transfer: Transfer,
        spectra: &mut [Complex32],
    ) {
        let rings = cascades::rings(self.cascade);
        let mut gains = [[0.0; 2]; MOST_WAVES];
        for (gains, edge) in gains.iter_mut().zip(&self.dispersion.edges[rings.start..=rings.end]) {
            // The other half of each wave is its mirror image in the plane of wavevectors.
            *gains = (gains_at(edge).as_vec2() / 2.0).to_array();
        }
        spectra.fill(Complex32::ZERO);
        let ([along_x, up, along_z], []) = spectra.as_chunks_mut::<SPECTRUM>() else {
            unreachable!()
        };
        self.for_each_wave(
            simd,
            #[inline(always)]
            |ring, modes, Phasors { amplitudes: [forth, back], turns }| {
                let (ahead, behind) = (turns[0] + transfer.lead, turns[1] + transfer.lead);
                let (forth_sin, forth_cos) = sin_cos(simd, ahead - ahead.round_ties_even());
                let (back_sin, back_cos) = sin_cos(simd, behind - behind.round_ties_even());
                let scale = if transfer.for_spline { modes.prefilter } else { modes.present };
                let scale = f32x16::load_array(simd, scale);
                let re = forth.mul_add(forth_cos, back * back_cos) * scale;
                let im = forth.mul_sub(forth_sin, back * back_sin) * scale;

                let (inner, outer) = (gains[ring - rings.start], gains[ring - rings.start + 1]);
                let along = f32x16::load_array(simd, modes.along);
                let horizontal = along.mul_add(outer[0] - inner[0], inner[0]);
                let vertical = along.mul_add(outer[1] - inner[1], inner[1]);
                let x = horizontal * f32x16::load_array(simd, modes.direction[0]);
                let z = horizontal * f32x16::load_array(simd, modes.direction[1]);
                scatter(along_x, modes, -im * x, re * x);
                scatter(up, modes, re * vertical, im * vertical);
                scatter(along_z, modes, -im * z, re * z);
            },
        );
        up[0] = Complex32::from(transfer.lift / 2.0);
        for wave in WARP_WAVES.iter().filter(|_| transfer.warped) {
            let half = 0.5 * prefilter(wave.crests);
            let phasor = Complex32::from_polar(half as f32, (wave.phase % TAU) as f32);
            along_x[cell(wave.crests)] += phasor * wave.radii[0];
            along_z[cell(wave.crests)] -= phasor * wave.radii[1] * Complex32::I;
        }
    }
}

#[inline(always)]
fn widen<S: Simd>(simd: S, bytes: &[i8; LANES]) -> f32x16<S> {
    let mut floats = [0.0; LANES];
    for (float, byte) in floats.iter_mut().zip(bytes) {
        *float = f32::from(*byte);
    }
    f32x16::load_array(simd, floats)
}

#[inline(always)]
fn scatter<S: Simd>(out: &mut [Complex32; SPECTRUM], modes: &Modes, re: f32x16<S>, im: f32x16<S>) {
    let (low, high) = re.interleave(im);
    let values: [[f32; 2]; LANES] = bytemuck::cast([low.to_array(), high.to_array()]);
    for (cell, [re, im]) in modes.cell.iter().zip(values) {
        out[usize::from(*cell)] = Complex32::new(re, im);
    }
}

/// How one system's variance in a ring is spread over directions.
#[derive(Clone, Copy)]
struct Spreading {
    heading: Vec2,
    concentration: f32,
    scale: f32,
}

impl Spreading {
    /// `exp(κ (cos θ - 1))`, as the 64th power that approaches it. The floor keeps every ring's total
    /// above zero.
    #[inline(always)]
    fn weights<S: Simd>(&self, simd: S, modes: &Modes, sign: f32) -> f32x16<S> {
        let (rate, [x, z]) = (self.concentration / 64.0, modes.direction);
        let toward = self.heading * sign * rate;
        let base = f32x16::load_array(simd, x).mul_add(toward.x, 1.0 - rate);
        let mut weight = f32x16::load_array(simd, z).mul_add(toward.y, base).max(0.65);
        for _ in 0..6 {
            weight *= weight;
        }
        weight * f32x16::load_array(simd, modes.present) * self.scale
    }

    /// Makes the weights the squared amplitudes of a ring of this standard deviation.
    #[inline(always)]
    fn scaled_to<S: Simd>(self, simd: S, ring: &[Modes], deviation: f32) -> Self {
        let mut total = f32x16::splat(simd, 0.0);
        for modes in ring {
            total += self.weights(simd, modes, 1.0) + self.weights(simd, modes, -1.0);
        }
        Self { scale: 2.0 * deviation * deviation / total.reduce_sum(), ..self }
    }
}

/// Cells in one channel's spectrum. It is real, so `x` needs only the wavenumbers from zero up.
const SPECTRUM: usize = MOST_WAVES * SIDE;

/// Pairs of rows that are finished at a time: as many as share a cache line of a spectrum.
const PAIRS: usize = 4;

struct Workspace {
    fft: Arc<dyn Fft<f32>>,
    spectra: Vec<Complex32>,
    rows: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = {
        let fft = FftPlanner::new().plan_fft_inverse(SIDE);
        let zeros = |len| vec![Complex32::ZERO; len];
        let scratch = zeros(fft.get_inplace_scratch_len());
        RefCell::new(Workspace { fft, spectra: zeros(3 * SPECTRUM), rows: zeros(3 * PAIRS * SIDE), scratch })
    };
}

impl Workspace {
    /// Runs the inverse FFT along `z`, then along `x`, where one complex transform carries two real
    /// rows.
    #[inline(always)]
    fn transform(&mut self, take: &mut impl FnMut(usize, Row)) {
        self.fft.process_with_scratch(&mut self.spectra, &mut self.scratch);
        for first in (0..SIDE).step_by(2 * PAIRS) {
            let (rows, _) = self.rows.as_chunks_mut::<SIDE>();
            for (rows, spectrum) in rows
                .as_chunks_mut::<PAIRS>()
                .0
                .iter_mut()
                .zip(self.spectra.as_chunks::<SPECTRUM>().0)
            {
                for (pair, row) in rows.iter_mut().enumerate() {
                    let z = first + 2 * pair;
                    row[0] = Complex32::new(spectrum[z].re, spectrum[z + 1].re) * 2.0;
                    for x in 1..MOST_WAVES {
                        let (even, odd) = (spectrum[x * SIDE + z], spectrum[x * SIDE + z + 1]);
                        row[x] = Complex32::new(even.re - odd.im, even.im + odd.re);
                        row[SIDE - x] = Complex32::new(even.re + odd.im, odd.re - even.im);
                    }
                    row[MOST_WAVES..=SIDE - MOST_WAVES].fill(Complex32::ZERO);
                }
            }
            self.fft.process_with_scratch(&mut self.rows, &mut self.scratch);
            let (rows, _) = self.rows.as_chunks::<SIDE>();
            for pair in 0..PAIRS {
                let channels = [&rows[pair], &rows[PAIRS + pair], &rows[2 * PAIRS + pair]];
                take(first + 2 * pair, Row { channels, is_odd: false });
                take(first + 2 * pair + 1, Row { channels, is_odd: true });
            }
        }
    }
}
