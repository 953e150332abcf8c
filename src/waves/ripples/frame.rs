//! All of a body's ripples at one time.

use std::sync::Arc;

use bevy::math::{DVec2, Vec2, Vec4, Vec4Swizzles};

use super::{
    RATE, RippleField,
    sheet::{Sheet, Window},
};

/// Cells to the usual wavelength of a field.
const USUAL_WAVE: f32 = 8.0;

#[derive(Clone, Default)]
pub(crate) struct RippleFrame {
    pub layers: Vec<Layer>,
    /// How far it is from the last tick to the next.
    pub share: f32,
}

#[derive(Clone)]
pub(crate) struct Layer {
    pub sheet: Arc<Sheet>,
    pub window: Window,
    /// Who makes these waves, and so does not feel them.
    maker: Option<u64>,
}

/// The metres between a mesh's vertices.
#[cfg(feature = "render")]
#[derive(Clone, Copy)]
pub(crate) enum Spacings<'a> {
    Even(f32),
    Each(&'a [f32]),
}

impl RippleFrame {
    pub fn add(&mut self, field: &RippleField, maker: Option<u64>, drift: DVec2) {
        self.layers.push(Layer {
            window: field.sheet.window(drift),
            sheet: field.sheet.clone(),
            maker,
        });
    }

    pub fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }

    /// The layers that are at a position and are not `except`'s, with what [`Sheet::read`] gives.
    #[inline(always)]
    fn read(&self, position: DVec2, except: Option<u64>) -> impl Iterator<Item = (&Window, Vec4)> {
        let felt =
            self.layers.iter().filter(move |layer| except.is_none() || layer.maker != except);
        felt.filter_map(move |Layer { sheet, window, .. }| {
            Some((window, sheet.read::<true>(window.spot(window.locate(position)?), self.share)))
        })
    }

    /// The height and its gradient.
    pub fn over(&self, position: DVec2, except: Option<u64>) -> (f32, Vec2) {
        self.read(position, except).fold((0.0, Vec2::ZERO), |(height, slope), (window, read)| {
            (height + read.x, slope + read.yz() * window.scale.as_vec2())
        })
    }

    /// How fast the water rises, so many metres down.
    pub fn rise(&self, position: DVec2, below: f32, except: Option<u64>) -> f32 {
        let rise = |(window, read): (&Window, Vec4)| {
            let wavenumber = std::f32::consts::TAU / USUAL_WAVE * window.scale.x as f32;
            read.w * RATE as f32 * (-wavenumber * below.max(0.0)).exp()
        };
        self.read(position, except).map(rise).fold(0.0, |sum, rise| sum + rise)
    }

    /// No height is greater.
    pub fn reach(&self) -> f32 {
        self.layers.iter().fold(0.0, |sum, layer| sum + layer.sheet.peak(self.share))
    }

    /// About the greatest slope.
    pub fn steepest(&self) -> f32 {
        let slope =
            |layer: &Layer| layer.sheet.peak(self.share) * layer.window.scale.max_element() as f32;
        self.layers.iter().map(slope).fold(0.0, |sum, slope| sum + slope)
    }

    /// Raises vertices, which are measured from `origin`, and tilts any normals.
    ///
    /// A field fades out where the vertices' `spacings` are too wide for its usual waves.
    #[cfg(feature = "render")]
    #[inline(always)]
    pub fn raise<const N: usize>(
        &self,
        origin: DVec2,
        spacings: Spacings,
        positions: &mut [[f32; N]],
        normals: &mut [[f32; N]],
    ) {
        use bevy::math::{Vec3, Vec3A, Vec3Swizzles};

        use super::sheet::{MARGIN, Spot};
        const RUN: usize = 32;
        if self.is_empty() {
            return;
        }
        let corners = positions.iter().map(|position| Vec3A::from_slice(position));
        let (low, high) =
            corners.fold((Vec3A::MAX, Vec3A::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let (low, high) = (low.xz(), high.xz());
        for Layer { sheet, window, .. } in &self.layers {
            let (scale, offset) =
                (window.scale.as_vec2(), (origin * window.scale + window.offset).as_vec2());
            if (low * scale + offset).cmpgt(window.half).any()
                || (high * scale + offset).cmplt(-window.half).any()
            {
                continue;
            }
            let fade = 4.0 * scale.min_element() / USUAL_WAVE;
            for (positions, start) in positions.chunks_mut(RUN).zip((0..).step_by(RUN)) {
                let (mut firsts, [mut xs, mut zs, mut shown]) = ([0; RUN], [[0.0; RUN]; 3]);
                let spacings = match spacings {
                    Spacings::Even(spacing) => &[spacing; RUN],
                    Spacings::Each(spacings) => &spacings[start..],
                };
                for (i, (position, spacing)) in (0..RUN).zip(positions.iter().zip(spacings)) {
                    let cells = Vec2::new(position[0], position[2]) * scale + offset;
                    Spot { first: firsts[i], x: xs[i], z: zs[i] } = window.spot(cells);
                    let is_near = (cells.abs() - window.half).max_element() < MARGIN;
                    shown[i] = if is_near { (2.0 - fade * spacing).clamp(0.0, 1.0) } else { 0.0 };
                }
                for (i, position) in (0..RUN).zip(positions).filter(|(i, _)| shown[*i] > 0.0) {
                    let spot = Spot { first: firsts[i], x: xs[i], z: zs[i] };
                    let Some(normal) = normals.get_mut(start + i) else {
                        position[1] += shown[i] * sheet.read::<false>(spot, self.share).x;
                        continue;
                    };
                    let read = shown[i] * sheet.read::<true>(spot, self.share);
                    position[1] += read.x;
                    let tilt = (read.yz() * scale * normal[1]).extend(0.0).xzy();
                    (Vec3::from_slice(normal) - tilt).normalize().write_to_slice(normal);
                }
            }
        }
    }
}
