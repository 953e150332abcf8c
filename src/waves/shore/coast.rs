//! One version of the ground under one body, with caches of what has been worked out over it.

use std::{
    hash::BuildHasher,
    sync::{Arc, Mutex, OnceLock, atomic::AtomicBool},
};

use bevy::{
    math::{DVec2, Rect, UVec2},
    platform::{collections::HashSet, hash::FixedHasher},
};

use super::{
    LANES,
    block::Block,
    grid::{Grids, Square},
    tables::RayTable,
};
use crate::{
    cache::AgingCache,
    waves::ground::{Area, Seafloor},
};

/// The calls of [`Coast::age`] for which unused tables are kept. They are slow to trace again.
const IDLE_CALLS: u32 = 5;

/// A tile, and the bits of a train's incident waves and of a tide.
type TableKey = (Square, ([u32; 2 * LANES], bool), u32);

pub(crate) struct Coast {
    pub(super) seafloor: Seafloor,
    /// The depth of the flat bed.
    pub(super) floor: f32,
    pub(super) grids: Grids,

    faces_open_sea: OnceLock<bool>,
    pub(super) tables: AgingCache<TableKey, Option<Arc<RayTable>>>,
    pub(super) blocks: AgingCache<Square, Arc<Block>>,
    /// The blocks that have been read since work ahead was last started, and whether that is still going on.
    pub(super) read: Mutex<HashSet<Square>>,
    pub(super) is_working_ahead: AtomicBool,
}

impl Coast {
    /// `bounds` are the body's, unless it is endless. Nothing is traced until it is read.
    pub fn new(seafloor: Seafloor, floor: f32, bounds: Option<Rect>) -> Self {
        let (faces_open_sea, tables, blocks, read, is_working_ahead) = Default::default();
        let grids = Grids::new(bounds);
        Self { seafloor, floor, grids, faces_open_sea, tables, blocks, read, is_working_ahead }
    }

    pub(super) fn age(&self) {
        self.tables.age(IDLE_CALLS);
        self.blocks.age(IDLE_CALLS);
    }

    /// That of all that decides the bed in an area.
    pub(super) fn fingerprint(&self, area: Area) -> u64 {
        let Grids { origin, cell, .. } = self.grids;
        let numbers = [origin.x, origin.y, cell, self.floor.into()].map(f64::to_bits);
        FixedHasher.hash_one((self.seafloor.fingerprint(area), numbers, self.faces_open_sea()))
    }

    /// Whether waves come in from beyond the body, so that land stops them.
    ///
    /// A lake has land on most of its rim. Its waves are its own, and only die down near the shore that they leave.
    pub(super) fn faces_open_sea(&self) -> bool {
        const SQUARES: u32 = 8;
        *self.faces_open_sea.get_or_init(|| {
            let bounds = self.grids.bounds;
            let side = bounds.size() / f64::from(SQUARES);
            let all =
                (0..SQUARES * SQUARES).map(|index| UVec2::new(index % SQUARES, index / SQUARES));
            let rim = all.filter(|it| it.min_element() == 0 || it.max_element() == SQUARES - 1);
            let has_land = |square: &UVec2| {
                let centre: DVec2 = bounds.min + (square.as_dvec2() + 0.5) * side;
                self.seafloor.reaches(Area::around(centre, side / 2.0), [0.0, f32::MAX])
            };
            2 * rim.clone().filter(has_land).count() <= rim.count()
        })
    }
}

impl PartialEq for Coast {
    fn eq(&self, other: &Self) -> bool {
        (&self.seafloor, self.floor, self.grids) == (&other.seafloor, other.floor, other.grids)
    }
}
