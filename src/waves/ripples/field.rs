//! One ripple field: its sources (splashes and hulls), its damping and its time step.

use std::{f64::consts::TAU, sync::Arc};

use bevy::math::{DVec2, I64Vec2, Vec2, Vec4};
use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    Medium, RATE, RippleGrid, grid::SIDE, heights::RippleHeights, land, propagator::Propagator,
};
use crate::waves::{
    ground::{NodeGrid, Seafloor},
    wave::dispersion,
};

/// A wave of more cells in height than this breaks.
const BREAKING: f32 = 2.5;

/// A field with no wave of so many cells in height, and no foam, is at rest.
const STILL: f32 = 1.5e-3;

/// Seconds in which foam falls to `1/e`.
const FOAM_LIFE: f64 = 3.0;

/// How many cells a hull may move from the middle before its field follows. The rest is for the wake.
const FOLLOW_DISTANCE: f64 = 36.0;

/// How much stronger a bow's waves are than the mean, and a stern's weaker: the flow has left the hull there.
const BOW: f32 = 0.7;

/// What a tick multiplies the field by on land. Turning it over makes a barrier that reflects, where clearing it would absorb.
const ON_LAND: f32 = -0.5;

/// The water that a hull displaces, as a smooth hump.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Footprint")]
pub(crate) struct HullFootprint {
    pub centre: DVec2,
    /// The unit vector along the hull's length.
    pub heading: Vec2,
    /// Half its length and width.
    pub half: Vec2,
    /// From 1 when it is under way along its heading to -1 when it goes the other way.
    pub skew: f32,
    pub volume: f32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RippleField {
    /// The complex field at the next tick, including every disturbance so far.
    pub(super) state: Vec<Vec2>,
    #[serde(rename = "sheet", serialize_with = "write_shared", deserialize_with = "read_shared")]
    pub(super) heights: Arc<RippleHeights>,
    /// Where the middle is to be at the next tick, in cells.
    pub(super) middle: DVec2,
    pub(super) foam: Vec<f32>,
    #[serde(skip)]
    propagator: Option<Arc<Propagator>>,
}

// Serde's feature `rc` would do this, and would change how the whole game's `Arc`s derive.
fn write_shared<S: Serializer>(heights: &RippleHeights, serializer: S) -> Result<S::Ok, S::Error> {
    heights.serialize(serializer)
}

fn read_shared<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<RippleHeights>, D::Error> {
    RippleHeights::deserialize(deserializer).map(Arc::new)
}

impl RippleField {
    /// A flat field, centred on `centre` if it is open.
    pub fn new(grid: RippleGrid, centre: DVec2) -> Self {
        let middle = if grid.is_walled() { grid.half() } else { centre / grid.cell().as_dvec2() };
        Self {
            state: vec![Vec2::ZERO; grid.nodes().element_product() as usize],
            heights: Arc::new(RippleHeights::flat(grid, middle)),
            middle,
            foam: vec![0.0; SIDE * SIDE],
            propagator: None,
        }
    }

    /// One whose surface starts as its state has it, unless that is not sound.
    pub(super) fn from_state(
        grid: RippleGrid,
        middle: DVec2,
        state: Vec<Vec2>,
        foam: Vec<f32>,
    ) -> Option<Self> {
        let heights = Arc::new(RippleHeights::flat(grid, middle));
        let mut field =
            Some(Self { state, heights, middle, foam, propagator: None }).filter(Self::is_sound)?;
        let peak = field.state.iter().map(|node| node.length()).fold(0.0, f32::max);
        let heights = Arc::make_mut(&mut field.heights);
        (0..2).for_each(|_| heights.push(&field.state, peak));
        heights.foam.copy_from_slice(&field.foam);
        Some(field).filter(Self::is_sound)
    }

    pub fn layout(&self) -> RippleGrid {
        self.heights.layout
    }

    /// Whether one that was read from storage can be used.
    pub fn is_sound(&self) -> bool {
        let (RippleGrid::Open(x) | RippleGrid::Walled(Vec2 { x, .. })) = self.layout();
        let cell = || self.layout().cell().to_array();
        x > 0.0
            && cell().iter().all(|cell| (1e-6..1e4).contains(cell))
            && self.state.len() == self.layout().nodes().element_product() as usize
            && self.state.iter().all(|node| node.length() < 1e9)
            && self.foam.len() == SIDE * SIDE
            && self.foam.iter().all(|foam| (0.0..=1.0).contains(foam))
            && self.middle.distance(self.heights.middle) < 1e9
            && self.heights.is_sound()
    }

    /// The wave energy in joules, for water whose density times gravity is 1.
    pub fn energy(&self) -> f64 {
        let (nodes, is_walled) = (self.layout().nodes(), self.layout().is_walled());
        let share =
            |i: u32, nodes: u32| if is_walled && i.is_multiple_of(nodes - 1) { 0.5 } else { 1.0 };
        let energy = |(node, i): (&Vec2, u32)| {
            node.as_dvec2().length_squared()
                * share(i % nodes.x, nodes.x)
                * share(i / nodes.x, nodes.y)
        };
        let area = f64::from(self.layout().cell().element_product());
        self.state.iter().zip(0..).map(energy).sum::<f64>() * area / 2.0
    }

