//! The tiles that a body is drawn with.

use bevy::{camera::primitives::Aabb, math::DVec2, prelude::*};

use super::{
    PAGE_TILES, WaterQuality,
    focus::{Focus, TileView},
    select::Selection,
    slots::Slots,
};
use crate::{body::BodyFrame, mesh::cameras::ViewItem};

/// Pages that are made ahead for each camera. An ordinary view takes four.
const PAGES_PER_CAMERA: usize = 6;

/// Past this, detail is given up instead. It is enough for a dozen cameras.
const MAX_PAGES: usize = 64;

/// UVs start from a multiple of this many metres, so a texture that repeats every 2ⁿ m never jumps.
const UV_STEP: f64 = 1024.0;

/// A body's tiles.
#[derive(Default)]
pub(in crate::mesh) struct Tiles {
    pub(super) quality: WaterQuality,
    pub(super) foci: Vec<Focus>,
    /// Counts the changes to `foci`, on which every vertex depends.
    pub revision: u64,
    pub(super) slots: Slots,
    /// The lattice coordinates at which UVs are zero. It follows the cameras, so that UVs stay exact.
    pub uv_origin: DVec2,
    /// How many tiles the cameras last asked for.
    demand: usize,
    views: Vec<TileView>,
    selection: Selection,
}

impl Tiles {
    pub fn new(quality: WaterQuality) -> Self {
        Self { quality, ..default() }
    }

    /// How many pages to have. Some are spare, since they are made before the cameras' positions are
    /// known.
    ///
    /// Among many bodies most are far off, so each starts with one page.
    pub fn pages_wanted(&self, cameras: usize, is_culling: bool) -> usize {
        let ahead = if is_culling {
            cameras.min(1)
        } else {
            cameras * PAGES_PER_CAMERA * self.quality.pages_factor()
        };
        (self.demand * 5 / 4).div_ceil(PAGE_TILES).max(ahead).min(MAX_PAGES)
    }

    pub fn is_dirty(&self, page: usize) -> bool {
        self.slots.page(page).iter().any(|slot| slot.is_dirty)
    }

    /// Chooses the tiles that the cameras see, as far as so many pages have room.
    pub fn choose<'a>(
        &mut self,
        cameras: impl Iterator<Item = ViewItem<'a, 'a>>,
        frame: &BodyFrame,
        pages: usize,
    ) {
        let Self { views, selection, .. } = self;
        views.clear();
        views.extend(
            cameras.filter_map(|it| TileView::new(it.camera, it.transform, it.frustum, frame)),
        );
        selection.choose(views, frame, self.quality);
        self.demand = selection.tiles.len();
        // Until there are pages for them all, a little less detail is better than a hole.
        while selection.tiles.len() > pages * PAGE_TILES {
            views.retain_mut(TileView::coarsen);
            selection.choose(views, frame, self.quality);
        }
        if !views.iter().map(|view| &view.focus).eq(&self.foci) {
            self.foci.clear();
            self.foci.extend(views.iter().map(|view| view.focus));
            self.revision += 1;
            self.recentre_uvs();
        }
        self.slots.assign(&self.selection.tiles, pages);
    }

    /// The bounds of a page's tiles, or `None` if it is empty.
    pub fn bounds(&self, page: usize) -> Option<Aabb> {
        self.slots.bounds(page)
    }

    fn recentre_uvs(&mut self) {
        let is_near =
            |focus: &Focus| (focus.centre - self.uv_origin).abs().max_element() < 4.0 * UV_STEP;
        if let Some(first) = self.foci.first().filter(|_| !self.foci.iter().any(is_near)) {
            self.uv_origin = (first.centre / UV_STEP).round() * UV_STEP;
            self.slots.mark_dirty();
        }
    }
}
