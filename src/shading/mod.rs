//! How the water looks: its material, the pass that draws it, and the view from under it.
//!
//! The surface is a Bevy material, so lights, shadows, environment maps, fog and exposure reach it as
//! they reach any other. It is drawn in a [`pass`] of its own, straight after the opaque one, over a
//! copy of the scene's colour and depth: the [`backdrop`]. Refraction, absorption, caustics, foam at
//! edges and mirrored objects all come from that copy, so a camera needs no prepass and no setting.
//!
//! The shaders have no wave maths. What is finer than the mesh reaches them as [`slopes`].

mod backdrop;
mod body;
mod cascade;
mod copy;
mod extension;
mod eyes;
mod hull;
mod layers;
mod material;
mod overlay;
mod pass;
mod patterns;
mod puff;
mod random;
mod sky;
mod slopes;
mod spray;
mod stencils;
mod uniform;
mod veil;
mod wakes;

use bevy::{
    asset::embedded_asset, camera::visibility::VisibilitySystems, prelude::*,
    shader::load_shader_library,
};

pub use extension::{ExtendedWater, WaterExtensionPlugin};
pub use hull::HullMask;
pub use sky::{SkyBackground, WaterSky};

use crate::{stream::StreamSystems, surface, water::WaterSystems};

pub(crate) fn plugin(app: &mut App) {
    load_shader_library!(app, "shaders/backdrop.wgsl");
    load_shader_library!(app, "shaders/bindings.wgsl");
    load_shader_library!(app, "shaders/environment.wgsl");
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
    embedded_asset!(app, "shaders/veil.wgsl");
    embedded_asset!(app, "shaders/water.wgsl");

    let build = (
        backdrop::fit,
        body::prepare,
        body::dress,
        sky::raise,
        spray::throw.before(StreamSystems::Batches),
    )
        .chain()
        .in_set(WaterSystems::Build)
        .after(surface::build);
    let choose = (hull::choose, veil::choose, sky::choose)
        .chain()
        .after(surface::level)
        .before(VisibilitySystems::VisibilityPropagate);
    let stream = (overlay::limit, (wakes::stream, body::stream).chain())
        .in_set(WaterSystems::Deform)
        .after(surface::deform);
    app.add_plugins((
        material::plugin::<material::WaterMaterial>,
        material::plugin::<veil::VeilMaterial>,
        MaterialPlugin::<sky::Dome>::default(),
        pass::plugin,
    ))
    .init_resource::<WaterSky>()
    .init_resource::<hull::Hulls>()
    .init_resource::<patterns::Patterns>()
    .init_resource::<wakes::Wakes>()
    .register_type::<WaterSky>()
    .register_type::<HullMask>()
    .add_observer(spray::from_splash)
    .add_observer(body::remove)
    .add_observer(body::remove_veil)
    .add_systems(
        FixedPostUpdate,
        (spray::from_impacts, spray::from_bows).chain().after(WaterSystems::Float),
    )
    .add_systems(PostUpdate, (build, choose, stream));
}

pub(crate) fn finish(app: &mut App) {
    if app.is_plugin_added::<MaterialPlugin<material::WaterMaterial>>() {
        pass::finish(app);
    }
}

/// A shader of this folder's.
fn shader(name: &str) -> bevy::asset::AssetPath<'static> {
    format!("embedded://bevy_swell/shading/shaders/{name}.wgsl").into()
}
