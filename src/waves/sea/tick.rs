//! One cascade at one of the instants at which it is transformed.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicU8, Ordering},
};

use fearless_simd::Level;

use super::{
    conditions::Conditions,
    field::{Field, Spares},
    ladder::{self, Dispersion, Edge, SHAPING},
    synthesis::{Gains, Transfer, sinc},
    velocity::LAYERS,
};
use crate::parallel;

/// Seconds between a cascade's ticks. The shortest wave of the surface has six to a period.
pub(super) const TICK: f64 = 0.125;

/// The surface depends on the ticks up to this many seconds ahead.
pub(super) const LOOKAHEAD: f64 = 1.5 * TICK;

/// The most that the standard deviation of the sway's squeeze may be. The surface would fold at 1,
/// which for a squeeze along one direction is then about seven deviations out.
const MAX_PINCH: f64 = 0.17;

/// All that a cascade's texels depend on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recipe {
    pub cascade: usize,
    pub time: f64,
    pub(super) conditions: Arc<Conditions>,
    pub(super) dispersion: Arc<Dispersion>,
    /// As limited.
    pub(super) choppiness: f64,
    /// Of this cascade, and of the whole surface.
    pub own: Deviations,
    pub whole: Deviations,
    /// How much of this cascade carries on over shallows as it is, where the rest becomes surf.
    pub chop: f32,
}

/// Standard deviations of the surface.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Deviations {
    pub height: f32,
    /// The sideways displacement.
    pub sway: f32,
    /// The gradient's length.
    pub slope: f32,
    /// How much the sway squeezes an area.
    pub pinch: f32,
}

impl Recipe {
    pub(super) fn new(
        cascade: usize,
        time: f64,
        conditions: Arc<Conditions>,
        dispersion: Arc<Dispersion>,
    ) -> Self {
        let (own_rings, surface_rings) = (ladder::rings(cascade), ladder::rings(SHAPING - 1).end);
        let [mut own, mut whole] = [[0.0; 4]; 2];
        for (ring, variance) in conditions.variances().enumerate() {
            let wavenumber = ladder::middle_wavenumber(ring);
            let width = dispersion.across(ring, |edge| edge.orbit_width);
            for (i, gain) in [1.0, width, wavenumber, wavenumber * width].into_iter().enumerate() {
                own[i] += if own_rings.contains(&ring) { variance * gain * gain } else { 0.0 };
                whole[i] += if ring < surface_rings { variance * gain * gain } else { 0.0 };
            }
        }
        let choppiness = f64::from(conditions.choppiness).min(MAX_PINCH / whole[3].sqrt());
        let [own, whole] = [own, whole].map(|variances| {
            let [height, sway, slope, pinch] = variances.map(f64::sqrt);
            let [height, sway, slope, pinch] =
                [height, sway * choppiness, slope, pinch * choppiness].map(|it| it as f32);
            Deviations { height, sway, slope, pinch }
        });
        let chop = conditions.chop().get(cascade).map_or(1.0, |chop| *chop as f32);
        Self { cascade, time, conditions, dispersion, choppiness, own, whole, chop }
    }

    /// The variance of the cascade's waves, each weighted by a quantity.
    pub(super) fn moment(&self, weight: impl Fn(&Edge) -> f64) -> f64 {
        let rings = ladder::rings(self.cascade);
        let variances = self.conditions.variances().enumerate().skip(rings.start).take(rings.len());
        variances.map(|(ring, variance)| variance * self.dispersion.across(ring, &weight)).sum()
    }

    /// Sway narrows crests and widens troughs, which lowers the mean level by this much.
    pub(super) fn lift(&self) -> f64 {
        self.choppiness * self.moment(|edge| edge.wavenumber * edge.orbit_width)
    }

