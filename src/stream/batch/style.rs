//! What batches must share to be drawn together.

use std::hash::{Hash, Hasher};

use bevy::{
    camera::visibility::RenderLayers, light::NotShadowCaster, mesh::PrimitiveTopology, prelude::*,
};

use crate::any_material::AnyMaterial;

/// How batches are drawn. All those of one style take a draw call for every 65,536 vertices.
#[derive(Clone, Debug)]
#[must_use]
pub struct BatchStyle {
    material: AnyMaterial,
    pub(super) topology: PrimitiveTopology,
    layers: RenderLayers,
    shadows: bool,
}

impl BatchStyle {
    /// Triangles, three indices each.
    pub fn triangles<M: Material>(material: &Handle<M>) -> Self {
        Self {
            material: AnyMaterial::new(material.clone()),
            topology: PrimitiveTopology::TriangleList,
            layers: RenderLayers::default(),
            shadows: true,
        }
    }

    /// Lines one pixel wide, two indices each.
    pub fn lines<M: Material>(material: &Handle<M>) -> Self {
        Self { topology: PrimitiveTopology::LineList, ..Self::triangles(material) }
    }

    /// Points of one pixel.
    pub fn points<M: Material>(material: &Handle<M>) -> Self {
        Self { topology: PrimitiveTopology::PointList, ..Self::triangles(material) }
    }

    /// Shows the batches only to cameras and lights of these layers.
    pub fn on_layers(self, layers: RenderLayers) -> Self {
        Self { layers, ..self }
    }

    /// Keeps the batches out of shadow maps.
    pub fn without_shadows(self) -> Self {
        Self { shadows: false, ..self }
    }

    #[inline]
    pub(super) fn makes_whole_primitives(&self, indices: usize) -> bool {
        match self.topology {
            PrimitiveTopology::TriangleList => indices.is_multiple_of(3),
            PrimitiveTopology::LineList => indices.is_multiple_of(2),
            _ => true,
        }
    }

    pub(super) fn insert_on(&self, entity: &mut EntityCommands) {
        self.material.insert_on(entity);
        entity.insert(self.layers.clone()).insert_if(NotShadowCaster, || !self.shadows);
    }

    fn key(&self) -> impl Eq + Hash {
        (self.material.id(), self.topology, self.layers.bits(), self.shadows)
    }
}

impl PartialEq for BatchStyle {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for BatchStyle {}

impl Hash for BatchStyle {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
