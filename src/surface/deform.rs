//! Writes the waves into the meshes.

use bevy::{platform::time::Instant, prelude::*};

use super::{Surface, WaterMesh};
use crate::{
    stream::MeshStreams,
    water::{Body, CpuTime, WaterClock},
    waves::{Grid, GridSampler, WaveSum},
};

pub(super) fn deform(
    mut bodies: Query<(NameOrEntity, &Body, &mut Surface)>,
    visibilities: Query<&ViewVisibility, With<WaterMesh>>,
    clock: Res<WaterClock>,
    mut streams: MeshStreams,
    mut sampler: Local<GridSampler>,
    mut cpu_time: ResMut<CpuTime>,
) -> Result {
    let start = Instant::now();
    let time = clock.seconds();
    for (name, body, mut surface) in &mut bodies {
        let seen = visibilities.get(surface.entity).is_ok_and(|visibility| visibility.get());
        let was_seen = surface.was_seen.replace(seen);
        // Still water looks the same at any time.
        let time = if body.waves.is_still() { 0.0 } else { time };
        let shot = Some(Shot { time, size: body.pose.size, revision: body.revision });
        if surface.shown == shot || (!seen && was_seen.is_some()) {
            continue;
        }
        surface.shown = shot;

        let grid = Grid::centred(body.pose.size, surface.lattice.points);
        if !surface.warned && is_too_coarse(&grid, &body.waves) {
            surface.warned = true;
            warn!(
                "water {name}: vertices {:.2} m apart are too few to draw its waves, so things will float above and below what is drawn: raise `resolution`",
                grid.spacing.max_element()
            );
        }
        let (positions, normals) = if surface.lattice.normals {
            let attributes = [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL];
            streams
                .edit_pair(&surface.mesh, attributes, ..)
                .map(|(positions, normals)| (positions, Some(normals)))?
        } else {
            (streams.edit(&surface.mesh, Mesh::ATTRIBUTE_POSITION, ..)?, None)
        };
        sampler.fill(&body.waves, time, &grid, positions, normals);
        if was_seen == Some(false) {
            streams.cut_motion(&surface.mesh);
        }
    }
    cpu_time.add_since(start);
    Ok(())
}

/// Whether the grid leaves out more than a quarter of the waves' height.
fn is_too_coarse(grid: &Grid, waves: &WaveSum) -> bool {
    let excess = waves.harmonics().iter().map(|wave| wave.amplitude * (0.75 - grid.shows(wave)));
    excess.sum::<f64>() > 0.0
}

/// All that a body's vertices depend on. Moving or turning the body is not part of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shot {
    time: f64,
    size: Vec2,
    revision: u64,
}