    /// Calls `take` with each row of what a shader needs: the slope along `x`, the pinch at a
    /// choppiness of 1, and the slope along `z`.
    #[cfg(feature = "render")]
    #[inline(always)]
    pub fn slopes(&self, mut take: impl FnMut(usize, &[[f32; ladder::SIDE]; 3])) {
        let gains = |edge: &Edge| Gains { horizontal: edge.wavenumber, vertical: edge.wavenumber };
        let transfer = Transfer { gains, lead: 0.0, for_spline: false, lift: 0.0, warped: false };
        let mut channels = [[0.0; ladder::SIDE]; 3];
        self.synthesize(
            Level::new(),
            &transfer,
            #[inline(always)]
            |z, row| {
                for (channel, values) in channels.iter_mut().enumerate() {
                    values
                        .iter_mut()
                        .enumerate()
                        .for_each(|(x, value)| *value = row.texel(x)[channel]);
                }
                take(z, &channels);
            },
        );
    }
}

/// What one body's ticks have in common.
#[derive(Clone)]
pub(super) struct Workshop {
    pub level: Level,
    pub spares: Spares,
    pub warped: bool,
}

/// Each field is made when it is first read.
pub(super) struct Tick {
    pub recipe: Recipe,
    displacement: OnceLock<Field>,
    /// At each depth, with the standard deviation of its horizontal part.
    pub velocities: [OnceLock<(Field, f32)>; LAYERS],
    /// Which were read while it was the middle tick: a bit for the displacement, and then one for each depth.
    read: AtomicU8,
}

impl Tick {
    pub fn new(recipe: Recipe) -> Self {
        Self {
            recipe,
            displacement: OnceLock::new(),
            velocities: Default::default(),
            read: AtomicU8::new(0),
        }
    }

    #[inline]
    pub fn note_reading(&self, field: usize) {
        // Threads that only read share the cache line.
        if self.read.load(Ordering::Relaxed) & 1 << field == 0 {
            self.read.fetch_or(1 << field, Ordering::Relaxed);
        }
    }

    pub fn was_read(&self) -> bool {
        self.read.load(Ordering::Relaxed) != 0
    }

    /// Starts, in the background, on the fields that were read of an earlier tick.
    pub fn made_ahead(self: Arc<Self>, earlier: &Self, workshop: &Workshop) -> Arc<Self> {
        let (read, workshop) = (earlier.read.load(Ordering::Relaxed), workshop.clone());
        parallel::ahead(&self, move |tick| {
            tick.displacement(&workshop);
            for layer in (0..LAYERS).filter(|layer| read >> 1 & 1 << layer != 0) {
                tick.velocity(layer, &workshop);
            }
        });
        self
    }

    /// From the lattice to the surface.
    pub fn displacement(&self, workshop: &Workshop) -> &Field {
        self.displacement.get_or_init(|| {
            let recipe = &self.recipe;
            let gains = |edge: &Edge| Gains {
                horizontal: recipe.choppiness * edge.orbit_width,
                vertical: 1.0,
            };
            let (lift, warped) = (recipe.lift() as f32, workshop.warped && recipe.cascade == 0);
            self.field(workshop, Transfer { gains, lead: 0.0, for_spline: true, lift, warped })
        })
    }

    /// Also undoes the damping of the spline through the ticks.
    pub fn field(&self, workshop: &Workshop, transfer: Transfer<impl Fn(&Edge) -> Gains>) -> Field {
        let Transfer { gains, lead, for_spline, lift, warped } = transfer;
        let gains = |edge: &Edge| {
            let Gains { horizontal, vertical } = gains(edge);
            let damping = sinc(edge.angular_frequency * TICK / 2.0).powi(3);
            Gains { horizontal: horizontal / damping, vertical: vertical / damping }
        };
        let mut field = workshop.spares.take();
        self.recipe.synthesize(
            workshop.level,
            &Transfer { gains, lead, for_spline, lift, warped },
            #[inline(always)]
            |z, row| {
                field.set_row(
                    z,
                    #[inline(always)]
                    |x| {
                        let [x, y, z, _] = row.texel(x);
                        [x, y, z, y * self.recipe.chop]
                    },
                )
            },
        );
        field
    }
}