    /// Its energy in a quicker and rougher form, for ranking it against others.
    pub fn strength(&self) -> f32 {
        let pairs = bytemuck::cast_slice::<_, f32>(&self.state)
            .as_chunks::<4>()
            .0
            .iter()
            .map(|pair| Vec4::from(*pair));
        pairs.map(|pair| pair * pair).sum::<Vec4>().element_sum()
            * self.layout().cell().element_product()
    }

    /// The height of its highest wave.
    pub fn peak(&self) -> f32 {
        self.heights.peak(1.0)
    }

    /// Whether none of it has reached the surface yet.
    pub fn is_unseen(&self) -> bool {
        self.heights.peak(0.5) == 0.0
    }

    /// Whether it is much smaller than a field with cells of so many metres, or has all but died away.
    pub fn is_outdone_by(&self, cell: f32) -> bool {
        let own = self.layout().cell().max_element();
        !self.is_unseen()
            && ((1.5 * own < cell && !self.layout().is_walled())
                || self.heights.peak(1.0) < 10.0 * STILL * own)
    }

    /// Multiplies its waves and its foam.
    pub fn scale(&mut self, factor: f32) {
        self.state.iter_mut().for_each(|node| *node *= factor);
        self.foam.iter_mut().for_each(|foam| *foam *= factor);
    }

    fn cells(&self, position: DVec2) -> DVec2 {
        position / self.layout().cell().as_dvec2() + self.layout().origin()
    }

    /// Whether a position is in the pool, or within so many cells of an open field's middle.
    pub fn holds(&self, position: DVec2, cells: f64) -> bool {
        self.layout().is_walled() || self.cells(position).distance(self.middle) < cells
    }

    /// Visits the nodes within a radius, with their offsets in metres. Those past a wall are mirrored.
    fn around(
        &mut self,
        centre: DVec2,
        radius: f32,
        mut visit: impl FnMut(Vec2, &mut Vec2, &mut f32),
    ) {
        let (grid, centre) = (self.layout(), self.cells(centre));
        let (cell, width) = (grid.cell(), grid.nodes().x as usize);
        let reach = (radius / cell).as_dvec2().min(grid.half());
        let (first, last) =
            ((centre - reach).ceil().as_i64vec2(), (centre + reach).floor().as_i64vec2());
        let (fold_x, fold_z) = (grid.fold(0), grid.fold(1));
        for z in first.y..=last.y {
            let row = fold_z(z);
            for x in first.x..=last.x {
                let offset = (DVec2::new(x as f64, z as f64) - centre).as_vec2() * cell;
                let x = fold_x(x);
                visit(offset, &mut self.state[row * width + x], &mut self.foam[row * SIDE + x]);
            }
        }
    }

    /// Sets the water moving down, with a rim that moves up, toward a crater of about that depth.
    pub fn splash(&mut self, centre: DVec2, radius: f32, depth: f32) {
        // One too small for the grid is widened, with the same energy.
        let shown = radius.max(1.5 * self.layout().cell().max_element());
        self.around(centre, 3.0 * shown, |offset, node, foam| {
            let squared = offset.length_squared() / (shown * shown);
            node.y -= depth * radius / shown * (1.0 - squared) * (-squared).exp();
            *foam = foam.max((2.0 * depth / shown).min(1.0) * (-0.5 * squared).exp());
        });
    }

    /// Moves a hull: the water fills what it leaves, and rises by what it takes. `froth` is 0 to 1.
    pub fn displace(&mut self, before: HullFootprint, after: HullFootprint, froth: f32) {
        let cell = self.layout().cell();
        for (footprint, sign) in [(before, -1.0), (after, 1.0)] {
            let HullFootprint { centre, heading, half, skew, volume } = footprint;
            if half == Vec2::ZERO || volume == 0.0 && sign < 0.0 {
                continue;
            }
            let half = half.max(Vec2::splat(1.6 * cell.max_element()));
            // Sharp at bow and stern, which is where a hull makes its waves.
            let hump = |offset: Vec2| {
                let along = Vec2::new(heading.dot(offset), heading.perp_dot(offset)) / half;
                let Vec2 { x, y } = (1.0 - along * along).max(Vec2::ZERO);
                x * y * y * (1.0 + BOW * skew * along.x)
            };
            let mut total = 0.0;
            self.around(centre, half.length(), |offset, _, _| total += hump(offset));
            let height = sign * volume / (total * cell.element_product());
            self.around(centre, half.length(), |offset, node, foam| {
                node.x += height * hump(offset);
                *foam = foam.max(froth * (2.5 * hump(offset)).min(1.0));
            });
        }
        if !self.layout().is_walled() {
            let hull = self.cells(after.centre);
            self.middle = hull + (self.middle - hull).clamp_length_max(FOLLOW_DISTANCE);
        }
    }

