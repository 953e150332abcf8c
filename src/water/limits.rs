//! The range of every setting. Anything outside is refused before memory is set aside for it.

use std::{
    fmt::{Debug, Display},
    ops::RangeInclusive,
};

use bevy::prelude::*;

use super::{Plan, Water, WaterLook};
use crate::waves::{Pace, Sea, Spectrum, Swell, Wave};

/// The most vertices in one body's mesh.
pub const MAX_VERTICES: u64 = 2048 * 2048;
/// The most waves on one body.
pub const MAX_WAVES: usize = 256;
/// The most rows in a [`Spectrum::Measured`].
pub const MAX_SPECTRUM_ROWS: usize = 8192;
/// The most triangles in a [`Hull`](crate::Hull).
pub const MAX_HULL_TRIANGLES: usize = 100_000;
/// The most wakes on one body. A further hull leaves none until one has died away.
pub const MAX_WAKES: usize = 64;
/// The most places with rings on one body. A splash anywhere else then only throws spray.
pub const MAX_SPLASHES: usize = 16;
/// A body no longer than so many metres is a pool: its ripples reflect off its edges.
pub const MAX_POOL_SIDE: f32 = 64.0;
/// The most points in a polygon's outline and holes together.
pub const MAX_OUTLINE_POINTS: usize = 8192;
/// The most points of a river.
pub const MAX_RIVER_POINTS: usize = 4096;
/// The most that a river's length can be over its width.
pub const MAX_RIVER_WIDTHS: f32 = 20_000.0;
/// The largest height image, in bytes of its file.
pub const MAX_BED_BYTES: usize = 320 * 1024 * 1024;
/// The largest preset file, in bytes.
pub const MAX_PRESET_BYTES: usize = 16 * 1024 * 1024;

