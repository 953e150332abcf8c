//! The tab of presets in a browser, which has no files: a preset as text, to copy out or paste in.

use bevy_egui::egui::{self, Ui};

use crate::{PresetError, Water};

#[derive(Default)]
pub(super) struct Text {
    preset: String,
    refusal: Option<PresetError>,
}

impl Text {
    pub fn ui(&mut self, ui: &mut Ui, water: &mut Water) {
        ui.horizontal(|ui| {
            if ui.button("Show").on_hover_text("Writes this body's preset below").clicked() {
                self.refusal = water.to_preset().map(|preset| self.preset = preset).err();
            }
            if ui.button("Load").on_hover_text("Reads the text below. It can be undone").clicked() {
                self.refusal = Water::from_preset(&self.preset).map(|it| *water = it).err();
            }
        });
        if let Some(refusal) = &self.refusal {
            ui.colored_label(ui.visuals().error_fg_color, refusal.to_string());
        }
        ui.add(
            egui::TextEdit::multiline(&mut self.preset).code_editor().desired_width(f32::INFINITY),
        );
    }
}
