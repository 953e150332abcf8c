//! Traces a coast's tiles as they are needed, and blends them into one field of waves.

use std::{hash::BuildHasher, sync::Arc};

use bevy::{math::I64Vec2, platform::hash::FixedHasher};
use bytemuck::{Zeroable, zeroed_vec};

use super::{
    Coast,
    depth_map::HIGH_GROUND,
    grid::{NESTING, Square, Window},
    inflow::Edges,
    node::{IncidentWaves, Node},
    rays,
    tile_bed::TileBed,
};
use crate::cache::WeakCache;

/// Ground that is deeper than so many metres bends waves too gently to need a finer grid than the coarsest.
const DEEP: f32 = 40.0;

/// By the fingerprint of all their inputs. So a tile that an edit has not reached is not traced again.
static TABLES: WeakCache<u64, RayTable> = WeakCache::new();

/// One train over one tile at one tide. Past its window, the nearest node holds.
pub(super) struct RayTable {
    window: Window,
    nodes: Vec<Node>,
}

impl RayTable {
    fn uniform(window: Window, node: Node) -> Self {
        Self { window: Window { last: window.first, ..window }, nodes: vec![node] }
    }
}

impl Coast {
    /// The waves at a window's nodes, row by row.
    #[inline(always)]
    pub(super) fn waves_in(&self, window: Window, waves: &IncidentWaves, tide: f32) -> Vec<Node> {
        let mut means: Vec<Node> = zeroed_vec(window.size().element_product() as usize);
        for tile in window.tiles() {
            let part = window.intersection(tile.blended());
            let table = self
                .table(tile, waves, tide)
                .unwrap_or_else(|| Arc::new(self.refine(part, waves, tide)));
            for node in part.nodes() {
                means[window.index(node)]
                    .add_to_mean(&table.nodes[table.window.index(node)], tile.weight(node));
            }
        }
        means.iter_mut().for_each(Node::finish_mean);
        means
    }

    /// Traces what [`waves_in`](Self::waves_in) would read, or keeps it from being freed.
    pub(super) fn prepare_tables(&self, window: Window, waves: &IncidentWaves, tide: f32) {
        for tile in window.tiles().filter(|tile| self.table(*tile, waves, tide).is_none()) {
            self.prepare_tables(window.intersection(tile.blended()).coarser(), waves, tide);
        }
    }

    /// Interpolates the coarser grid.
    #[inline(never)]
    fn refine(&self, window: Window, waves: &IncidentWaves, tide: f32) -> RayTable {
        let (around, nesting) = (window.coarser(), I64Vec2::splat(NESTING));
        let coarse = self.waves_in(around, waves, tide);
        let node = |node: I64Vec2| {
            let (first, share) =
                (node.div_euclid(nesting), node.rem_euclid(nesting).as_vec2() / NESTING as f32);
            let row = |first| {
                coarse[around.index(first)].lerp(&coarse[around.index(first + I64Vec2::X)], share.x)
            };
            row(first).lerp(&row(first + I64Vec2::Y), share.y)
        };
        RayTable { window, nodes: window.nodes().map(node).collect() }
    }

    /// `None` if the coarser grid serves.
    #[inline(never)]
    fn table(&self, tile: Square, waves: &IncidentWaves, tide: f32) -> Option<Arc<RayTable>> {
        self.tables.get_or_init((tile, waves.bits(), tide.to_bits()), || {
            let (window, is_coarsest) =
                (self.grids.traced(tile), self.grids.is_coarsest(tile.level));
            let area = self.grids.area(window);
            let lowest = if is_coarsest { -self.floor } else { -self.floor.min(DEEP) };
            if window.size().min_element() < 3 || !self.seafloor.reaches(area, [lowest, f32::MAX]) {
                return is_coarsest.then(|| Arc::new(RayTable::uniform(window, Node::open(waves))));
            }
            let edges = (!is_coarsest)
                .then(|| window.coarser().edges().map(|edge| self.waves_in(edge, waves, tide)));
            let inflow = edges
                .as_ref()
                .map(|it| it.each_ref().map(|edge| bytemuck::cast_slice::<_, u8>(edge)));
            let inputs = (self.fingerprint(area), window, waves.bits(), tide.to_bits(), inflow);
            Some(
                TABLES
                    .share(FixedHasher.hash_one(inputs), || {
                        self.trace(tile, waves, tide, edges.as_ref())
                    })
                    .0,
            )
        })
    }

    fn trace(
        &self,
        tile: Square,
        waves: &IncidentWaves,
        tide: f32,
        edges: Option<&Edges>,
    ) -> RayTable {
        let traced = self.grids.traced(tile);
        let (bed, window) =
            (TileBed::new(self, traced, tide), traced.interior().intersection(tile.blended()));
        if window.size().min_element() == 0 || bed.depths.iter().all(|depth| *depth < -HIGH_GROUND)
        {
            return RayTable::uniform(traced, Node::zeroed());
        }
        let all = rays::trace(waves, &bed, edges);
        let mut nodes = Vec::with_capacity(window.size().element_product() as usize);
        nodes.extend(window.nodes().map(|node| all[traced.index(node)]));
        RayTable { window, nodes }
    }
}
