//! The tab for how the water looks.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::widgets::{choice, color_button, log_slider, row, section, slider, slider_row};
use crate::{WaterLook, WaterQuality, WaterSky, limits};

pub(super) fn edit(ui: &mut Ui, look: &mut WaterLook) {
    section(ui, "This body", |ui| rows(ui, look));
}

pub(super) fn edit_all(
    ui: &mut Ui,
    quality: &mut ResMut<WaterQuality>,
    sky: &mut ResMut<WaterSky>,
) {
    use WaterQuality::*;
    let (mut chosen, mut edited) = (**quality, sky.clone());
    section(ui, "All the water", |ui| {
        let all = [("Low", Low), ("Medium", Medium), ("High", High), ("Ultra", Ultra)];
        let tip = "How many vertices seas and lakes get. It is not saved in a preset";
        row(ui, "Quality", tip, |ui| choice(ui, &mut chosen, all));
        let tip = "In the water's own sky. It is not saved in a preset";
        slider_row(ui, "Clouds", tip, slider(&mut edited.cloud_cover, 0.0..=1.0, ""));
    });
    quality.set_if_neq(chosen);
    sky.set_if_neq(edited);
}

fn rows(ui: &mut Ui, look: &mut WaterLook) {
    row(ui, "Preset", "Replaces all of the look", |ui| {
        let presets = [
            ("Ocean", WaterLook::deep_ocean()),
            ("Coast", WaterLook::coast()),
            ("Lagoon", WaterLook::tropical_lagoon()),
            ("Murky", WaterLook::murky_pond()),
        ];
        choice(ui, look, presets)
    });
    let labels = ["Clarity, red", "Clarity, green", "Clarity, blue"];
    for (label, metres) in labels.into_iter().zip(look.clarity.as_mut()) {
        let tip = "The water that leaves about a third of the light";
        slider_row(ui, label, tip, log_slider(metres, limits::CLARITY, " m"));
    }
    for (label, amount) in
        [("Foam", &mut look.foam), ("Spray", &mut look.spray), ("Caustics", &mut look.caustics)]
    {
        slider_row(ui, label, "1 is natural", slider(amount, limits::EFFECT, " ×"));
    }
    row(ui, "Colour", "The vertex colour, and a second one for the +z edge", |ui| {
        color_button(ui, &mut look.color);
        let mut gradient = look.near_color.is_some();
        if ui.checkbox(&mut gradient, "Gradient").changed() {
            look.near_color = gradient.then_some(look.color);
        }
        if let Some(color) = &mut look.near_color {
            color_button(ui, color);
        }
    });
    let tip = "Multiplies the colour at the mean level";
    slider_row(ui, "Brightness", tip, log_slider(&mut look.brightness, limits::BRIGHTNESS, " ×"));
    let tip = "Brightness gained for each metre above the mean level";
    let control = log_slider(&mut look.crest_brightness, limits::BRIGHTNESS, " /m");
    slider_row(ui, "Crests", tip, control);
    let tip = "From a mirror to matt";
    slider_row(ui, "Roughness", tip, slider(&mut look.roughness, limits::ROUGHNESS, ""));
    row(ui, "Drawing", "Unlit water uploads no normals", |ui| {
        ui.checkbox(&mut look.lit, "Lit") | ui.checkbox(&mut look.wireframe, "Wireframe")
    });
}
