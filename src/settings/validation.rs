//! Checks a body's settings against the [`limits`](super::limits).

use bevy::prelude::*;

use super::{
    Bed, Overlap, RiverPoint, Water, WaterLook, WaterShape, check, geometry::Geometry, limits::*,
};
use crate::{
    checked::checked_serde,
    waves::{Harmonic, Pace, Sea, Spectrum, Swell, Wave},
};

checked_serde! {
    WaterShape => |shape| Geometry::new(shape).map(drop),
    RiverPoint => RiverPoint::validate,
    Overlap => check_overlap,
    Bed => Bed::validate,
    WaterLook => check_look,
    Sea => check_sea,
    Spectrum => check_spectrum,
    Swell => check_swell,
    Wave => check_wave,
    Pace => check_pace,
    Harmonic => check_harmonic,
}

impl Water {
    /// Finds the first setting that is outside its range. The plugin does this for you.
    pub fn validate(&self) -> Result<(), SettingError> {
        self.checked_geometry(None).map(drop)
    }

    /// As [`validate`](Self::validate). `known` is the shape's geometry, if that has been made already.
    pub(crate) fn checked_geometry(
        &self,
        known: Option<&Geometry>,
    ) -> Result<Geometry, SettingError> {
        let geometry = known.cloned().map_or_else(|| Geometry::new(&self.shape), Ok);
        let geometry = geometry.map_err(|error| error.within("shape"))?;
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
        check_overlap(&self.overlap).map_err(|error| error.within("overlap"))?;
        if self.overlap != Overlap::Shared && !matches!(geometry, Geometry::Outline(_)) {
            let value = format_args!("{:?}", self.overlap);
            return Err(SettingError::new(
                "overlap",
                value,
                "`Shared` for a river or endless water",
            ));
        }
        check_look(&self.look).map_err(|error| error.within("look"))?;
        Ok(geometry)
    }
}

fn check_direction(direction: Vec2) -> Result<(), SettingError> {
    if !direction.is_finite() || direction == Vec2::ZERO {
        return Err(SettingError::new("direction", direction, "finite and not zero"));
    }
    Ok(())
}

pub(crate) fn check_sea(sea: &Sea) -> Result<(), SettingError> {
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

pub(crate) fn check_wave(wave: &Wave) -> Result<(), SettingError> {
    check_direction(wave.direction)?;
    check("wavelength", wave.wavelength, WAVELENGTH)?;
    check("amplitude", wave.amplitude, AMPLITUDE)?;
    check("steepness", wave.steepness, STEEPNESS)?;
    check("phase", wave.phase, PHASE)?;
    check_pace(&wave.pace)
}

fn check_pace(pace: &Pace) -> Result<(), SettingError> {
    match *pace {
        Pace::Dispersion => Ok(()),
        Pace::Speed(pace) | Pace::AngularFrequency(pace) => check("pace", pace, PACE),
    }
}

pub(crate) fn check_harmonic(harmonic: &Harmonic) -> Result<(), SettingError> {
    check("wavenumber", harmonic.wavevector.length(), 1e-4..=1e3)?;
    check("angular_frequency", harmonic.angular_frequency, 0.0..=1e6)?;
    check("phase", harmonic.phase, -1e4..=1e4)?;
    check("amplitude", harmonic.amplitude, AMPLITUDE)?;
    check("sway", harmonic.sway, AMPLITUDE)
}

fn check_overlap(overlap: &Overlap) -> Result<(), SettingError> {
    check("headroom", overlap.headroom().unwrap_or(0.0), HEADROOM)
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
