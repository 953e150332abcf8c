//! One height grid under one body, with a cache of the ray tables traced over it.

use std::sync::{
    Arc, Mutex, OnceLock,
    atomic::{AtomicU32, Ordering},
};

use bevy::math::{DAffine2, DVec2, Rect, UVec2, Vec2};

use super::{
    HeightGrid, LANES, Lanes, PointLanes,
    ray_grid::RayGrid,
    rays::{self, IncidentWaves, Node},
};
use crate::parallel::lock;

/// The usual number of ray nodes: a few milliseconds' work, and 5 MB. A bed so large that its cells
/// would be wider than `WIDE_CELL` metres gets up to `MOST_NODES`.
const NODES: f32 = 40_000.0;
const WIDE_CELL: f32 = 6.0;
const MOST_NODES: f32 = 160_000.0;

/// The slope at which the ground is taken to fall away past the height grid's edge.
const OUTER_SLOPE: f32 = 0.3;

pub(crate) struct Shoal {
    terrain: Arc<HeightGrid>,
    /// The transform from the body's frame to the height grid's cells, and a cell's size in metres.
    to_cells: DAffine2,
    terrain_cell: Vec2,
    margin: f32,
    /// The height of the body's origin, in the height grid's frame.
    datum: f32,
    /// The depth of the flat bed. Ground below it is ignored.
    floor: f32,
    pub(super) grid: RayGrid,
    /// The cached tables, with the most recently used last.
    tables: Mutex<Vec<Arc<RayTable>>>,
    /// Calls of [`age`](Self::age) since a table was asked for.
    idle: AtomicU32,
}

/// One train's rays over the shoal at one tide. They are traced when first read.
pub(super) struct RayTable {
    waves: IncidentWaves,
    tide: f32,
    nodes: OnceLock<Vec<Node>>,
}

impl Shoal {
    /// `None` if the ground stays under the flat bed throughout `water`, which is `None` if endless.
    pub fn new(
        terrain: &Arc<HeightGrid>,
        to_terrain: DAffine2,
        datum: f32,
        floor: f32,
        water: Option<Rect>,
    ) -> Option<Self> {
        let to_cells = DAffine2::from_scale(terrain.cell().as_dvec2().recip())
            * DAffine2::from_translation(-terrain.bounds.min.as_dvec2())
            * to_terrain;
        let to_body = to_cells.inverse();
        let terrain_cell = DVec2::new(to_body.x_axis.length(), to_body.y_axis.length()).as_vec2();
        let last = (terrain.nodes - 1).as_vec2();
        let margin = HeightGrid::margin(Rect::from_corners(Vec2::ZERO, last * terrain_cell));

        let mut region = around(to_body, -margin / terrain_cell, last + margin / terrain_cell);
        let mut cells = Rect::from_corners(Vec2::ZERO, last);
        if let Some(water) = water {
            let [low, high] = around(to_cells, water.min, water.max).map(|it| it.as_vec2());
            cells = Rect::from_corners(low, high);
            region = [region[0].max(water.min.as_dvec2()), region[1].min(water.max.as_dvec2())];
        }
        let overlaps = cells.min.cmple(last).all() && cells.max.cmpge(Vec2::ZERO).all();
        if !overlaps || !terrain.rises_above(cells, datum - floor) {
            return None;
        }

        let size = (region[1] - region[0]).as_vec2();
        // The boxes around a rotated grid can overlap in one frame and not in the other.
        if size.min_element() <= 0.0 {
            return None;
        }
        let cell_for = |nodes: f32| (size.element_product() / nodes).sqrt();
        let cell = WIDE_CELL
            .clamp(cell_for(MOST_NODES), cell_for(NODES))
            .max(size.max_element() / 2048.0)
            .max((size.min_element() / 48.0).min(2.0));
        let (origin, nodes) = (region[0] - f64::from(cell), (size / cell).as_uvec2() + 4);
        let (terrain, grid) = (terrain.clone(), RayGrid { origin, cell, nodes });
        let (tables, idle) = Default::default();
        Some(Self { terrain, to_cells, terrain_cell, margin, datum, floor, grid, tables, idle })
    }

