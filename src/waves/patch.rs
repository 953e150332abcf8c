//! All of a body's [`Waves`] at the vertices of a small rectangular patch.

use std::{cell::RefCell, f32::consts::FRAC_2_PI};

use bevy::math::{DVec2, Vec2, Vec3};
use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::{
    Grid, Waves,
    phase::{sin_cos, to_turns},
    ripples::Spacings,
    sea::{Derivative, Footprints, PATCH_SIDE, Tangents},
    shore::{LANES, Open, Places, Shore},
    weights::Weights,
};
use crate::parallel;

/// With room for the last vector to be whole.
pub(crate) const PATCH_VERTICES: usize = (PATCH_SIDE * PATCH_SIDE).next_multiple_of(LANES);

/// Vertices of a grid from which a second thread saves more than it costs to wake.
const PARALLEL_VERTICES: usize = 20_000;

/// Which waves a mesh's normals show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Normals {
    None,
    /// For a material that reads the sea's slopes from textures.
    Placed,
    All,
}

/// Where a patch's vertices rest. One that two patches share has the same bits in both.
pub(crate) struct Patch<'a> {
    /// In the sea's lattice, in rising order: at most [`PATCH_SIDE`] of each.
    pub columns: &'a [f64],
    pub rows: &'a [f64],
    /// For each vertex, the metres to its neighbours. Waves too short for that fade out.
    pub spacings: &'a [f32],
    /// The point of the body's frame from which positions are measured.
    pub origin: DVec2,
}

/// A patch's vertices, row by row. Each has a fourth number, which is only for the work.
#[derive(Zeroable)]
#[repr(align(64))]
pub(crate) struct Vertices {
    pub positions: [[f32; 4]; PATCH_VERTICES],
    pub normals: [[f32; 4]; PATCH_VERTICES],
    /// Over a bed: how much of the long waves and of the chop is gone, the surf's foam, and the shallowness.
    pub surf: [[f32; 4]; PATCH_VERTICES],
    /// The chop's slope along `x` and `z`.
    chop: [Vec2; PATCH_VERTICES],
    footprints: Footprints,
}

impl Vertices {
    /// Lends this thread's.
    pub fn with<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        thread_local! {
            static VERTICES: RefCell<Box<Vertices>> = RefCell::new(bytemuck::zeroed_box());
        }
        VERTICES.with_borrow_mut(|vertices| work(vertices))
    }
}

impl Waves {
    #[inline(always)]
    pub(crate) fn fill_patch<S: Simd>(
        &self,
        simd: S,
        patch: &Patch,
        normals: Normals,
        out: &mut Vertices,
    ) {
        let count = patch.spacings.len();
        let (positions, leanings) = (&mut out.positions[..count], &mut out.normals[..count]);
        let footprints = &mut out.footprints;
        let mut resample = |derivative, out: &mut [[f32; 4]]| match &self.sea {
            Some(sea) => sea.resample(
                [patch.columns, patch.rows],
                patch.spacings,
                derivative,
                footprints,
                out,
            ),
            None => out.fill([0.0; 4]),
        };
        // Until the placed waves are added, a normal's `x` and `z` hold the sea's slope.
        match normals {
            Normals::None => {}
            Normals::Placed => leanings.fill([0.0, 1.0, 0.0, 0.0]),
            Normals::All => {
                resample(Derivative::ByX, leanings);
                resample(Derivative::ByZ, positions);
                for ((by_x, by_z), chop) in leanings.iter_mut().zip(&*positions).zip(&mut out.chop)
                {
                    let tangents = Tangents::new(*by_x, *by_z);
                    let slope = tangents.slope();
                    *chop = tangents.chop_slope();
                    *by_x = [slope.x, 0.0, slope.y, 0.0];
                }
            }
        }
        resample(Derivative::None, positions);

        let shift = self.drift - patch.origin;
        let mut rests = [[0.0; 4]; PATCH_SIDE];
        for (rest, x) in rests.iter_mut().zip(patch.columns) {
            rest[0] = (x + shift.x) as f32;
        }
        for (positions, z) in positions.chunks_exact_mut(patch.columns.len()).zip(patch.rows) {
            let z = [0.0, 0.0, (z + shift.y) as f32, 0.0];
            for (position, x) in positions.iter_mut().zip(&rests) {
                *position = std::array::from_fn(|axis| position[axis] + (x[axis] + z[axis]));
            }
        }
        if normals == Normals::All || !self.placed.harmonics().is_empty() {
            let runs = positions
                .chunks_mut(16)
                .zip(leanings.chunks_mut(16))
                .zip(patch.spacings.chunks(16));
            for ((positions, leanings), spacings) in runs {
                self.add_placed(simd, patch.origin, spacings, positions, leanings);
            }
        }
        if let Some(shore) = &self.shore {
            self.shoal(simd, shore, patch, normals, out);
        } else {
            let tilted = if normals == Normals::All { leanings } else { &mut [] };
            self.ripples.raise(patch.origin, Spacings::Each(patch.spacings), positions, tilted);
        }
    }