    /// Calms the water of a pool's field wherever the pool has none, so that rings meet its true edge.
    pub fn confine(&mut self, is_wet: &[bool]) {
        for (node, is_wet) in self.state.iter_mut().zip(is_wet) {
            *node *= f32::from(*is_wet);
        }
    }

    /// Keeps the waves out of land, and reflects them off it. `origin` is that of the field's positions, in the body's frame.
    ///
    /// A wake has one source, where its waves are highest, and so is also kept from the far side of a wall.
    pub fn reflect(&mut self, seafloor: &Seafloor, origin: DVec2, tide: f32, is_wake: bool) {
        let (layout, nodes, cell) =
            (self.layout(), self.layout().nodes(), self.layout().cell().as_dvec2());
        let first = (self.middle - layout.half()).round();
        let grid = NodeGrid { first: origin + (first - layout.origin()) * cell, cell, nodes };
        let Some(mut land) = land::find(seafloor, grid, tide) else { return };
        let (first, width) = (first.as_i64vec2(), nodes.x as usize);
        if is_wake && !layout.is_walled() {
            // Positive floats are in the order of their bits.
            let highest = self
                .state
                .iter()
                .zip(0..)
                .map(|(node, index)| (node.length_squared().to_bits(), index))
                .max();
            let index: i64 = highest.map_or(0, |(_, index)| index);
            let source = (I64Vec2::new(index, index / SIDE as i64) - first) & (SIDE as i64 - 1);
            land::add_cut_off(&mut land, source.as_uvec2());
        }
        let columns: [_; SIDE] = std::array::from_fn(|x| layout.fold(0)(first.x + x as i64));
        for (land, z) in land.chunks(width).zip(first.y..first.y + i64::from(nodes.y)) {
            let row = layout.fold(1)(z);
            for (x, _) in columns.iter().zip(land).filter(|(_, is_land)| **is_land) {
                self.state[row * width + x] *= ON_LAND;
                self.foam[row * SIDE + x] = 0.0;
            }
        }
    }

    /// Advances one tick. Returns false once there is nothing left to show.
    pub fn tick(&mut self, medium: Medium) -> bool {
        let grid = self.layout();
        self.propagator.take_if(|propagator| propagator.medium != medium);
        let propagator =
            self.propagator.get_or_insert_with(|| Arc::new(Propagator::new(grid, medium)));
        propagator.apply(&mut self.state);

        // The sponge must stop a wave in the time that one takes to cross it, or to be swept across.
        let cell = grid.cell().max_element();
        let wavenumber = TAU / f64::from(8.0 * cell);
        let speed = dispersion(wavenumber, medium.depth) * 4.0 / TAU / RATE;
        let absorption = 0.7 * (speed + self.middle.distance(self.heights.middle)) as f32;
        let kept = [self.middle.x, self.middle.y]
            .map(|middle| grid.sponge(middle).map(|sponge| (-absorption * sponge * sponge).exp()));

        let heights = Arc::make_mut(&mut self.heights);
        heights.middle = self.middle;
        dispatch!(Level::new(), _ => {
            let (peak, froth) = dissipate(&mut self.state, &mut self.foam, grid, &kept);
            let is_still = peak < STILL * cell && froth == 0.0;
            let was_still = heights.peak(1.0) == 0.0;
            if is_still {
                self.state.fill(Vec2::ZERO);
            }
            heights.push(&self.state, if is_still { 0.0 } else { peak });
            heights.foam.copy_from_slice(&self.foam);
            !(is_still && was_still)
        })
    }
}

/// Applies the sponge layer, breaking and foam decay. Returns the greatest height and foam.
#[inline(always)]
fn dissipate(
    state: &mut [Vec2],
    foam: &mut [f32],
    grid: RippleGrid,
    [across, down]: &[[f32; SIDE]; 2],
) -> (f32, f32) {
    let limit = BREAKING * grid.cell().max_element();
    let fading = (-1.0 / (FOAM_LIFE * RATE)).exp() as f32;
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let (mut peaks, mut froths) = ([0.0; SIDE], [0.0; SIDE]);
    let rows = state.chunks_exact_mut(grid.nodes().x as usize).zip(foam.as_chunks_mut::<SIDE>().0);
    for ((row, foam), down) in rows.zip(down) {
        for (x, node) in (0..SIDE).zip(row) {
            let (kept, height) = (across[x] * down, node.length());
            *node *= kept * limit / larger(height, limit);
            peaks[x] = larger(peaks[x], height);
            foam[x] = larger(foam[x] * fading * kept - 1e-3, 0.0);
            froths[x] = larger(froths[x], foam[x]);
        }
    }
    (peaks.into_iter().fold(0.0, larger).min(limit), froths.into_iter().fold(0.0, larger))
}
