//! A body's tide and current, through their edits.

use bevy::math::{DVec2, DVec3, Vec2, VectorSpace};
use serde::{Deserialize, Serialize};

use super::limits::{CURRENT, SettingError, TIDE, check};
use crate::waves::sea::{MAX_LAG, MEMORY};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Flow {
    tide: Ramp<f64>,
    current: Ramp<DVec2>,
    /// What the drift is beyond the latest current times all the time so far.
    anchor: DVec2,
}

/// A value on its way to `to`. It is at rest while `start` and `end` are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Ramp<T> {
    from: T,
    to: T,
    start: f64,
    end: f64,
}

impl Flow {
    /// As if it had always been so.
    pub fn new(tide: f64, current: Vec2) -> Self {
        let (tide, current) = (Ramp::at_rest(tide), Ramp::at_rest(current.as_dvec2()));
        Self { tide, current, anchor: DVec2::ZERO }
    }

    pub fn retarget(&mut self, tide: f64, current: Vec2, time: f64, duration: f64) {
        self.tide.retarget(tide, time, duration);
        let drift = self.drift(time);
        if self.current.retarget(current.as_dvec2(), time, duration) {
            self.anchor += drift - self.drift(time);
        }
    }

    pub fn tide(&self, time: f64) -> f64 {
        self.tide.at(time)
    }

    /// Of all of the water: the current, and the tide's rise.
    pub fn velocity(&self, time: f64) -> DVec3 {
        let (Ramp { from, to, start, end }, current) = (self.tide, self.current.at(time));
        let rise = if (start..end).contains(&time) { (to - from) / (end - start) } else { 0.0 };
        DVec3::new(current.x, rise, current.y)
    }

    /// The integral of the current, in closed form, so that the frame rate does not alter a bit.
    pub fn drift(&self, time: f64) -> DVec2 {
        let Ramp { from, to, start, end } = self.current;
        let steady = self.anchor + to * time;
        if time >= end || start == end {
            return steady;
        }
        let to_come =
            (end - time.max(start)).powi(2) / (2.0 * (end - start)) + (start - time).max(0.0);
        steady + (to - from) * to_come
    }

    pub fn is_steady(&self) -> bool {
        self.tide.start == self.tide.end && self.current.start == self.current.end
    }

    pub fn is_drifting(&self) -> bool {
        (self.current.from, self.current.to) != (DVec2::ZERO, DVec2::ZERO)
    }

    /// With no trace of the changes that are over, or that the clock was set back from.
    pub fn settled(self, time: f64) -> Self {
        Self { tide: self.tide.settled(time), current: self.current.settled(time), ..self }
    }

    /// Refuses what no edit could have made, and would put NaN in the surface.
    pub fn validate(&self) -> Result<(), SettingError> {
        let (tide, current) = (self.tide, self.current);
        for (tide, current) in [(tide.from, current.from), (tide.to, current.to)] {
            check("tide", tide, TIDE)?;
            check("current.length()", current.length(), 0.0..=f64::from(*CURRENT.end()) + 1e-3)?;
        }
        check("tide's duration", tide.end - tide.start, 0.0..=1e7)?;
        check("current's duration", current.end - current.start, 0.0..=1e7)?;
        check("anchor.length()", self.anchor.length(), 0.0..=1e13)
    }
}

impl<T: VectorSpace<Scalar = f64> + PartialEq> Ramp<T> {
    fn at_rest(value: T) -> Self {
        Self { from: value, to: value, start: 0.0, end: 0.0 }
    }

    fn at(&self, time: f64) -> T {
        if time >= self.end || self.start == self.end {
            return self.to;
        }
        self.from + (self.to - self.from) * ((time - self.start) / (self.end - self.start)).max(0.0)
    }

    /// Says whether `to` is new.
    fn retarget(&mut self, to: T, time: f64, duration: f64) -> bool {
        let is_new = to != self.to;
        if is_new {
            *self = Self { from: self.at(time), to, start: time, end: time + duration };
        }
        is_new
    }

    fn settled(self, time: f64) -> Self {
        let is_under_way =
            self.start < self.end && (self.start - MAX_LAG..self.end + MEMORY).contains(&time);
        if is_under_way { self } else { Self::at_rest(self.to) }
    }
}
