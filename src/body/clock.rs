//! The time that the waves are a function of.

use std::time::Duration;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::settings::{
    SettingError, check,
    limits::{CLOCK_SECONDS, CLOCK_SPEED},
};

/// The water's time, in `f64` seconds. It is `Time<Fixed>`'s plus an offset, and never wraps.
///
/// In `FixedUpdate` it gives the time of the fixed step, also when a rollback has rewound
/// `Time<Fixed>`. Elsewhere it gives the time of the frame. It is worked out from the time since it was
/// last changed, and not added up, so the frame rate does not alter a bit.
///
/// It is saved as its reading, speed and pause, and carries on from there when it is inserted.
#[derive(Resource, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Resource, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct WaterClock {
    seconds: f64,
    /// The game's time for that reading. A clock that was just loaded has none.
    now: Option<Duration>,
    /// The game's time and the reading when the clock was last set, paused or scaled.
    anchor: (Duration, f64),
    speed: f64,
    paused: bool,
}

impl Default for WaterClock {
    fn default() -> Self {
        Self { seconds: 0.0, now: None, anchor: default(), speed: 1.0, paused: false }
    }
}

impl WaterClock {
    /// The current time.
    #[inline]
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// Jumps to a time within ±10¹⁰ s. Any other is logged as an error and ignored.
    pub fn set_seconds(&mut self, seconds: f64) {
        if Self::allows(seconds) {
            self.seconds = seconds;
            self.anchored();
        }
    }

    /// Whether the clock can read this. If not, that is logged.
    pub(crate) fn allows(seconds: f64) -> bool {
        check("seconds", seconds, CLOCK_SECONDS)
            .inspect_err(|error| error!("WaterClock: {error}"))
            .is_ok()
    }

    /// Water seconds for each virtual second, while not paused.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Sets the speed, from 0 to 1,000. Any other is logged as an error and ignored.
    pub fn set_speed(&mut self, speed: f64) {
        match check("speed", speed, CLOCK_SPEED) {
            Ok(()) => self.anchored().speed = speed,
            Err(error) => error!("WaterClock: {error}"),
        }
    }

    /// Whether this clock is paused. Pausing `Time<Virtual>` also stops it.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Stops the water, and only the water.
    pub fn pause(&mut self) {
        self.anchored().paused = true;
    }

    /// Carries on from where the clock was paused.
    pub fn unpause(&mut self) {
        self.anchored().paused = false;
    }

    pub(crate) fn rate(&self) -> f64 {
        if self.paused { 0.0 } else { self.speed }
    }

    /// Its seconds for each of the player's. Blends are timed in those, so they take none of a clock that stands still.
    pub(super) fn blend_rate(&self, game_time: &Time<Virtual>) -> f64 {
        if game_time.effective_speed() == 0.0 { 0.0 } else { self.rate() }
    }

    /// Goes from the game's time `before` to `now`. `step` is the length of a fixed step that is being replayed.
    pub(super) fn follow(&mut self, before: Duration, now: Duration, step: Option<Duration>) {
        // A clock that is not at `before` has been inserted since. In a rollback it belongs to the rewound time.
        if self.now != Some(before) {
            let rewound = |step| {
                self.now.filter(|own| own.abs_diff(now) <= step).unwrap_or(now.saturating_sub(step))
            };
            self.anchor = (step.map_or(before, rewound), self.seconds);
        }
        let elapsed = now.as_nanos() as i128 - self.anchor.0.as_nanos() as i128;
        (self.now, self.seconds) =
            (Some(now), add_nanoseconds(self.anchor.1, (elapsed as f64 * self.rate()) as i128));
    }

    fn anchored(&mut self) -> &mut Self {
        self.anchor = (self.now.unwrap_or_default(), self.seconds);
        self
    }
}

/// In whole nanoseconds, so that a clock which is restored goes through the same bits as it did before.
fn add_nanoseconds(seconds: f64, nanoseconds: i128) -> f64 {
    const BILLION: i128 = 1_000_000_000;
    let to_seconds =
        |all: i128| all.div_euclid(BILLION) as f64 + all.rem_euclid(BILLION) as f64 / 1e9;
    let start =
        seconds.floor() as i128 * BILLION + ((seconds - seconds.floor()) * 1e9).round() as i128;
    to_seconds(start + nanoseconds) + (seconds - to_seconds(start))
}

/// The stored form of a [`WaterClock`]. Virtual time means nothing to another run.
#[derive(Serialize, Deserialize)]
#[serde(rename = "WaterClock")]
struct Saved {
    seconds: f64,
    speed: f64,
    paused: bool,
}

impl From<WaterClock> for Saved {
    fn from(clock: WaterClock) -> Self {
        Self { seconds: clock.seconds(), speed: clock.speed, paused: clock.paused }
    }
}

impl TryFrom<Saved> for WaterClock {
    type Error = SettingError;

    fn try_from(Saved { seconds, speed, paused }: Saved) -> Result<Self, SettingError> {
        check("seconds", seconds, CLOCK_SECONDS)?;
        check("speed", speed, CLOCK_SPEED)?;
        Ok(Self { seconds, speed, paused, ..default() })
    }
}
