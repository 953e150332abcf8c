//! The section for a body's outline.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};

use super::widgets::{list, log_slider, number, row, section, slider_row, variants};
use crate::{RiverPoint, Water, WaterShape, limits};

pub(super) fn edit(ui: &mut Ui, Water { shape, resolution, .. }: &mut Water) {
    section(ui, "Shape", |ui| {
        let tip = "Endless water reaches the horizon, with detail around each camera";
        row(ui, "Outline", tip, |ui| {
            variants(ui, shape, [("Endless", WaterShape::Endless)]);
            bounded_outline(ui, shape);
            river_outline(ui, shape);
        });
        size(ui, shape);

        // The range stops short of each axis's own limit, so that any two values are valid together.
        let points = *limits::RESOLUTION.start()..=limits::MAX_VERTICES.isqrt() as u32;
        if !matches!(shape, WaterShape::Endless | WaterShape::River { .. }) {
            let tip = "The mesh's resolution. Queries ignore it";
            slider_row(ui, "Vertices x", tip, log_slider(&mut resolution.x, points.clone(), ""));
            slider_row(ui, "Vertices z", tip, log_slider(&mut resolution.y, points, ""));
        }
    });
    match shape {
        WaterShape::Polygon { outline, holes } => polygon(ui, outline, holes),
        WaterShape::River { points } => river(ui, points),
        _ => {}
    }
}

pub(super) fn size(ui: &mut Ui, shape: &mut WaterShape) {
    match shape {
        WaterShape::Rectangle { size } => {
            let tip = "The extent before the transform's scale";
            slider_row(ui, "Size x", tip, log_slider(&mut size.x, limits::SIZE, " m"));
            slider_row(ui, "Size z", tip, log_slider(&mut size.y, limits::SIZE, " m"));
        }
        WaterShape::Circle { radius } => {
            let range = limits::SIZE.start() / 2.0..=limits::SIZE.end() / 2.0;
            let tip = "Before the transform's scale";
            slider_row(ui, "Radius", tip, log_slider(radius, range, " m"));
        }
        _ => {}
    }
}

/// Only a rectangle's size carries over to another shape: measuring the others would validate them each frame.
fn starting_size(shape: &WaterShape) -> Vec2 {
    if let WaterShape::Rectangle { size } = shape { *size } else { Vec2::splat(32.0) }
}

pub(super) fn bounded_outline(ui: &mut Ui, shape: &mut WaterShape) {
    let size = starting_size(shape);
    let corners = (0..6).map(|i| Vec2::from_angle(i as f32 * 1.047) * size / 2.0);
    variants(
        ui,
        shape,
        [
            ("Box", WaterShape::Rectangle { size }),
            ("Circle", WaterShape::circle(size.max_element() / 2.0)),
            ("Polygon", WaterShape::polygon(corners)),
        ],
    );
}

fn river_outline(ui: &mut Ui, shape: &mut WaterShape) {
    let ends = [-0.5, 0.5]
        .map(|x| RiverPoint { position: Vec3::X * x * starting_size(shape).x, ..default() });
    variants(ui, shape, [("River", WaterShape::river(ends))]);
}

pub(super) fn polygon(ui: &mut Ui, outline: &mut Vec<Vec2>, holes: &mut Vec<Vec<Vec2>>) {
    let ring = |ui: &mut Ui, title: String, points: &mut Vec<Vec2>| {
        let between = |points: &[Vec2], index: usize| {
            points[index].midpoint(points[(index + 1) % points.len()])
        };
        list(ui, &title, points, 3, between, |ui, point| {
            number(ui, &mut point.x, -1e7..=1e7, "x, in metres");
            number(ui, &mut point.y, -1e7..=1e7, "z, in metres");
        });
    };
    ring(ui, "Corners".into(), outline);
    for (hole, number) in holes.iter_mut().zip(1..) {
        ring(ui, format!("Hole {number}"), hole);
    }
    ui.horizontal(|ui| {
        if ui.button("Add hole").clicked() {
            let middle = outline.iter().sum::<Vec2>() / outline.len().max(1) as f32;
            let corners = outline.iter().step_by(outline.len().div_ceil(6).max(1));
            holes.push(corners.map(|corner| middle.lerp(*corner, 0.2)).collect());
        }
        if ui.add_enabled(!holes.is_empty(), egui::Button::new("Remove last hole")).clicked() {
            holes.pop();
        }
    });
}

fn river(ui: &mut Ui, points: &mut Vec<RiverPoint>) {
    let after = |points: &[RiverPoint], index: usize| {
        let (here, before) = (points[index].position, points[index.max(1) - 1].position);
        let position =
            points.get(index + 1).map_or(2.0 * here - before, |next| here.midpoint(next.position));
        RiverPoint { position, ..points[index] }
    };
    list(ui, "Points: x, y, z, width, depth, speed", points, 2, after, |ui, point| {
        let Vec3 { x, y, z } = &mut point.position;
        number(ui, x, -1e7..=1e7, "x, in metres");
        number(ui, y, -1e7..=1e7, "y, in metres: no higher than the point before");
        number(ui, z, -1e7..=1e7, "z, in metres");
        number(ui, &mut point.width, limits::RIVER_WIDTH, "Width, in metres");
        number(ui, &mut point.depth, limits::RIVER_DEPTH, "Depth, in metres");
        number(ui, &mut point.speed, limits::RIVER_SPEED, "Speed, in m/s");
    });
}
