//! What a body keeps for its shading.

use bevy::prelude::*;

use super::{
    material::WaterMaterial,
    slopes::SlopeTextures,
    stencils::Stencils,
    uniform::{Diver, WaterUniform},
};

/// On a body that is drawn with our material, extended or not.
#[derive(Component)]
pub(crate) struct Shading {
    pub(super) material: WaterMaterial,
    pub(super) handle: Handle<WaterMaterial>,
    /// As last written.
    pub uniform: WaterUniform,
    pub slopes: Option<SlopeTextures>,
    pub(super) underwater: Underwater,
    pub(super) stencils: Stencils,
}

/// The overlay that its divers see.
pub(super) struct Underwater {
    pub entity: Entity,
    pub divers: Vec<Diver>,
    /// Whether every camera has been shown it, so that its shader is ready for their first dive.
    /// A new camera is shown it too.
    pub is_warm: bool,
}

/// What has become of a body's [`ExtendedWater`](super::ExtendedWater), of whatever type.
#[derive(Component, Clone, Copy, Default, PartialEq)]
pub(super) enum Extended {
    #[default]
    Asked,
    Applied,
    /// Its plugin is missing, so the body is drawn plain.
    Refused,
}
