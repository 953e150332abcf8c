//! Which bodies have meshes, and how fine, in a world with too many to keep them all.

use bevy::{
    camera::{
        primitives::{Frustum, Sphere},
        visibility::RenderLayers,
    },
    ecs::system::SystemParam,
    prelude::*,
};

use super::WaterMesh;
use crate::water::{Moment, world_transform};

/// Up to so many bodies are all meshed in full, seen or not. Beyond that, those in view are.
pub(super) const CROWD: usize = 32;

/// In a crowd, the meshes of so many bodies are kept after they have left the view.
pub(super) const KEPT: usize = 16;

/// And a mesh's squares are at least so many pixels across.
const PIXELS: f32 = 2.0;

/// The cameras as they are about to be drawn from. Their own frusta are still those of the last frame.
#[derive(SystemParam)]
pub(crate) struct Audience<'w, 's> {
    cameras: Query<
        'w,
        's,
        (Entity, &'static Camera, &'static Projection, Option<&'static RenderLayers>),
        (With<Camera3d>, Without<WaterMesh>),
    >,
    transforms: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>)>,
    views: Local<'s, Vec<View>>,
}

pub(crate) struct View {
    frustum: Frustum,
    eye: Vec3,
    layers: RenderLayers,
    /// The metres that a pixel spans at any distance, and what that gains for each metre.
    pixel: [f32; 2],
}

impl Audience<'_, '_> {
    pub(super) fn look(&mut self) {
        self.views.clear();
        for (entity, camera, projection, layers) in self.cameras.iter().filter(|it| it.1.is_active)
        {
            let (transform, clip) =
                (world_transform(&self.transforms, entity), camera.clip_from_view());
            let rows = camera.physical_viewport_size().map_or(1, |size| size.y) as f32;
            let pixel = 2.0 / (clip.y_axis.y.abs() * rows);
            self.views.push(View {
                frustum: projection.compute_frustum(&transform),
                eye: transform.translation(),
                layers: layers.cloned().unwrap_or_default(),
                pixel: if clip.w_axis.w == 0.0 { [0.0, pixel] } else { [pixel, 0.0] },
            });
        }
    }

    /// The widest that a body's squares can be, in metres. `None` if no camera sees it.
    pub(super) fn finest(&self, now: &Moment, layers: &RenderLayers) -> Option<f32> {
        if now.plan.outline().is_none() {
            return Some(0.0);
        }
        let centre =
            now.pose.globalize(now.pose.centre.as_dvec2()).as_vec2().extend(now.level).xzy();
        // With room for the waves, and for a camera under them.
        let radius = 0.6 * now.pose.size.length();
        let is_over = |view: &View| view.eye.xz().distance_squared(centre.xz()) < radius * radius;
        let sphere = Sphere { center: centre.into(), radius };
        let views = self.views.iter().filter(|view| {
            (is_over(view) || view.frustum.intersects_sphere(&sphere, false))
                && view.layers.intersects(layers)
        });
        let metres = |view: &View| {
            view.pixel[0] + view.pixel[1] * (view.eye.distance(centre) - radius).max(0.0)
        };
        views.map(|view| PIXELS * metres(view)).reduce(f32::min)
    }
}

/// How many times to halve a grid's squares in number, which stays `before` until that is well out.
pub(super) fn halvings(spacing: f32, finest: f32, before: Option<u32>) -> u32 {
    let exact = (finest / spacing).log2().clamp(0.0, 12.0);
    before.filter(|before| (-0.4..1.4).contains(&(exact - *before as f32))).unwrap_or(exact as u32)
}
