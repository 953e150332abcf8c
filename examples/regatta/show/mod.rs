//! All that a player sees and touches.

mod cameras;
mod controls;
mod hud;
mod log;
mod models;
mod scenery;
mod sky;

use bevy::prelude::*;
use bevy_swell::{WaterInspectorWindow, prelude::*};

/// Each boat's name and colour, by its number.
const LIVERIES: [(&str, Color); 5] = [
    ("Red", Color::srgb(0.88, 0.12, 0.08)),
    ("Blue", Color::srgb(0.1, 0.35, 0.9)),
    ("Yellow", Color::srgb(1.0, 0.76, 0.08)),
    ("Green", Color::srgb(0.1, 0.65, 0.3)),
    ("Violet", Color::srgb(0.58, 0.22, 0.8)),
];

pub fn plugin(app: &mut App) {
    app.add_plugins((
        cameras::plugin,
        controls::plugin,
        hud::plugin,
        log::plugin,
        models::plugin,
        scenery::plugin,
        sky::plugin,
    ));
    if app.is_plugin_added::<bevy::winit::WinitPlugin>() {
        app.add_plugins(WaterInspectorPlugin)
            .insert_resource(WaterInspectorWindow { is_open: false });
        // The panel belongs to the whole window, and not to one player's half.
        app.world_mut()
            .resource_mut::<bevy_egui::EguiGlobalSettings>()
            .auto_create_primary_context = false;
    }
}
