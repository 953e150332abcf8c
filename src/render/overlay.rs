//! A full-screen triangle that only chosen cameras draw.
//!
//! As a mesh with a material, it gets Bevy's lights, shadows and tonemapping for each of them.

use std::any::TypeId;

use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::{NoFrustumCulling, RenderLayers, VisibleEntities},
    light::NotShadowCaster,
    mesh::PrimitiveTopology,
    pbr::wireframe::NoWireframe,
    prelude::*,
};

use crate::bed::WaterDrawable;

#[derive(Component, Default)]
#[require(
    WaterDrawable,
    NoFrustumCulling,
    NotShadowCaster,
    NoWireframe,
    RenderLayers,
    Visibility::Hidden
)]
pub(super) struct Overlay {
    cameras: Vec<Entity>,
}

/// The triangle, in clip space. It stays in the main world, to outlive a lost device. It has no
/// bounds, so picking misses it.
pub(super) fn triangle() -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::all()).with_inserted_attribute(
        Mesh::ATTRIBUTE_POSITION,
        vec![[-1.0, -1.0, 0.0], [3.0, -1.0, 0.0], [-1.0, 3.0, 0.0]],
    )
}

pub(super) type Overlays<'w, 's> = Query<
    'w,
    's,
    (&'static mut Overlay, &'static mut Visibility, &'static mut RenderLayers),
    With<WaterDrawable>,
>;

/// Shows an overlay to these cameras only, and adds it to their render layers.
pub(super) fn show<'a>(
    overlays: &mut Overlays,
    entity: Entity,
    cameras: impl Iterator<Item = (Entity, &'a RenderLayers)>,
) {
    let Ok((mut overlay, mut visibility, mut layers)) = overlays.get_mut(entity) else { return };
    overlay.cameras.clear();
    for (camera, drawn) in cameras {
        overlay.cameras.push(camera);
        if !layers.intersects(drawn) {
            *layers = layers.union(drawn);
        }
    }
    let is_hidden = overlay.cameras.is_empty();
    visibility.set_if_neq(if is_hidden { Visibility::Hidden } else { Visibility::Visible });
}

/// Removes each overlay from the visible entities of the cameras that it is not meant for.
pub(super) fn limit(
    overlays: Query<(Entity, &Overlay)>,
    mut cameras: Query<(Entity, &mut VisibleEntities), With<Camera>>,
) {
    for (entity, overlay) in overlays.iter().filter(|(_, overlay)| !overlay.cameras.is_empty()) {
        for (camera, mut visible) in &mut cameras {
            if !overlay.cameras.contains(&camera) {
                visible.get_mut(TypeId::of::<Mesh3d>()).retain(|other| *other != entity);
            }
        }
    }
}
