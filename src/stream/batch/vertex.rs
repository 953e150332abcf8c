//! The vertices of batches: a general one, and the trait for a game's own.

use std::any::type_name;

use bevy::{mesh::MeshVertexAttribute, prelude::*};
use bytemuck::{Pod, Zeroable};

use crate::stream::StreamError;

/// A vertex that batches can be made of, in world space.
///
/// The cost of batches is their bytes, so a type with only what its material reads is faster than
/// [`BatchVertex`]. One with more can feed tangents or custom attributes.
///
/// ```
/// # use bevy::{mesh::MeshVertexAttribute, prelude::*};
/// # use bevy_swell::stream::BatchVertexType;
/// #[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Spark {
///     position: Vec3,
///     color: [f32; 4],
/// }
///
/// impl BatchVertexType for Spark {
///     const ATTRIBUTES: &[MeshVertexAttribute] = &[Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_COLOR];
/// }
/// ```
pub trait BatchVertexType: Pod + Default {
    /// What the fields are, in order. That must be the order of their ids, which is how Bevy
    /// interleaves them, and start with `Mesh::ATTRIBUTE_POSITION`.
    const ATTRIBUTES: &[MeshVertexAttribute];
}

pub(super) fn check<V: BatchVertexType>() -> Result<(), StreamError> {
    let size: u64 = V::ATTRIBUTES.iter().map(|attribute| attribute.format.size()).sum();
    let rules = [
        (V::ATTRIBUTES.first() == Some(&Mesh::ATTRIBUTE_POSITION), "start with the position"),
        (V::ATTRIBUTES.is_sorted_by(|a, b| a.id < b.id), "list its attributes by rising id"),
        (size == size_of::<V>() as u64, "be as large as its attributes together"),
        (align_of::<V>() == 4, "be aligned to 4 bytes, as `[f32; 4]` is and `Vec4` is not"),
        (size <= MAX_VERTEX_BYTES, "be at most 252 bytes"),
    ];
    let broken = rules.into_iter().find(|(holds, _)| !holds);
    broken.map_or(Ok(()), |(_, rule)| {
        Err(StreamError::BadVertexType { name: type_name::<V>(), rule })
    })
}

/// WebGL2's limit.
const MAX_VERTEX_BYTES: u64 = 252;

/// A vertex with all that `StandardMaterial` usually reads.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct BatchVertex {
    /// Where it is, in metres. By default the origin.
    pub position: Vec3,
    /// Its unit normal. By default up.
    pub normal: Vec3,
    /// Its texture coordinates. By default zero.
    pub uv: Vec2,
    /// Multiplies the material's colour. By default white.
    pub color: LinearRgba,
}

impl Default for BatchVertex {
    #[inline]
    fn default() -> Self {
        Self { position: Vec3::ZERO, normal: Vec3::Y, uv: Vec2::ZERO, color: LinearRgba::WHITE }
    }
}

impl BatchVertexType for BatchVertex {
    const ATTRIBUTES: &[MeshVertexAttribute] = &[
        Mesh::ATTRIBUTE_POSITION,
        Mesh::ATTRIBUTE_NORMAL,
        Mesh::ATTRIBUTE_UV_0,
        Mesh::ATTRIBUTE_COLOR,
    ];
}
