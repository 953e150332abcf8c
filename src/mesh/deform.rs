//! Writes the surface into the meshes that a camera sees.

use bevy::{camera::visibility::RenderLayers, math::DVec2, platform::time::Instant, prelude::*};

use super::{
    BodyMeshes, Cameras, WaterMesh, grid,
    meshes::{MeshKey, MeshLayout},
    tiles,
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
    (mut sampler, mut extras, mut eyes): (
        Local<GridSampler>,
        Local<Vec<[u8; 4]>>,
        Local<Vec<Vec3>>,
    ),
    mut cpu_time: ResMut<CpuTime>,
) -> Result {
    let start = Instant::now();
    for (name, body, surface, layers) in &mut bodies {
        let frame = body.frame();
        // Still water looks the same at any time.
        let waves = (if frame.is_still() { 0.0 } else { frame.waves.time }, frame.revision);
        let BodyMeshes { parts, format, layout, halvings, .. } = surface.into_inner();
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
            let (key, has_news) = match layout {
                MeshLayout::Grid(sheet) => {
                    (MeshKey::Grid(waves, sheet.grid(frame, format.points)), false)
                }
                MeshLayout::Tiles(tiles) => {
                    let origin = frame.pose.localize(DVec2::ZERO);
                    (MeshKey::Tiles(waves, tiles.revision, origin), tiles.has_news(index))
                }
                MeshLayout::Ribbon(ribbon) => {
                    let waves =
                        ribbon.has_waves(index, frame, &eyes).then(|| (waves, eyes.iter().sum()));
                    (
                        MeshKey::Ribbon(
                            waves,
                            frame.joints.each_ref().map(|joint| {
                                joint.as_ref().map(|it| (it.span, it.other.level - frame.level))
                            }),
                        ),
                        false,
                    )
                }
            };
            let before = part.shown.replace(key);
            if before == Some(key) && !has_news {
                continue;
            }
            let (mesh, whole) = (&part.mesh, 0..format.tile_vertices());
            match layout {
                MeshLayout::Tiles(tiles) => {
                    tiles::fill_page(
                        tiles,
                        index,
                        (mesh, *format),
                        frame,
                        &mut streams,
                        &mut extras,
                    )?;
                }
                MeshLayout::Ribbon(ribbon) => {
                    if before.is_none() {
                        ribbon.map(index, streams.edit(mesh, Mesh::ATTRIBUTE_UV_0, ..)?);
                    }
                    format.rewrite(&mut streams, mesh, whole, &mut extras, |vertices| {
                        ribbon.fill(index, frame, &eyes, format.normals, vertices);
                    })?
                }
                MeshLayout::Grid(sheet) => {
                    let grid = sheet.grid(frame, format.points);
                    if !sheet.warned && *halvings == 0 && grid::is_too_coarse(&grid, frame) {
                        sheet.warned = true;
                        warn!(
                            "water {name}: vertices {:.2} m apart are too few to draw its waves, so things will float above and below what is drawn: raise `resolution`",
                            grid.spacing.max_element()
                        );
                    }
                    format.rewrite(&mut streams, mesh, whole, &mut extras, |vertices| {
                        sheet.fill(frame, *format, &mut sampler, vertices);
                    })?;
                }
            }
            if was_seen == Some(false) {
                streams.cut_motion(mesh);
            }
        }
    }
    cpu_time.add_since(WaterStage::Meshes, start);
    Ok(())
}
