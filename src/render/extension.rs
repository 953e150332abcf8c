//! Material extensions: a game's own shader and bindings, on top of the water's.

use std::{hash::Hash, marker::PhantomData};

use bevy::{
    mesh::MeshVertexBufferLayoutRef,
    pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline},
    prelude::*,
    render::render_resource::{
        AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError,
    },
};

use super::{
    body,
    component::{Extended, Shading},
    material::{self, WaterMaterial},
    pass,
};
use crate::{mesh::BodyMeshes, schedule::WaterSystems};

/// Beside a [`Water`](crate::Water): extends its material, as Bevy's `ExtendedMaterial` does.
///
/// It needs a [`WaterExtensionPlugin`] of the same type. Number its bindings from 100. Its fragment
/// shader can change the colour, normal, foam and glow between two calls:
///
/// ```wesl
/// import bevy_swell::surface::{FragmentOutput, VertexOutput, read_surface, shade};
///
/// @fragment
/// fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> FragmentOutput {
///     var surface = read_surface(in);
///     surface.emissive = vec3(0.0, 0.4, 0.6) * surface.foam;
///     return shade(in, is_front, surface);
/// }
/// ```
///
/// To spawn it from a scene, derive `Reflect` for `E` and register this type.
#[derive(Component, Clone, Debug, Default, Deref, DerefMut, Reflect)]
#[reflect(Component)]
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
            let assign = assign_material::<E>.after(body::prepare).before(body::assign_material);
            app.add_plugins(material::plugin::<Joined<E>>)
                .add_observer(remove::<E>)
                .add_systems(PostUpdate, assign.in_set(WaterSystems::Build));
        }
    }
}

type Joined<E> = ExtendedMaterial<ExtendedMaterial<WaterMaterial, E>, InWaterPass>;

/// Keeps an extended surface in the water's pass, whatever alpha mode and label the extension asks for.
#[derive(Asset, AsBindGroup, Clone, TypePath)]
struct InWaterPass {}

impl MaterialExtension for InWaterPass {
    fn alpha_mode() -> Option<AlphaMode> {
        Some(AlphaMode::Opaque)
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        descriptor.label = Some(pass::SURFACE.into());
        Ok(())
    }
}

/// The extended material, and the plain one that it was cached from.
#[derive(Component)]
struct Cached<E: MaterialExtension<Data: Copy + Eq + Hash>>(Handle<Joined<E>>, WaterMaterial);

fn assign_material<E: MaterialExtension<Data: Copy + Eq + Hash>>(
    mut commands: Commands,
    mut bodies: Query<(
        Entity,
        &BodyMeshes,
        &Shading,
        Ref<ExtendedWater<E>>,
        &mut Extended,
        Option<&Cached<E>>,
    )>,
    assigned: Query<&MeshMaterial3d<Joined<E>>>,
    mut materials: ResMut<Assets<Joined<E>>>,
) -> Result {
    for (entity, meshes, Shading { material, .. }, extension, mut state, cached) in &mut bodies {
        *state = Extended::Applied;
        let joined = || Joined {
            base: ExtendedMaterial { base: material.clone(), extension: extension.0.clone() },
            extension: InWaterPass {},
        };
        let handle = match cached.filter(|Cached(_, base)| base == material) {
            Some(Cached(handle, _)) => {
                if extension.is_changed() {
                    materials.insert(handle, joined())?;
                }
                handle.clone()
            }
            None => {
                let handle = materials.add(joined());
                commands.entity(entity).try_insert(Cached(handle.clone(), material.clone()));
                handle
            }
        };
        body::assign_to_meshes(&mut commands, meshes, &handle, &assigned);
    }
    Ok(())
}

fn remove<E: MaterialExtension<Data: Copy + Eq + Hash>>(
    removed: On<Remove<ExtendedWater<E>>>,
    bodies: Query<&BodyMeshes>,
    mut commands: Commands,
) {
    commands.entity(removed.entity).try_remove::<(Extended, Cached<E>)>();
    for part in bodies.get(removed.entity).into_iter().flat_map(BodyMeshes::entities) {
        commands.entity(part).try_remove::<MeshMaterial3d<Joined<E>>>();
    }
}
