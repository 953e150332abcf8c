//! The section for a body's outline.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};

use super::widgets::{kinds, list, log_slider, number, row, section};
use crate::{RiverPoint, Water, WaterShape, limits};

pub(super) fn edit(ui: &mut Ui, Water { shape, resolution, .. }: &mut Water) {
    section(ui, "Shape", |ui| {
        row(
            ui,
            "Outline",
            "Endless water reaches the horizon, with detail around each camera",
            |ui| {
                let (fresh, size): ([(_, fn(Vec2) -> _); 5], _) = (
                    [
                        ("Endless", |_| WaterShape::Endless),
                        ("Box", |size| WaterShape::Rectangle { size }),
                        ("Circle", |size| WaterShape::circle(size.max_element() / 2.0)),
                        ("Polygon", |size| {
                            WaterShape::polygon(
                                (0..6).map(|i| Vec2::from_angle(i as f32 * 1.047) * size / 2.0),
                            )
                        }),
                        ("River", |size| {
                            WaterShape::river([-0.5, 0.5].map(|x| RiverPoint {
                                position: Vec3::X * x * size.x,
                                ..default()
                            }))
                        }),
                    ],
                    // Measuring a polygon or a river would check it, in every frame.
                    if let WaterShape::Rectangle { size } = shape {
                        *size
                    } else {
                        Vec2::splat(32.0)
                    },
                );
                kinds(ui, shape, fresh.map(|(label, fresh)| (label, fresh(size))))
            },
        );
        match shape {
            WaterShape::Rectangle { size } => {
                for (label, metres) in [("Size x", &mut size.x), ("Size z", &mut size.y)] {
                    row(ui, label, "The extent before the transform's scale", |ui| {
                        ui.add(log_slider(metres, limits::SIZE, " m"))
                    });
                }
            }
            WaterShape::Circle { radius } => {
                let range = limits::SIZE.start() / 2.0..=limits::SIZE.end() / 2.0;
                row(ui, "Radius", "Before the transform's scale", |ui| {
                    ui.add(log_slider(radius, range, " m"))
                });
            }
            _ => {}
        }
        // Short of each axis's own limit, so that the two together are always allowed.
        let points = *limits::RESOLUTION.start()..=limits::MAX_VERTICES.isqrt() as u32;
        let has_grid = !matches!(shape, WaterShape::Endless | WaterShape::River { .. });
        for (label, count) in [("Vertices x", &mut resolution.x), ("Vertices z", &mut resolution.y)]
            .into_iter()
            .filter(|_| has_grid)
        {
            row(ui, label, "The mesh's resolution. Queries ignore it", |ui| {
                ui.add(log_slider(count, points.clone(), ""))
            });
        }
    });
    match shape {
        WaterShape::Polygon { outline, holes } => polygon(ui, outline, holes),
        WaterShape::River { points } => river(ui, points),
        _ => {}
    }
}

fn polygon(ui: &mut Ui, outline: &mut Vec<Vec2>, holes: &mut Vec<Vec<Vec2>>) {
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
            holes.push(
                outline
                    .iter()
                    .step_by(outline.len().div_ceil(6).max(1))
                    .map(|corner| middle.lerp(*corner, 0.2))
                    .collect(),
            );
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
        for (metres, tooltip) in point.position.as_mut().iter_mut().zip([
            "x, in metres",
            "y, in metres: no higher than the point before",
            "z, in metres",
        ]) {
            number(ui, metres, -1e7..=1e7, tooltip);
        }
        number(ui, &mut point.width, limits::RIVER_WIDTH, "Width, in metres");
        number(ui, &mut point.depth, limits::RIVER_DEPTH, "Depth, in metres");
        number(ui, &mut point.speed, limits::RIVER_SPEED, "Speed, in m/s");
    });
}
