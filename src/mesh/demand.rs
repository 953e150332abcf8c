//! Which bodies have meshes, and how fine, in a world with too many to keep them all.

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

/// Up to so many bodies are all meshed in full, seen or not. Beyond that, those in view are.
pub(super) const CROWD: usize = 32;

/// In a crowd, the meshes of so many bodies are kept after they have left the view.
pub(super) const KEPT: usize = 16;

/// And a mesh's squares are at least so many pixels across.
const PIXELS: f32 = 2.0;

/// A camera as it is about to be drawn from. Its own frustum is still that of the last frame.
pub(crate) struct Viewpoint {
    frustum: Frustum,
    eye: Vec3,
    layers: RenderLayers,
    /// The metres that a pixel spans at any distance, and what that gains for each metre.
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

/// The widest that a body's squares can be, in metres. `None` if no camera sees it.
pub(super) fn widest_square(
    views: &[Viewpoint],
    body: &Body,
    layers: &RenderLayers,
) -> Option<f32> {
    if body.basin().domain.outline().is_none() {
        return Some(0.0);
    }
    let pose = &body.basin().pose;
    let centre = pose
        .globalize(pose.centre.as_dvec2())
        .as_vec2()
        .extend(body.now.model.level(body.now.time))
        .xzy();
    // With room for the waves, and for a camera under them.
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
    views.map(|view| PIXELS * metres(view)).reduce(f32::min)
}

/// How many times to halve a grid's squares in number, which stays `before` until that is well out.
pub(super) fn halvings(spacing: f32, finest: f32, before: Option<u32>) -> u32 {
    let exact = (finest / spacing).log2().clamp(0.0, 12.0);
    before.filter(|before| (-0.4..1.4).contains(&(exact - *before as f32))).unwrap_or(exact as u32)
}
