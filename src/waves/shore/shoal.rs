//! One relief under one body, and the rays that have been traced over it.

use std::sync::{
    Arc, Mutex, OnceLock,
    atomic::{AtomicU32, Ordering},
};

use bevy::math::{DAffine2, DVec2, Rect, USizeVec2, Vec2};

use super::{
    HeightGrid, LANES, Lanes, PointLanes,
    ray_grid::RayGrid,
    rays::{self, Incoming, Node},
};
use crate::parallel::lock;

/// About the nodes that rays are traced on: a few milliseconds' work, and 5 MB. A bed so large that its
/// cells would be wider than `WIDE_CELL` metres gets up to `MOST_NODES`.
const NODES: f32 = 40_000.0;
const WIDE_CELL: f32 = 6.0;
const MOST_NODES: f32 = 160_000.0;

/// How steeply the ground falls away past a relief's edge, as far as waves can tell.
const OUTER_SLOPE: f32 = 0.3;

pub(crate) struct Shoal {
    relief: Arc<HeightGrid>,
    /// From the body's frame to the relief's cells, and how many metres such a cell spans.
    to_cells: DAffine2,
    relief_cell: Vec2,
    margin: f32,
    /// The relief's height at the body's origin.
    datum: f32,
    /// The depth of the flat bed, which the ground counts only above.
    floor: f32,
    pub(super) grid: RayGrid,
    /// The last used is last.
    tables: Mutex<Vec<Arc<Table>>>,
    /// Calls of [`age`](Self::age) since a table was asked for.
    idle: AtomicU32,
}

/// Some waves over the shoal at one tide. They are traced when they are first read.
pub(super) struct Table {
    waves: Incoming,
    tide: f32,
    nodes: OnceLock<Vec<Node>>,
}

impl Shoal {
    /// `None` if the relief stays under the flat bed all over `water`, which endless water has none of.
    pub fn new(
        relief: &Arc<HeightGrid>,
        to_relief: DAffine2,
        datum: f32,
        floor: f32,
        water: Option<Rect>,
    ) -> Option<Self> {
        let to_cells = DAffine2::from_scale(relief.cell().as_dvec2().recip())
            * DAffine2::from_translation(-relief.bounds.min.as_dvec2())
            * to_relief;
        let to_body = to_cells.inverse();
        let relief_cell = DVec2::new(to_body.x_axis.length(), to_body.y_axis.length()).as_vec2();
        let last = (relief.nodes - 1).as_vec2();
        let margin = HeightGrid::margin(Rect::from_corners(Vec2::ZERO, last * relief_cell));

        let mut region = around(to_body, -margin / relief_cell, last + margin / relief_cell);
        if let Some(water) = water {
            let [low, high] = around(to_cells, water.min, water.max).map(|it| it.as_vec2());
            let is_over = low.cmple(last).all() && high.cmpge(Vec2::ZERO).all();
            if !is_over || !relief.rises_above(Rect::from_corners(low, high), datum - floor) {
                return None;
            }
            region = [region[0].max(water.min.as_dvec2()), region[1].min(water.max.as_dvec2())];
        } else if !relief.rises_above(Rect::from_corners(Vec2::ZERO, last), datum - floor) {
            return None;
        }

        let size = (region[1] - region[0]).as_vec2();
        // The boxes around a turned relief can meet in one frame and not in the other.
        if size.min_element() <= 0.0 {
            return None;
        }
        let cell_for = |nodes: f32| (size.element_product() / nodes).sqrt();
        let cell = WIDE_CELL
            .clamp(cell_for(MOST_NODES), cell_for(NODES))
            .max(size.max_element() / 2048.0)
            .max((size.min_element() / 48.0).min(2.0));
        let grid = RayGrid {
            origin: region[0] - f64::from(cell),
            cell,
            nodes: (size / cell).as_usizevec2() + 4,
        };
        let (relief, tables) = (relief.clone(), Mutex::default());
        Some(Self {
            relief,
            to_cells,
            relief_cell,
            margin,
            datum,
            floor,
            grid,
            tables,
            idle: 0.into(),
        })
    }

    /// The height of the ground over the body's origin, where the relief has any.
    #[inline]
    pub fn ground(&self, position: DVec2) -> Option<f32> {
        let (cells, beyond) = self.locate(position);
        (beyond == Vec2::ZERO).then(|| self.relief.heights_at([cells.x], [cells.y])[0] - self.datum)
    }

    /// The depth that waves feel with no tide, and how far they feel it: from 1 to 0 across the margin.
    #[inline(always)]
    pub(super) fn sound(&self, places: &PointLanes) -> (Lanes, Lanes) {
        let [mut x, mut z, mut beyond] = [[0.0; LANES]; 3];
        for lane in 0..LANES {
            let (cells, past) = self.locate(DVec2::new(places.x[lane], places.z[lane]));
            (x[lane], z[lane], beyond[lane]) = (cells.x, cells.y, past.abs().max_element());
        }
        let (mut depth, mut felt) = (self.relief.heights_at(x, z), [0.0; LANES]);
        for lane in 0..LANES {
            depth[lane] = (self.datum - depth[lane] + OUTER_SLOPE * beyond[lane]).min(self.floor);
            felt[lane] = (1.25 - beyond[lane] * (1.25 / self.margin)).clamp(0.0, 1.0);
        }
        (depth, felt)
    }

    /// Whether this was made from that relief.
    pub fn is_of(&self, relief: &Arc<HeightGrid>) -> bool {
        Arc::ptr_eq(&self.relief, relief)
    }

    /// The nearest point of the relief in its cells, and the metres from there.
    #[inline(always)]
    fn locate(&self, position: DVec2) -> (Vec2, Vec2) {
        let cells = self.to_cells.transform_point2(position).as_vec2();
        let nearest = cells.max(Vec2::ZERO).min((self.relief.nodes.as_ivec2() - 1).as_vec2());
        (nearest, (cells - nearest) * self.relief_cell)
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
    pub(super) fn table(&self, waves: Incoming, tide: f32, kept: usize) -> (Arc<Table>, bool) {
        self.idle.store(0, Ordering::Relaxed);
        let mut tables = lock(&self.tables);
        let known = tables.iter().position(|table| (table.waves, table.tide) == (waves, tide));
        let table = known.map_or_else(
            || Arc::new(Table { waves, tide, nodes: OnceLock::new() }),
            |index| tables.remove(index),
        );
        let stale = (tables.len() + 1).saturating_sub(kept);
        tables.drain(..stale);
        tables.push(table.clone());
        (table, known.is_none())
    }

    #[inline(always)]
    pub(super) fn traced<'a>(&self, table: &'a Table) -> &'a [Node] {
        table.nodes.get_or_init(|| {
            let RayGrid { origin, cell, nodes } = self.grid;
            let place = |index: usize| {
                origin
                    + USizeVec2::new(index % nodes.x, index / nodes.x).as_dvec2() * f64::from(cell)
            };
            let depths = (0..nodes.element_product()).step_by(LANES).flat_map(|first| {
                self.sound(&PointLanes::new(LANES, |lane| place(first + lane))).0
            });
            let depths: Vec<_> =
                depths.take(nodes.element_product()).map(|it| it + table.tide).collect();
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
