//! The FFT cascades, and the rings of wavenumber into which they are cut.
//!
//! The cascades have fixed sizes, since resizing one with the wind would make the waves slide. Ring `n`
//! of a cascade holds the waves of which `n` to `n + 1` fit across it. Rings are numbered through all
//! the cascades, from the longest waves to the shortest.

use std::{f64::consts::TAU, ops::Range, sync::LazyLock};

use crate::waves::wave::dispersion;

/// Seconds between a cascade's ticks. The shortest wave of the surface has six to a period.
pub(super) const TICK: f64 = 0.125;

/// The surface depends on the ticks up to this many seconds ahead.
pub(super) const LOOKAHEAD: f64 = 1.5 * TICK;

/// Texels along each side of a cascade.
pub(crate) const SIDE: usize = 128;

/// The cascades that make the surface. They hold the waves of 0.875 m and longer.
pub(crate) const SHAPING: usize = 4;

/// The number of cascades. The last, with waves down to 0.17 m, is only for shading.
pub(crate) const CASCADES: usize = 5;

/// A cascade's longest and shortest waves fit across it so many times. Fewer would show its period,
/// and more would leave under three texels to a wave.
const FEWEST_WAVES: usize = 8;
pub(super) const MOST_WAVES: usize = 42;

const RINGS_EACH: usize = MOST_WAVES - FEWEST_WAVES;

/// The first cascade has no other above it, so it also takes the waves that fit fewer times.
pub(super) const RINGS: usize = FEWEST_WAVES - 1 + CASCADES * RINGS_EACH;

/// Each cascade's period in metres: 5,318, 1,013, 193, 37 and 7.
pub(crate) const SIZES: [f64; CASCADES] = {
    let (mut sizes, mut cascade) = ([7.0; CASCADES], CASCADES - 1);
    while cascade > 0 {
        sizes[cascade - 1] = sizes[cascade] * MOST_WAVES as f64 / FEWEST_WAVES as f64;
        cascade -= 1;
    }
    sizes
};

/// The longest wave that a cascade takes from the one above, in metres.
#[cfg(feature = "render")]
pub(super) fn longest_wave(cascade: usize) -> f64 {
    SIZES[cascade] / FEWEST_WAVES as f64
}

pub(super) fn rings(cascade: usize) -> Range<usize> {
    let end = FEWEST_WAVES - 1 + (cascade + 1) * RINGS_EACH;
    if cascade == 0 { 0..end } else { end - RINGS_EACH..end }
}

/// How many of a ring's longest waves fit across its cascade.
pub(super) fn waves_across(cascade: usize, ring: usize) -> usize {
    ring + 1 - cascade * RINGS_EACH
}

/// The wavenumber at the inner edge of a ring, in rad/m. `RINGS` gives the last one's outer edge.
pub(super) fn wavenumber(edge: usize) -> f64 {
    let cascade = (edge.saturating_sub(FEWEST_WAVES - 1) / RINGS_EACH).min(CASCADES - 1);
    TAU * waves_across(cascade, edge) as f64 / SIZES[cascade]
}

pub(super) fn middle_wavenumber(ring: usize) -> f64 {
    static MIDDLES: LazyLock<[f64; RINGS]> = LazyLock::new(|| {
        std::array::from_fn(|ring| wavenumber(ring).midpoint(wavenumber(ring + 1)))
    });
    MIDDLES[ring]
}

/// The wavenumber at the inner edge of a cascade's ring `FEWEST_WAVES`.
pub(super) fn base_wavenumber(cascade: usize) -> f64 {
    wavenumber(rings(cascade).end - RINGS_EACH)
}

/// How waves move at each edge of each ring, in water of one depth.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Dispersion {
    pub depth: f64,
    pub edges: Vec<RingEdge>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct RingEdge {
    pub wavenumber: f64,
    pub angular_frequency: f64,
    /// How much wider than tall the water's orbits are at the surface: `coth(k h)`.
    pub orbit_width: f64,
    /// The angle at time zero. It is not zero once the depth has changed in play.
    pub anchor: f64,
}

impl RingEdge {
    pub fn angle(&self, time: f64) -> f64 {
        self.angular_frequency * time + self.anchor
    }
}

impl Dispersion {
    pub fn new(depth: f64) -> Self {
        let edge = |wavenumber: f64| RingEdge {
            wavenumber,
            angular_frequency: dispersion(wavenumber, depth),
            orbit_width: (wavenumber * depth).tanh().recip(),
            anchor: 0.0,
        };
        Self { depth, edges: (0..=RINGS).map(wavenumber).map(edge).collect() }
    }

    /// Gives the orbits their shape in another depth, and leaves the frequencies.
    pub fn widen_orbits(&mut self, depth: f64) {
        for edge in &mut self.edges {
            edge.orbit_width = (edge.wavenumber * depth).tanh().recip();
        }
    }

    pub fn hertz(&self, ring: usize) -> Range<f64> {
        self.edges[ring].angular_frequency / TAU..self.edges[ring + 1].angular_frequency / TAU
    }

    /// The mean of a quantity at a ring's two edges.
    pub fn across(&self, ring: usize, quantity: impl Fn(&RingEdge) -> f64) -> f64 {
        quantity(&self.edges[ring]).midpoint(quantity(&self.edges[ring + 1]))
    }

    /// Each ring's middle frequency in hertz, and its spectral density in m²/Hz.
    pub fn densities(&self, variances: impl Iterator<Item = f64>) -> Vec<(f64, f64)> {
        let row = |(ring, variance): (usize, f64)| {
            let band = self.hertz(ring);
            (band.start.midpoint(band.end), variance / (band.end - band.start))
        };
        variances.enumerate().map(row).collect()
    }
}

/// The index of the row with the highest density, unless all are zero.
pub(super) fn peak_ring(rows: &[(f64, f64)]) -> Option<usize> {
    (0..rows.len()).filter(|i| rows[*i].1 > 0.0).max_by(|a, b| rows[*a].1.total_cmp(&rows[*b].1))
}
