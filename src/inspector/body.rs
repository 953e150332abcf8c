//! The sections for a body's shape and look.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::{
    sea, waves,
    widgets::{color_button, log_slider, row, section, slider},
};
use crate::{Water, WaterLook, WaterShape, limits, waves::Grid};

/// `stretch` is the scale of the body's transform along `x` and `z`.
pub(super) fn edit(ui: &mut Ui, water: &mut Water, stretch: Vec2) {
    if let Err(error) = water.validate() {
        ui.colored_label(ui.visuals().error_fg_color, error.to_string());
    }
    section(ui, "Shape", |ui| shape(ui, water));
    section(ui, "Sea", |ui| {
        row(ui, "Weather time", "How long an edit to the sea takes to ease in", |ui| {
            ui.add(log_slider(&mut water.weather_time, limits::WEATHER_TIME, " s"))
        });
        sea::edit(ui, &mut water.sea, water.depth);
    });
    section(ui, "Look", |ui| look(ui, &mut water.look));
    let size = Some(water.shape.size() * stretch).filter(|size| size.is_finite());
    waves::edit(
        ui,
        &mut water.waves,
        water.depth,
        size.map(|size| Grid::centred(size, water.resolution)),
    );
}

fn shape(ui: &mut Ui, water: &mut Water) {
    row(ui, "Outline", "Endless water reaches the horizon, with detail around each camera", |ui| {
        let mut is_endless = water.shape == WaterShape::Endless;
        let response = ui.checkbox(&mut is_endless, "Endless");
        if response.changed() {
            water.shape = if is_endless { WaterShape::Endless } else { Water::default().shape };
        }
        response
    });
    if let WaterShape::Rectangle { size } = &mut water.shape {
        rectangle(ui, size, &mut water.resolution);
    }
    row(ui, "Depth", "Shallow water slows long waves", |ui| {
        ui.add(log_slider(&mut water.depth, limits::DEPTH, " m"))
    });
    row(ui, "Tide", "Raises the mean level", |ui| {
        ui.add(slider(
            &mut water.tide,
            (limits::DEPTH.start() - water.depth).max(-10.0)..=10.0,
            " m",
        ))
    });
    for (label, speed) in [("Current x", &mut water.current.x), ("Current z", &mut water.current.y)]
    {
        row(ui, label, "Carries the water and its waves", |ui| {
            ui.add(slider(speed, -5.0..=5.0, " m/s"))
        });
    }
    row(
        ui,
        "Blend time",
        "How long an edit to the waves, tide or current takes to ease in",
        |ui| ui.add(log_slider(&mut water.blend_time, limits::BLEND_TIME, " s")),
    );
    row(ui, "Density", "For what floats. The sea has 1,025", |ui| {
        ui.add(log_slider(&mut water.density, limits::WATER_DENSITY, " kg/m³"))
    });
    row(ui, "Damping", "The share of their height that rings and wakes lose in a radian", |ui| {
        ui.add(log_slider(&mut water.ripple_damping, limits::RIPPLE_DAMPING, " /rad"))
    });
}

fn rectangle(ui: &mut Ui, size: &mut Vec2, resolution: &mut UVec2) {
    for (label, metres) in [("Size x", &mut size.x), ("Size z", &mut size.y)] {
        row(ui, label, "The extent before the transform's scale", |ui| {
            ui.add(log_slider(metres, limits::SIZE, " m"))
        });
    }
    // Short of each axis's own limit, so that the two together are always allowed.
    let points = *limits::RESOLUTION.start()..=limits::MAX_VERTICES.isqrt() as u32;
    for (label, count) in [("Vertices x", &mut resolution.x), ("Vertices z", &mut resolution.y)] {
        row(ui, label, "The mesh's resolution. Queries ignore it", |ui| {
            ui.add(log_slider(count, points.clone(), ""))
        });
    }
}

fn look(ui: &mut Ui, look: &mut WaterLook) {
    row(ui, "Preset", "Replaces all of the look", |ui| {
        let presets = [
            ("Ocean", WaterLook::deep_ocean()),
            ("Coast", WaterLook::coast()),
            ("Lagoon", WaterLook::tropical_lagoon()),
            ("Murky", WaterLook::murky_pond()),
        ];
        for (label, preset) in presets {
            ui.selectable_value(look, preset, label);
        }
        ui.response()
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
