//! The controls that every section uses.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_egui::egui::{self, Response, Slider, SliderClamping, Ui, emath::Numeric};

/// A row of a grid: a label with a tooltip, and a control.
pub(super) fn row(
    ui: &mut Ui,
    label: &str,
    tooltip: &str,
    control: impl FnOnce(&mut Ui) -> Response,
) -> Response {
    ui.label(label).on_hover_text(tooltip);
    let response = ui.horizontal(control).inner;
    ui.end_row();
    response
}

/// A slider that leaves a value alone until it is touched. By default egui clamps it on sight.
pub(super) fn slider<'a, T: Numeric>(
    value: &'a mut T,
    range: RangeInclusive<T>,
    unit: &str,
) -> Slider<'a> {
    Slider::new(value, range).clamping(SliderClamping::Edits).suffix(unit)
}

/// A slider over several orders of magnitude.
pub(super) fn log_slider<'a, T: Numeric>(
    value: &'a mut T,
    range: RangeInclusive<T>,
    unit: &str,
) -> Slider<'a> {
    slider(value, range, unit).logarithmic(true).smallest_positive(1e-3)
}

/// A slider in degrees for an angle in radians.
pub(super) fn angle_slider(ui: &mut Ui, radians: &mut f64) -> Response {
    let mut degrees = radians.to_degrees().rem_euclid(360.0);
    let response = ui.add(slider(&mut degrees, 0.0..=360.0, "°").max_decimals(1));
    if response.changed() {
        *radians = degrees.to_radians();
    }
    response
}

/// A row for where waves go.
pub(super) fn direction_row(ui: &mut Ui, label: &str, direction: &mut Vec2) {
    let mut heading = f64::from(direction.to_angle());
    let tooltip = "Where the crests go: 0° is +x, and 90° is +z";
    if row(ui, label, tooltip, |ui| angle_slider(ui, &mut heading)).changed() {
        *direction = Vec2::from_angle(heading as f32);
    }
}

pub(super) fn color_button(ui: &mut Ui, color: &mut Color) -> Response {
    let mut parts = color.to_linear().to_f32_array();
    let response = ui.color_edit_button_rgba_unmultiplied(&mut parts);
    if response.changed() {
        *color = Color::Srgba(LinearRgba::from_f32_array(parts).into());
    }
    response
}

/// A section that can be folded away, with a grid inside.
pub(super) fn section(ui: &mut Ui, title: &str, rows: impl FnOnce(&mut Ui)) {
    egui::CollapsingHeader::new(title)
        .default_open(true)
        .show(ui, |ui| egui::Grid::new(title).show(ui, rows));
}