    /// The height of the ground over the body's origin, where the height grid covers the position.
    #[inline]
    pub fn ground(&self, position: DVec2) -> Option<f32> {
        let (cells, beyond) = self.locate(position);
        (beyond == Vec2::ZERO)
            .then(|| self.terrain.heights_at([cells.x], [cells.y])[0] - self.datum)
    }

    /// The depth at zero tide, and the bed's influence, which falls from 1 to 0 across the margin.
    #[inline(always)]
    pub(super) fn sample_bed(&self, points: &PointLanes) -> (Lanes, Lanes) {
        let [mut x, mut z, mut beyond] = [[0.0; LANES]; 3];
        for lane in 0..LANES {
            let (cells, past) = self.locate(DVec2::new(points.x[lane], points.z[lane]));
            (x[lane], z[lane], beyond[lane]) = (cells.x, cells.y, past.abs().max_element());
        }
        let (mut depth, mut influence) = (self.terrain.heights_at(x, z), [0.0; LANES]);
        for lane in 0..LANES {
            depth[lane] = (self.datum - depth[lane] + OUTER_SLOPE * beyond[lane]).min(self.floor);
            influence[lane] = (1.25 - beyond[lane] * (1.25 / self.margin)).clamp(0.0, 1.0);
        }
        (depth, influence)
    }

    /// Whether this was made from that height grid.
    pub fn is_of(&self, terrain: &Arc<HeightGrid>) -> bool {
        Arc::ptr_eq(&self.terrain, terrain)
    }

    /// The nearest point of the height grid, in cells, and the offset from there in metres.
    #[inline(always)]
    fn locate(&self, position: DVec2) -> (Vec2, Vec2) {
        let cells = self.to_cells.transform_point2(position).as_vec2();
        let nearest = cells.max(Vec2::ZERO).min((self.terrain.nodes.as_ivec2() - 1).as_vec2());
        (nearest, (cells - nearest) * self.terrain_cell)
    }

    /// Frees the tables once none has been asked for over ten calls. They are slow to trace again.
    pub fn age(&self) {
        if self.idle.fetch_add(1, Ordering::Relaxed) == 10 {
            lock(&self.tables).clear();
        }
    }

    pub(super) fn has_been_read(&self) -> bool {
        !lock(&self.tables).is_empty()
    }

    /// The table for these waves, and whether it is new. Only the last few that were asked for are kept.
    pub(super) fn table(
        &self,
        waves: IncidentWaves,
        tide: f32,
        kept: usize,
    ) -> (Arc<RayTable>, bool) {
        self.idle.store(0, Ordering::Relaxed);
        let mut tables = lock(&self.tables);
        let known = tables.iter().position(|table| (table.waves, table.tide) == (waves, tide));
        let table = known.map_or_else(
            || Arc::new(RayTable { waves, tide, nodes: OnceLock::new() }),
            |index| tables.remove(index),
        );
        let stale = (tables.len() + 1).saturating_sub(kept);
        tables.drain(..stale);
        tables.push(table.clone());
        (table, known.is_none())
    }

    #[inline(always)]
    pub(super) fn traced<'a>(&self, table: &'a RayTable) -> &'a [Node] {
        table.nodes.get_or_init(|| {
            let RayGrid { origin, cell, nodes } = self.grid;
            let node = |index: usize| {
                UVec2::new(index as u32 % nodes.x, index as u32 / nodes.x).as_dvec2()
            };
            let count = nodes.element_product() as usize;
            let depths = (0..count).step_by(LANES).flat_map(|first| {
                let position = |lane| origin + node(first + lane) * f64::from(cell);
                self.sample_bed(&PointLanes::new(LANES, position)).0
            });
            let depths: Vec<_> = depths.take(count).map(|depth| depth + table.tide).collect();
            rays::trace(&table.waves, self.grid, &depths, self.floor + table.tide)
        })
    }
}

/// The corners of the box around a transformed one.
fn around(transform: DAffine2, low: Vec2, high: Vec2) -> [DVec2; 2] {
    let (centre, half) = (low.midpoint(high).as_dvec2(), (high - low).as_dvec2() / 2.0);
    let (centre, half) = (transform.transform_point2(centre), transform.matrix2.abs() * half);
    [centre - half, centre + half]
}
