//! The tab for how the water looks.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::widgets::{choice, color_button, log_slider, row, section, slider};
use crate::{WaterLook, WaterQuality, WaterSky, limits};

pub(super) fn edit(ui: &mut Ui, own: &mut WaterLook) {
    section(ui, "This body", |ui| look(ui, own));
}

pub(super) fn edit_all(
    ui: &mut Ui,
    quality: &mut ResMut<WaterQuality>,
    sky: &mut ResMut<WaterSky>,
) {
    use WaterQuality::*;
    let (mut chosen, mut edited) = (**quality, sky.clone());
    section(ui, "All the water", |ui| {
        row(
            ui,
            "Quality",
            "How many vertices seas and lakes get. It is not saved in a preset",
            |ui| {
                choice(
                    ui,
                    &mut chosen,
                    [("Low", Low), ("Medium", Medium), ("High", High), ("Ultra", Ultra)],
                )
            },
        );
        row(ui, "Clouds", "In the water's own sky. It is not saved in a preset", |ui| {
            ui.add(slider(&mut edited.cloud_cover, 0.0..=1.0, ""))
        });
    });
    quality.set_if_neq(chosen);
    sky.set_if_neq(edited);
}

fn look(ui: &mut Ui, look: &mut WaterLook) {
    row(ui, "Preset", "Replaces all of the look", |ui| {
        let presets = [
            ("Ocean", WaterLook::deep_ocean()),
            ("Coast", WaterLook::coast()),
            ("Lagoon", WaterLook::tropical_lagoon()),
            ("Murky", WaterLook::murky_pond()),
        ];
        choice(ui, look, presets)
    });
    for (label, metres) in
        ["Clarity, red", "Clarity, green", "Clarity, blue"].into_iter().zip(look.clarity.as_mut())
    {
        row(ui, label, "The water that leaves about a third of the light", |ui| {
            ui.add(log_slider(metres, limits::CLARITY, " m"))
        });
    }
    for (label, amount) in
        [("Foam", &mut look.foam), ("Spray", &mut look.spray), ("Caustics", &mut look.caustics)]
    {
        row(ui, label, "1 is natural", |ui| ui.add(slider(amount, limits::EFFECT, " ×")));
    }
    row(ui, "Colour", "The vertex colour, and a second one for the +z edge", |ui| {
        let response = color_button(ui, &mut look.color);
        let mut gradient = look.near_color.is_some();
        if ui.checkbox(&mut gradient, "Gradient").changed() {
            look.near_color = gradient.then_some(look.color);
        }
        look.near_color.as_mut().map_or(response, |color| color_button(ui, color))
    });
    row(ui, "Brightness", "Multiplies the colour at the mean level", |ui| {
        ui.add(log_slider(&mut look.brightness, limits::BRIGHTNESS, " ×"))
    });
    row(ui, "Crests", "Brightness gained for each metre above the mean level", |ui| {
        ui.add(log_slider(&mut look.crest_brightness, limits::BRIGHTNESS, " /m"))
    });
    row(ui, "Roughness", "From a mirror to matt", |ui| {
        ui.add(slider(&mut look.roughness, limits::ROUGHNESS, ""))
    });
    row(ui, "Drawing", "Unlit water uploads no normals", |ui| {
        ui.checkbox(&mut look.lit, "Lit") | ui.checkbox(&mut look.wireframe, "Wireframe")
    });
}
