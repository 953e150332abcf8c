//! The tab for a body's sea and its weather.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::widgets::{
    direction_row, list, log_slider, number, row, section, slider, slider_row, variants,
};
use crate::{
    Water, limits,
    waves::{Sea, Spectrum, Swell},
};

pub(super) fn edit(ui: &mut Ui, water: &mut Water) {
    section(ui, "Weather", |ui| {
        let tip = "Changes the wind's waves, and leaves their direction and the swell";
        row(ui, "Head for", tip, |ui| {
            for (label, force) in [("Calm", 1.0), ("Breeze", 4.0), ("Gale", 7.0), ("Storm", 10.0)] {
                if ui.button(label).on_hover_text(format!("Beaufort {force}")).clicked() {
                    water.sea.get_or_insert_default().spectrum = Spectrum::Beaufort(force);
                }
            }
        });
        let tip = "How long any edit to the sea takes to ease in";
        let control = log_slider(&mut water.weather_time, limits::WEATHER_TIME, " s");
        slider_row(ui, "Transition", tip, control);
        let tip = "Random waves that follow a spectrum";
        toggle(ui, "Has a sea", tip, &mut water.sea, Sea::default);
    });
    let Some(sea) = &mut water.sea else { return };
    section(ui, "Wind's waves", |ui| wind(ui, sea, water.depth));
    if let Spectrum::Measured { density } = &mut sea.spectrum {
        let after = |rows: &[(f64, f64)], index: usize| (rows[index].0 + 0.01, rows[index].1);
        list(ui, "Table: Hz, m²/Hz", density, 2, after, |ui, (hertz, density)| {
            number(ui, hertz, limits::FREQUENCY, "Frequency, in Hz");
            number(ui, density, limits::DENSITY, "Density, in m²/Hz");
        });
    }
    section(ui, "Swell", |ui| {
        let tip = "Long waves from a distant storm";
        toggle(ui, "Has a swell", tip, &mut sea.swell, Swell::default);
        if let Some(swell) = &mut sea.swell {
            height_and_period(ui, &mut swell.significant_height, &mut swell.peak_period);
            direction_row(ui, "Direction", &mut swell.direction, swell.spread);
            spread(ui, &mut swell.spread);
        }
    });
}

fn wind(ui: &mut Ui, sea: &mut Sea, depth: f64) {
    let (height, period) = (sea.significant_height(depth), sea.peak_period(depth).unwrap_or(0.0));
    row(ui, "In all", "The significant height and peak period, swell included", |ui| {
        ui.label(format!("{height:.2} m, {period:.1} s"))
    });
    spectrum(ui, &mut sea.spectrum, Sea::peak(height.min(40.0), period.clamp(1.0, 30.0)).spectrum);
    direction_row(ui, "Wind dial", &mut sea.direction, sea.spread);
    spread(ui, &mut sea.spread);
    let tip = "Sharpens the crests. Real water has 1";
    slider_row(ui, "Choppiness", tip, slider(&mut sea.choppiness, limits::CHOPPINESS, ""));
    row(ui, "Seed", "Another sea with the same statistics", |ui| {
        ui.add(bevy_egui::egui::DragValue::new(&mut sea.seed))
    });
}

/// `alike` is the [`Spectrum::Peak`] with the sea's present height and period.
fn spectrum(ui: &mut Ui, spectrum: &mut Spectrum, alike: Spectrum) {
    let all = [
        ("Wind", Sea::default().spectrum),
        ("Beaufort", Spectrum::Beaufort(5.0)),
        ("Height", alike),
        ("Table", Sea::measured([(0.08, 0.0), (0.13, 2.0), (0.2, 0.6), (0.5, 0.0)]).spectrum),
    ];
    row(ui, "Given by", "What sets the waves' height and length", |ui| variants(ui, spectrum, all));
    match spectrum {
        Spectrum::Wind { speed, fetch } => {
            slider_row(ui, "Wind", "Its steady speed", slider(speed, limits::WIND_SPEED, " m/s"));
            let tip = "Limits the open water upwind, for shorter waves";
            toggle(ui, "Fetch", tip, fetch, || 50_000.0);
            if let Some(fetch) = fetch {
                slider_row(ui, "", "", log_slider(fetch, limits::FETCH, " m"));
            }
        }
        Spectrum::Beaufort(force) => {
            let tip = "From a calm to a hurricane";
            slider_row(ui, "Force", tip, slider(force, limits::BEAUFORT, ""));
        }
        Spectrum::Peak { significant_height, peak_period, sharpness } => {
            height_and_period(ui, significant_height, peak_period);
            let tip = "JONSWAP's gamma: higher is more regular";
            slider_row(ui, "Sharpness", tip, slider(sharpness, limits::SHARPNESS, ""));
        }
        Spectrum::Measured { .. } => {}
    }
}

fn height_and_period(ui: &mut Ui, height: &mut f64, period: &mut f64) {
    let tip = "The significant height: the mean of the tallest third";
    slider_row(ui, "Height", tip, log_slider(height, limits::SIGNIFICANT_HEIGHT, " m"));
    let tip = "The period with the most energy";
    slider_row(ui, "Period", tip, slider(period, limits::PEAK_PERIOD, " s"));
}

fn spread(ui: &mut Ui, spread: &mut f64) {
    let tip = "How far the tallest waves stray from the direction";
    slider_row(ui, "Spread", tip, slider(spread, limits::SPREAD, " rad"));
}

fn toggle<T>(ui: &mut Ui, label: &str, tooltip: &str, value: &mut Option<T>, fresh: fn() -> T) {
    let mut is_on = value.is_some();
    if row(ui, label, tooltip, |ui| ui.checkbox(&mut is_on, "")).changed() {
        *value = is_on.then(fresh);
    }
}