/// A body's extent along each axis in metres, both before and after its transform's scale.
pub const SIZE: RangeInclusive<f32> = 0.01..=100_000.0;
/// [`RiverPoint::width`](super::RiverPoint::width).
pub const RIVER_WIDTH: RangeInclusive<f32> = 0.1..=5000.0;
/// [`RiverPoint::depth`](super::RiverPoint::depth).
pub const RIVER_DEPTH: RangeInclusive<f32> = 0.01..=1000.0;
/// [`RiverPoint::speed`](super::RiverPoint::speed).
pub const RIVER_SPEED: RangeInclusive<f32> = 0.05..=50.0;
/// The points of a [`Heightmap`](super::Heightmap) or a height image, along each axis.
pub const BED_POINTS: RangeInclusive<u32> = 2..=4097;
/// The heights of a bed, in metres.
pub const GROUND: RangeInclusive<f32> = -11_000.0..=11_000.0;
/// The `headroom` of an [`Overlap`](super::Overlap).
pub const HEADROOM: RangeInclusive<f32> = 0.0..=11_000.0;
/// [`Water::resolution`], along each axis.
pub const RESOLUTION: RangeInclusive<u32> = 2..=4096;
/// [`Water::depth`].
pub const DEPTH: RangeInclusive<f64> = 0.01..=11_000.0;
/// [`Water::blend_time`].
pub const BLEND_TIME: RangeInclusive<f64> = 0.0..=3600.0;
/// [`Water::weather_time`].
pub const WEATHER_TIME: RangeInclusive<f64> = 0.0..=86_400.0;
/// [`Wave::wavelength`].
pub const WAVELENGTH: RangeInclusive<f64> = 0.01..=10_000.0;
/// [`Wave::amplitude`].
pub const AMPLITUDE: RangeInclusive<f64> = 0.0..=100.0;
/// [`Wave::steepness`].
pub const STEEPNESS: RangeInclusive<f64> = 0.0..=1.0;
/// [`Wave::phase`].
pub const PHASE: RangeInclusive<f64> = -1000.0..=1000.0;
/// [`Pace::Speed`] and [`Pace::AngularFrequency`].
pub const PACE: RangeInclusive<f64> = 0.0..=1000.0;
/// The `speed` of a [`Spectrum::Wind`].
pub const WIND_SPEED: RangeInclusive<f64> = 0.0..=40.0;
/// The `fetch` of a [`Spectrum::Wind`].
pub const FETCH: RangeInclusive<f64> = 10.0..=1e7;
/// [`Spectrum::Beaufort`].
pub const BEAUFORT: RangeInclusive<f64> = 0.0..=12.0;
/// The significant height of a [`Spectrum::Peak`], a [`Spectrum::Measured`] or a [`Swell`].
pub const SIGNIFICANT_HEIGHT: RangeInclusive<f64> = 0.0..=40.0;
/// The `peak_period` of a [`Spectrum::Peak`] or a [`Swell`].
pub const PEAK_PERIOD: RangeInclusive<f64> = 1.0..=30.0;
/// The `sharpness` of a [`Spectrum::Peak`].
pub const SHARPNESS: RangeInclusive<f64> = 1.0..=10.0;
/// The hertz in a row of a [`Spectrum::Measured`].
pub const FREQUENCY: RangeInclusive<f64> = 0.0..=100.0;
/// The m²/Hz in a row of a [`Spectrum::Measured`].
pub const DENSITY: RangeInclusive<f64> = 0.0..=1e6;
/// [`Sea::spread`] and [`Swell::spread`].
pub const SPREAD: RangeInclusive<f64> = 0.05..=1.5;
/// [`Sea::choppiness`].
pub const CHOPPINESS: RangeInclusive<f64> = 0.0..=2.0;
/// [`Water::tide`].
pub const TIDE: RangeInclusive<f64> = -100.0..=100.0;
/// The length of [`Water::current`].
pub const CURRENT: RangeInclusive<f32> = 0.0..=50.0;
/// [`Water::density`].
pub const WATER_DENSITY: RangeInclusive<f64> = 1.0..=25_000.0;
/// [`Water::ripple_damping`].
pub const RIPPLE_DAMPING: RangeInclusive<f64> = 0.0..=1.0;
/// The metres along a [`Hull`](crate::Hull)'s longest side, and [`Bob::span`](crate::Bob::span).
pub const HULL_SIZE: RangeInclusive<f32> = 0.001..=2000.0;
/// [`Buoyancy::relative_density`](crate::Buoyancy::relative_density).
pub const RELATIVE_DENSITY: RangeInclusive<f32> = 0.001..=100.0;
/// Each of [`Buoyancy`](crate::Buoyancy)'s coefficients.
pub const COEFFICIENT: RangeInclusive<f32> = 0.0..=10.0;
/// [`Splash::radius`](crate::Splash::radius).
pub const SPLASH_RADIUS: RangeInclusive<f32> = 0.01..=100.0;
/// [`Splash::strength`](crate::Splash::strength).
pub const SPLASH_STRENGTH: RangeInclusive<f32> = 0.0..=2.0;
/// Metres from Bevy's origin to the [`WaterOrigin`](super::WaterOrigin), and to endless water's own.
pub const ORIGIN: RangeInclusive<f64> = 0.0..=1e10;
/// [`WaterLook::brightness`] and [`WaterLook::crest_brightness`].
pub const BRIGHTNESS: RangeInclusive<f32> = 0.0..=100.0;
/// Each part of [`WaterLook::clarity`].
pub const CLARITY: RangeInclusive<f32> = 0.01..=1000.0;
/// [`WaterLook::foam`], [`WaterLook::spray`] and [`WaterLook::caustics`].
pub const EFFECT: RangeInclusive<f32> = 0.0..=4.0;
/// [`WaterLook::roughness`].
pub const ROUGHNESS: RangeInclusive<f32> = 0.0..=1.0;
/// [`WaterClock::seconds`](super::WaterClock::seconds), about 300 years either way.
pub const CLOCK_SECONDS: RangeInclusive<f64> = -1e10..=1e10;
/// [`WaterClock::speed`](super::WaterClock::speed).
pub const CLOCK_SPEED: RangeInclusive<f64> = 0.0..=1000.0;

