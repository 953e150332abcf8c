//! A game's own shader and bindings, on top of the water's.

use std::{hash::Hash, marker::PhantomData};

use bevy::{
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
};

use super::{
    body::{self, Shading},
    material::WaterMaterial,
};
use crate::{surface::Surface, water::WaterSystems};

/// Beside a [`Water`](crate::Water): extends its material, as Bevy's `ExtendedMaterial` does.
///
/// It needs a [`WaterExtensionPlugin`] of the same type. Number its bindings from 100. Its fragment
/// shader can change the colour, normal, foam and glow between two calls:
///
/// ```wgsl
/// #import bevy_swell::surface::{FragmentOutput, VertexOutput, read_surface, shade}
///
/// @fragment
/// fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> FragmentOutput {
///     var surface = read_surface(in);
///     surface.emissive = vec3(0.0, 0.4, 0.6) * surface.foam;
///     return shade(in, is_front, surface);
/// }
/// ```
#[derive(Component, Clone, Debug, Default, Deref, DerefMut)]
#[require(Extended)]
pub struct ExtendedWater<E: MaterialExtension>(pub E);

/// Draws the bodies that have an [`ExtendedWater<E>`]. Add it after `WaterPlugin`.
pub struct WaterExtensionPlugin<E>(PhantomData<fn() -> E>);

impl<E> Default for WaterExtensionPlugin<E> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<E: MaterialExtension<Data: Copy + Eq + Hash>> Plugin for WaterExtensionPlugin<E> {
    fn build(&self, app: &mut App) {
        if app.is_plugin_added::<MaterialPlugin<WaterMaterial>>() {
            app.add_plugins(MaterialPlugin::<Joined<E>>::default())
                .add_observer(remove::<E>)
                .add_systems(PostUpdate, dress::<E>.in_set(WaterSystems::Build).after(body::dress));
        }
    }
}

type Joined<E> = ExtendedMaterial<WaterMaterial, E>;

#[derive(Component, Default)]
pub(super) struct Extended;

/// The extended material, and the plain one that it was made from.
#[derive(Component)]
struct Made<E: MaterialExtension<Data: Copy + Eq + Hash>>(Handle<Joined<E>>, WaterMaterial);

fn dress<E: MaterialExtension<Data: Copy + Eq + Hash>>(
    mut commands: Commands,
    bodies: Query<(Entity, &Surface, &Shading, Ref<ExtendedWater<E>>, Option<&Made<E>>)>,
    worn: Query<&MeshMaterial3d<Joined<E>>>,
    mut materials: ResMut<Assets<Joined<E>>>,
) {
    for (entity, surface, Shading { material, .. }, extension, made) in &bodies {
        let kept = made.filter(|Made(_, base)| base == material && !extension.is_changed());
        let handle = kept.map(|Made(handle, _)| handle.clone()).unwrap_or_else(|| {
            let handle =
                materials.add(Joined { base: material.clone(), extension: extension.0.clone() });
            commands.entity(entity).try_insert(Made(handle.clone(), material.clone()));
            handle
        });
        body::put_on(&mut commands, surface, &handle, &worn);
    }
}

fn remove<E: MaterialExtension<Data: Copy + Eq + Hash>>(
    removed: On<Remove, ExtendedWater<E>>,
    surfaces: Query<&Surface>,
    mut commands: Commands,
) {
    commands.entity(removed.entity).try_remove::<(Extended, Made<E>)>();
    for part in surfaces.get(removed.entity).into_iter().flat_map(Surface::entities) {
        commands.entity(part).try_remove::<MeshMaterial3d<Joined<E>>>();
    }
}
