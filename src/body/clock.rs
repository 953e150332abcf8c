//! The time that the waves are a function of.

use std::time::Duration;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::settings::{
    SettingError, check,
    limits::{CLOCK_SECONDS, CLOCK_SPEED},
};

/// The water's time, in `f64` seconds. It follows `Time<Virtual>`, and never wraps.
///
/// Like Bevy's `Time`, in `FixedUpdate` it gives the time of the fixed step. It is worked out from
/// the time since it was last changed, and not added up, so the frame rate does not alter a bit.
///
/// It is saved as its reading, speed and pause, and carries on from there when it is inserted.
#[derive(Resource, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Resource, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct WaterClock {
    /// The reading when the clock was last set, paused or scaled.
    anchor_seconds: f64,
    /// The virtual time at that moment, and now. A clock that was just loaded has neither.
    anchor: Option<Duration>,
    now: Option<Duration>,
    speed: f64,
    paused: bool,
}

impl Default for WaterClock {
    fn default() -> Self {
        Self {
            anchor_seconds: 0.0,
            anchor: Some(Duration::ZERO),
            now: Some(Duration::ZERO),
            speed: 1.0,
            paused: false,
        }
    }
}

impl WaterClock {
    /// The current time.
    pub fn seconds(&self) -> f64 {
        let elapsed = self.now.unwrap_or_default().saturating_sub(self.anchor.unwrap_or_default());
        self.anchor_seconds + elapsed.as_secs_f64() * self.rate()
    }

    /// Jumps to a time within ±10¹⁰ s. Any other is logged as an error and ignored.
    pub fn set_seconds(&mut self, seconds: f64) {
        if Self::allows(seconds) {
            (self.anchor, self.anchor_seconds) = (self.now, seconds);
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

    fn follow(&mut self, now: Duration) {
        (self.anchor, self.now) = (self.anchor.or(Some(now)), Some(now));
    }

    fn anchored(&mut self) -> &mut Self {
        (self.anchor, self.anchor_seconds) = (self.now, self.seconds());
        self
    }
}

pub(super) fn follow_frame(mut clock: ResMut<WaterClock>, frame: Res<Time<Virtual>>) {
    clock.follow(frame.elapsed());
}

/// Counts back from the frame, because `Time<Fixed>` falls behind for good when a game discards
/// its overstep.
pub(super) fn follow_fixed_step(
    mut clock: ResMut<WaterClock>,
    frame: Res<Time<Virtual>>,
    fixed: Res<Time<Fixed>>,
) {
    clock.follow(frame.elapsed().saturating_sub(fixed.overstep()));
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
        Ok(Self { anchor_seconds: seconds, anchor: None, now: None, speed, paused })
    }
}
