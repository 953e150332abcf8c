//! 10,000 leaves of 25 vertices, made afresh each frame: `Batches` against meshes.

use bevy::{
    mesh::{Indices, VertexAttributeValues::*},
    prelude::*,
};
use bevy_swell::stream::{BatchStyle, BatchVertex, Batches, StreamPlugin, StreamStats};

use crate::{
    Times,
    grid::grid,
    timing::{self, Busy, is_busy},
};

const LEAVES: usize = 10_000;

/// One leaf at rest.
#[derive(Resource)]
struct Template {
    vertices: Vec<BatchVertex>,
    indices: Vec<u32>,
}

impl Default for Template {
    fn default() -> Self {
        let mesh = grid(5);
        let vertices = bytemuck::pod_collect_to_vec(&mesh.create_packed_vertex_buffer_data());
        Self {
            vertices,
            indices: mesh.indices().unwrap().iter().map(|index| index as u32).collect(),
        }
    }
}

impl Template {
    /// A leaf's vertices in this frame. Both sides write all that this gives.
    fn leaf(&self, leaf: usize, busy: &Busy) -> impl Iterator<Item = BatchVertex> {
        let place = Vec3::new((leaf % 100) as f32, busy.frames as f32, (leaf / 100) as f32);
        self.vertices
            .iter()
            .map(move |vertex| BatchVertex { position: vertex.position + place, ..*vertex })
    }
}

/// Against meshes of `per_mesh` leaves each, which are refilled in place.
pub fn against_meshes(per_mesh: usize) -> Times {
    let mut ours = timing::app(|app| {
        let style = BatchStyle::triangles(
            &app.world_mut().add_asset::<StandardMaterial>(StandardMaterial::default()),
        );
        let submit = move |mut batches: Batches, template: Res<Template>, busy: Res<Busy>| {
            let mut writer = batches.writer(&style);
            for leaf in 0..LEAVES {
                let vertices = writer.push(template.vertices.len(), &template.indices).unwrap();
                vertices
                    .iter_mut()
                    .zip(template.leaf(leaf, &busy))
                    .for_each(|(slot, vertex)| *slot = vertex);
            }
        };
        app.add_plugins(StreamPlugin)
            .init_resource::<Template>()
            .add_systems(Update, submit.run_if(is_busy));
    });
    let our_time = timing::frame(&mut ours);
    let result = (ours.world().resource::<StreamStats>().uploaded_bytes, timing::bounds(&mut ours));
    drop(ours);

    let mut baseline = timing::app(|app| {
        let world = app.world_mut();
        let material =
            MeshMaterial3d::<StandardMaterial>(world.add_asset(StandardMaterial::default()));
        let mut merged = grid(5);
        (1..per_mesh).for_each(|_| merged.merge(&grid(5)).unwrap());
        for _ in 0..LEAVES / per_mesh {
            let mesh = Mesh3d(world.add_asset(merged.clone()));
            world.spawn((mesh, material.clone()));
        }
        app.init_resource::<Template>().add_systems(Update, refill.run_if(is_busy));
    });
    let baseline_time = timing::frame(&mut baseline);
    let world = baseline.world_mut();
    let handles: Vec<_> = world.query::<&Mesh3d>().iter(world).cloned().collect();
    let meshes = handles.iter().map(|handle| world.resource::<Assets<Mesh>>().get(handle).unwrap());
    let bytes: usize = meshes
        .map(|mesh| mesh.get_vertex_buffer_size() + mesh.get_index_buffer_bytes().unwrap().len())
        .sum();
    assert_eq!(result, (bytes as u64, timing::bounds(&mut baseline)));
    [our_time, baseline_time]
}

fn refill(
    entities: Query<&Mesh3d>,
    mut meshes: ResMut<Assets<Mesh>>,
    template: Res<Template>,
    busy: Res<Busy>,
) {
    let (mut leaves, side) = (0.., template.vertices.len());
    for mesh in &entities {
        let mesh = meshes.get_mut(mesh).unwrap().into_inner();
        let Some(Indices::U32(indices)) = mesh.indices_mut() else {
            panic!("not the grid's indices")
        };
        for (indices, first) in indices.chunks_mut(template.indices.len()).zip((0..).step_by(side))
        {
            indices
                .iter_mut()
                .zip(&template.indices)
                .for_each(|(slot, index)| *slot = first + index);
        }
        let mut attributes = mesh.attributes_mut().map(|(_, values)| values);
        let [Float32x3(positions), Float32x3(normals), Float32x2(uvs), Float32x4(colors)] =
            [(); 4].map(|()| attributes.next().unwrap())
        else {
            panic!("not the grid's attributes")
        };
        for (first, leaf) in (0..positions.len()).step_by(side).zip(&mut leaves) {
            for (i, vertex) in (first..).zip(template.leaf(leaf, &busy)) {
                (positions[i], normals[i]) = (vertex.position.into(), vertex.normal.into());
                (uvs[i], colors[i]) = (vertex.uv.into(), vertex.color.to_f32_array());
            }
        }
    }
}
