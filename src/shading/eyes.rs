//! Where the cameras are, for choosing the few of many things that a shader has room for.

use bevy::{ecs::system::SystemParam, math::FloatOrd, prelude::*};

#[derive(SystemParam)]
pub(super) struct Eyes<'w, 's> {
    cameras: Query<'w, 's, (&'static Camera, &'static GlobalTransform), With<Camera3d>>,
}

impl Eyes<'_, '_> {
    /// The least `distance` from any active camera.
    pub fn nearest(&self, distance: impl Fn(Vec3) -> f32) -> Option<FloatOrd> {
        let active = self.cameras.iter().filter(|(camera, _)| camera.is_active);
        active.map(|(_, eye)| FloatOrd(distance(eye.translation()))).min()
    }
}
