//! A tiled pool in a terrace.

use avian3d::prelude::*;
use bevy::{
    asset::RenderAssetUsages,
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    math::Affine2,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_swell::prelude::*;

const SIZE: Vec2 = Vec2::new(8.0, 5.5);
const DEPTH: f32 = 1.4;

/// Metres from the water up to the terrace.
const RIM: f32 = 0.22;

pub fn spawn(commands: &mut Commands, assets: &AssetServer) {
    let breeze = |direction: Vec2, wavelength| Wave {
        direction,
        wavelength,
        amplitude: 0.002 * wavelength,
        ..default()
    };
    commands.spawn(Water {
        shape: WaterShape::Rectangle { size: SIZE },
        resolution: (SIZE * 20.0).as_uvec2(),
        depth: DEPTH.into(),
        waves: vec![
            breeze(Vec2::X, 1.3),
            breeze(Vec2::new(-0.4, 1.0), 0.8),
            breeze(Vec2::ONE, 0.5),
        ],
        look: WaterLook {
            foam: 0.6,
            clarity: Vec3::new(2.5, 12.0, 18.0),
            ..WaterLook::tropical_lagoon()
        },
        ..default()
    });

    let texture = assets.add(tile());
    let mut block = |centre: Vec3, size: Vec3, base_color: Color, tiles: Vec2| {
        let material = StandardMaterial {
            base_color,
            base_color_texture: Some(texture.clone()),
            uv_transform: Affine2::from_scale(tiles),
            perceptual_roughness: 0.8,
            reflectance: 0.2,
            ..default()
        };
        commands.spawn((
            RigidBody::Static,
            Collider::cuboid(size.x, size.y, size.z),
            Mesh3d(assets.add(Cuboid::from_size(size).into())),
            MeshMaterial3d(assets.add(material)),
            Transform::from_translation(centre),
        ));
    };
    let (lining, paving) = (Color::srgb(0.72, 0.86, 0.92), Color::srgb(0.74, 0.66, 0.55));
    block(Vec3::NEG_Y * (DEPTH + 0.5), SIZE.extend(1.0).xzy(), lining, SIZE * 2.0);
    for side in [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y] {
        let (across, along) = (side.abs(), side.perp().abs());
        let wall = (SIZE * along + across * 0.2).extend(DEPTH + RIM - 0.06).xzy();
        let tiles = if side.x == 0.0 { Vec2::new(SIZE.x, DEPTH) } else { Vec2::new(SIZE.y, DEPTH) };
        block(
            (side * (SIZE + 0.2) / 2.0).extend((RIM - DEPTH - 0.06) / 2.0).xzy(),
            wall,
            lining,
            (tiles * 2.0).round(),
        );
        let slab = across * 12.0 + along * (SIZE + Vec2::X * 24.0);
        block(
            (side * (SIZE + 12.0) / 2.0).extend(RIM - 0.03).xzy(),
            slab.extend(0.06).xzy(),
            paving,
            slab,
        );
    }
}

/// White, with a line of grout.
fn tile() -> Image {
    let texels = (0..32 * 32)
        .flat_map(|i| if i % 32 == 0 || i < 32 { [190, 190, 190, 255] } else { [255; 4] });
    let size = Extent3d { width: 32, height: 32, ..default() };
    let format = TextureFormat::Rgba8UnormSrgb;
    let mut image = Image::new(
        size,
        TextureDimension::D2,
        texels.collect(),
        format,
        RenderAssetUsages::default(),
    );
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}
