//! Linear interpolation of an edited setting from its old value to its new one.

use bevy::math::VectorSpace;
use serde::{Deserialize, Serialize};

/// A clock up to this many seconds before a fade belongs to a client that lags, and waits for it to start.
/// One that is further back has been set, and gets the fade's result.
pub(crate) const MAX_LAG: f64 = 5.0;

/// Seconds for which the past is kept: for the sea's earlier ticks, and for lag compensation.
pub(crate) const MEMORY: f64 = 1.0;

/// The span of the clock over which a setting changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fade {
    pub start: f64,
    pub end: f64,
}

impl Fade {
    /// The progress, from 0 to 1. It is linear, since a setting that is edited in every frame would
    /// never leave the flat start of an S-curve.
    pub fn progress(self, time: f64) -> f64 {
        if time >= self.end || self.start == self.end {
            return 1.0;
        }
        ((time - self.start) / (self.end - self.start)).max(0.0)
    }

    /// Whether it ended long enough ago to be forgotten, or the clock has been set back from it.
    pub fn is_over(self, time: f64) -> bool {
        !(self.start - MAX_LAG..self.end + MEMORY).contains(&time)
    }
}

/// A value that fades toward `to`. It is at rest while `start` and `end` are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ramp<T> {
    pub from: T,
    pub to: T,
    pub start: f64,
    pub end: f64,
}

impl<T: VectorSpace<Scalar = f64> + PartialEq> Ramp<T> {
    pub fn at_rest(value: T) -> Self {
        Self { from: value, to: value, start: 0.0, end: 0.0 }
    }

    fn fade(&self) -> Fade {
        Fade { start: self.start, end: self.end }
    }

    pub fn is_at_rest(&self) -> bool {
        self.start == self.end
    }

    pub fn at(&self, time: f64) -> T {
        match self.fade().progress(time) {
            1.0 => self.to,
            progress => self.from + (self.to - self.from) * progress,
        }
    }

    /// The rate of change, per second.
    pub fn rate(&self, time: f64) -> T {
        let Self { from, to, start, end } = *self;
        if (start..end).contains(&time) { (to - from) / (end - start) } else { T::ZERO }
    }

    /// Heads for `to` from its value at `time`, unless it is heading there already.
    pub fn retarget(&mut self, to: T, time: f64, duration: f64) {
        if to != self.to {
            *self = Self { from: self.at(time), to, start: time, end: time + duration };
        }
    }

    /// This ramp, put at rest if its fade [is over](Fade::is_over).
    pub fn settled(self, time: f64) -> Self {
        if self.is_at_rest() || self.fade().is_over(time) { Self::at_rest(self.to) } else { self }
    }
}
