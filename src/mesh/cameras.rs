//! The cameras that water is drawn for.

use bevy::{
    camera::{primitives::Frustum, visibility::RenderLayers},
    ecs::{query::QueryData, system::SystemParam},
    math::FloatOrd,
    prelude::*,
};

use crate::bed::WaterDrawable;

#[derive(QueryData)]
pub(crate) struct View {
    pub entity: Entity,
    pub camera: &'static Camera,
    pub projection: &'static Projection,
    /// These two are a frame late until Bevy has propagated transforms.
    pub transform: &'static GlobalTransform,
    pub frustum: &'static Frustum,
    layers: Option<&'static RenderLayers>,
}

impl<'w> ViewItem<'w, '_> {
    pub fn layers(&self) -> &'w RenderLayers {
        self.layers.unwrap_or_default()
    }
}

#[derive(SystemParam)]
pub(crate) struct Cameras<'w, 's>(Query<'w, 's, View, (With<Camera3d>, Without<WaterDrawable>)>);

impl<'s> Cameras<'_, 's> {
    pub fn active(&self) -> impl Iterator<Item = ViewItem<'_, 's>> + Clone {
        self.0.iter().filter(|view| view.camera.is_active)
    }

    /// The active cameras that draw a body with these layers.
    pub fn drawing(
        &self,
        layers: Option<&RenderLayers>,
    ) -> impl Iterator<Item = ViewItem<'_, 's>> + Clone {
        self.active().filter(move |view| view.layers().intersects(layers.unwrap_or_default()))
    }

    /// The least `distance` from any of them, for choosing the few of many things that a shader has room for.
    pub fn nearest(&self, distance: impl Fn(Vec3) -> f32) -> Option<FloatOrd> {
        self.active().map(|view| FloatOrd(distance(view.transform.translation()))).min()
    }
}
