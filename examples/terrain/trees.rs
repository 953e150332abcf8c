//! Trees that share one mesh and one material, and each take a colour from a streamed buffer.

use bevy::{
    asset::uuid_handle,
    mesh::MeshTag,
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::{render_resource::AsBindGroup, storage::ShaderBuffer},
    shader::ShaderRef,
};
use bevy_swell::stream::BufferStreams;

use crate::{
    brush::{Dab, Tool},
    ground::{Ground, SIZE, vertex_at},
};

const COUNT: u32 = 450;
const GREEN: Srgba = Srgba::rgb(0.1, 0.3, 0.14);
const SHADER: Handle<Shader> = uuid_handle!("91d8f3a4-0b6e-47c2-a5d7-c48e2f60b13a");

type TreeMaterial = ExtendedMaterial<StandardMaterial, InstanceColors>;

pub fn plugin(app: &mut App) {
    let shader = Shader::from_wesl(include_str!("trees.wesl"), "terrain/trees.wesl");
    app.world_mut()
        .resource_mut::<Assets<Shader>>()
        .insert(&SHADER, shader)
        .expect("a UUID is always valid");
    app.add_plugins(MaterialPlugin::<TreeMaterial>::default());
}

#[derive(Resource, Asset, AsBindGroup, Reflect, Clone)]
pub struct InstanceColors {
    #[storage(100, read_only)]
    buffer: Handle<ShaderBuffer>,
}

impl MaterialExtension for InstanceColors {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }
}

#[derive(Component)]
pub struct Tree(Srgba);

pub fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut buffers: ResMut<Assets<ShaderBuffer>>,
    mut materials: ResMut<Assets<TreeMaterial>>,
) {
    let colors =
        InstanceColors { buffer: buffers.add(vec![LinearRgba::from(GREEN); COUNT as usize]) };
    let base = StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.1, ..default() };
    let material = MeshMaterial3d(materials.add(TreeMaterial { base, extension: colors.clone() }));
    let mesh = Mesh3d(
        meshes.add(
            Cone { radius: 0.5, height: 1.8 }
                .mesh()
                .resolution(8)
                .build()
                .translated_by(Vec3::Y * 0.75),
        ),
    );
    for tag in 0..COUNT {
        let share = Vec2::new(
            (tag as f32 * 0.618_034 + (tag as f32).sin() * 0.04).fract(),
            tag as f32 / COUNT as f32,
        );
        let place = (share - 0.5) * (SIZE - 2.0);
        let transform = Transform::from_xyz(place.x, 0.0, place.y)
            .with_scale(Vec3::splat(0.7 + 0.15 * (tag * 7 % 5) as f32));
        commands.spawn((Tree(GREEN), MeshTag::new(tag), mesh.clone(), material.clone(), transform));
    }
    commands.insert_resource(colors);
}

/// Keeps the trees on the ground, and paints those under the brush.
pub fn follow(
    mut trees: Query<(&mut Tree, &MeshTag, &mut Transform)>,
    mut dabs: MessageReader<Dab>,
    (ground, meshes, colors): (Res<Ground>, Res<Assets<Mesh>>, Res<InstanceColors>),
    mut buffers: BufferStreams,
) -> Result {
    let positions = meshes
        .get(&ground.mesh)
        .and_then(|mesh| mesh.attribute(Mesh::ATTRIBUTE_POSITION)?.as_float3())
        .ok_or("no ground")?;
    for (_, _, transform) in &mut trees {
        let height = positions[vertex_at(transform.translation.xz())][1];
        transform.map_unchanged(|transform| &mut transform.translation.y).set_if_neq(height);
    }
    for dab in dabs.read().filter(|dab| dab.brush.tool == Tool::Paint) {
        for (mut tree, tag, transform) in &mut trees {
            if dab.strength_at(transform.translation.xz()) > 0.0 {
                tree.0 = dab.paint(tree.0, transform.translation.xz());
                buffers.write(&colors.buffer, tag.value as usize, &[LinearRgba::from(tree.0)])?;
            }
        }
    }
    Ok(())
}
