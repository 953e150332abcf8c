//! What a body remembers of its edits, so that no edit makes it jump, and how that is stored.

use std::fmt;

use bevy::{math::DVec2, prelude::*};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};

use super::{
    flow::Flow,
    placed::{Edit, Trains},
    wind::wind_of,
};
use crate::{
    checked::unchecked,
    settings::{SettingError, Water, check, limits::DEPTH, stored::next, validation::check_sea},
    waves::{
        Harmonic,
        fade::{Fade, Ramp},
        sea::Weather,
    },
};

/// More changes of weather than can be under way at once.
const MAX_CHANGES: usize = 128;

/// The waves of a body as its edits have left them: phases, drift, and any change under way.
///
/// The surface is a function of this and [`WaterClock`](crate::WaterClock) alone. The plugin keeps
/// it up to date, and changes it only when [`Water`] is edited or an edit finishes easing in.
///
/// [`WaterSave`](crate::WaterSave) saves it with all the rest. To replicate it yourself, insert it beside the
/// same `Water`; it wins over whatever the body was doing. Insert the default to start afresh.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "Saved")]
pub struct WaveState {
    /// `None` until the body's first step.
    trains: Option<Trains>,
    pub(crate) weather: Weather,
    pub(crate) flow: Flow,
    pub(crate) wind: Ramp<DVec2>,
}

impl WaveState {
    pub(crate) fn is_fresh(&self) -> bool {
        self.trains.is_none()
    }

    fn blends(&self) -> impl Iterator<Item = Fade> {
        self.trains.iter().flat_map(Trains::fades)
    }

    /// Whether an edit to the placed waves is under way, or still remembered.
    pub(crate) fn has_blends(&self) -> bool {
        self.blends().next().is_some()
    }

    pub(crate) fn is_blending(&self, time: f64) -> bool {
        self.blends().any(|fade| time < fade.end)
    }

    pub(crate) fn max_sway(&self) -> f32 {
        self.trains.as_ref().map_or(0.0, Trains::max_sway) as f32
    }

    pub(crate) fn harmonics(&self, time: f64) -> impl Iterator<Item = Harmonic> {
        self.trains.iter().flat_map(move |trains| trains.harmonics(time))
    }

    /// Whether its edits end in these settings.
    pub(crate) fn heads_for(&self, water: &Water, current: Vec2) -> bool {
        self.trains.as_ref().is_some_and(|trains| trains.head_for(water))
            && self.weather.heads_for(water.sea.as_ref(), water.depth)
            && self.flow.heads_for(water.tide, current)
    }

    /// Whether the weather is changing, and over some other time than so many seconds.
    pub(crate) fn is_changing_unlike(&self, time: f64, seconds: f64) -> bool {
        self.weather.is_changing(time) && (self.wind.end - self.wind.start - seconds).abs() > 1e-5
    }

    /// Heads for `water` with this current, from wherever the surface is.
    pub(crate) fn retarget(&mut self, water: &Water, current: Vec2, edit: Edit) {
        let (sea, Edit { time, duration, rate, is_retimed, radius }) = (water.sea.as_ref(), edit);
        if let Some(trains) = &mut self.trains {
            // The waves' own origin has drifted off with the current.
            trains
                .retarget(water, Edit { radius: radius + self.flow.drift(time).length(), ..edit });
            if !self.weather.heads_for(sea, water.depth) || is_retimed {
                let end = time + water.weather_time * rate;
                self.wind = Ramp {
                    from: self.wind.at(time),
                    to: wind_of(sea, water.depth),
                    start: time,
                    end,
                };
                self.weather.retarget(sea, water.depth, time, water.weather_time * rate);
            }
            self.flow.retarget(water.tide, current, time, duration);
        } else {
            *self = Self {
                trains: Some(Trains::new(water)),
                weather: default(),
                flow: Flow::new(water.tide, current),
                wind: Ramp::at_rest(wind_of(sea, water.depth)),
            };
            self.weather.retarget(sea, water.depth, time, 0.0);
        }
    }

    pub(crate) fn can_settle(&self, time: f64) -> bool {
        self.blends().any(|fade| fade.is_over(time))
            || self.weather.can_settle(time)
            || self.flow.settled(time) != self.flow
            || self.wind.settled(time) != self.wind
    }

    /// Forgets the changes that are over, or that the clock was set back from.
    pub(crate) fn settle(&mut self, time: f64) {
        self.trains.iter_mut().for_each(|trains| trains.settle(time));
        self.weather.settle(time);
        (self.flow, self.wind) = (self.flow.settled(time), self.wind.settled(time));
    }
}

/// The stored form of a [`WaveState`]. Version 1 ends after `trains`, and version 2 after `flow`.
#[derive(Serialize, Deserialize)]
#[serde(rename = "WaveState")]
struct Saved {
    version: u32,
    trains: Option<Trains>,
    #[serde(default)]
    weather: Weather,
    #[serde(default)]
    flow: Flow,
    #[serde(default)]
    wind: Ramp<DVec2>,
}

impl Saved {
    const VERSION: u32 = 3;
    const FIELDS: &[&str] = &["version", "trains", "weather", "flow", "wind"];
}

impl From<WaveState> for Saved {
    fn from(WaveState { trains, weather, flow, wind }: WaveState) -> Self {
        Self { version: Self::VERSION, trains, weather, flow, wind }
    }
}

impl TryFrom<Saved> for WaveState {
    type Error = SettingError;

    fn try_from(
        Saved { version, trains, weather, flow, mut wind }: Saved,
    ) -> Result<Self, SettingError> {
        check("version", version, 1..=Saved::VERSION)?;
        trains.as_ref().map_or(Ok(()), Trains::validate)?;
        check("weather.len()", weather.settings().len(), 0..=MAX_CHANGES)?;
        for (index, (sea, depth)) in weather.settings().enumerate() {
            let within = |error: SettingError| error.within(format_args!("weather[{index}]"));
            check("depth", depth, DEPTH).map_err(within)?;
            sea.map_or(Ok(()), check_sea).map_err(|error| within(error.within("sea")))?;
        }
        if !weather.is_sound() {
            return Err(SettingError::new("weather", "damaged", "as the plugin stored it"));
        }
        flow.validate().map_err(|error| error.within("flow"))?;
        if let Some((sea, depth)) = weather.settings().last().filter(|_| version < 3) {
            wind = Ramp::at_rest(wind_of(sea, depth));
        }
        check("wind.length()", wind.from.length() + wind.to.length(), 0.0..=1e3)?;
        check("wind's duration", wind.end - wind.start, 0.0..=1e9)?;
        Ok(Self { trains, weather, flow, wind })
    }
}

impl<'de> Deserialize<'de> for WaveState {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved =
            unchecked(|| deserializer.deserialize_struct("WaveState", Saved::FIELDS, ByVersion))
                .0?;
        saved.try_into().map_err(de::Error::custom)
    }
}

/// In a format with no field names, such as bincode, only the version says which fields follow.
struct ByVersion;

impl<'de> Visitor<'de> for ByVersion {
    type Value = Saved;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("struct WaveState")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Saved, A::Error> {
        Saved::deserialize(MapAccessDeserializer::new(fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Saved, A::Error> {
        let (version, trains) = (next(&mut fields)?, next(&mut fields)?);
        let (weather, flow) =
            if version == 1 { default() } else { (next(&mut fields)?, next(&mut fields)?) };
        let wind = if version < 3 { default() } else { next(&mut fields)? };
        Ok(Saved { version, trains, weather, flow, wind })
    }
}
