//! A sea, as a user describes it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Thousands of random waves, whose energy follows a [`Spectrum`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::prelude::*;
/// let gale = Sea { direction: Vec2::NEG_Y, ..Sea::beaufort(8.0) };
/// assert!((gale.significant_height(4000.0) - 5.5).abs() < 0.01);
/// ```
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Sea {
    /// How high and how long the waves are.
    pub spectrum: Spectrum,
    /// Where the wind blows to and the waves go, as `(x, z)` in the body's frame. Any length but zero.
    pub direction: Vec2,
    /// The standard deviation of the tallest waves' directions, in radians: 0.05 to 1.5.
    ///
    /// Shorter waves stray further.
    pub spread: f64,
    /// Long waves from a distant storm, on top of the spectrum's.
    pub swell: Option<Swell>,
    /// How far the water sways sideways, which sharpens crests: 0 to 2. Real water has 1.
    ///
    /// A sea too steep for it gets less, so that the surface does not fold.
    pub choppiness: f64,
    /// Picks one of the seas that have these statistics.
    pub seed: u32,
}

/// How a [`Sea`]'s energy is shared between frequencies.
///
/// Significant height is four standard deviations of the surface, and about the mean height from
/// trough to crest of the tallest third of the waves.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[serde(remote = "Self", deny_unknown_fields)]
#[non_exhaustive]
pub enum Spectrum {
    /// What a steady wind raises. Shallow water lowers it, as in the TMA spectrum.
    Wind {
        /// In m/s: 0 to 40.
        speed: f64,
        /// Metres of open water upwind, for a JONSWAP spectrum: 10 to 10,000,000.
        ///
        /// With `None`, or more than the wind needs, the sea is fully developed: Pierson-Moskowitz.
        #[serde(default)]
        fetch: Option<f64>,
    },
    /// A force from 0 to 12, with the probable wave height of the Beaufort scale.
    Beaufort(f64),
    /// A JONSWAP spectrum of just this height and period, at any depth.
    Peak {
        /// In metres: 0 to 40.
        significant_height: f64,
        /// The period with the most energy, in seconds: 1 to 30.
        peak_period: f64,
        /// JONSWAP's gamma: 1 to 10. At 1 the shape is Pierson-Moskowitz's. A preset's default is 3.3.
        #[serde(default = "usual_sharpness")]
        sharpness: f64,
    },
    /// A table, such as a buoy records.
    Measured {
        /// From 2 to 8,192 rows of `(hertz, m²/Hz)`, in any order and with any spacing.
        ///
        /// The density is linear between rows, and zero outside them.
        #[serde(deserialize_with = "crate::bounded::at_most::<{ Spectrum::MAX_ROWS }, _, _>")]
        density: Vec<(f64, f64)>,
    },
}

pub(super) fn usual_sharpness() -> f64 {
    3.3
}

/// A narrow band of long waves, which owe nothing to the local wind.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Swell {
    /// In metres: 0 to 40.
    pub significant_height: f64,
    /// In seconds: 1 to 30.
    pub peak_period: f64,
    /// Where it goes, as `(x, z)` in the body's frame. Any length but zero.
    pub direction: Vec2,
    /// The standard deviation of its directions, in radians: 0.05 to 1.5.
    pub spread: f64,
}

// A preset takes these for the fields that it omits, so changing one changes users' files.
impl Default for Sea {
    fn default() -> Self {
        Self {
            spectrum: Spectrum::Wind { speed: 10.0, fetch: None },
            direction: Vec2::X,
            spread: 0.45,
            swell: None,
            choppiness: 1.0,
            seed: 0,
        }
    }
}

impl Default for Swell {
    fn default() -> Self {
        Self { significant_height: 1.0, peak_period: 12.0, direction: Vec2::X, spread: 0.15 }
    }
}

impl Spectrum {
    pub(crate) const MAX_ROWS: usize = 8192;
}

impl Sea {
    /// The fully developed sea of a wind of so many m/s.
    pub fn wind(speed: f64) -> Self {
        Spectrum::Wind { speed, fetch: None }.into()
    }

    /// The sea of a Beaufort force, from 0 to 12.
    pub fn beaufort(force: f64) -> Self {
        Spectrum::Beaufort(force).into()
    }

    /// A sea of this significant height in metres, and peak period in seconds.
    pub fn peak(significant_height: f64, peak_period: f64) -> Self {
        Spectrum::Peak { significant_height, peak_period, sharpness: usual_sharpness() }.into()
    }

    /// A sea from rows of `(hertz, m²/Hz)`.
    pub fn measured(density: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Spectrum::Measured { density: density.into_iter().collect() }.into()
    }
}

impl From<Spectrum> for Sea {
    fn from(spectrum: Spectrum) -> Self {
        Self { spectrum, ..default() }
    }
}
