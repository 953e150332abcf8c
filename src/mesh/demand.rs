//! Frustum culling and screen-space level of detail, for worlds with too many bodies to mesh them all.

use bevy::{
    camera::{
        primitives::{Frustum, Sphere},
        visibility::RenderLayers,
    },
    prelude::*,
};

use super::Cameras;
use crate::{
    body::Body,
    transforms::{Transforms, world_transform},
};

/// Up to this many bodies are all meshed in full. With more, only those in view are meshed.
pub(super) const MAX_UNCULLED: usize = 32;

/// This many bodies keep their meshes after they leave the view.
pub(super) const MAX_UNSEEN: usize = 16;

/// The least width on screen of a mesh's cells, in pixels.
const MIN_CELL_PIXELS: f32 = 2.0;

/// A camera's view in this frame. Its `Frustum` component is still that of the last frame.
pub(crate) struct Viewpoint {
    frustum: Frustum,
    eye: Vec3,
    layers: RenderLayers,
    /// A pixel's width in metres: a constant term, and a term for each metre of distance.
    pixel: [f32; 2],
}

pub(super) fn viewpoints(
    cameras: &Cameras,
    transforms: &Transforms,
) -> impl Iterator<Item = Viewpoint> {
    cameras.active().map(|view| {
        let (transform, clip) =
            (world_transform(transforms, view.entity), view.camera.clip_from_view());
        let rows = view.camera.physical_viewport_size().map_or(1, |size| size.y) as f32;
        let pixel = 2.0 / (clip.y_axis.y.abs() * rows);
        Viewpoint {
            frustum: view.projection.compute_frustum(&transform),
            eye: transform.translation(),
            layers: view.layers().clone(),
            pixel: if clip.w_axis.w == 0.0 { [0.0, pixel] } else { [pixel, 0.0] },
        }
    })
}

/// The widest that a body's cells can be, in metres. `None` if no camera sees it.
pub(super) fn max_cell_size(
    views: &[Viewpoint],
    body: &Body,
    layers: &RenderLayers,
) -> Option<f32> {
    if body.basin().domain.outline().is_none() {
        return Some(0.0);
    }
    let pose = &body.basin().pose;
    let level = body.now.model.level(body.now.time);
    let centre = pose.globalize(pose.centre.as_dvec2()).as_vec2().extend(level).xzy();
    // The radius leaves room for the waves, and for a camera under them.
    let radius = 0.6 * pose.size.length();
    let is_over = |view: &Viewpoint| view.eye.xz().distance_squared(centre.xz()) < radius * radius;
    let sphere = Sphere { center: centre.into(), radius };
    let views = views.iter().filter(|view| {
        (is_over(view) || view.frustum.intersects_sphere(&sphere, false))
            && view.layers.intersects(layers)
    });
    let metres = |view: &Viewpoint| {
        view.pixel[0] + view.pixel[1] * (view.eye.distance(centre) - radius).max(0.0)
    };
    views.map(|view| MIN_CELL_PIXELS * metres(view)).reduce(f32::min)
}

/// How many times to halve a grid's resolution, with hysteresis around `before`.
pub(super) fn lod(spacing: f32, finest: f32, before: Option<u32>) -> u32 {
    let exact = (finest / spacing).log2().clamp(0.0, 12.0);
    before.filter(|before| (-0.4..1.4).contains(&(exact - *before as f32))).unwrap_or(exact as u32)
}
