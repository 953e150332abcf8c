//! The sections for a body's bed, flow, ripples and overlap.

use bevy::prelude::*;
use bevy_egui::egui::{self, SliderClamping, Ui};

use super::widgets::{log_slider, number, row, section, slider, slider_row, variants};
use crate::{Bed, Overlap, Ripples, Water, limits};

pub(super) fn edit(ui: &mut Ui, water: &mut Water, ripples: &mut Mut<Ripples>) {
    section(ui, "Bed", |ui| {
        let tip = "To the flat bed. Shallow water slows long waves";
        slider_row(ui, "Depth", tip, log_slider(&mut water.depth, limits::DEPTH, " m"));
        bed(ui, &mut water.bed);
    });
    section(ui, "Flow", |ui| {
        let range = (limits::DEPTH.start() - water.depth).max(-10.0)..=10.0;
        let tide = slider(&mut water.tide, range, " m").clamping(SliderClamping::Never);
        slider_row(ui, "Tide", "Raises the mean level", tide);
        for (label, speed) in
            [("Current x", &mut water.current.x), ("Current z", &mut water.current.y)]
        {
            let tip = "Carries the water and its waves. A river has its own";
            let control = slider(speed, -5.0..=5.0, " m/s").clamping(SliderClamping::Never);
            slider_row(ui, label, tip, control);
        }
        let tip = "How long an edit to the waves, tide or current takes to ease in";
        let control = log_slider(&mut water.blend_time, limits::BLEND_TIME, " s");
        slider_row(ui, "Blend time", tip, control);
    });
    section(ui, "Floating and ripples", |ui| {
        let tip = "For what floats. The sea has 1,025";
        let control = log_slider(&mut water.density, limits::WATER_DENSITY, " kg/m³");
        slider_row(ui, "Density", tip, control);
        let tip = "The share of their height that rings and wakes lose in a radian";
        let control = log_slider(&mut water.ripple_damping, limits::RIPPLE_DAMPING, " /rad");
        slider_row(ui, "Damping", tip, control);
        row(ui, "Ripples", "A field for each wake, and for each place with rings", |ui| {
            let (fields, energy) = (ripples.fields(), ripples.energy(water.density));
            ui.label(format!("{fields} fields, {energy:.0} J"));
            if ui.button("Calm").clicked() {
                **ripples = default();
            }
        });
    });
    section(ui, "Overlap", |ui| {
        let headroom = water.overlap.headroom().unwrap_or(2.0);
        let all = [
            ("Shared", Overlap::Shared),
            ("Displace", Overlap::Displace { headroom }),
            ("Dry", Overlap::Dry { headroom }),
        ];
        let tip = "Whether larger bodies are kept out of this one, and whether it has water itself";
        row(ui, "Others", tip, |ui| variants(ui, &mut water.overlap, all));
        if let Overlap::Displace { headroom } | Overlap::Dry { headroom } = &mut water.overlap {
            let tip = "How far above its origin they are kept out";
            slider_row(ui, "Headroom", tip, log_slider(headroom, limits::HEADROOM, " m"));
        }
    });
}

fn bed(ui: &mut Ui, bed: &mut Bed) {
    let (size, heights) = (Vec2::splat(500.0), Vec2::new(-30.0, 10.0));
    let image = Bed::Image { path: "bed.png".into(), size, heights };
    let all = [("Terrain", Bed::Terrain), ("Flat", Bed::Flat), ("Image", image)];
    let tip = "What rises above the flat bed: meshes marked Seabed, nothing, or a grey picture";
    row(ui, "Ground", tip, |ui| variants(ui, bed, all));
    match bed {
        Bed::Image { path, size, heights } => {
            let tip = "Among the game's assets. It is loaded when you leave the field";
            row(ui, "File", tip, |ui| {
                let id = ui.id().with("bed");
                let mut typed =
                    ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| path.clone());
                let field = ui.add(egui::TextEdit::singleline(&mut typed).desired_width(190.0));
                if field.has_focus() {
                    ui.data_mut(|data| data.insert_temp(id, typed));
                } else if field.lost_focus() {
                    *path = typed;
                }
            });
            row(ui, "Size", "From its first pixel to its last", |ui| {
                number(ui, &mut size.x, limits::SIZE, "Metres along x");
                number(ui, &mut size.y, limits::SIZE, "Metres along z");
            });
            row(ui, "Heights", "Over the body's origin", |ui| {
                number(ui, &mut heights.x, limits::GROUND, "The metres of black");
                number(ui, &mut heights.y, limits::GROUND, "The metres of white");
            });
        }
        Bed::Heights(heights) => {
            let (UVec2 { x, y }, size) = (heights.points(), heights.size());
            let summary = format!("{x} x {y}, over {:.0} x {:.0} m", size.x, size.y);
            row(ui, "Heights", "The game made these", |ui| ui.label(summary));
        }
        Bed::Terrain | Bed::Flat => {}
    }
}
