//! Beds, outlines, rivers, and bodies that overlap, through the plugin.

mod beds;
mod crowd;
mod outlines;
mod overlap;
mod rivers;
mod shelter;
mod surf;
mod worlds;

use bevy::prelude::*;
use bevy_swell::{WaterError, WaterSnapshot, prelude::*};

use crate::{
    ocean::{rms, scatter, with},
    rig::{self, Rig},
};

/// A plane beach along `z` that rises toward `+x`, and meets the level at `x = 0`.
pub fn beach(slope: f32, size: Vec2) -> Bed {
    Bed::Heights(Heightmap::from_fn(size, UVec2::new(257, 65), |at| at.x * slope).unwrap())
}

pub fn point(x: f32, y: f32, z: f32, width: f32, speed: f32) -> RiverPoint {
    RiverPoint { position: Vec3::new(x, y, z), width, speed, ..default() }
}

/// A plus sign, 30 m across with arms of 10 m, with a 4 m square hole in the middle.
pub fn plus() -> WaterShape {
    let arm = [vec2(5.0, -5.0), vec2(15.0, -5.0), vec2(15.0, 5.0)];
    let turns = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];
    WaterShape::Polygon {
        outline: turns.iter().flat_map(|turn| arm.map(|corner| turn.rotate(corner))).collect(),
        holes: vec![turns.map(|turn| turn.rotate(Vec2::splat(2.0))).into()],
    }
}

/// Metres inside [`plus`], near its edge.
pub fn inside_plus(at: Vec2) -> f32 {
    let (near, far) = (at.abs().min_element(), at.abs().max_element());
    (5.0 - near).min(15.0 - far).min(far - 2.0)
}

/// A server that has `Assets<Mesh>`, and whose frames are all of one length.
fn terrain_server() -> App {
    let mut app = rig::server();
    app.init_resource::<Assets<Mesh>>();
    app
}

/// Spawns a mesh as ground.
fn lay(app: &mut App, mesh: impl Into<Mesh>, at: Vec3) -> Entity {
    let mesh = Mesh3d(app.add(mesh.into()));
    app.spawn((mesh, Seabed, Transform::from_translation(at)))
}

/// The metres of water at a place.
fn depth(app: &mut App, x: f32, z: f32) -> Option<f32> {
    app.water(|water| Some(water.surface(Vec2::new(x, z))?.bed_depth))
}

fn height(app: &mut App, x: f32, z: f32) -> Option<f32> {
    app.water(|water| water.height(Vec2::new(x, z)))
}

/// The one error that these settings give.
fn refusal(water: Water) -> String {
    let (mut app, _) = with(water);
    app.updates(1);
    let errors = app.messages::<WaterError>();
    assert_eq!(errors.len(), 1, "{errors:?}");
    assert_eq!(height(&mut app, 0.0, 0.0), None);
    errors[0].cause.to_string()
}
