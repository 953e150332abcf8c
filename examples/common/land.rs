//! Ground from a height function, with sand, grass, rock, palms and boulders.

use std::f32::consts::{PI, TAU};

use bevy::{
    asset::RenderAssetUsages,
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use crate::{
    noise::{bumps, ramp},
    shapes::{part, sheet},
};

/// Metres after which the ground's grain repeats.
const GRAIN: f32 = 9.0;

/// The ground at a point.
#[derive(Clone, Copy)]
pub struct Spot {
    pub height: f32,
    /// From 0 to 1 on the bed and banks of fresh water.
    pub gravel: f32,
}

/// A square of ground that reaches so many metres from the origin, and is finest near it.
pub fn ground(
    assets: &AssetServer,
    reach: f32,
    points: u32,
    spot: impl Fn(Vec2) -> Spot,
) -> impl Bundle {
    let position = |place: Vec2| {
        let place = 2.0 * place - 1.0;
        place * (0.45 + 0.55 * (place * place) * (place * place)) * reach
    };
    (Mesh3d(assets.add(terrain(points, position, spot))), MeshMaterial3d(material(assets)))
}

/// Ground of so many points each way, which `position` puts in the world from the unit square.
pub fn terrain(points: u32, position: impl Fn(Vec2) -> Vec2, spot: impl Fn(Vec2) -> Spot) -> Mesh {
    let mut mesh = sheet(UVec2::splat(points), |place| {
        let at = position(place);
        let Spot { height, gravel } = spot(at);
        (at.extend(height).xzy(), Color::linear_rgb(gravel, 0.0, 0.0))
    });
    let floats = |attribute| mesh.attribute(attribute).map(|it| it.get_bytes()).unwrap_or_default();
    let positions: &[Vec3] = bytemuck::cast_slice(floats(Mesh::ATTRIBUTE_POSITION));
    let normals: &[Vec3] = bytemuck::cast_slice(floats(Mesh::ATTRIBUTE_NORMAL));
    let gravels: &[[f32; 4]] = bytemuck::cast_slice(floats(Mesh::ATTRIBUTE_COLOR));
    let paint = |((at, normal), gravel): ((&Vec3, &Vec3), &[f32; 4])| {
        cover(*at, *normal, gravel[0]).to_f32_array()
    };
    let colors: Vec<_> = positions.iter().zip(normals).zip(gravels).map(paint).collect();
    let uvs: Vec<_> = positions.iter().map(|at| at.xz() / GRAIN).collect();
    mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, colors);
    mesh.insert_attribute(Mesh::ATTRIBUTE_UV_0, uvs);
    mesh
}

pub fn material(assets: &AssetServer) -> Handle<StandardMaterial> {
    assets.add(StandardMaterial {
        base_color_texture: Some(assets.add(grain())),
        perceptual_roughness: 1.0,
        reflectance: 0.1,
        ..default()
    })
}

/// The sea's level is zero.
fn cover(at: Vec3, normal: Vec3, gravel: f32) -> LinearRgba {
    let color = |red, green, blue| LinearRgba::from(Srgba::rgb(red, green, blue));
    let noise = |metres| bumps(at.xz(), metres);
    let sand = color(0.74, 0.66, 0.5)
        .mix(&color(0.95, 0.88, 0.71), ramp(at.y.abs() + 0.3 * noise(9.0), 0.3, 0.6));
    let weed = ramp(noise(14.0) + 0.5 * noise(3.0), 0.14, 0.3) * ramp(-at.y, 1.0, 2.2);
    let grass = color(0.24, 0.42, 0.13)
        .mix(&color(0.52, 0.58, 0.22), ramp(noise(17.0) + 0.6 * noise(2.5), -0.35, 0.4));
    let rock = color(0.4, 0.37, 0.33).mix(&color(0.58, 0.54, 0.47), ramp(noise(3.0), -0.3, 0.3));
    let stones = color(0.44, 0.39, 0.3).mix(&color(0.66, 0.6, 0.48), ramp(noise(1.5), -0.3, 0.3));
    sand.mix(&color(0.33, 0.36, 0.24), 0.8 * weed)
        .mix(&grass, ramp(at.y + 1.6 * noise(7.0), 1.4, 2.0))
        .mix(&rock, ramp(normal.y + 0.15 * noise(4.0), 0.8, 0.7))
        .mix(&stones, gravel * ramp(at.y, -0.8, 0.6))
}

/// Grey speckle that repeats, with each mip level made from the one before.
fn grain() -> Image {
    const SIDE: u32 = 256;
    let value = |index: u32| {
        let at = UVec2::new(index % SIDE, index / SIDE).as_vec2() / SIDE as f32;
        // Four samples, mixed so that opposite edges agree.
        let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| {
            let weight = (1.0 - (at - corner).abs()).element_product();
            weight.sqrt() * (bumps(at - corner + 5.0, 0.1) + 0.8 * bumps(at - corner + 9.0, 0.012))
        });
        0.9 + 0.17 * corners.iter().sum::<f32>()
    };
    let (mut level, mut bytes): (Vec<_>, Vec<_>) =
        ((0..SIDE * SIDE).map(value).collect(), Vec::new());
    for side in (0..=SIDE.ilog2()).rev().map(|power| 1_usize << power) {
        bytes.extend(level.iter().flat_map(|grey| [(255.0 * grey) as u8; 4]));
        let corners = (0..side * side / 4).map(|i| i / (side / 2) * 2 * side + i % (side / 2) * 2);
        level = corners
            .map(|i| (level[i] + level[i + 1] + level[i + side] + level[i + side + 1]) / 4.0)
            .collect();
    }
    let size = Extent3d { width: SIDE, height: SIDE, ..default() };
    let mut image = Image::new_uninit(
        size,
        TextureDimension::D2,
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::RENDER_WORLD,
    );
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    (image.data, image.sampler) = (Some(bytes), ImageSampler::Descriptor(sampler));
    image.texture_descriptor.mip_level_count = SIDE.ilog2() + 1;
    image
}

