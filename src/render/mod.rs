//! Forward shading of the water: its material, its render pass, and the underwater view.
//!
//! The surface is a Bevy material, so lights, shadows, environment maps, fog and exposure reach it as
//! they reach any other. It is drawn in a [`pass`] of its own, straight after the opaque one, over a
//! copy of the scene's colour and depth: the [`backdrop`]. Refraction, absorption, caustics, foam at
//! edges and mirrored objects all come from that copy, so a camera needs no prepass and no setting.
//!
//! The shaders have no wave maths. Detail finer than the mesh comes from the textures in [`slopes`].

mod backdrop;
mod body;
mod cascade;
mod component;
mod copy;
mod extension;
mod hull;
mod material;
mod overlay;
mod pass;
mod patterns;
mod random;
mod shaders;
mod sky;
mod slopes;
mod stencils;
mod texture;
mod underwater;
mod uniform;
mod wakes;

use bevy::{camera::visibility::VisibilitySystems, prelude::*};

pub use extension::{ExtendedWater, WaterExtensionPlugin};
pub use hull::HullMask;
pub use sky::{SkyBackground, WaterSky};

pub(crate) use {component::Shading, random::Random, sky::spawn_dome, texture::new_image};

use crate::{mesh, schedule::WaterSystems};

pub(crate) fn plugin(app: &mut App) {
    shaders::plugin(app);

    let build = (backdrop::fit, body::prepare, body::assign_material, sky::spawn_dome)
        .chain()
        .in_set(WaterSystems::Build)
        .after(mesh::build);
    let choose = (hull::choose, underwater::choose, sky::choose)
        .chain()
        .after(mesh::level)
        .before(VisibilitySystems::VisibilityPropagate);
    let stream = (overlay::limit, (wakes::stream, body::stream).chain())
        .in_set(WaterSystems::Deform)
        .after(mesh::deform);
    app.add_plugins((
        material::plugin::<material::WaterMaterial>,
        material::plugin::<underwater::UnderwaterMaterial>,
        MaterialPlugin::<sky::Dome>::default(),
        pass::plugin,
    ))
    .init_resource::<WaterSky>()
    .init_resource::<hull::Hulls>()
    .init_resource::<patterns::Patterns>()
    .init_resource::<wakes::Wakes>()
    .register_type::<WaterSky>()
    .register_type::<HullMask>()
    .add_observer(body::remove)
    .add_observer(body::remove_underwater)
    .add_systems(PostUpdate, (build, choose, stream));
}

pub(crate) fn finish(app: &mut App) {
    if app.is_plugin_added::<MaterialPlugin<material::WaterMaterial>>() {
        pass::finish(app);
    }
}
