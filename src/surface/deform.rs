//! Writes the waves into the meshes.

use bevy::{math::DVec2, platform::time::Instant, prelude::*};
use fearless_simd::{Level, dispatch};

use super::{Surface, WaterMesh, tiles};
use crate::{
    stream::MeshStreams,
    water::{Body, CpuTime, Moment},
    waves::{Grid, GridSampler, patch::Normals},
};

pub(crate) fn deform(
    mut bodies: Query<(NameOrEntity, &Body, &mut Surface)>,
    visibilities: Query<&ViewVisibility, With<WaterMesh>>,
    mut streams: MeshStreams,
    mut sampler: Local<GridSampler>,
    mut cpu_time: ResMut<CpuTime>,
) -> Result {
    let start = Instant::now();
    for (name, Body { now, .. }, surface) in &mut bodies {
        let Surface { parts, lattice, tiles, warned, .. } = surface.into_inner();
        let (waves, shot) =
            (&now.waves, Some(Shot::new(now, tiles.as_ref().map(|tiles| tiles.revision))));
        for (index, part) in parts.iter_mut().enumerate() {
            let seen = visibilities.get(part.entity).is_ok_and(|visibility| visibility.get());
            let was_seen = part.was_seen.replace(seen);
            let has_news = tiles.as_ref().is_some_and(|tiles| tiles.has_news(index));
            if (part.shown == shot && !has_news)
                || (!seen && (was_seen.is_some() || tiles.is_some()))
            {
                continue;
            }
            part.shown = shot;
            if let Some(tiles) = tiles {
                tiles::fill_page(tiles, index, (&part.mesh, *lattice), now, &mut streams)?;
            } else {
                let grid = Grid::centred(now.pose.size, lattice.points);
                if !*warned && waves.outdo(&grid) {
                    *warned = true;
                    warn!(
                        "water {name}: vertices {:.2} m apart are too few to draw its waves, so things will float above and below what is drawn: raise `resolution`",
                        grid.spacing.max_element()
                    );
                }
                let (positions, normals) = lattice.lend(&mut streams, &part.mesh, ..)?;
                if waves.sea.is_some() {
                    waves.fill_grid(&grid, lattice.normals, positions, normals);
                } else {
                    let wanted = Some(&mut *normals).filter(|normals| !normals.is_empty());
                    sampler.fill(&waves.placed, waves.time, &grid, positions, wanted);
                    let tilted = if lattice.normals == Normals::All { normals } else { &mut [] };
                    let spacings = [grid.spacing.max_element() as f32; 32];
                    dispatch!(Level::new(), _ => waves.ripples.raise(DVec2::ZERO, &spacings, positions, tilted));
                }
            }
            if was_seen == Some(false) {
                streams.cut_motion(&part.mesh);
            }
        }
    }
    cpu_time.add_since(start);
    Ok(())
}

/// All that a body's vertices depend on. Moving or turning a bounded body is not part of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shot {
    time: f64,
    size: Vec2,
    revision: u64,
    /// The tiles' revision, and the point that their vertices are measured from.
    tiles: Option<(u64, DVec2)>,
}

impl Shot {
    fn new(now: &Moment, tiles: Option<u64>) -> Self {
        // Still water looks the same at any time.
        let time = if now.waves.is_still() { 0.0 } else { now.waves.time };
        let tiles = tiles.map(|revision| (revision, now.pose.localize(DVec2::ZERO)));
        Self { time, size: now.pose.size, revision: now.revision, tiles }
    }
}
