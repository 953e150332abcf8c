//! From a calm on the first lap to a storm on the last.

use bevy::prelude::*;
use bevy_swell::prelude::*;

use super::race::Race;

/// The seconds of the race at which the wind starts to rise, and has risen.
const ONSET: f32 = 22.0;
const HEIGHT: f32 = 80.0;

/// From 0 to 1.
pub fn storminess(race: &Race) -> f32 {
    ((race.seconds - ONSET) / (HEIGHT - ONSET)).clamp(0.0, 1.0)
}

pub fn calm() -> Sea {
    let swell = Swell {
        significant_height: 0.5,
        peak_period: 7.0,
        direction: vec2(-0.6, -1.0),
        ..default()
    };
    Sea { direction: vec2(-1.0, -0.5), swell: Some(swell), choppiness: 1.2, ..Sea::wind(4.0) }
}

/// Changes the wind alone, and only now and then, so that what an artist has tuned stays.
fn head_for(water: &mut Water, wind: Sea, seconds: f32) {
    let sea = water.sea.clone().map(|sea| Sea { spectrum: wind.spectrum, ..sea });
    water.change_weather(sea, seconds.into());
}

pub fn abate(water: &mut Water) {
    head_for(water, calm(), 1.0);
}

pub fn brew(race: Res<Race>, mut water: Single<&mut Water>, time: Res<Time>) {
    let is_now = |moment| (moment..moment + time.delta_secs()).contains(&race.seconds);
    if is_now(ONSET) {
        head_for(&mut water, Sea::peak(4.8, 5.8), HEIGHT - ONSET);
    } else if is_now(HEIGHT + 1.0) {
        water.weather_time = 1.0;
    }
}
