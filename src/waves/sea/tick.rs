//! The FFT results of one cascade at one tick, and the cache that shares them.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicU8, Ordering},
};

use bevy::math::DVec2;
use fearless_simd::Level;

use super::{
    Forecast,
    cascade_spectrum::CascadeSpectrum,
    cascades::{RingEdge, TICK},
    field::Field,
    synthesis::{Gains, Transfer, sinc},
};
use crate::{cache::WeakCache, parallel};

/// The depths at which velocities are transformed, times the cascade's base wavenumber.
pub(super) const DEPTHS: [f32; 7] = [0.0, 0.2, 0.5, 1.0, 2.0, 4.0, 8.0];
pub(super) const LAYERS: usize = DEPTHS.len();

/// How a sea's fields are synthesised.
#[derive(Clone, Copy)]
pub(super) struct Synthesis {
    pub level: Level,
    pub warped: bool,
}

/// The weather's fingerprint, the cascade, the time's bits, whether it is warped, and the instruction set.
type TickKey = (u64, usize, u64, bool, std::mem::Discriminant<Level>);

/// Every tick that some frame holds. Bodies and snapshots with the same weather share their transforms through it.
static TICKS: WeakCache<TickKey, SeaTick> = WeakCache::new();

/// One cascade at one tick. Each field is transformed when it is first read.
pub(super) struct SeaTick {
    pub spectrum: CascadeSpectrum,
    displacement: OnceLock<Field>,
    /// The velocity at each depth, with the standard deviation of its horizontal part.
    pub velocities: [OnceLock<(Field, f32)>; LAYERS],
    /// The fields read while this was the middle tick: bit 0 for displacement, then one for each depth.
    read: AtomicU8,
}

impl SeaTick {
    /// The tick that is in use elsewhere, or else a new one. Also says whether it is new.
    pub fn shared(
        forecast: &Forecast,
        cascade: usize,
        time: f64,
        synthesis: &Synthesis,
    ) -> (Arc<Self>, bool) {
        let (is_warped, level) =
            (synthesis.warped && cascade == 0, std::mem::discriminant(&synthesis.level));
        let key = (forecast.fingerprint(time), cascade, time.to_bits(), is_warped, level);
        TICKS.share(key, || {
            let (displacement, velocities, read) = Default::default();
            Self { spectrum: forecast.spectrum(cascade, time), displacement, velocities, read }
        })
    }

    #[inline]
    pub fn note_reading(&self, field: usize) {
        // Checking before writing lets reading threads share the cache line.
        if self.read.load(Ordering::Relaxed) & 1 << field == 0 {
            self.read.fetch_or(1 << field, Ordering::Relaxed);
        }
    }

    pub fn was_read(&self) -> bool {
        self.read.load(Ordering::Relaxed) != 0
    }

    /// Starts, in the background, on the fields that were read of an earlier tick.
    pub fn transform_ahead(self: &Arc<Self>, earlier: &Self, synthesis: Synthesis) {
        let read = earlier.read.load(Ordering::Relaxed);
        parallel::ahead(self, move |tick| {
            tick.displacement(&synthesis);
            for layer in (0..LAYERS).filter(|layer| read >> 1 & 1 << layer != 0) {
                tick.velocity(layer, &synthesis);
            }
        });
    }

    /// The displacement from the lattice to the surface.
    pub fn displacement(&self, synthesis: &Synthesis) -> &Field {
        self.displacement.get_or_init(|| {
            let CascadeSpectrum { choppiness, cascade, .. } = self.spectrum;
            let gains = |edge: &RingEdge| DVec2::new(choppiness * edge.orbit_width, 1.0);
            let (lift, warped) = (self.spectrum.lift() as f32, synthesis.warped && cascade == 0);
            self.field(synthesis, gains, Transfer { lead: 0.0, for_spline: true, lift, warped })
        })
    }

    /// Transforms a field, compensating for the damping of the B-spline in time.
    pub fn field(&self, synthesis: &Synthesis, gains: impl Gains, transfer: Transfer) -> Field {
        let gains =
            |edge: &RingEdge| gains(edge) / sinc(edge.angular_frequency * TICK / 2.0).powi(3);
        let mut field = Field::from_pool();
        self.spectrum.synthesize(
            synthesis.level,
            gains,
            transfer,
            #[inline(always)]
            |z, row| {
                field.set_row(
                    z,
                    #[inline(always)]
                    |x| {
                        let [x, y, z] = row.texel(x);
                        [x, y, z, y * self.spectrum.chop]
                    },
                )
            },
        );
        field
    }
}
