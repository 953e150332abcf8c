//! How a list of layers is composed for a mesh.

use bevy::{math::DVec2, prelude::*};

use super::{
    layer::{Batch, EVERYWHERE, Slopes},
    patch::{Patch, Vertices},
    sample::{Elevation, Sample},
    stack::LayerStack,
};
use crate::waves::sea::PATCH_SIDE;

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
        vertices.has_surf = false;
        self.0.iter().for_each(|layer| layer.shape(origin, spacings, slopes, vertices));
        let (Vertices { positions, normals, surf, ripple_losses, has_surf, samples, .. }, count) =
            (vertices, spacings.len());
        let is_covered =
            self.covers(EVERYWHERE) && self.covers(area_of(&positions[..count], origin));
        for start in (0..if is_covered { count } else { 0 }).step_by(samples.len()) {
            let run = start..count.min(start + samples.len());
            let (positions, normals) = (&mut positions[run.clone()], &mut normals[run.clone()]);
            let area = area_of(positions, origin);
            if !self.covers(area) {
                continue;
            }
            let samples = &mut samples[..run.len()];
            for (i, sample) in samples.iter_mut().enumerate() {
                let [x, y, z, chop] = positions[i];
                let tilt = if slopes == Slopes::None { Vec4::ZERO } else { normals[i].into() };
                *sample = Sample {
                    spacing: spacings[start + i],
                    long: Elevation { height: y - chop, slope: tilt.xy() - tilt.zw() },
                    chop: Elevation { height: chop, slope: tilt.zw() },
                    ..Sample::flat(Vec2::new(x, z).as_dvec2() + origin)
                };
                if *has_surf {
                    let ([long, chop, ..], gains) = (surf[start + i], &mut sample.gains);
                    [gains.long, gains.chop, gains.ripples] =
                        [long, chop, ripple_losses[start + i]].map(|loss| 1.0 - loss);
                }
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
        for normal in normals.iter_mut().take(if slopes == Slopes::None { 0 } else { count }) {
            let [x, z, ..] = *normal;
            let scale = (1.0 + x * x + z * z).sqrt().recip();
            *normal = [-x * scale, scale, -z * scale, 0.0];
        }
    }
}

#[inline(always)]
fn area_of(positions: &[[f32; 4]], origin: DVec2) -> Rect {
    let corners = positions.iter().map(|position| Vec3A::from_slice(position));
    let (low, high) =
        corners.fold((Vec3A::MAX, Vec3A::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let [min, max] = [low, high].map(|corner| (corner.xz().as_dvec2() + origin).as_vec2());
    Rect { min, max }
}
