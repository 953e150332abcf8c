//! The list of waves.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui, collapsing_header::CollapsingState};

use super::widgets::{angle_slider, direction_row, log_slider, row, slider, slider_row, variants};
use crate::{
    limits,
    waves::{Grid, Pace, Wave},
};

pub(super) fn edit(ui: &mut Ui, waves: &mut Vec<Wave>, depth: f64, grid: Option<Grid>) {
    ui.horizontal(|ui| {
        ui.strong(format!("Waves: {}", waves.len()));
        if ui.add_enabled(waves.len() < limits::MAX_WAVES, egui::Button::new("Add wave")).clicked()
        {
            waves.push(waves.last().map_or_else(Wave::default, companion));
        }
    });
    let mut removed = None;
    for (index, wave) in waves.iter_mut().enumerate() {
        let id = ui.make_persistent_id(("wave", index));
        let state = CollapsingState::load_with_default_open(ui.ctx(), id, index == 0);
        let header = state.show_header(ui, |ui| {
            ui.label(format!("{:.2} m long, {:.3} m amplitude", wave.wavelength, wave.amplitude));
            if ui.small_button("Remove").clicked() {
                removed = Some(index);
            }
            if grid.is_some_and(|grid| grid.shows(&wave.harmonic(depth)) < 1.0) {
                ui.colored_label(ui.visuals().warn_fg_color, "⚠")
                    .on_hover_text("Too short for the mesh to show in full. Add vertices.");
            }
        });
        header
            .body(|ui| egui::Grid::new(id.with("rows")).show(ui, |ui| edit_wave(ui, wave, depth)));
    }
    if let Some(index) = removed {
        waves.remove(index);
    }
}

/// A somewhat shorter wave of the same slope, which crosses `wave`.
fn companion(wave: &Wave) -> Wave {
    let wavelength = (wave.wavelength * 0.8).max(*limits::WAVELENGTH.start());
    let direction = Vec2::from_angle(0.7).rotate(wave.direction);
    Wave { direction, wavelength, amplitude: wave.amplitude * 0.8, ..*wave }
}

fn edit_wave(ui: &mut Ui, wave: &mut Wave, depth: f64) {
    direction_row(ui, "Direction", &mut wave.direction, 0.0);
    let tip = "From crest to crest";
    slider_row(ui, "Wavelength", tip, log_slider(&mut wave.wavelength, limits::WAVELENGTH, " m"));
    let tip = "From the mean level to a crest";
    slider_row(ui, "Amplitude", tip, log_slider(&mut wave.amplitude, limits::AMPLITUDE, " m"));
    let tip = "0 is a sine, and 1 has sharp crests";
    slider_row(ui, "Steepness", tip, slider(&mut wave.steepness, limits::STEEPNESS, ""));
    row(ui, "Phase", "Slides the crests along", |ui| angle_slider(ui, &mut wave.phase));

    // Switching to another variant keeps the wave's present speed.
    let frequency = wave.angular_frequency(depth);
    let allowed = |pace: f64| pace.min(*limits::PACE.end());
    let paces = [
        ("Real", Pace::Dispersion),
        ("Speed", Pace::Speed(allowed(frequency / wave.wavenumber()))),
        ("Frequency", Pace::AngularFrequency(allowed(frequency))),
    ];
    row(ui, "Pace", "Real water's pace depends on wavelength and depth", |ui| {
        variants(ui, &mut wave.pace, paces)
    });
    let speed = frequency * wave.wavelength / std::f64::consts::TAU;
    row(ui, "", "", |ui| match &mut wave.pace {
        Pace::Dispersion => ui.label(format!("{speed:.2} m/s, {frequency:.2} rad/s")),
        Pace::Speed(speed) => ui.add(log_slider(speed, limits::PACE, " m/s")),
        Pace::AngularFrequency(frequency) => ui.add(log_slider(frequency, limits::PACE, " rad/s")),
    });
}
