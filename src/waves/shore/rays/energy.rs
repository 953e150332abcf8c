//! Carries the waves' energy along their rays, with the sill and the share of surf, and diffuses it across them.

use std::f32::consts::TAU;

use fearless_simd::{f32x8, mask32x8, prelude::*};

use super::{BREAKING_LAG, MOST_FOCUS, SILL_REGROWTH, Tracer, load, neighbours, ramp};

/// The wavenumber, over that of open water, at which a wave starts and ends its change into surf. A
/// placed wave changes before it has fallen out of step with itself, and a sea as late as it can.
const PLACED_CHANGE: [f32; 2] = [1.003, 1.02];
const SEA_CHANGE: [f32; 2] = [1.06, 1.22];

/// The distance, in wavelengths, over which a wave adjusts to a change of depth, and to land.
const RESPONSE: f32 = 0.25;
const RESPONSE_ON_LAND: f32 = 0.06;

/// The metres of open water over which a sheltered wave grows by a factor of `e`, as other directions fill its
/// shadow. Where none has got in, none grows, and nor does surf.
const REGROWTH: f32 = 400.0;

/// The least cosine between a ray and a march that takes it on. The marches overlap, so no ray is left between two.
const MARCHING: f32 = 0.5;

/// An FFT's waves cannot turn. So a sheltered wave also changes into surf: over these cosines of its turn, and these exposures.
const TURNED_CHANGE: [f32; 2] = [0.97, 0.87];
const SHELTERED_CHANGE: [f32; 2] = [0.9, 0.7];

/// The most that rays converge in one cell. Any more and they are crossing, which would otherwise leave a ridge.
const MOST_CONVERGENCE: f32 = 1.1;

impl<S: Simd> Tracer<'_, S> {
    /// Marches over the grid line by line, each way along each axis, and takes on the rays that run about that way.
    ///
    /// A ray that turns against the order of the marches needs the second round.
    #[inline(always)]
    pub(super) fn carry_energy(&mut self) {
        let ways = [(0, 1.0), (1, 1.0), (0, -1.0), (1, -1.0)];
        for (axis, sign) in ways.into_iter().chain(ways) {
            let [lines, nodes] = [axis, 1 - axis].map(|axis| self.bed.size[axis] as usize);
            let [ahead, aside] = [axis, 1 - axis].map(|axis| self.bed.steps()[axis]);
            for line in 1..lines - 1 {
                let first = ahead * if sign > 0.0 { line } else { lines - 1 - line };
                let is_marching = |index: usize| {
                    self.work[index].heading[axis].iter().any(|it| it * sign > MARCHING)
                };
                if !(1..nodes - 1).any(|node| is_marching(first + node * aside)) {
                    continue;
                }
                for is_diffusing in [false, true] {
                    for side in [1.0, -1.0] {
                        for node in 1..nodes - 1 {
                            let index =
                                first + aside * if side > 0.0 { node } else { nodes - 1 - node };
                            if is_diffusing {
                                self.diffuse(
                                    index,
                                    if side > 0.0 { index - aside } else { index + aside },
                                    (axis, sign),
                                );
                            } else {
                                let heading = load(self.simd, self.work[index].heading[1 - axis]);
                                let lanes = self.marching(index, (axis, sign))
                                    & if side > 0.0 {
                                        heading.simd_ge(0.0)
                                    } else {
                                        heading.simd_lt(0.0)
                                    };
                                if lanes.any_true() {
                                    self.advect(index, lanes);
                                }
                            }
                        }
                    }
                }
            }
        }
    }

    /// The lanes whose rays run about along an axis, toward a sign.
    #[inline(always)]
    fn marching(&self, index: usize, (axis, sign): (usize, f32)) -> mask32x8<S> {
        (load(self.simd, self.work[index].heading[axis]) * sign).simd_gt(MARCHING)
    }

    /// One step of a recursive filter across the rays. A pass each way spreads them as far as they diffuse in a cell.
    #[inline(always)]
    fn diffuse(&mut self, index: usize, from: usize, way @ (axis, _): (usize, f32)) {
        if !self.bed.is_cut(index.min(from), 1 - axis) {
            let (own, beside) = (
                load(self.simd, self.nodes[index].exposure),
                load(self.simd, self.nodes[from].exposure),
            );
            let lanes = self.marching(index, way) & self.marching(from, way);
            self.nodes[index].exposure =
                lanes.select((beside - own).mul_add(self.feedback, own), own).to_array();
        }
    }

    /// Updates some lanes of a node from its upwind neighbours.
    #[inline(always)]
    fn advect(&mut self, index: usize, lanes: mask32x8<S>) {
        let Self { simd, bed, ref work, ref nodes, wavenumber, .. } = *self;
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let heading = [load(simd, work[index].heading[0]), load(simd, work[index].heading[1])];

        let [mut flux, mut senders, mut sill, mut shoaled] = [zero; 4];
        let sources = neighbours(index, bed.size.x as usize).into_iter().zip(bed.barriers(index));
        for (side, (from, is_barred)) in sources.enumerate() {
            let (axis, sign) = (side / 2, if side % 2 == 0 { 1.0 } else { -1.0 });
            let upwind = (heading[axis] * sign).max(0.0);
            shoaled = upwind.mul_add(nodes[from].shoaled, shoaled);
            if !is_barred {
                sill = upwind.mul_add(work[from].sill, sill);
                // Energy goes by the sender's heading, so that none is made or lost.
                let sent = (load(simd, work[from].heading[axis]) * sign).max(0.0);
                let exposure = load(simd, nodes[from].exposure);
                (flux, senders) = ((sent * exposure).mul_add(exposure, flux), senders + sent);
            }
        }
        let narrowing = one / (heading[0].abs() + heading[1].abs()).max(1.0);
        let (sill, shoaled, metres) = (sill * narrowing, shoaled * narrowing, narrowing * bed.cell);

        let exposure =
            (flux * narrowing / (senders * narrowing * MOST_CONVERGENCE.recip()).max(1.0)).sqrt();
        let growth = (one - shoaled) * metres * REGROWTH.recip();
        let exposure = exposure.mul_add(growth, exposure).min(exposure.clamp(1.0, MOST_FOCUS));

        let response = if bed.depths[index] > 0.0 { RESPONSE } else { RESPONSE_ON_LAND };
        let response = (metres * wavenumber * (TAU * response).recip()).min(1.0);
        let depth = self.sill_depth(index);
        let excess =
            (sill - depth).max(0.0).min(one * (BREAKING_LAG * TAU) / wavenumber) * (one - response);
        let passed = (sill.max(0.0) + metres * SILL_REGROWTH).min(depth) + excess;

        let shortening = load(simd, work[index].shortening);
        let change = if self.waves.are_placed { PLACED_CHANGE } else { SEA_CHANGE };
        let turned =
            ramp(self.cosine_of_turn(index), TURNED_CHANGE) * ramp(exposure, SHELTERED_CHANGE);
        let target = ramp(shortening, change).max(turned);
        // Aiming a little past the target gets there in a finite distance.
        let shoaled = shoaled + ((target - 0.5) * 1.02 + 0.5 - shoaled) * response;

        let node = &mut self.nodes[index];
        for (field, value) in [
            (&mut node.exposure, exposure),
            (&mut node.sill, sill),
            (&mut node.shoaled, shoaled.clamp(0.0, 1.0)),
            (&mut self.work[index].sill, passed),
        ] {
            *field = lanes.select(value, load(simd, *field)).to_array();
        }
    }
}
