//! Writes the surface into the meshes that a camera sees.

use bevy::{camera::visibility::RenderLayers, math::DVec2, platform::time::Instant, prelude::*};

use super::{
    BodyMeshes, Cameras, WaterMesh, grid,
    meshes::{MeshKey, MeshLayout},
};
use crate::{
    body::Body,
    cpu_time::{CpuTime, WaterStage},
    stream::MeshStreams,
    waves::GridSampler,
};

pub(crate) fn deform(
    mut bodies: Query<(NameOrEntity, &Body, &mut BodyMeshes, Option<&RenderLayers>)>,
    visibilities: Query<&ViewVisibility, With<WaterMesh>>,
    cameras: Cameras,
    mut streams: MeshStreams,
    mut sampler: Local<GridSampler>,
    mut extras: Local<Vec<[u8; 4]>>,
    mut local: Local<Vec<[u32; 3]>>,
    mut eyes: Local<Vec<Vec3>>,
    mut cpu_time: ResMut<CpuTime>,
) -> Result {
    let start = Instant::now();
    for (name, body, meshes, layers) in &mut bodies {
        let frame = body.frame();
        // Still water looks the same at any time.
        let waves = (if frame.is_still() { 0.0 } else { frame.waves.time }, frame.revision);
        let BodyMeshes { parts, format, layout, lod, .. } = meshes.into_inner();
        if let MeshLayout::Ribbon(_) = layout {
            eyes.clear();
            eyes.extend(cameras.drawing(layers).map(|view| {
                let eye = view.transform.translation();
                frame.pose.localize(eye.xz().as_dvec2()).as_vec2().extend(eye.y - frame.level).xzy()
            }));
        }
        for (index, part) in parts.iter_mut().enumerate() {
            let seen = visibilities.get(part.entity).is_ok_and(|visibility| visibility.get());
            let was_seen = part.was_seen.replace(seen);
            if !seen && (was_seen.is_some() || matches!(layout, MeshLayout::Tiles(_))) {
                continue;
            }
            let key = match layout {
                MeshLayout::Grid(grid_mesh) => {
                    MeshKey::Grid(waves, grid_mesh.grid(frame, format.points))
                }
                MeshLayout::Tiles(tiles) => {
                    MeshKey::Tiles(waves, tiles.revision, frame.pose.localize(DVec2::ZERO))
                }
                MeshLayout::Ribbon(ribbon) => {
                    let has_waves = ribbon.has_waves(index, frame, &eyes);
                    let joints = frame.joints.each_ref().map(|joint| {
                        joint.as_ref().map(|it| (it.span, it.other.level - frame.level))
                    });
                    MeshKey::Ribbon(has_waves.then(|| (waves, eyes.iter().sum())), joints)
                }
            };
            let is_dirty = matches!(layout, MeshLayout::Tiles(tiles) if tiles.is_dirty(index));
            let before = part.key.replace(key);
            if before == Some(key) && !is_dirty {
                continue;
            }
            let (mesh, whole) = (&part.mesh, 0..format.tile_vertices());
            match layout {
                MeshLayout::Tiles(tiles) => {
                    tiles.fill_page(index, mesh, *format, frame, &mut streams, &mut extras)?;
                }
                MeshLayout::Ribbon(ribbon) => {
                    if before.is_none() {
                        ribbon.fill_uvs(index, streams.edit(mesh, Mesh::ATTRIBUTE_UV_0, ..)?);
                    }
                    format.rewrite(&mut streams, mesh, whole, &mut extras, |vertices| {
                        ribbon.fill(index, frame, &eyes, format.normals, vertices);
                    })?
                }
                MeshLayout::Grid(grid_mesh) => {
                    let grid = grid_mesh.grid(frame, format.points);
                    if !grid_mesh.warned && *lod == 0 && grid::is_too_coarse(&grid, frame) {
                        grid_mesh.warned = true;
                        warn!(
                            "water {name}: vertices {:.2} m apart are too few to draw its waves, so things will float above and below what is drawn: raise `resolution`",
                            grid.spacing.max_element()
                        );
                    }
                    format.rewrite(&mut streams, mesh, whole, &mut extras, |vertices| {
                        grid_mesh.fill(frame, *format, &mut sampler, vertices);
                    })?;
                }
            }
            let (origin, spacing) = match key {
                MeshKey::Tiles(.., origin) => (origin, 0.0),
                MeshKey::Grid(_, grid) => (DVec2::ZERO, grid.spacing.max_element() as f32),
                MeshKey::Ribbon(..) => (DVec2::ZERO, 0.0),
            };
            let spacing = |run| {
                if let MeshLayout::Tiles(tiles) = &*layout {
                    tiles.spacing(index, run)
                } else {
                    Some(spacing)
                }
            };
            part.local.update(
                frame,
                (mesh, *format, origin),
                spacing,
                (&mut streams, &mut local),
            )?;
            if was_seen == Some(false) {
                streams.cut_motion(mesh);
            }
        }
    }
    cpu_time.add_since(WaterStage::Meshes, start);
    Ok(())
}
