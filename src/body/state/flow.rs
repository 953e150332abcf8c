//! A body's tide and current, through their edits.

use bevy::math::{DVec2, DVec3, Vec2};
use serde::{Deserialize, Serialize};

use crate::{
    settings::{
        SettingError, check,
        limits::{CURRENT, TIDE},
    },
    waves::fade::Ramp,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Flow {
    tide: Ramp<f64>,
    current: Ramp<DVec2>,
    /// What the drift is beyond the latest current times all the time so far.
    anchor: DVec2,
}

impl Flow {
    /// As if it had always been so.
    pub fn new(tide: f64, current: Vec2) -> Self {
        let (tide, current) = (Ramp::at_rest(tide), Ramp::at_rest(current.as_dvec2()));
        Self { tide, current, anchor: DVec2::ZERO }
    }

    pub fn heads_for(&self, tide: f64, current: Vec2) -> bool {
        (self.tide.to, self.current.to) == (tide, current.as_dvec2())
    }

    pub fn retarget(&mut self, tide: f64, current: Vec2, time: f64, duration: f64) {
        self.tide.retarget(tide, time, duration);
        let drift = self.drift(time);
        self.current.retarget(current.as_dvec2(), time, duration);
        self.anchor += drift - self.drift(time);
    }

    pub fn tide(&self, time: f64) -> f64 {
        self.tide.at(time)
    }

    /// Of all of the water: the current, and the tide's rise.
    pub fn velocity(&self, time: f64) -> DVec3 {
        let current = self.current.at(time);
        DVec3::new(current.x, self.tide.rate(time), current.y)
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
