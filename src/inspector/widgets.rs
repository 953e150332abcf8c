//! The controls that every section uses.

use std::{mem::discriminant, ops::RangeInclusive};

use bevy::prelude::*;
use bevy_egui::egui::{self, Response, Slider, SliderClamping, Ui, emath::Numeric};

/// A row of a grid: a label with a tooltip, and a control.
pub(super) fn row(
    ui: &mut Ui,
    label: &str,
    tooltip: &str,
    control: impl FnOnce(&mut Ui) -> Response,
) -> Response {
    let name = ui.label(label);
    if !tooltip.is_empty() {
        name.on_hover_text(tooltip);
    }
    // From the cell's top. A grid would centre it first, and a tall control would overflow.
    let response = ui.vertical(|ui| ui.horizontal(control).inner).inner;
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

/// A number to drag or type, for a table.
pub(super) fn number<T: Numeric>(
    ui: &mut Ui,
    value: &mut T,
    range: RangeInclusive<T>,
    tooltip: &str,
) -> Response {
    let speed = (value.to_f64().abs() * 0.005).clamp(0.002, 0.1);
    let field =
        egui::DragValue::new(value).range(range).clamp_existing_to_range(false).speed(speed);
    ui.add(field.max_decimals(3)).on_hover_text(tooltip)
}

/// A button for each of some values.
pub(super) fn choice<T: PartialEq, const N: usize>(
    ui: &mut Ui,
    value: &mut T,
    all: [(&str, T); N],
) -> Response {
    all.into_iter().for_each(|(label, other)| _ = ui.selectable_value(value, other, label));
    ui.response()
}

/// A button for each variant of an enum, with what it starts as.
pub(super) fn kinds<T, const N: usize>(
    ui: &mut Ui,
    value: &mut T,
    all: [(&str, T); N],
) -> Response {
    for (label, fresh) in all {
        let is_chosen = discriminant(&fresh) == discriminant(value);
        if ui.selectable_label(is_chosen, label).clicked() && !is_chosen {
            *value = fresh;
        }
    }
    ui.response()
}

/// A table of any length, of which only the rows in view are made. `after` gives a row to follow one.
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
                    added = added.or(ui
                        .small_button("+")
                        .on_hover_text("Add one after it")
                        .clicked()
                        .then_some(index));
                    let remove = ui.add_enabled(count > fewest, egui::Button::new("−").small());
                    removed =
                        removed.or(remove.on_hover_text("Remove it").clicked().then_some(index));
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
        let (mut dial, painter) =
            ui.allocate_painter(egui::Vec2::splat(54.0), egui::Sense::click_and_drag());
        let (centre, radius, style) = (dial.rect.center(), 25.0, ui.style().interact(&dial));
        if let Some(offset) =
            dial.interact_pointer_pos().map(|at| at - centre).filter(|it| it.length() > 2.0)
        {
            *direction = Vec2::new(offset.x, offset.y).normalize();
            dial.mark_changed();
        }
        let toward = |turn: f64| egui::Vec2::angled(direction.to_angle() + turn as f32) * radius;
        let fan = (-6..=6).map(|step| centre + toward(spread * f64::from(step) / 6.0));
        painter.circle(centre, radius, ui.visuals().extreme_bg_color, style.fg_stroke);
        painter.add(egui::Shape::convex_polygon(
            fan.chain([centre]).collect(),
            ui.visuals().selection.bg_fill,
            egui::Stroke::NONE,
        ));
        painter.arrow(
            centre - toward(0.0) * 0.6,
            toward(0.0) * 1.5,
            egui::Stroke::new(2.0, style.text_color()),
        );

        let mut degrees = direction.to_angle().to_degrees().rem_euclid(360.0);
        if ui
            .add(
                egui::DragValue::new(&mut degrees)
                    .range(-360.0..=720.0)
                    .suffix("°")
                    .max_decimals(0),
            )
            .changed()
        {
            *direction = Vec2::from_angle(degrees.to_radians());
        }
        dial
    });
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
