//! How a list of layers is composed for a mesh.

use bevy::{math::DVec2, prelude::*};
use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use super::{
    layer::{Batch, EVERYWHERE, Slopes},
    patch::{Patch, Vertices, area_of},
    sample::{Elevation, Sample},
    stack::LayerStack,
};
use crate::waves::{
    sea::PATCH_SIDE,
    shore::{LANES, columns, store_columns},
};

impl LayerStack {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn shortest_wavelength(&self) -> f32 {
        self.0.iter().filter_map(|layer| layer.shortest_wavelength()).fold(f32::INFINITY, f32::min)
    }

    /// Whether any layer raises the surface in an area.
    pub fn covers(&self, area: Rect) -> bool {
        self.0.iter().any(|layer| layer.covers(area))
    }

    /// Puts a patch's vertices on the surface. A current has carried the lattice by `drift`.
    #[inline(always)]
    pub fn fill_patch(&self, patch: &Patch, drift: DVec2, slopes: Slopes, vertices: &mut Vertices) {
        let (count, shift) = (patch.spacings.len(), drift - patch.origin);
        let mut across = [0.0; PATCH_SIDE];
        across.iter_mut().zip(patch.columns).for_each(|(to, x)| *to = (x + shift.x) as f32);
        for (row, z) in vertices.positions.chunks_exact_mut(patch.columns.len()).zip(patch.rows) {
            row.iter_mut()
                .zip(across)
                .for_each(|(to, x)| *to = [x, 0.0, (z + shift.y) as f32, 0.0]);
        }
        if slopes != Slopes::None {
            vertices.normals[..count].fill([0.0; 4]);
        }
        self.0.iter().for_each(|layer| layer.displace(patch, vertices));
        self.raise_vertices(patch.origin, patch.spacings, slopes, vertices);
    }

    /// Finishes displaced vertices, one for each of `spacings`, whose positions are measured from `origin`.
    #[inline(always)]
    pub fn raise_vertices(
        &self,
        origin: DVec2,
        spacings: &[f32],
        slopes: Slopes,
        vertices: &mut Vertices,
    ) {
        let count = spacings.len();
        (vertices.has_surf, vertices.has_ripples) = (false, false);
        self.0.iter().for_each(|layer| layer.shape(origin, spacings, slopes, vertices));
        if self.covers(EVERYWHERE) && self.covers(area_of(&vertices.positions[..count], origin)) {
            self.raise_as_samples(origin, spacings, slopes, vertices);
        }
        let Vertices { positions, normals, ripples, has_ripples, .. } = vertices;
        if *has_ripples {
            for ((position, slope), ripple) in
                positions[..count].iter_mut().zip(&mut *normals).zip(ripples)
            {
                position[1] += ripple.x;
                (slope[0], slope[1]) = (slope[0] + ripple.y, slope[1] + ripple.z);
            }
        }
        if slopes != Slopes::None {
            to_normals(&mut normals.as_chunks_mut().0[..count.div_ceil(LANES)]);
        }
    }

    /// Runs the layers that have only [`raise`](super::layer::Layer::raise).
    fn raise_as_samples(
        &self,
        origin: DVec2,
        spacings: &[f32],
        slopes: Slopes,
        vertices: &mut Vertices,
    ) {
        let Vertices { positions, normals, samples, .. } = vertices;
        let run = samples.len();
        for ((positions, normals), spacings) in
            positions.chunks_mut(run).zip(normals.chunks_mut(run)).zip(spacings.chunks(run))
        {
            let (area, samples) =
                (area_of(&positions[..spacings.len()], origin), &mut samples[..spacings.len()]);
            if !self.covers(area) {
                continue;
            }
            for (i, sample) in samples.iter_mut().enumerate() {
                let [x, y, z, chop] = positions[i];
                let tilt = if slopes == Slopes::None { Vec4::ZERO } else { normals[i].into() };
                *sample = Sample {
                    spacing: spacings[i],
                    long: Elevation { height: y - chop, slope: tilt.xy() - tilt.zw() },
                    chop: Elevation { height: chop, slope: tilt.zw() },
                    ..Sample::flat(Vec2::new(x, z).as_dvec2() + origin)
                };
            }
            let mut batch = Batch { samples, stream: &[], slopes, except: None };
            self.0
                .iter()
                .filter(|layer| layer.covers(area))
                .for_each(|layer| layer.raise(&mut batch));
            for (i, sample) in samples.iter().enumerate() {
                let Elevation { height, slope } = sample.total();
                (positions[i][1], normals[i]) = (height, [slope.x, slope.y, 0.0, 0.0]);
            }
        }
    }
}

/// Turns slopes into unit normals.
fn to_normals(groups: &mut [[[f32; 4]; LANES]]) {
    dispatch!(Level::new(), simd => {
        for group in groups {
            let [x, z, ..] = columns(simd, group);
            let scale = f32x8::splat(simd, 1.0) / (x * x + z * z + 1.0).sqrt();
            store_columns([-x * scale, scale, -z * scale, f32x8::splat(simd, 0.0)], group);
        }
    });
}
