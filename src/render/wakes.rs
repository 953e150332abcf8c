//! Streams the slopes and foam of the ripple fields nearest to a camera into one texture array.

use std::sync::Arc;

use bevy::{
    math::{DVec2, FloatOrd},
    platform::time::Instant,
    prelude::*,
};
use fearless_simd::{Level, dispatch};

use super::{
    component::Shading,
    texture::{add_layers, to_texel},
    uniform::{MAX_WAKES, WakeUniform},
};
use crate::{
    body::Body,
    cpu_time::{CpuTime, WaterStage},
    mesh::{BodyMeshes, Cameras},
    stream::{ImageRegion, ImageStreams, StreamError},
    waves::ripples::{FieldView, SIDE},
};

/// A field further than this many of its own cells from every camera is too fine to see.
const RANGE: f32 = 4000.0;

#[derive(Resource, Default)]
pub(super) struct Wakes {
    image: Option<Handle<Image>>,
    /// For each layer in use: its body, and the uniform with which the shader reads it.
    pub shown: Vec<(Entity, WakeUniform)>,
    /// What each layer was drawn from: the address of the heights, the time, and the body's revision.
    drawn: [(usize, f64, u64); MAX_WAKES],
}

impl Wakes {
    pub fn image(&mut self, images: &mut ImageStreams) -> Result<Handle<Image>, StreamError> {
        if let Some(image) = &self.image {
            return Ok(image.clone());
        }
        Ok(self.image.insert(add_layers(images, SIDE, MAX_WAKES)?).clone())
    }
}

pub(super) fn stream(
    bodies: Query<(Entity, &Body, &BodyMeshes), With<Shading>>,
    cameras: Cameras,
    (wakes, mut images): (ResMut<Wakes>, ImageStreams),
    mut ranked: Local<Vec<(FloatOrd, Entity, usize)>>,
    mut cpu_time: ResMut<CpuTime>,
) -> Result {
    let start = Instant::now();
    let Wakes { image: Some(image), shown, drawn } = wakes.into_inner() else { return Ok(()) };
    ranked.clear();
    for (entity, body, meshes) in &bodies {
        if !body.settings.look.lit || !meshes.is_seen() {
            continue;
        }
        let frame = body.frame();
        let Some(ripples) = &frame.ripples else { continue };
        for (index, FieldView { window, .. }) in ripples.fields.iter().enumerate() {
            let cells_to = |eye: Vec3| {
                let position = frame.pose.localize(eye.xz().as_dvec2());
                let (at, rise) =
                    frame.stream_at(position).map_or((position, 0.0), |it| (it.flow, it.level));
                let level = at * window.scale + window.offset;
                (level.length() as f32).hypot((eye.y - frame.level - rise) * window.scale.x as f32)
            };
            let nearest = cameras.nearest(cells_to).filter(|cells| cells.0 < RANGE);
            ranked.extend(nearest.map(|cells| (cells, entity, index)));
        }
    }
    ranked.sort_unstable();

    shown.clear();
    for ((&(_, entity, index), drawn), layer) in ranked.iter().zip(drawn).zip(0..) {
        let frame = bodies.get(entity)?.1.frame();
        let Some(ripples) = &frame.ripples else { continue };
        let (FieldView { heights, window, .. }, share) = (&ripples.fields[index], ripples.share);
        // The height change per cell that a texel of 1 stands for.
        let unit = 0.8 * heights.peak(share) + 1e-9;
        let source = (Arc::as_ptr(heights).addr(), frame.waves.time, frame.revision);
        if std::mem::replace(drawn, source) != source {
            let mut texels = images.edit::<[u8; 4]>(&*image, ImageRegion { layer, rect: None })?;
            dispatch!(Level::new(), _ => {
                for ((z, (_, row)), foam) in texels.rows_mut().enumerate().zip(heights.foam.as_chunks::<SIDE>().0) {
                    let [by_x, by_z] = heights.gradients(z, share);
                    for (x, texel) in (0..SIDE).zip(row) {
                        *texel = to_texel([by_x[x], by_z[x], foam[x] * unit, 0.0], 127.0 / unit);
                    }
                }
            });
        }
        let origin =
            frame.domain.course().map_or(frame.pose.localize(DVec2::ZERO), |_| DVec2::ZERO);
        let uniform = WakeUniform {
            scale: window.scale.as_vec2(),
            offset: (origin * window.scale + window.offset).as_vec2(),
            half_size: window.half,
            middle: window.middle,
            unit,
            layer,
            padding: [0; 2],
        };
        shown.push((entity, uniform));
    }
    cpu_time.add_since(WaterStage::Shading, start);
    Ok(())
}
