//! A [`WaveState`] made ready to give its waves at any time.

use std::sync::Arc;

use super::WaveState;
use crate::waves::{
    Harmonic, OpenWaves, WaveSum,
    sea::{Forecast, SeaFrame},
};

pub(crate) struct WaveModel {
    pub state: WaveState,
    forecast: Option<Forecast>,
    /// The placed waves, if neither an edit nor a current is changing them.
    steady: Option<Arc<WaveSum>>,
}

impl WaveModel {
    /// Integrating spectra is slow, so it keeps those of `earlier` if the weather is the same.
    pub fn new(state: &WaveState, earlier: Option<&Self>) -> Self {
        let same = earlier.filter(|earlier| earlier.state.weather == state.weather);
        let forecast = same.map_or_else(|| state.weather.forecast(), |same| same.forecast.clone());
        let mut model = Self { state: state.clone(), forecast, steady: None };
        model.steady =
            (!state.has_blends() && !state.flow.is_drifting()).then(|| model.placed(0.0));
        model
    }

    /// The arguments are those of [`SeaFrame::new`].
    pub fn at(&self, time: f64, warped: bool, previous: Option<&OpenWaves>) -> OpenWaves {
        let previous = previous.and_then(|waves| waves.sea.as_ref());
        let sea = self.forecast.as_ref().map(|forecast| match previous {
            Some(sea)
                if (sea.time, sea.is_warped()) == (time, warped) && sea.forecast.is(forecast) =>
            {
                sea.clone()
            }
            _ => Arc::new(SeaFrame::new(forecast, time, warped, previous.map(Arc::as_ref))),
        });
        let placed = self.steady.clone().unwrap_or_else(|| self.placed(time));
        OpenWaves { time, drift: self.state.flow.drift(time), sea, placed }
    }

    fn placed(&self, time: f64) -> Arc<WaveSum> {
        let drift = self.state.flow.drift(time);
        let carried =
            |wave: Harmonic| Harmonic { phase: wave.phase - wave.wavevector.dot(drift), ..wave };
        Arc::new(WaveSum::new(self.state.harmonics(time).map(carried)))
    }
}
