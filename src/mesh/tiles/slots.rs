//! Allocates tiles to the slots of pages.

use bevy::{camera::primitives::Aabb, math::Vec3, platform::collections::HashMap};

use super::tile::{PAGE_TILES, Tile};

#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub tile: Option<Tile>,
    /// `None` once its tile is no longer chosen.
    bounds: Option<Aabb>,
    /// Whether it has been filled or emptied since its page was last written.
    pub is_dirty: bool,
}

#[derive(Default)]
pub(super) struct Slots {
    slots: Vec<Slot>,
    places: HashMap<Tile, usize>,
}

impl Slots {
    /// Tiles that stay keep their slots, and new ones take the first free ones. `pages` must have room.
    pub fn assign(&mut self, tiles: &[(Tile, Aabb)], pages: usize) {
        let Self { slots, places } = self;
        slots.resize(pages * PAGE_TILES, Slot::default());
        // Reserve double, so that the table clears its tombstones in place and never reallocates.
        places.reserve((2 * slots.len()).saturating_sub(places.len()));
        slots.iter_mut().for_each(|slot| slot.bounds = None);
        for (tile, bounds) in tiles {
            if let Some(&place) = places.get(tile) {
                slots[place].bounds = Some(*bounds);
            }
        }
        for slot in slots.iter_mut().filter(|slot| slot.bounds.is_none()) {
            if let Some(tile) = slot.tile.take() {
                places.remove(&tile);
                slot.is_dirty = true;
            }
        }
        if places.len() < tiles.len() {
            let mut free = slots.iter_mut().enumerate().filter(|(_, slot)| slot.tile.is_none());
            for &(tile, bounds) in tiles {
                if !places.contains_key(&tile)
                    && let Some((place, slot)) = free.next()
                {
                    *slot = Slot { tile: Some(tile), bounds: Some(bounds), is_dirty: true };
                    places.insert(tile, place);
                }
            }
        }
    }

    /// Marks every occupied slot as dirty.
    pub fn mark_dirty(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.is_dirty |= slot.tile.is_some());
    }

    pub fn page(&self, page: usize) -> &[Slot] {
        self.slots.chunks(PAGE_TILES).nth(page).unwrap_or_default()
    }

    pub fn mark_written(&mut self, page: usize) {
        let slots = self.slots.iter_mut().skip(page * PAGE_TILES).take(PAGE_TILES);
        slots.for_each(|slot| slot.is_dirty = false);
    }

    /// The bounds of a page's tiles, or `None` if it is empty.
    pub fn bounds(&self, page: usize) -> Option<Aabb> {
        let boxes = self.page(page).iter().filter_map(|slot| slot.bounds);
        Aabb::enclosing(boxes.flat_map(|bounds| [bounds.min(), bounds.max()]).map(Vec3::from))
    }
}
