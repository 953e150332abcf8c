//! Chooses each tiled body's tiles, and shows and bounds the pages that they are in.

use bevy::{
    camera::{primitives::Aabb, visibility::RenderLayers},
    platform::time::Instant,
    prelude::*,
};

use super::{BodyMeshes, Cameras, WaterMesh, meshes::MeshLayout};
use crate::{
    body::Body,
    cpu_time::{CpuTime, WaterStage},
};

pub(super) fn choose_tiles(
    mut bodies: Query<(&Body, &mut BodyMeshes, Option<&RenderLayers>)>,
    mut pages: Query<(&mut Visibility, &mut Aabb), With<WaterMesh>>,
    cameras: Cameras,
    mut cpu_time: ResMut<CpuTime>,
) {
    let start = Instant::now();
    for (body, meshes, layers) in &mut bodies {
        let BodyMeshes { layout: MeshLayout::Tiles(tiles), parts, .. } = meshes.into_inner() else {
            continue;
        };
        tiles.choose(cameras.drawing(layers), body.frame(), parts.len());
        for (index, part) in parts.iter().enumerate() {
            let Ok((mut visibility, mut aabb)) = pages.get_mut(part.entity) else { continue };
            let bounds = tiles.bounds(index);
            visibility.set_if_neq(if bounds.is_some() {
                Visibility::Inherited
            } else {
                Visibility::Hidden
            });
            aabb.set_if_neq(bounds.unwrap_or_default());
        }
    }
    cpu_time.add_since(WaterStage::Meshes, start);
}
