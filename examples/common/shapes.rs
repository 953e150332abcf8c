//! Meshes from formulas.

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

/// A matt mesh at a place. Its vertex colours, if it has any, are multiplied by `color`.
pub fn part(
    assets: &AssetServer,
    mesh: impl Into<Mesh>,
    color: Color,
    at: [f32; 3],
) -> (Mesh3d, MeshMaterial3d<StandardMaterial>, Transform) {
    let material = StandardMaterial {
        base_color: color,
        perceptual_roughness: 0.7,
        reflectance: 0.3,
        double_sided: true,
        cull_mode: None,
        ..default()
    };
    (
        Mesh3d(assets.add(mesh.into())),
        MeshMaterial3d(assets.add(material)),
        Transform::from_translation(at.into()),
    )
}

/// A surface over the unit square, with a colour at each point.
pub fn sheet(points: UVec2, vertex: impl Fn(Vec2) -> (Vec3, Color)) -> Mesh {
    let places = (0..points.y).flat_map(|v| (0..points.x).map(move |u| UVec2::new(u, v)));
    let vertices = places.clone().map(|place| vertex(place.as_vec2() / (points - 1).as_vec2()));
    let (positions, colors): (Vec<_>, Vec<_>) =
        vertices.map(|(at, color)| (at, color.to_linear().to_f32_array())).unzip();
    let squares = places
        .filter(|place| place.cmplt(points - 1).all())
        .map(|place| place.y * points.x + place.x);
    let indices =
        squares.flat_map(|a| [a, a + points.x, a + 1, a + 1, a + points.x, a + points.x + 1]);
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
        .with_inserted_indices(Indices::U32(indices.collect()))
        .with_computed_area_weighted_normals()
}