/// So many places in a square, evenly but in no order, each with a number from 0 to 1 of its own.
pub fn scatter(count: u32, reach: f32) -> impl Iterator<Item = (Vec2, f32)> {
    (1..=count).map(move |index| {
        let point = (Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5) * index as f32).fract();
        let at = (2.0 * point.xy() - 1.0) * reach;
        (at + 9.0 * Vec2::new(bumps(at, 5.0), bumps(-at, 5.0)), point.z)
    })
}

/// Palms on low ground, bushes on the grass, and boulders by fresh water and on the shore.
pub fn plant(
    commands: &mut Commands,
    assets: &AssetServer,
    reach: f32,
    spot: impl Fn(Vec2) -> Spot,
) {
    let [palm, bush, boulder] = [palm(), bush(), lump(0.6, Color::srgb(0.5, 0.47, 0.43))]
        .map(|mesh| part(assets, mesh, Color::WHITE, [0.0; 3]));
    for (at, chance) in scatter((reach * reach / 3.0) as u32, reach) {
        let (Spot { height, gravel }, grove) = (spot(at), bumps(at, 45.0));
        let (kind, size) = match chance {
            ..0.45 if (0.15..0.98).contains(&gravel) && height > 0.0 => {
                (&boulder, 0.3 + 2.0 * chance)
            }
            ..0.012 if (-1.5..3.0).contains(&height) && grove > 0.0 => {
                (&boulder, 0.8 + 120.0 * chance)
            }
            _ if gravel > 0.0 || height < 1.3 => continue,
            0.5..0.72 if grove > -0.03 && height < 11.0 => (&palm, 1.6 * chance),
            0.85.. if (2.5..14.0).contains(&height) && bumps(at, 20.0) > 0.0 => {
                (&bush, 4.0 * chance - 2.4)
            }
            _ => continue,
        };
        let place = Transform::from_xyz(at.x, height - 0.1, at.y)
            .with_rotation(Quat::from_rotation_y(997.0 * chance))
            .with_scale(Vec3::splat(size));
        commands.spawn((kind.0.clone(), kind.1.clone(), place));
    }
}

/// A squat, uneven ball of radius 1.
fn lump(roughness: f32, color: Color) -> Mesh {
    sheet(UVec2::new(11, 7), |Vec2 { x: round, y: down }| {
        let out =
            (Vec2::from_angle(-round * TAU) * (down * PI).sin()).extend((down * PI).cos()).xzy();
        let bump = bumps(out.xz() + 3.1 * out.y + 7.0, 1.1);
        (
            out * Vec3::new(1.0, 0.7, 0.85) * (1.0 + roughness * bump),
            color.lighter(0.08 * bump + 0.02 * out.y),
        )
    })
}

fn bush() -> Mesh {
    let mut mesh = lump(0.4, Color::srgb(0.12, 0.26, 0.08)).scaled_by(Vec3::splat(0.5));
    for index in 0..17 {
        let tilt =
            Quat::from_rotation_y(2.4 * index as f32) * Quat::from_rotation_z(0.06 * index as f32);
        let leaf = frond(0.9, 0.02 * index as f32).scaled_by(Vec3::new(0.45, 0.5, 0.42));
        mesh.merge(
            &leaf.translated_by(Vec3::Y * 0.2).rotated_by(tilt * Quat::from_rotation_z(0.45)),
        )
        .expect("both are sheets");
    }
    mesh
}

/// It arches along `x`, and is paler as `youth` goes from 0 to 1.
fn frond(lift: f32, youth: f32) -> Mesh {
    sheet(UVec2::new(3, 11), |Vec2 { x: across, y: along }| {
        // Every other row is narrower, which makes the leaflets.
        let notch = if (along * 10.0).round() % 2.0 == 0.0 { 0.55 } else { 1.0 };
        let half = (1.0 - 2.0 * across) * 0.55 * notch * (PI * along).sin().max(0.0).sqrt();
        let at = Vec3::new(3.3 * along, (lift - 2.4 * along) * along - 0.5 * half.abs(), half);
        (at, Color::srgb(0.24, 0.46, 0.12).mix(&Color::srgb(0.5, 0.63, 0.18), along * youth))
    })
}

fn palm() -> Mesh {
    let top = Vec3::new(1.5, 7.5, 0.0);
    let mut mesh = sheet(UVec2::new(6, 9), |Vec2 { x: round, y: up }| {
        let ring =
            Vec2::from_angle(round * TAU).extend(0.0).xzy() * (0.13 + 0.12 * (1.0 - up).powi(3));
        (top * Vec3::new(up * up, up, 0.0) + ring, Color::srgb(0.48, 0.39, 0.29))
    });
    for index in 0..13 {
        let (turn, lift) = (Quat::from_rotation_y(2.4 * index as f32), 0.25 * index as f32);
        let frond = frond(lift, lift / 3.0).rotated_by(turn).translated_by(top);
        mesh.merge(&frond).expect("both are sheets");
    }
    mesh
}
