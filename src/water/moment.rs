//! One body at one time: all that queries and meshes read.

use std::sync::Arc;

use bevy::prelude::*;

use super::{WaveState, pose::Pose};
use crate::waves::{
    Harmonic, Waves,
    sea::{Forecast, SeaFrame},
};

/// It owns the state that it came from, so it can be taken to any other time.
#[derive(Clone)]
pub(crate) struct Moment {
    pub pose: Pose,
    /// Metres from the pose's origin down to the bed.
    pub depth: f32,
    pub waves: Waves,
    /// The world `y` of the mean level, tide included.
    pub level: f32,
    /// In the body's frame, in m/s.
    pub current: Vec2,
    /// Counts the changes to `waves`, other than those of its time alone.
    pub revision: u64,
    state: Arc<WaveState>,
    forecast: Option<Forecast>,
}

impl Moment {
    pub(super) fn new(state: &WaveState, pose: Pose, depth: f32, time: f64) -> Self {
        let (waves, level, current, revision, empty, forecast) = default();
        let mut moment =
            Self { pose, depth, waves, level, current, revision, state: empty, forecast };
        moment.follow(state, time);
        moment
    }

    /// Takes up a state that has changed.
    pub(super) fn follow(&mut self, state: &WaveState, time: f64) {
        if state.weather != self.state.weather {
            self.forecast = state.weather.forecast();
        }
        self.state = Arc::new(state.clone());
        self.place_waves(time);
        self.go_to(time);
    }

    /// Also takes up a new pose.
    pub fn go_to(&mut self, time: f64) {
        let flow = &self.state.flow;
        self.level = self.pose.origin.y + flow.tide(time) as f32;
        self.current = flow.current(time).as_vec2();
        if time != self.waves.time && (self.state.is_blending() || flow.is_drifting()) {
            self.place_waves(time);
        }
        self.waves.time = time;

        let (earlier, warped) = (self.waves.sea.take(), self.pose.is_endless());
        self.waves.sea = self.forecast.as_ref().map(|forecast| match earlier {
            Some(sea)
                if sea.time == time && sea.forecast.is(forecast) && sea.is_warped() == warped =>
            {
                sea
            }
            earlier => Arc::new(SeaFrame::new(forecast, time, warped, earlier.as_deref())),
        });
    }

    fn place_waves(&mut self, time: f64) {
        let drift = self.state.flow.drift(time);
        let carried =
            |wave: Harmonic| Harmonic { phase: wave.phase - wave.wavevector.dot(drift), ..wave };
        self.waves.placed.set(self.state.harmonics(time).map(carried));
        (self.waves.time, self.waves.drift) = (time, drift);
        self.revision += 1;
    }
}
