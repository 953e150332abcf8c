//! The section for a body's sea.

use std::mem::discriminant;

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::widgets::{direction_row, log_slider, row, slider};
use crate::{
    limits,
    waves::{Sea, Spectrum, Swell},
};

pub(super) fn edit(ui: &mut Ui, sea: &mut Option<Sea>, depth: f64) {
    toggle(ui, "Sea", "Random waves that follow a spectrum", sea, Sea::default);
    let Some(sea) = sea else { return };
    let (height, period) = (sea.significant_height(depth), sea.peak_period(depth).unwrap_or(0.0));
    row(ui, "Waves", "The significant height and peak period, swell included", |ui| {
        ui.label(format!("{height:.2} m, {period:.1} s"))
    });
    spectrum(ui, &mut sea.spectrum, Sea::peak(height.min(40.0), period.clamp(1.0, 30.0)).spectrum);
    direction_row(ui, "Direction", &mut sea.direction);
    spread(ui, &mut sea.spread);
    row(ui, "Choppiness", "Sharpens the crests. Real water has 1", |ui| {
        ui.add(slider(&mut sea.choppiness, limits::CHOPPINESS, ""))
    });
    row(ui, "Seed", "Another sea with the same statistics", |ui| {
        ui.add(slider(&mut sea.seed, 0..=99, ""))
    });
    toggle(ui, "Swell", "Long waves from a distant storm", &mut sea.swell, Swell::default);
    if let Some(swell) = &mut sea.swell {
        height_and_period(ui, &mut swell.significant_height, &mut swell.peak_period);
        direction_row(ui, "Direction", &mut swell.direction);
        spread(ui, &mut swell.spread);
    }
}

/// `alike` is a [`Spectrum::Peak`] of the sea as it is.
fn spectrum(ui: &mut Ui, spectrum: &mut Spectrum, alike: Spectrum) {
    let kinds = [
        ("Wind", Sea::default().spectrum),
        ("Beaufort", Spectrum::Beaufort(5.0)),
        ("Height", alike),
    ];
    row(ui, "Given by", "What sets the waves' height and length", |ui| {
        for (label, kind) in kinds {
            let selected = discriminant(&kind) == discriminant(spectrum);
            if ui.selectable_label(selected, label).clicked() && !selected {
                *spectrum = kind;
            }
        }
        ui.response()
    });
    match spectrum {
        Spectrum::Wind { speed, fetch } => {
            row(ui, "Wind", "Its steady speed", |ui| {
                ui.add(slider(speed, limits::WIND_SPEED, " m/s"))
            });
            toggle(ui, "Fetch", "Limits the open water upwind, for shorter waves", fetch, || {
                50_000.0
            });
            if let Some(fetch) = fetch {
                row(ui, "", "", |ui| ui.add(log_slider(fetch, limits::FETCH, " m")));
            }
        }
        Spectrum::Beaufort(force) => {
            row(ui, "Force", "From a calm to a hurricane", |ui| {
                ui.add(slider(force, limits::BEAUFORT, ""))
            });
        }
        Spectrum::Peak { significant_height, peak_period, sharpness } => {
            height_and_period(ui, significant_height, peak_period);
            row(ui, "Sharpness", "JONSWAP's gamma: higher is more regular", |ui| {
                ui.add(slider(sharpness, limits::SHARPNESS, ""))
            });
        }
        Spectrum::Measured { density } => {
            row(ui, "Table", "Edit it in the preset", |ui| {
                ui.label(format!("{} rows", density.len()))
            });
        }
    }
}

fn height_and_period(ui: &mut Ui, height: &mut f64, period: &mut f64) {
    row(ui, "Height", "The significant height: the mean of the tallest third", |ui| {
        ui.add(log_slider(height, limits::SIGNIFICANT_HEIGHT, " m"))
    });
    row(ui, "Period", "The period with the most energy", |ui| {
        ui.add(slider(period, limits::PEAK_PERIOD, " s"))
    });
}

fn spread(ui: &mut Ui, spread: &mut f64) {
    row(ui, "Spread", "How far the tallest waves stray from the direction", |ui| {
        ui.add(slider(spread, limits::SPREAD, " rad"))
    });
}

fn toggle<T>(ui: &mut Ui, label: &str, tooltip: &str, value: &mut Option<T>, fresh: fn() -> T) {
    let mut is_on = value.is_some();
    if row(ui, label, tooltip, |ui| ui.checkbox(&mut is_on, "")).changed() {
        *value = is_on.then(fresh);
    }
}