    /// Turns open water into that over the bed, and adds the ripples where it is wet.
    #[inline(always)]
    fn shoal<S: Simd>(
        &self,
        simd: S,
        shore: &Shore,
        patch: &Patch,
        normals: Normals,
        out: &mut Vertices,
    ) {
        let (count, Vertices { positions, normals: leanings, surf: marks, chop, .. }) =
            (patch.spacings.len(), out);
        let place = |at: &[f32; 4]| Vec2::new(at[0], at[2]).as_dvec2() + patch.origin;
        let [first, last] = [place(&positions[0]), place(&positions[count - 1])];
        let slack = (last - first).length() / 2.0 + 2.0 * f64::from(self.reach().x);
        let near = if shore.shoals.is_any_in([first - slack, last + slack]) { count } else { 0 };

        marks[..count].fill([0.0; 4]);
        if normals != Normals::All {
            chop[..near].fill(Vec2::ZERO);
        }
        let mut wet = [1.0; PATCH_VERTICES];
        for (start, spacings) in (0..near).step_by(LANES).zip(patch.spacings.chunks(LANES)) {
            let (positions, leanings) =
                (&mut positions[start..][..LANES], &mut leanings[start..][..LANES]);
            let (marks, chop) = (&mut marks[start..][..LANES], &chop[start..][..LANES]);
            let (mut places, mut open) =
                (Places { count: spacings.len(), ..Default::default() }, Open::default());
            for (lane, position) in (0..LANES).zip(&*positions) {
                [places.x[lane], places.z[lane]] = place(position).to_array();
                (open.height[lane], open.chop[lane]) = (position[1], position[3]);
            }
            match spacings.try_into() {
                Ok(whole) => open.spacing = whole,
                Err(_) => open.spacing[..spacings.len()].copy_from_slice(spacings),
            }
            let Some(surf) = shore.surf(simd, &places, &open) else { continue };
            for lane in 0..LANES {
                let [x, y, z, _] = leanings[lane];
                let slope = surf.slope_on(lane, Vec2::new(x, z) * -y.recip(), chop[lane]);
                let scale = (1.0 + slope.length_squared()).sqrt().recip();
                leanings[lane] = [-slope.x * scale, scale, -slope.y * scale, 0.0];
                marks[lane] = [
                    1.0 - surf.long[lane],
                    1.0 - surf.chop[lane],
                    surf.foam[lane],
                    surf.shallowness[lane],
                ];
                positions[lane][1] = surf.height[lane];
            }
            wet[start..][..LANES].copy_from_slice(&surf.ripples);
        }
        let (positions, leanings) = (&mut positions[..count], &mut leanings[..count]);
        if !self.ripples.is_empty() {
            positions.iter_mut().for_each(|position| position[3] = position[1]);
            let tilted = if normals == Normals::All { leanings } else { &mut [] };
            self.ripples.raise(patch.origin, Spacings::Each(patch.spacings), positions, tilted);
            for (position, wet) in positions.iter_mut().zip(wet) {
                position[1] = position[3] + (position[1] - position[3]) * wet;
            }
        }
    }

    /// Moves up to sixteen vertices on, and turns the sea's slope at each into its normal.
    #[inline(always)]
    fn add_placed<S: Simd>(
        &self,
        simd: S,
        origin: DVec2,
        spacings: &[f32],
        positions: &mut [[f32; 4]],
        normals: &mut [[f32; 4]],
    ) {
        let (mut x, mut z, mut spacing) = ([0.0; 16], [0.0; 16], [0.0; 16]);
        let mut totals = Weights::splat([0.0; 16]);
        for (lane, (position, slope)) in (0..16).zip(positions.iter().zip(&*normals)) {
            x[lane] = f64::from(position[0]) + origin.x;
            z[lane] = f64::from(position[2]) + origin.y;
            spacing[lane] = spacings[lane];
            (totals.slope[0][lane], totals.slope[1][lane]) = (slope[0], slope[2]);
        }
        let spacing = f32x16::load_array(simd, spacing);
        let mut totals = totals.map(
            #[inline(always)]
            |lanes| f32x16::load_array(simd, lanes),
        );
        for (harmonic, weights) in self.placed.terms() {
            // As `Grid::shows`.
            let fade = harmonic.wavevector.abs().max_element() as f32 * FRAC_2_PI;
            let shown = spacing.mul_add(-fade, 2.0).clamp(0.0, 1.0);
            if shown.reduce_max() == 0.0 {
                continue;
            }
            let mut turns = [0.0; 16];
            for (lane, turns) in turns.iter_mut().enumerate() {
                *turns = to_turns(harmonic.angle(DVec2::new(x[lane], z[lane]), self.time));
            }
            let (sin, cos) = sin_cos(simd, f32x16::load_array(simd, turns));
            let weights = weights.map(
                #[inline(always)]
                |weight| f32x16::splat(simd, weight),
            );
            totals.add::<S, true>(&weights, sin * shown, cos * shown);
            totals.height += shown * shown * harmonic.lift() as f32;
        }
        let [mut normal_x, mut normal_y, mut normal_z] = totals.normal();
        let scale =
            (normal_x * normal_x + normal_y * normal_y + normal_z * normal_z).sqrt().recip();
        (normal_x, normal_y, normal_z) = (normal_x * scale, normal_y * scale, normal_z * scale);
        for (lane, (position, normal)) in (0..16).zip(positions.iter_mut().zip(normals)) {
            let shift =
                Vec3::new(totals.shift[0][lane], totals.height[lane], totals.shift[1][lane]);
            *position = (Vec3::from_slice(position) + shift).extend(position[3]).into();
            *normal = [normal_x[lane], normal_y[lane], normal_z[lane], 0.0];
        }
    }

