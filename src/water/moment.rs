//! One body at one time: all that queries and meshes read.

use std::sync::Arc;

use bevy::{math::FloatOrd, prelude::*};

use super::{WaveState, pose::Pose};
use crate::waves::{
    Harmonic, WavePoint, Waves,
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
    /// The current and the tide's rise, in the body's frame, in m/s.
    pub flow: Vec3,
    /// Counts the changes to `waves`, other than those of its time alone.
    pub revision: u64,
    state: Arc<WaveState>,
    forecast: Option<Forecast>,
}

impl Moment {
    pub(super) fn new(state: &WaveState, pose: Pose, depth: f32, time: f64) -> Self {
        let (waves, level, flow, revision, empty, forecast) = default();
        let mut moment = Self { pose, depth, waves, level, flow, revision, state: empty, forecast };
        moment.follow(state, time);
        moment
    }

    /// Takes up a state that has changed.
    pub(super) fn follow(&mut self, state: &WaveState, time: f64) {
        if state.weather != self.state.weather {
            self.forecast = state.weather.forecast();
        }
        self.state = Arc::new(state.clone());
        self.revision += 1;
        self.place_waves(time);
        self.go_to(time);
    }

    /// The body at another time. Its sea takes what ticks it can from `nearby` or from this one, and
    /// shares nothing else, so keeping it does not keep what a mesh has computed since.
    pub fn at(&self, time: f64, nearby: Option<&Self>) -> Self {
        let mut moment = self.clone();
        let seas =
            [nearby, Some(self)].into_iter().filter_map(|moment| moment?.waves.sea.as_deref());
        let nearest = seas.min_by_key(|sea| FloatOrd((sea.time - time).abs() as f32));
        let sea = |forecast| SeaFrame::new(forecast, time, self.pose.is_endless(), nearest);
        moment.waves.sea = self.forecast.as_ref().map(sea).map(Arc::new);
        moment.go_to(time);
        moment
    }

    /// Also takes up a new pose.
    pub fn go_to(&mut self, time: f64) {
        let flow = &self.state.flow;
        self.level = self.pose.origin.y + flow.tide(time) as f32;
        self.flow = flow.velocity(time).as_vec3();
        if time != self.waves.time && (self.state.is_blending() || flow.is_drifting()) {
            self.place_waves(time);
            let is_bare = self.waves.placed.harmonics().is_empty() && self.forecast.is_none();
            self.revision += u64::from(!is_bare || self.pose.is_endless());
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

    /// How waves and current move the water `below` metres under `point`, in the body's frame.
    pub fn velocity_under(&self, point: &WavePoint, below: f32, except: Option<u64>) -> Vec3 {
        let bed = self.pose.origin.y - self.depth;
        self.waves.velocity_under(point, below, self.level - bed, except) + self.flow
    }

    fn place_waves(&mut self, time: f64) {
        let drift = self.state.flow.drift(time);
        let carried =
            |wave: Harmonic| Harmonic { phase: wave.phase - wave.wavevector.dot(drift), ..wave };
        self.waves.placed.set(self.state.harmonics(time).map(carried));
        (self.waves.time, self.waves.drift) = (time, drift);
    }
}
