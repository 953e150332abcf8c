//! 10,000 leaves of 25 vertices, made afresh each frame: `Batches` against meshes.

use bevy::{
    mesh::{MeshVertexAttribute, VertexAttributeValues::*},
    prelude::*,
};
use bevy_swell::stream::{
    BatchStyle, BatchVertex, BatchVertexType, Batches, StreamPlugin, StreamStats,
};
use bytemuck::{Pod, Zeroable};

use crate::{
    Times,
    grid::grid,
    timing::{self, Busy, is_busy},
};

const LEAVES: usize = 10_000;
const VERTICES: usize = 25;

/// All that a lit leaf of one colour needs.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Lean {
    position: Vec3,
    normal: Vec3,
}

impl BatchVertexType for Lean {
    const ATTRIBUTES: &[MeshVertexAttribute] = &[Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL];
}

impl From<BatchVertex> for Lean {
    fn from(BatchVertex { position, normal, .. }: BatchVertex) -> Self {
        Self { position, normal }
    }
}

/// One leaf at rest.
#[derive(Resource)]
struct Template {
    vertices: Vec<BatchVertex>,
    indices: Vec<u32>,
}

impl Default for Template {
    fn default() -> Self {
        let mesh = grid(VERTICES.isqrt());
        let vertices = bytemuck::pod_collect_to_vec(&mesh.create_packed_vertex_buffer_data());
        Self {
            vertices,
            indices: mesh.indices().unwrap().iter().map(|index| index as u32).collect(),
        }
    }
}

impl Template {
    /// A leaf's vertices in this frame.
    fn leaf(&self, leaf: usize, busy: &Busy) -> impl Iterator<Item = BatchVertex> {
        let place = Vec3::new((leaf % 100) as f32, busy.frames as f32, (leaf / 100) as f32);
        self.vertices
            .iter()
            .map(move |vertex| BatchVertex { position: vertex.position + place, ..*vertex })
    }
}

/// Against meshes of `per_mesh` leaves each, whose attributes are refilled in place.
pub fn against_meshes<V: BatchVertexType + From<BatchVertex>>(per_mesh: usize) -> Times {
    let mut baseline = timing::app(|app| {
        let world = app.world_mut();
        let material =
            MeshMaterial3d::<StandardMaterial>(world.add_asset(StandardMaterial::default()));
        let mut merged = grid(VERTICES.isqrt());
        (1..per_mesh).for_each(|_| merged.merge(&grid(VERTICES.isqrt())).unwrap());
        for unused in &BatchVertex::ATTRIBUTES[V::ATTRIBUTES.len()..] {
            merged.remove_attribute(*unused);
        }
        for _ in 0..LEAVES / per_mesh {
            let mesh = Mesh3d(world.add_asset(merged.clone()));
            world.spawn((mesh, material.clone()));
        }
        app.init_resource::<Template>().add_systems(Update, refill.run_if(is_busy));
    });
    let (baseline_time, bounds) = (timing::frame(&mut baseline), timing::bounds(&mut baseline));
    drop(baseline);

    let mut ours = timing::app(|app| {
        let style = BatchStyle::triangles(
            &app.world_mut().add_asset::<StandardMaterial>(StandardMaterial::default()),
        );
        let submit = move |mut batches: Batches, template: Res<Template>, busy: Res<Busy>| {
            let mut writer = batches.writer_of::<V>(&style).unwrap();
            for leaf in 0..LEAVES {
                let vertices = writer.push(VERTICES, &template.indices).unwrap();
                vertices
                    .iter_mut()
                    .zip(template.leaf(leaf, &busy))
                    .for_each(|(slot, vertex)| *slot = vertex.into());
            }
        };
        app.add_plugins(StreamPlugin)
            .init_resource::<Template>()
            .add_systems(Update, submit.run_if(is_busy));
    });
    let our_time = timing::frame(&mut ours);
    let bytes = ours.world().resource::<StreamStats>().uploaded_bytes as usize;
    assert_eq!((bytes, timing::bounds(&mut ours)), (LEAVES * VERTICES * size_of::<V>(), bounds));
    [our_time, baseline_time]
}

fn refill(
    entities: Query<&Mesh3d>,
    mut meshes: ResMut<Assets<Mesh>>,
    template: Res<Template>,
    busy: Res<Busy>,
) {
    let mut leaves = 0..;
    for mesh in &entities {
        let mut attributes =
            meshes.get_mut(mesh).unwrap().into_inner().attributes_mut().map(|(_, values)| values);
        let [Some(Float32x3(positions)), Some(Float32x3(normals)), mut uvs, mut colors] =
            [(); 4].map(|()| attributes.next())
        else {
            panic!("not the grid's attributes")
        };
        for (first, leaf) in (0..positions.len()).step_by(VERTICES).zip(&mut leaves) {
            for (i, vertex) in (first..).zip(template.leaf(leaf, &busy)) {
                (positions[i], normals[i]) = (vertex.position.into(), vertex.normal.into());
                if let (Some(Float32x2(uvs)), Some(Float32x4(colors))) = (&mut uvs, &mut colors) {
                    (uvs[i], colors[i]) = (vertex.uv.into(), vertex.color.to_f32_array());
                }
            }
        }
    }
}
