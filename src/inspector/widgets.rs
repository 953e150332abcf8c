//! The controls that every section uses.

use std::{mem::discriminant, ops::RangeInclusive};

use bevy::prelude::*;
use bevy_egui::egui::{self, Slider, SliderClamping, Ui, emath::Numeric};

/// A row of a grid: a label with a tooltip, and a control.
pub(super) fn row<R>(
    ui: &mut Ui,
    label: &str,
    tooltip: &str,
    control: impl FnOnce(&mut Ui) -> R,
) -> R {
    let name = ui.label(label);
    if !tooltip.is_empty() {
        name.on_hover_text(tooltip);
    }
    // Aligns to the cell's top. A grid would centre it first, and a tall control would overflow.
    let response = ui.vertical(|ui| ui.horizontal(control).inner).inner;
    ui.end_row();
    response
}

/// A [`row`] whose control is one slider.
pub(super) fn slider_row(ui: &mut Ui, label: &str, tooltip: &str, slider: Slider) {
    row(ui, label, tooltip, |ui| ui.add(slider));
}

/// A button with a tooltip. Returns whether it was clicked.
pub(super) fn button(ui: &mut Ui, label: &str, tooltip: &str) -> bool {
    ui.button(label).on_hover_text(tooltip).clicked()
}

/// A slider that leaves a value alone until it is touched. By default egui clamps it when drawn.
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
pub(super) fn angle_slider(ui: &mut Ui, radians: &mut f64) {
    let mut degrees = radians.to_degrees().rem_euclid(360.0);
    if ui.add(slider(&mut degrees, 0.0..=360.0, "°").max_decimals(1)).changed() {
        *radians = degrees.to_radians();
    }
}

/// A number to drag or type, for a table.
pub(super) fn number<T: Numeric>(ui: &mut Ui, value: &mut T, range: RangeInclusive<T>, tip: &str) {
    let speed = (value.to_f64().abs() * 0.005).clamp(0.002, 0.1);
    let field =
        egui::DragValue::new(value).range(range).clamp_existing_to_range(false).speed(speed);
    ui.add(field.max_decimals(3)).on_hover_text(tip);
}

/// A button for each of some values.
pub(super) fn choice<T: PartialEq, const N: usize>(
    ui: &mut Ui,
    value: &mut T,
    all: [(&str, T); N],
) {
    for (label, other) in all {
        ui.selectable_value(value, other, label);
    }
}

/// A button for each variant of an enum. Choosing another variant sets the value given for it.
pub(super) fn variants<T, const N: usize>(ui: &mut Ui, value: &mut T, all: [(&str, T); N]) {
    for (label, fresh) in all {
        let is_chosen = discriminant(&fresh) == discriminant(value);
        if ui.selectable_label(is_chosen, label).clicked() && !is_chosen {
            *value = fresh;
        }
    }
}

/// A table of any length, which lays out only the visible rows. `after` makes a row to insert.
pub(super) fn list<T>(
    ui: &mut Ui,
    title: &str,
    items: &mut Vec<T>,
    fewest: usize,
    after: impl Fn(&[T], usize) -> T,
    mut edit: impl FnMut(&mut Ui, &mut T),
) {
    let (mut added, mut removed, count) = (None, None, items.len());
    egui::CollapsingHeader::new(title).default_open(true).show(ui, |ui| {
        let scroll = egui::ScrollArea::vertical().max_height(150.0).auto_shrink([false, true]);
        scroll.show_rows(ui, ui.spacing().interact_size.y, count, |ui, rows| {
            ui.spacing_mut().item_spacing.x = 3.0;
            for index in rows {
                ui.horizontal(|ui| {
                    edit(ui, &mut items[index]);
                    if ui.small_button("+").on_hover_text("Add one after it").clicked() {
                        added.get_or_insert(index);
                    }
                    let remove = ui.add_enabled(count > fewest, egui::Button::new("−").small());
                    if remove.on_hover_text("Remove it").clicked() {
                        removed.get_or_insert(index);
                    }
                });
            }
        });
    });
    if let Some(index) = added {
        items.insert(index + 1, after(items, index));
    }
    if let Some(index) = removed {
        items.remove(index);
    }
}

/// A row for where waves go: a dial to drag, seen from above, and its degrees.
pub(super) fn direction_row(ui: &mut Ui, label: &str, direction: &mut Vec2, spread: f64) {
    row(ui, label, "Where the crests go, seen from above: 0° is +x, and 90° is +z", |ui| {
        let (dial, painter) =
            ui.allocate_painter(egui::Vec2::splat(54.0), egui::Sense::click_and_drag());
        let (centre, radius, style) = (dial.rect.center(), 25.0, ui.style().interact(&dial));
        if let Some(offset) =
            dial.interact_pointer_pos().map(|at| at - centre).filter(|it| it.length() > 2.0)
        {
            *direction = Vec2::new(offset.x, offset.y).normalize();
        }
        let toward = |turn: f64| egui::Vec2::angled(direction.to_angle() + turn as f32) * radius;
        let fan = (-6..=6).map(|step| centre + toward(spread * f64::from(step) / 6.0));
        painter.circle(centre, radius, ui.visuals().extreme_bg_color, style.fg_stroke);
        let (fan, fill) = (fan.chain([centre]).collect(), ui.visuals().selection.bg_fill);
        painter.add(egui::Shape::convex_polygon(fan, fill, egui::Stroke::NONE));
        let stroke = egui::Stroke::new(2.0, style.text_color());
        painter.arrow(centre - toward(0.0) * 0.6, toward(0.0) * 1.5, stroke);

        let mut degrees = direction.to_angle().to_degrees().rem_euclid(360.0);
        let field = egui::DragValue::new(&mut degrees).range(-360.0..=720.0);
        if ui.add(field.suffix("°").max_decimals(0)).changed() {
            *direction = Vec2::from_angle(degrees.to_radians());
        }
    });
}

pub(super) fn color_button(ui: &mut Ui, color: &mut Color) {
    let mut parts = color.to_linear().to_f32_array();
    if ui.color_edit_button_rgba_unmultiplied(&mut parts).changed() {
        *color = Color::Srgba(LinearRgba::from_f32_array(parts).into());
    }
}

/// A section that can be folded away, with a grid inside.
pub(super) fn section(ui: &mut Ui, title: &str, rows: impl FnOnce(&mut Ui)) {
    egui::CollapsingHeader::new(title)
        .default_open(true)
        .show(ui, |ui| egui::Grid::new(title).show(ui, rows));
}
