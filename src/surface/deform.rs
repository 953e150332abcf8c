//! Writes the waves into the meshes.

use bevy::{camera::visibility::RenderLayers, math::DVec2, platform::time::Instant, prelude::*};

use super::{
    Layout, Surface, WaterMesh,
    tiles::{self, Cameras},
};
use crate::{
    stream::MeshStreams,
    water::{Body, CpuTime, Moment, WaterStage},
    waves::{Grid, GridSampler},
};

pub(crate) fn deform(
    mut bodies: Query<(NameOrEntity, &Body, &mut Surface, Option<&RenderLayers>)>,
    visibilities: Query<&ViewVisibility, With<WaterMesh>>,
    cameras: Cameras,
    mut streams: MeshStreams,
    (mut sampler, mut marks, mut eyes): (Local<GridSampler>, Local<Vec<[u8; 4]>>, Local<Vec<Vec3>>),
    mut cpu_time: ResMut<CpuTime>,
) -> Result {
    let start = Instant::now();
    for (name, Body { now, .. }, surface, layers) in &mut bodies {
        let Surface { parts, lattice, layout, halvings, .. } = surface.into_inner();
        if let Layout::Ribbon(_) = layout {
            eyes.clear();
            eyes.extend(tiles::watching(&cameras, layers.unwrap_or_default()).map(
                |(_, eye, _)| {
                    let eye = eye.translation();
                    now.pose.localize(eye.xz().as_dvec2()).as_vec2().extend(eye.y - now.level).xzy()
                },
            ));
        }
        for (index, part) in parts.iter_mut().enumerate() {
            let seen = visibilities.get(part.entity).is_ok_and(|visibility| visibility.get());
            let was_seen = part.was_seen.replace(seen);
            if !seen && (was_seen.is_some() || matches!(layout, Layout::Tiles(_))) {
                continue;
            }
            let (shot, has_news) = match layout {
                Layout::Sheet(sheet) => {
                    (Shot::Sheet(Waves::of(now), sheet.grid(now, lattice.points)), false)
                }
                Layout::Tiles(tiles) => {
                    let origin = now.pose.localize(DVec2::ZERO);
                    (Shot::Tiles(Waves::of(now), tiles.revision, origin), tiles.has_news(index))
                }
                Layout::Ribbon(ribbon) => {
                    let waves = ribbon
                        .has_waves(index, now, &eyes)
                        .then(|| (Waves::of(now), eyes.iter().sum()));
                    (Shot::Ribbon(waves, now.mouths.levels(now.level)), false)
                }
            };
            let before = part.shown.replace(shot);
            if before == Some(shot) && !has_news {
                continue;
            }
            let (mesh, whole) = (&part.mesh, 0..lattice.tile_vertices());
            match layout {
                Layout::Tiles(tiles) => {
                    tiles::fill_page(
                        tiles,
                        index,
                        (mesh, *lattice),
                        now,
                        &mut streams,
                        &mut marks,
                    )?;
                }
                Layout::Ribbon(ribbon) => {
                    if before.is_none() {
                        ribbon.map(index, streams.edit(mesh, Mesh::ATTRIBUTE_UV_0, ..)?);
                    }
                    lattice.rewrite(&mut streams, mesh, whole, &mut marks, |lent| {
                        ribbon.fill(index, now, &eyes, lattice.normals, lent);
                    })?
                }
                Layout::Sheet(sheet) => {
                    let grid = sheet.grid(now, lattice.points);
                    if !sheet.warned && *halvings == 0 && now.waves.outdo(&grid) {
                        sheet.warned = true;
                        warn!(
                            "water {name}: vertices {:.2} m apart are too few to draw its waves, so things will float above and below what is drawn: raise `resolution`",
                            grid.spacing.max_element()
                        );
                    }
                    lattice.rewrite(&mut streams, mesh, whole, &mut marks, |lent| {
                        sheet.fill(now, *lattice, &mut sampler, lent);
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

/// All that a mesh's vertices depend on. Moving or turning a sheet is not part of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shot {
    Sheet(Waves, Grid),
    /// With the tiles' revision, and the point that their vertices are measured from.
    Tiles(Waves, u64, DVec2),
    /// With the cameras' places if it has waves, and how it meets other bodies.
    Ribbon(Option<(Waves, Vec3)>, [Option<Vec4>; 2]),
}

/// Tells one state of a body's waves from another.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Waves {
    time: f64,
    revision: u64,
}

impl Waves {
    fn of(now: &Moment) -> Self {
        let all = || std::iter::once(now).chain(now.mouths.others());
        // Still water looks the same at any time.
        let time = if all().all(|it| it.waves.is_still()) { 0.0 } else { now.waves.time };
        Self { time, revision: all().map(|it| it.revision).sum() }
    }
}
