//! A plain mesh to edit. The benchmarks use it too.

use bevy::prelude::*;

/// `side` by `side` vertices from -1 to 1, with normals, UVs, colours and `u32` indices.
pub fn grid(side: usize) -> Mesh {
    let mesh = Plane3d::new(Vec3::Y, Vec2::ONE).mesh().subdivisions(side as u32 - 2).build();
    let share = |index: usize| index as f32 / side as f32;
    let colors = (0..side * side)
        .map(|i| [0.2 + 0.8 * share(i % side), 0.6, 0.2 + 0.8 * share(i / side), 1.0]);
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors.collect::<Vec<_>>())
}
