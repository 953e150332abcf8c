//! The sections for a body's bed, flow, ripples and overlap.

use bevy::prelude::*;
use bevy_egui::egui::{self, SliderClamping, Ui};

use super::widgets::{kinds, log_slider, number, row, section, slider};
use crate::{Bed, Overlap, Ripples, Water, limits};

pub(super) fn edit(ui: &mut Ui, water: &mut Water, ripples: &mut Mut<Ripples>) {
    section(ui, "Bed", |ui| {
        row(ui, "Depth", "To the flat bed. Shallow water slows long waves", |ui| {
            ui.add(log_slider(&mut water.depth, limits::DEPTH, " m"))
        });
        bed(ui, &mut water.bed);
    });
    section(ui, "Flow", |ui| {
        row(ui, "Tide", "Raises the mean level", |ui| {
            ui.add(
                slider(
                    &mut water.tide,
                    (limits::DEPTH.start() - water.depth).max(-10.0)..=10.0,
                    " m",
                )
                .clamping(SliderClamping::Never),
            )
        });
        for (label, speed) in
            [("Current x", &mut water.current.x), ("Current z", &mut water.current.y)]
        {
            row(ui, label, "Carries the water and its waves. A river has its own", |ui| {
                ui.add(slider(speed, -5.0..=5.0, " m/s").clamping(SliderClamping::Never))
            });
        }
        row(
            ui,
            "Blend time",
            "How long an edit to the waves, tide or current takes to ease in",
            |ui| ui.add(log_slider(&mut water.blend_time, limits::BLEND_TIME, " s")),
        );
    });
    section(ui, "Floating and ripples", |ui| {
        row(ui, "Density", "For what floats. The sea has 1,025", |ui| {
            ui.add(log_slider(&mut water.density, limits::WATER_DENSITY, " kg/m³"))
        });
        row(
            ui,
            "Damping",
            "The share of their height that rings and wakes lose in a radian",
            |ui| ui.add(log_slider(&mut water.ripple_damping, limits::RIPPLE_DAMPING, " /rad")),
        );
        let summary =
            format!("{} fields, {:.0} J", ripples.fields(), ripples.energy(water.density));
        if row(ui, "Ripples", "A field for each wake, and for each place with rings", |ui| {
            ui.label(summary);
            ui.button("Calm")
        })
        .clicked()
        {
            **ripples = default();
        }
    });
    section(ui, "Overlap", |ui| {
        let headroom = water.overlap.headroom().unwrap_or(2.0);
        row(
            ui,
            "Others",
            "Whether larger bodies are kept out of this one, and whether it has water itself",
            |ui| {
                let all = [
                    ("Shared", Overlap::Shared),
                    ("Displace", Overlap::Displace { headroom }),
                    ("Dry", Overlap::Dry { headroom }),
                ];
                kinds(ui, &mut water.overlap, all)
            },
        );
        if let Overlap::Displace { headroom } | Overlap::Dry { headroom } = &mut water.overlap {
            row(ui, "Headroom", "How far above its origin they are kept out", |ui| {
                ui.add(log_slider(headroom, limits::HEADROOM, " m"))
            });
        }
    });
}

fn bed(ui: &mut Ui, bed: &mut Bed) {
    row(
        ui,
        "Ground",
        "What rises above the flat bed: meshes marked Seabed, nothing, or a grey picture",
        |ui| {
            let image = Bed::Image {
                path: "bed.png".into(),
                size: Vec2::splat(500.0),
                heights: Vec2::new(-30.0, 10.0),
            };
            kinds(ui, bed, [("Terrain", Bed::Terrain), ("Flat", Bed::Flat), ("Image", image)])
        },
    );
    match bed {
        Bed::Image { path, size, heights } => {
            row(
                ui,
                "File",
                "Among the game's assets. It is loaded when you leave the field",
                |ui| {
                    let id = ui.id().with("bed");
                    let mut typed =
                        ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| path.clone());
                    let field = ui.add(egui::TextEdit::singleline(&mut typed).desired_width(190.0));
                    if field.has_focus() {
                        ui.data_mut(|data| data.insert_temp(id, typed));
                    } else if field.lost_focus() {
                        *path = typed;
                    }
                    field
                },
            );
            row(ui, "Size", "From its first pixel to its last", |ui| {
                number(ui, &mut size.x, limits::SIZE, "Metres along x")
                    | number(ui, &mut size.y, limits::SIZE, "Metres along z")
            });
            row(ui, "Heights", "Over the body's origin", |ui| {
                number(ui, &mut heights.x, limits::GROUND, "The metres of black")
                    | number(ui, &mut heights.y, limits::GROUND, "The metres of white")
            });
        }
        Bed::Heights(heights) => {
            let (points, size) = (heights.points(), heights.size());
            row(ui, "Heights", "The game made these", |ui| {
                ui.label(format!(
                    "{} x {}, over {:.0} x {:.0} m",
                    points.x, points.y, size.x, size.y
                ))
            });
        }
        Bed::Terrain | Bed::Flat => {}
    }
}
