//! The presets tab for browsers, which have no files: a preset as text, to copy out or paste in.

use bevy_egui::egui::{self, Ui};

use super::widgets::button;
use crate::{PresetError, Water};

#[derive(Default)]
pub(super) struct Text {
    preset: String,
    error: Option<PresetError>,
}

impl Text {
    pub fn ui(&mut self, ui: &mut Ui, water: &mut Water) {
        ui.horizontal(|ui| {
            if button(ui, "Show", "Writes this body's preset below") {
                self.error = water.to_preset().map(|preset| self.preset = preset).err();
            }
            if button(ui, "Load", "Reads the text below. It can be undone") {
                self.error = Water::from_preset(&self.preset).map(|it| *water = it).err();
            }
        });
        if let Some(error) = &self.error {
            ui.colored_label(ui.visuals().error_fg_color, error.to_string());
        }
        let field = egui::TextEdit::multiline(&mut self.preset).code_editor();
        ui.add(field.desired_width(f32::INFINITY));
    }
}
