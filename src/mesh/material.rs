//! Any Bevy material in place of the water's own.

use bevy::prelude::*;

use crate::any_material::AnyMaterial;

/// Beside a [`Water`](crate::Water): draws its surface with this material.
///
/// The mesh has positions, normals, UVs and the look's colours. UVs run from 0 to 1 across a
/// bounded body's box. On endless water they are in metres, and move with the water. On a river they are
/// the metres across it, in `v`, and the time down it as metres at its mean speed, in `u`.
///
/// Such a surface is not cut out of the spaces that displace it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::prelude::*;
/// fn spawn(mut commands: Commands, mut materials: ResMut<Assets<StandardMaterial>>) {
///     let oil = materials.add(StandardMaterial { metallic: 1.0, ..default() });
///     commands.spawn((Water::pond(), SurfaceMaterial::new(oil)));
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug)]
pub struct SurfaceMaterial {
    pub(super) material: AnyMaterial,
    pub(super) normals: bool,
}

impl SurfaceMaterial {
    /// Uses a material whose `MaterialPlugin` is in the app.
    pub fn new<M: Material>(material: Handle<M>) -> Self {
        Self { material: AnyMaterial::new(material), normals: true }
    }

    /// For a material that reads no normals. They are then neither computed nor uploaded.
    #[must_use]
    pub fn without_normals(self) -> Self {
        Self { normals: false, ..self }
    }
}
