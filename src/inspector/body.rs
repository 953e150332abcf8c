//! The sections for a body's shape and look.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::{
    waves,
    widgets::{color_button, log_slider, row, section, slider},
};
use crate::{Water, WaterLook, WaterShape, limits, waves::Grid};

/// `stretch` is the scale of the body's transform along `x` and `z`.
pub(super) fn edit(ui: &mut Ui, water: &mut Water, stretch: Vec2) {
    if let Err(error) = water.validate() {
        ui.colored_label(ui.visuals().error_fg_color, error.to_string());
    }
    section(ui, "Shape", |ui| shape(ui, water));
    section(ui, "Look", |ui| look(ui, &mut water.look));
    let grid = Grid::centred(water.shape.size() * stretch, water.resolution);
    waves::edit(ui, &mut water.waves, water.depth, &grid);
}

fn shape(ui: &mut Ui, water: &mut Water) {
    let WaterShape::Rectangle { size } = &mut water.shape;
    for (label, metres) in [("Size x", &mut size.x), ("Size z", &mut size.y)] {
        row(ui, label, "The extent before the transform's scale", |ui| {
            ui.add(log_slider(metres, limits::SIZE, " m"))
        });
    }
    // Short of each axis's own limit, so that the two together are always allowed.
    let points = *limits::RESOLUTION.start()..=limits::MAX_VERTICES.isqrt() as u32;
    for (label, count) in
        [("Vertices x", &mut water.resolution.x), ("Vertices z", &mut water.resolution.y)]
    {
        row(ui, label, "The mesh's resolution. Queries ignore it", |ui| {
            ui.add(log_slider(count, points.clone(), ""))
        });
    }
    row(ui, "Depth", "Shallow water slows long waves", |ui| {
        ui.add(log_slider(&mut water.depth, limits::DEPTH, " m"))
    });
    row(ui, "Blend time", "How long an edit to the waves takes to ease in", |ui| {
        ui.add(log_slider(&mut water.blend_time, limits::BLEND_TIME, " s"))
    });
}

fn look(ui: &mut Ui, look: &mut WaterLook) {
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
