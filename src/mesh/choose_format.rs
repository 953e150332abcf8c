//! Which kind of mesh a body gets: one grid, tiles or a ribbon, and with which attributes.

use bevy::prelude::*;

use super::{
    SurfaceMaterial, WaterDebugView, WaterQuality,
    format::{ATTRIBUTE_RIVER, ATTRIBUTE_SURF, MeshFormat},
    grid,
    ribbon::Ribbon,
};
use crate::{
    body::{BodyFrame, Slopes},
    settings::Water,
};

/// Metres between a lake's vertices from which tiles can do better, and always do.
const TILES_HELP: f64 = 0.25;
const TILES_WIN: f64 = 0.5;

impl MeshFormat {
    pub fn new(
        (settings, frame): (&Water, &BodyFrame),
        material: Option<&SurfaceMaterial>,
        (quality, view): (WaterQuality, WaterDebugView),
        halvings: u32,
        before: Option<Self>,
    ) -> Self {
        let is_own = material.is_none();
        let outgrows_grid = || {
            let grid = grid::spanning(frame, settings.resolution, Vec2::ZERO);
            let spacing = grid.spacing.max_element();
            let is_plain =
                frame.domain.outline().is_some_and(|it| it.is_rectangle()) && !frame.has_surf;
            // It stays tiled when the wind drops.
            let is_needed =
                before.is_some_and(|it| it.tiling.is_some()) || grid::is_too_coarse(&grid, frame);
            spacing
                > if is_needed {
                    TILES_HELP
                } else if is_plain {
                    f64::INFINITY
                } else {
                    TILES_WIN
                }
        };
        let is_lake = is_own && frame.domain.outline().is_some() && !frame.is_pool();
        let tiling = (frame.pose.is_endless() || (is_lake && halvings == 0 && outgrows_grid()))
            .then_some(quality);

        let extras = match frame.domain.course() {
            Some(_) => Some(ATTRIBUTE_RIVER),
            None => (frame.has_surf && settings.look.lit).then_some(ATTRIBUTE_SURF),
        };
        let has_slopes =
            tiling.is_none() || extras.is_some() || !frame.waves.placed.harmonics().is_empty();
        let normals = match material {
            Some(material) if material.normals => Slopes::All,
            None if settings.look.lit && has_slopes => Slopes::Coarse,
            _ => Slopes::None,
        };
        let squares = settings.resolution - 1;
        let points = match (frame.domain.course(), tiling) {
            (Some(course), _) => Ribbon::points(course),
            (_, Some(quality)) => UVec2::splat(quality.cells() as u32 + 1),
            _ => (squares >> halvings).max(squares.min(UVec2::splat(4))) + 1,
        };
        let wireframe = settings.look.wireframe || view == WaterDebugView::Wireframe;
        let (shows_detail, extras) = (view.shows_detail(), extras.filter(|_| is_own));
        let is_remapped = tiling.is_some() || frame.domain.course().is_some();
        Self { points, tiling, wireframe, shows_detail, normals, is_remapped, extras }
    }
}