/// A setting that is outside its range.
#[derive(thiserror::Error, Clone, Debug, PartialEq, Eq)]
#[error("`{field}` is {value}, but must be {allowed}")]
pub struct SettingError {
    /// The path of the setting, such as `waves[2].wavelength`.
    pub field: String,
    /// The value that was refused.
    pub value: String,
    /// What would be accepted.
    pub allowed: String,
}

impl SettingError {
    pub(crate) fn new(field: impl Display, value: impl Display, allowed: impl Display) -> Self {
        Self { field: field.to_string(), value: value.to_string(), allowed: allowed.to_string() }
    }

    pub(super) fn within(self, parent: impl Display) -> Self {
        Self { field: format!("{parent}.{}", self.field), ..self }
    }
}

/// NaN is in no range.
pub(crate) fn check<T: PartialOrd + Debug + Display>(
    field: impl Display,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), SettingError> {
    if range.contains(&value) {
        return Ok(());
    }
    // `Debug` writes a huge float with an exponent, and `Display` with all its zeros.
    let allowed = format_args!("from {} to {}", range.start(), range.end());
    Err(SettingError::new(field, format_args!("{value:?}"), allowed))
}

impl Water {
    /// Finds the first setting that is outside its range. The plugin does this for you.
    pub fn validate(&self) -> Result<(), SettingError> {
        self.plan(None).map(drop)
    }

    /// As [`validate`](Self::validate). `known` is the shape's plan, if that has been made already.
    pub(super) fn plan(&self, known: Option<&Plan>) -> Result<Plan, SettingError> {
        let plan = known.cloned().map_or_else(|| Plan::new(&self.shape), Ok);
        let plan = plan.map_err(|error| error.within("shape"))?;
        check("resolution.x", self.resolution.x, RESOLUTION)?;
        check("resolution.y", self.resolution.y, RESOLUTION)?;
        if self.resolution.as_u64vec2().element_product() > MAX_VERTICES {
            let value = format_args!("{} x {}", self.resolution.x, self.resolution.y);
            let allowed = format_args!("at most {MAX_VERTICES} vertices in all");
            return Err(SettingError::new("resolution", value, allowed));
        }
        check("depth", self.depth, DEPTH)?;
        check("blend_time", self.blend_time, BLEND_TIME)?;
        check("waves.len()", self.waves.len(), 0..=MAX_WAVES)?;
        for (index, wave) in self.waves.iter().enumerate() {
            check_wave(wave).map_err(|error| error.within(format_args!("waves[{index}]")))?;
        }
        self.sea.as_ref().map_or(Ok(()), check_sea).map_err(|error| error.within("sea"))?;
        check("weather_time", self.weather_time, WEATHER_TIME)?;
        check("tide", self.tide, TIDE.start().max(DEPTH.start() - self.depth)..=*TIDE.end())?;
        check("current.length()", self.current.length(), CURRENT)?;
        check("density", self.density, WATER_DENSITY)?;
        check("ripple_damping", self.ripple_damping, RIPPLE_DAMPING)?;
        self.bed.validate().map_err(|error| error.within("bed"))?;
        if let Some(headroom) = self.overlap.headroom() {
            check("overlap.headroom", headroom, HEADROOM)?;
            if plan.outline().is_none() {
                let value = format_args!("{:?}", self.overlap);
                return Err(SettingError::new(
                    "overlap",
                    value,
                    "`Shared` for a river or endless water",
                ));
            }
        }
        check_look(&self.look).map_err(|error| error.within("look"))?;
        Ok(plan)
    }
}

