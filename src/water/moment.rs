//! One body at one time: all that queries and meshes read.

use std::sync::{Arc, OnceLock};

use bevy::{math::FloatOrd, prelude::*};

use super::{Overlap, Plan, Water, WaveState, pose::Pose, site::Mouths};
use crate::waves::{
    Harmonic, Waves,
    sea::{Forecast, SeaFrame},
    shore::{Shoal, Shoals, Shore},
};

/// Seconds ahead for which a changing sea has its surf traced.
const FORESIGHT: f64 = 0.5;

/// It owns the state that it came from, so it can be taken to any other time.
#[derive(Clone)]
pub(crate) struct Moment {
    pub pose: Pose,
    pub plan: Plan,
    pub overlap: Overlap,
    /// Metres from the pose's origin down to the flat bed.
    pub depth: f32,
    /// In kg/m³.
    pub density: f32,
    /// A river's are in its flow coordinates, so read them through [`point_over`](Self::point_over).
    pub waves: Waves,
    /// The world `y` of the mean level, tide included. A river's own fall is on top of that.
    pub level: f32,
    /// The current and the tide's rise, in the body's frame, in m/s.
    pub flow: Vec3,
    /// Counts the changes to `waves`, other than those of its time alone.
    pub revision: u64,
    pub mouths: Mouths,
    pub(super) shoals: Arc<Shoals>,
    pub(super) state: Arc<WaveState>,
    pub(super) forecast: Option<Forecast>,
    /// The revision that the shore was made for.
    pub(super) shored: u64,
    pub(super) wavenumber: OnceLock<f32>,
}

impl Moment {
    pub(super) fn new(water: &Water, state: &WaveState, pose: Pose, plan: Plan, time: f64) -> Self {
        let mut moment = Self {
            pose,
            plan,
            overlap: water.overlap,
            depth: water.depth as f32,
            density: water.density as f32,
            waves: default(),
            level: 0.0,
            flow: Vec3::ZERO,
            revision: 0,
            mouths: default(),
            shoals: default(),
            state: default(),
            forecast: None,
            shored: 0,
            wavenumber: OnceLock::new(),
        };
        moment.follow(state, time);
        moment
    }

    /// This and the next two take effect at the next [`go_to`](Self::go_to).
    pub(super) fn place(&mut self, water: &Water, pose: Pose, plan: Plan) {
        (self.pose, self.plan, self.overlap) = (pose, plan, water.overlap);
        (self.depth, self.density) = (water.depth as f32, water.density as f32);
    }

    /// Takes up a state that has changed.
    pub(super) fn follow(&mut self, state: &WaveState, time: f64) {
        if state.weather != self.state.weather {
            self.forecast = state.weather.forecast();
        }
        self.state = Arc::new(state.clone());
        self.revision += 1;
        self.place_waves(time);
    }

    pub(super) fn lay_on(&mut self, shoals: Vec<Arc<Shoal>>) {
        self.revision +=
            u64::from(!shoals.iter().map(Arc::as_ptr).eq(self.shoals.iter().map(Arc::as_ptr)));
        self.shoals = Arc::new(Shoals::new(shoals));
    }

    /// Whether it will be the same if it is left alone, and later taken straight to any time.
    pub(super) fn can_sleep(&self) -> bool {
        self.plan.outline().is_some() && self.state.is_steady()
    }

    /// The body at another time. Its sea takes what ticks it can from `nearby` or from this one, and
    /// shares nothing else, so keeping it does not keep what a mesh has computed since.
    pub fn at(&self, time: f64, nearby: Option<&Self>) -> Self {
        let mut moment = Self { mouths: self.mouths.at(time), ..self.clone() };
        let seas =
            [nearby, Some(self)].into_iter().filter_map(|moment| moment?.waves.sea.as_deref());
        let nearest = seas.min_by_key(|sea| FloatOrd((sea.time - time).abs() as f32));
        let sea = |forecast| SeaFrame::new(forecast, time, self.pose.is_endless(), nearest, false);
        moment.waves.sea = self.forecast.as_ref().map(sea).map(Arc::new);
        moment.go_to(time);
        moment
    }

    pub fn go_to(&mut self, time: f64) {
        let (flow, is_later) = (&self.state.flow, time != self.waves.time);
        let tide = flow.tide(time) as f32;
        (self.level, self.flow) = (self.pose.origin.y + tide, flow.velocity(time).as_vec3());
        if is_later && (self.state.is_blending() || flow.is_drifting()) {
            self.place_waves(time);
            let is_bare = self.waves.placed.harmonics().is_empty() && self.forecast.is_none();
            self.revision += u64::from(!is_bare || self.pose.is_endless());
        }
        (self.waves.time, self.wavenumber) = (time, OnceLock::new());

        let (earlier, warped) = (self.waves.sea.take(), self.pose.is_endless());
        self.waves.sea = self.forecast.as_ref().map(|forecast| match earlier {
            Some(sea)
                if sea.time == time && sea.forecast.is(forecast) && sea.is_warped() == warped =>
            {
                sea
            }
            earlier => Arc::new(SeaFrame::new(forecast, time, warped, earlier.as_deref(), true)),
        });

        if self.shoals.is_empty() || self.plan.river().is_some() {
            self.waves.shore = None;
        } else if is_later || self.shored != self.revision || self.waves.shore.is_none() {
            let shore = Shore::new(&self.shoals, &self.waves, self.depth.into(), tide);
            (self.waves.shore, self.shored) = (Some(Arc::new(shore)), self.revision);
        }
    }

    /// Keeps a change of weather or tide from stalling a frame on its surf.
    pub(super) fn foresee(&self) {
        if let Some(shore) = self.waves.shore.as_ref().filter(|_| !self.state.is_steady()) {
            let time = self.waves.time + FORESIGHT;
            shore.foresee(
                &self.waves,
                self.depth.into(),
                (time, self.state.flow.tide(time) as f32),
            );
        }
    }

    /// Typical of its waves.
    pub fn wavenumber(&self) -> f32 {
        *self.wavenumber.get_or_init(|| self.waves.wavenumber())
    }

    fn place_waves(&mut self, time: f64) {
        let drift = self.state.flow.drift(time);
        let carried =
            |wave: Harmonic| Harmonic { phase: wave.phase - wave.wavevector.dot(drift), ..wave };
        self.waves.placed.set(self.state.harmonics(time).map(carried));
        (self.waves.time, self.waves.drift) = (time, drift);
    }
}