    /// As [`GridSampler::fill`](super::GridSampler::fill), with the sea and any shore, a patch at a time.
    ///
    /// `normals` and `surf` can be empty.
    pub(crate) fn fill_grid(
        &self,
        grid: &Grid,
        kind: Normals,
        positions: &mut [[f32; 3]],
        normals: &mut [[f32; 3]],
        surf: &mut [[u8; 4]],
    ) {
        let band = PATCH_SIDE * grid.points.x as usize;
        let bands = positions.chunks_mut(band).zip(pieces(normals, band)).zip(pieces(surf, band));
        let is_worthwhile = grid.vertices() >= PARALLEL_VERTICES;
        parallel::for_each(
            is_worthwhile,
            bands.enumerate(),
            |(band, ((positions, normals), surf))| {
                Vertices::with(|scratch| {
                    self.fill_band(
                        (grid, band * PATCH_SIDE),
                        kind,
                        scratch,
                        [positions, normals],
                        surf,
                    )
                });
            },
        );
    }

    /// Up to [`PATCH_SIDE`] rows of a grid, from the row `top`.
    fn fill_band(
        &self,
        (grid, top): (&Grid, usize),
        kind: Normals,
        scratch: &mut Vertices,
        [positions, normals]: [&mut [[f32; 3]]; 2],
        surf: &mut [[u8; 4]],
    ) {
        let lattice = |axis: usize, first: usize| -> [f64; PATCH_SIDE] {
            let rest = |i| grid.origin[axis] + grid.spacing[axis] * (first + i) as f64;
            std::array::from_fn(|i| rest(i) - self.drift[axis])
        };
        let width = grid.points.x as usize;
        let rows = &lattice(1, top)[..positions.len() / width];
        let spacings = [grid.spacing.max_element() as f32; PATCH_VERTICES];
        for left in (0..width).step_by(PATCH_SIDE) {
            let columns = &lattice(0, left)[..PATCH_SIDE.min(width - left)];
            let spacings = &spacings[..columns.len() * rows.len()];
            let patch = Patch { columns, rows, spacings, origin: DVec2::ZERO };
            dispatch!(Level::new(), simd => self.fill_patch(simd, &patch, kind, scratch));
            for (from, to) in
                [(&scratch.positions, &mut *positions), (&scratch.normals, &mut *normals)]
            {
                let rows = from.chunks(columns.len()).zip(to.chunks_mut(width));
                rows.for_each(|(from, to)| narrow(from, &mut to[left..]));
            }
            let rows = scratch.surf.chunks(columns.len()).zip(surf.chunks_mut(width));
            rows.for_each(|(from, to)| to_bytes(from, &mut to[left..]));
        }
    }

    /// Whether a grid leaves out more than a quarter of the placed waves' height, or of the sea's.
    pub(crate) fn outdo(&self, grid: &Grid) -> bool {
        let excess =
            self.placed.harmonics().iter().map(|wave| wave.amplitude * (0.75 - grid.shows(wave)));
        let spacing = Vec2::max_element(grid.spacing.as_vec2());
        excess.sum::<f64>() > 0.0
            || self.sea.as_ref().is_some_and(|sea| sea.share_shown(spacing) < 0.75)
    }
}

/// Drops each vertex's spare number.
#[inline(always)]
pub(crate) fn narrow(from: &[[f32; 4]], to: &mut [[f32; 3]]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = [from[0], from[1], from[2]];
    }
}

/// From 0 to 1, as a shader reads bytes.
#[inline(always)]
pub(crate) fn to_bytes(from: &[[f32; 4]], to: &mut [[u8; 4]]) {
    // A sum this large has no bits for a fraction, so adding rounds, and unlike a cast that vectorises.
    for (to, from) in to.as_flattened_mut().iter_mut().zip(from.as_flattened()) {
        *to = (from.clamp(0.0, 1.0) * 255.0 + (1 << 23) as f32).to_bits() as u8;
    }
}

/// Chunks, and then empty ones for ever, for an attribute that a mesh may lack.
pub(crate) fn pieces<T>(values: &mut [T], len: usize) -> impl Iterator<Item = &mut [T]> {
    values.chunks_mut(len).chain(std::iter::repeat_with(Default::default))
}
