//! Endless water or a large lake, as a quadtree of square tiles that is finest near the cameras.
//!
//! A tile is split while it is nearer than a few of its own sides to any camera. Before it gives way
//! to its parent, its odd vertices slide onto the parent's triangles, so nothing pops and no edge
//! cracks (Strugar, *Continuous Distance-Dependent Level of Detail*, 2009). Vertices keep to the
//! sea's own lattice, so nothing swims.
//!
//! A copy to the GPU costs more than a tile's bytes do, so tiles live in the slots of a few large
//! meshes, the *pages*. A tile keeps its slot for as long as a camera sees it.

mod fill;
mod focus;
mod quality;
mod select;
mod slots;

use bevy::{
    camera::{
        primitives::{Aabb, Frustum},
        visibility::RenderLayers,
    },
    math::DVec2,
    platform::time::Instant,
    prelude::*,
};

pub(super) use fill::{fill_page, seams};
pub use quality::WaterQuality;
pub(super) use slots::PAGE_TILES;

use super::{Layout, Surface, WaterMesh};
use crate::water::{Body, CpuTime, WaterStage};
use focus::{Focus, View};
use select::Selection;
use slots::Slots;

/// Pages that are made ahead for each camera. An ordinary view takes four.
const PAGES_A_CAMERA: usize = 6;

/// Past this, detail is given up instead. It is enough for a dozen cameras.
const MAX_PAGES: usize = 64;

/// UVs start from a multiple of this many metres, so a texture that repeats every 2ⁿ m never jumps.
const UV_STEP: f64 = 1024.0;

/// A square of the lattice, whose side is the finest tile's times `2^level`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Tile {
    level: u8,
    x: i64,
    z: i64,
}

/// A body's tiles.
#[derive(Default)]
pub(super) struct Tiles {
    quality: WaterQuality,
    foci: Vec<Focus>,
    /// Counts the changes to `foci`, on which every vertex depends.
    pub revision: u64,
    slots: Slots,
    /// The lattice coordinates at which UVs are zero. It follows the cameras, so that UVs stay exact.
    pub uv_origin: DVec2,
    /// Tiles that the cameras last asked for.
    demand: usize,
}

impl Tiles {
    pub fn new(quality: WaterQuality) -> Self {
        Self { quality, ..default() }
    }

    /// With room to spare, since pages must be made before it is known where the cameras are.
    ///
    /// In a crowd most are far off, so each starts with one.
    pub fn pages_wanted(&self, cameras: usize, is_in_crowd: bool) -> usize {
        let ahead = if is_in_crowd {
            cameras.min(1)
        } else {
            cameras * PAGES_A_CAMERA * self.quality.pages_factor()
        };
        (self.demand * 5 / 4).div_ceil(PAGE_TILES).max(ahead).min(MAX_PAGES)
    }

    pub fn has_news(&self, page: usize) -> bool {
        self.slots.page(page).iter().any(|slot| slot.is_new)
    }

    fn follow_with_uvs(&mut self) {
        let is_near =
            |focus: &Focus| (focus.centre - self.uv_origin).abs().max_element() < 4.0 * UV_STEP;
        if let Some(first) = self.foci.first().filter(|_| !self.foci.iter().any(is_near)) {
            self.uv_origin = (first.centre / UV_STEP).round() * UV_STEP;
            self.slots.renew();
        }
    }
}

pub(super) type Cameras<'w, 's> = Query<
    'w,
    's,
    (&'static Camera, &'static GlobalTransform, &'static Frustum, Option<&'static RenderLayers>),
    (With<Camera3d>, Without<WaterMesh>),
>;

/// The cameras that draw these layers.
pub(super) fn watching<'a>(
    cameras: &'a Cameras,
    layers: &'a RenderLayers,
) -> impl Iterator<Item = (&'a Camera, &'a GlobalTransform, &'a Frustum)> {
    cameras.iter().filter_map(|(camera, transform, frustum, drawn)| {
        (camera.is_active && drawn.unwrap_or_default().intersects(layers))
            .then_some((camera, transform, frustum))
    })
}

/// Chooses the tiles that the cameras see, and shows and bounds the pages that they are in.
pub(super) fn choose(
    mut bodies: Query<(&Body, &mut Surface, Option<&RenderLayers>)>,
    mut pages: Query<(&mut Visibility, &mut Aabb), With<WaterMesh>>,
    cameras: Cameras,
    mut views: Local<Vec<View>>,
    mut selection: Local<Selection>,
    mut cpu_time: ResMut<CpuTime>,
) {
    let start = Instant::now();
    for (Body { now, .. }, surface, layers) in &mut bodies {
        let Surface { layout: Layout::Tiles(tiles), parts, .. } = surface.into_inner() else {
            continue;
        };
        views.clear();
        let cameras = watching(&cameras, layers.unwrap_or_default());
        views.extend(
            cameras.filter_map(|(camera, transform, frustum)| {
                View::new(camera, transform, frustum, now)
            }),
        );

        selection.choose(&views, now, tiles.quality);
        tiles.demand = selection.tiles.len();
        // Until there are pages for them all, a little less detail is better than a hole.
        while selection.tiles.len() > parts.len() * PAGE_TILES {
            views.retain_mut(View::coarsen);
            selection.choose(&views, now, tiles.quality);
        }
        if !views.iter().map(|view| &view.focus).eq(&tiles.foci) {
            tiles.foci.clear();
            tiles.foci.extend(views.iter().map(|view| view.focus));
            tiles.revision += 1;
            tiles.follow_with_uvs();
        }
        tiles.slots.assign(&selection.tiles, parts.len());

        for (index, part) in parts.iter().enumerate() {
            let Ok((mut visibility, mut aabb)) = pages.get_mut(part.entity) else { continue };
            let bounds = tiles.slots.bounds(index);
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
