//! Embeds the WGSL.

use bevy::{asset::embedded_asset, prelude::*, shader::load_shader_library};

pub(super) fn plugin(app: &mut App) {
    load_shader_library!(app, "shaders/backdrop.wgsl");
    load_shader_library!(app, "shaders/bindings.wgsl");
    load_shader_library!(app, "shaders/environment.wgsl");
    load_shader_library!(app, "shaders/flow.wgsl");
    load_shader_library!(app, "shaders/patterns.wgsl");
    load_shader_library!(app, "shaders/ripples.wgsl");
    load_shader_library!(app, "shaders/screen.wgsl");
    load_shader_library!(app, "shaders/sky.wgsl");
    load_shader_library!(app, "shaders/stencils.wgsl");
    load_shader_library!(app, "shaders/surface.wgsl");
    load_shader_library!(app, "shaders/volume.wgsl");
    load_shader_library!(app, "shaders/wakes.wgsl");
    embedded_asset!(app, "shaders/copy.wgsl");
    embedded_asset!(app, "shaders/dome.wgsl");
    embedded_asset!(app, "shaders/underwater.wgsl");
    embedded_asset!(app, "shaders/water.wgsl");
}

/// The asset path of an embedded shader.
pub(super) fn shader(name: &str) -> bevy::asset::AssetPath<'static> {
    format!("embedded://bevy_swell/render/shaders/{name}.wgsl").into()
}
