//! The components that hold a body's rendering state.

use bevy::prelude::*;

use super::{
    material::WaterMaterial,
    slopes::SlopeTextures,
    stencils::Stencils,
    uniform::{Diver, WaterUniform},
};

/// The rendering state of a body that uses the water's material, extended or not.
#[derive(Component)]
pub(crate) struct Shading {
    pub(super) material: WaterMaterial,
    pub(super) handle: Handle<WaterMaterial>,
    /// The value last written to the uniform buffer.
    pub uniform: WaterUniform,
    pub slopes: Option<SlopeTextures>,
    pub(super) underwater: Underwater,
    pub(super) stencils: Stencils,
}

/// A body's full-screen underwater overlay, and the cameras that may be submerged.
pub(super) struct Underwater {
    pub entity: Entity,
    pub divers: Vec<Diver>,
    /// Whether every camera has drawn the overlay once, so that its pipeline is compiled before the
    /// first dive. A new camera draws it once too.
    pub is_warm: bool,
}

/// The state of a body's [`ExtendedWater`](super::ExtendedWater), of whatever type.
#[derive(Component, Clone, Copy, Default, PartialEq)]
#[component(clone_behavior = Ignore)]
pub(super) enum Extended {
    #[default]
    Requested,
    Applied,
    /// The body is drawn without the extension.
    MissingPlugin,
}