fn check_direction(direction: Vec2) -> Result<(), SettingError> {
    if !direction.is_finite() || direction == Vec2::ZERO {
        return Err(SettingError::new("direction", direction, "finite and not zero"));
    }
    Ok(())
}

pub(super) fn check_sea(sea: &Sea) -> Result<(), SettingError> {
    check_spectrum(&sea.spectrum).map_err(|error| error.within("spectrum"))?;
    check_direction(sea.direction)?;
    check("spread", sea.spread, SPREAD)?;
    check("choppiness", sea.choppiness, CHOPPINESS)?;
    sea.swell.as_ref().map_or(Ok(()), check_swell).map_err(|error| error.within("swell"))
}

fn check_spectrum(spectrum: &Spectrum) -> Result<(), SettingError> {
    match *spectrum {
        Spectrum::Wind { speed, fetch } => {
            check("speed", speed, WIND_SPEED)?;
            fetch.map_or(Ok(()), |fetch| check("fetch", fetch, FETCH))
        }
        Spectrum::Beaufort(force) => check("force", force, BEAUFORT),
        Spectrum::Peak { significant_height, peak_period, sharpness } => {
            check("significant_height", significant_height, SIGNIFICANT_HEIGHT)?;
            check("peak_period", peak_period, PEAK_PERIOD)?;
            check("sharpness", sharpness, SHARPNESS)
        }
        Spectrum::Measured { ref density } => {
            check("density.len()", density.len(), 2..=MAX_SPECTRUM_ROWS)?;
            for (row, &(frequency, density)) in density.iter().enumerate() {
                check(format_args!("density[{row}].0"), frequency, FREQUENCY)?;
                check(format_args!("density[{row}].1"), density, DENSITY)?;
            }
            let height = Sea::from(spectrum.clone()).significant_height(*DEPTH.end());
            check("density's significant height", height, SIGNIFICANT_HEIGHT)
        }
    }
}

fn check_swell(swell: &Swell) -> Result<(), SettingError> {
    check("significant_height", swell.significant_height, SIGNIFICANT_HEIGHT)?;
    check("peak_period", swell.peak_period, PEAK_PERIOD)?;
    check_direction(swell.direction)?;
    check("spread", swell.spread, SPREAD)
}

pub(super) fn check_wave(wave: &Wave) -> Result<(), SettingError> {
    check_direction(wave.direction)?;
    check("wavelength", wave.wavelength, WAVELENGTH)?;
    check("amplitude", wave.amplitude, AMPLITUDE)?;
    check("steepness", wave.steepness, STEEPNESS)?;
    check("phase", wave.phase, PHASE)?;
    match wave.pace {
        Pace::Dispersion => Ok(()),
        Pace::Speed(pace) | Pace::AngularFrequency(pace) => check("pace", pace, PACE),
    }
}

fn check_look(look: &WaterLook) -> Result<(), SettingError> {
    // White that comes from another colour space can be a rounding error over 1.
    const ROUNDING: f32 = 1e-3;
    for (field, color) in [("color", Some(look.color)), ("near_color", look.near_color)] {
        let parts = color.unwrap_or_default().to_srgba().to_f32_array();
        if !parts.iter().all(|part| (-ROUNDING..=1.0 + ROUNDING).contains(part)) {
            return Err(SettingError::new(field, format_args!("{parts:?}"), "from 0 to 1 in sRGB"));
        }
    }
    check("brightness", look.brightness, BRIGHTNESS)?;
    check("crest_brightness", look.crest_brightness, BRIGHTNESS)?;
    for (axis, metres) in ["x", "y", "z"].into_iter().zip(look.clarity.to_array()) {
        check(format_args!("clarity.{axis}"), metres, CLARITY)?;
    }
    for (field, amount) in [("foam", look.foam), ("spray", look.spray), ("caustics", look.caustics)]
    {
        check(field, amount, EFFECT)?;
    }
    check("roughness", look.roughness, ROUGHNESS)
}
