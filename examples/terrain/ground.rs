//! The mesh and its texture, and the noise that they start from.

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_swell::stream::{ImageStreams, MeshStreams, Streaming};
use noiz::prelude::{common_noise::Perlin, *};

/// Metres across.
pub const SIZE: f32 = 64.0;
/// Vertices across.
pub const SIDE: u32 = 257;
/// Texels across.
pub const TEXELS: u32 = 512;

#[derive(Resource)]
pub struct Ground {
    pub mesh: Handle<Mesh>,
    pub texture: Handle<Image>,
}

#[derive(Resource, Clone, PartialEq)]
pub struct Hills {
    pub seed: u32,
    /// Metres.
    pub height: f32,
    pub width: f32,
    pub octaves: u32,
    /// How much of an octave's height the next one has.
    pub roughness: f32,
}

impl Default for Hills {
    fn default() -> Self {
        Self { seed: 3, height: 12.0, width: 28.0, octaves: 5, roughness: 0.45 }
    }
}

pub fn spawn(
    mut commands: Commands,
    mut meshes: MeshStreams,
    mut images: ImageStreams,
    mut materials: ResMut<Assets<StandardMaterial>>,
) -> Result {
    let plane = Plane3d::new(Vec3::Y, Vec2::splat(SIZE / 2.0)).mesh().subdivisions(SIDE - 2);
    let mesh = meshes.add(
        plane,
        Streaming::default()
            .occasional(Mesh::ATTRIBUTE_POSITION)
            .occasional(Mesh::ATTRIBUTE_NORMAL),
    )?;
    let size = Extent3d { width: TEXELS, height: TEXELS, depth_or_array_layers: 1 };
    let blank = Image::new_fill(
        size,
        TextureDimension::D2,
        &[255; 4],
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    );
    let texture = images.add_with_mips(blank)?;
    let material = StandardMaterial {
        base_color_texture: Some(texture.clone()),
        perceptual_roughness: 1.0,
        reflectance: 0.1,
        ..default()
    };
    commands.spawn((Mesh3d(mesh.clone()), MeshMaterial3d(materials.add(material))));
    commands.insert_resource(Ground { mesh, texture });
    Ok(())
}

/// Replaces the heights, and paints by height and slope.
pub fn generate(
    hills: Res<Hills>,
    ground: Res<Ground>,
    mut meshes: MeshStreams,
    mut images: ImageStreams,
) -> Result {
    let octaves = FractalLayers {
        layer: Octave::<Perlin>::default(),
        lacunarity: 2.0,
        amount: hills.octaves,
    };
    let mut noise = Noise::from(LayeredNoise::new(
        Normed::<f32>::default(),
        Persistence(hills.roughness),
        octaves,
    ));
    noise.set_seed(hills.seed);
    noise.set_period(hills.width);
    for position in meshes.edit::<Vec3>(&ground.mesh, Mesh::ATTRIBUTE_POSITION, ..)? {
        position.y = hills.height * noise.sample_for::<f32>(position.xz() + SIZE);
    }
    meshes.recompute_normals(&ground.mesh)?;

    let positions = meshes.get::<Vec3>(&ground.mesh, Mesh::ATTRIBUTE_POSITION)?;
    let normals = meshes.get::<Vec3>(&ground.mesh, Mesh::ATTRIBUTE_NORMAL)?;
    let (meadow, upland, rock) =
        (Srgba::rgb(0.24, 0.42, 0.16), Srgba::rgb(0.52, 0.53, 0.27), Srgba::rgb(0.46, 0.43, 0.4));
    for (at, texel) in images.edit::<[u8; 4]>(&ground.texture, ..)?.iter_mut() {
        let vertex = vertex_at(texel_place(at));
        let grass = meadow.mix(&upland, (0.4 + positions[vertex].y / 9.0).clamp(0.0, 1.0));
        *texel = grass.mix(&rock, ((0.88 - normals[vertex].y) * 9.0).clamp(0.0, 1.0)).to_u8_array();
    }
    Ok(())
}

/// The `(x, z)` of a texel's centre.
pub fn texel_place(texel: UVec2) -> Vec2 {
    ((texel.as_vec2() + 0.5) / TEXELS as f32 - 0.5) * SIZE
}

/// The vertex nearest to `(x, z)`.
pub fn vertex_at(place: Vec2) -> usize {
    let point =
        ((place / SIZE + 0.5) * (SIDE - 1) as f32).round().as_uvec2().min(UVec2::splat(SIDE - 1));
    (point.y * SIDE + point.x) as usize
}

/// The part of a grid of `side` by `side` over the ground that holds a circle.
pub fn covering(centre: Vec2, radius: f32, side: u32) -> URect {
    let cell = |place: Vec2| ((place / SIZE + 0.5) * side as f32).as_uvec2();
    URect {
        min: cell(centre - radius).min(UVec2::splat(side)),
        max: (cell(centre + radius) + 1).min(UVec2::splat(side)),
    }
}
