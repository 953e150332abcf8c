//! Twenty kilometres of coast that is streamed in around the camera, with a harbour and a sea arch.
//!
//! The water needs to know none of this. Each chunk is a mesh that is marked `Seabed`.

use std::{
    convert::Infallible,
    f32::consts::{PI, TAU},
};

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_swell::prelude::*;

use crate::{
    land::{self, Spot},
    noise::{bumps, ramp},
    shapes::{part, sheet},
};

/// Where the coast starts and ends along `x`. The land is toward `-z`.
pub const START: f32 = 2000.0;
pub const LENGTH: f32 = 20_000.0;

pub const HARBOUR: Vec2 = Vec2::new(START + 700.0, 0.0);
pub const ARCH: Vec2 = Vec2::new(START + 1300.0, 150.0);

/// A chunk's side in metres, and the rows of them from the hills to deep water.
const CHUNK: f32 = 128.0;
const ROWS: std::ops::Range<i32> = -4..3;

/// Chunks are loaded within so many metres of the camera. One that is still missing at half of that is made at once.
const LOADED: f32 = 1400.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, (build_harbour, build_arch))
        .add_systems(PostUpdate, stream.before(WaterSystems::Step));
}

/// The eye and the focus of a flight along the shore, so many metres after its start.
pub fn flight(metres: f32) -> [Vec3; 2] {
    let x = START + metres % LENGTH;
    [Vec3::new(x, 45.0, 260.0), Vec3::new(x + 260.0, 0.0, 70.0)]
}

fn ground(at: Vec2) -> Spot {
    let wild = ramp((at.x - HARBOUR.x).abs(), 130.0, 400.0);
    let inland = wild * (150.0 * bumps(at.with_y(0.5), 1100.0) + 70.0 * bumps(at, 190.0)) - at.y;
    let shelf = inland / 30.0 - (inland.min(0.0) / 75.0).powi(2) + 0.4 * bumps(at, 25.0);
    let hills =
        ramp(inland, 15.0, 300.0) * (55.0 + 70.0 * bumps(at, 260.0) + 9.0 * bumps(at, 40.0));
    let basin = ramp((at.x - HARBOUR.x).abs(), 105.0, 80.0) * ramp(at.y, 0.0, 40.0);
    let natural = (shelf + hills).max(-27.0);
    Spot { height: natural.lerp(natural.min(-5.0), basin), gravel: 0.0 }
}

fn stream(
    mut commands: Commands,
    camera: Single<&Transform, With<Camera>>,
    (assets, mut meshes): (Res<AssetServer>, ResMut<Assets<Mesh>>),
    mut material: Local<Option<Handle<StandardMaterial>>>,
    mut chunks: Local<HashMap<IVec2, Entity>>,
) {
    let distance = |column: i32| ((column as f32 + 0.5) * CHUNK - camera.translation.x).abs();
    for (_, entity) in chunks.extract_if(|chunk, _| distance(chunk.x) > LOADED + CHUNK) {
        commands.entity(entity).despawn();
    }
    let [first, last] =
        [-LOADED, LOADED].map(|side| ((camera.translation.x + side) / CHUNK) as i32);
    let wanted = (first..=last).filter(|column| distance(*column) < LOADED);
    let material = material.get_or_insert_with(|| land::material(&assets));
    let (is_first_frame, mut has_started_one) = (chunks.is_empty(), false);
    for chunk in wanted.flat_map(|column| ROWS.map(move |row| IVec2::new(column, row))) {
        let is_late = is_first_frame || distance(chunk.x) < LOADED / 2.0;
        // One in each frame, so that they do not all arrive in the same one.
        if chunks.contains_key(&chunk) || !is_late && std::mem::replace(&mut has_started_one, true)
        {
            continue;
        }
        let make = move || land::terrain(65, |place| (chunk.as_vec2() + place) * CHUNK, ground);
        let mesh = match is_late {
            true => meshes.add(make()),
            false => assets.add_async(async move { Ok::<_, Infallible>(make()) }),
        };
        chunks.insert(
            chunk,
            commands.spawn((Mesh3d(mesh), MeshMaterial3d(material.clone()), Seabed)).id(),
        );
    }
}

/// Three moles, and a pier on piles that the waves pass under.
fn build_harbour(mut commands: Commands, assets: Res<AssetServer>) {
    let harbour = Transform::from_translation(HARBOUR.extend(0.0).xzy());
    let (stone, wood) = (Color::srgb(0.55, 0.53, 0.49), Color::srgb(0.42, 0.3, 0.19));
    commands.spawn((Seabed, harbour, Visibility::default())).with_children(|harbour| {
        for (size, at) in [
            (vec2(7.0, 200.0), vec2(-100.0, 50.0)),
            (vec2(185.0, 7.0), vec2(-11.0, 153.5)),
            (vec2(7.0, 165.0), vec2(110.0, 35.0)),
        ] {
            harbour.spawn(part(
                &assets,
                Cuboid::new(size.x, 18.0, size.y),
                stone,
                [at.x, -6.0, at.y],
            ));
        }
        harbour.spawn(part(&assets, Cuboid::new(4.0, 0.4, 110.0), wood, [-30.0, 1.8, 20.0]));
        for (x, z) in
            [-31.6, -28.4].into_iter().flat_map(|x| (-3..=12).map(move |z| (x, z as f32 * 6.0)))
        {
            harbour.spawn(part(&assets, Cylinder::new(0.2, 10.0), wood, [x, -2.6, z]));
        }
    });
}

/// A rough tube that is bent over, with both its feet in the bed.
fn build_arch(mut commands: Commands, assets: Res<AssetServer>) {
    let mesh = sheet(UVec2::new(33, 81), |Vec2 { x: round, y: along }| {
        let (bend, ring) = (Vec2::from_angle(along * PI), Vec2::from_angle(round * TAU));
        let middle = Vec3::new(0.0, 46.0 * bend.y.max(0.0).powf(0.7) - 22.0, 27.0 * bend.x);
        let out = Vec3::new(ring.y, ring.x * bend.y, ring.x * bend.x);
        let grain = bumps((middle + 7.0 * out).zy() + 9.0 * out.x, 11.0);
        let radius = (11.0 - 6.0 * bend.y) * (1.0 + 0.6 * grain);
        (middle + radius * out, Color::srgb(0.55, 0.49, 0.41).lighter(0.18 * grain))
    });
    commands.spawn((part(&assets, mesh, Color::WHITE, [ARCH.x, 0.0, ARCH.y]), Seabed));
}
