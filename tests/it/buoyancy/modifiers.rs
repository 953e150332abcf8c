//! What floats feels a modifier.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_swell::prelude::*;

use super::{Tank, at, peak};
use crate::rig::Rig;

fn crate_at(tank: &mut Tank, x: f32) -> Entity {
    tank.launch(Collider::cuboid(1.0, 0.4, 1.0), 500.0, at(x, 0.0, 0.0))
}

#[test]
fn a_current_carries_a_crate_and_a_harbour_stills_one() {
    let mut tank = Tank::calm(64.0);
    tank.spawn(WaterModifier::current(100.0, Vec2::Y * 2.0));
    let carried = crate_at(&mut tank, 0.0);
    tank.run(20.0);
    assert!((tank.get::<LinearVelocity>(carried).z - 2.0).abs() < 0.2);

    let mut tank = Tank::new(Water::storm(), 64.0);
    tank.spawn(WaterModifier::calm(80.0));
    tank.run(1.0);
    let crates = [0.0, 300.0].map(|x| crate_at(&mut tank, x));
    let heave = tank.watch(20.0, |tank| crates.map(|it| tank.position(it).y));
    let [inside, outside] = [0, 1].map(|index| peak(heave.iter().map(|both| both[index])));
    assert!(inside < 0.15 * outside, "{inside} and {outside}");
}

#[test]
fn a_whirlpool_takes_a_crate_round_and_down_its_funnel() {
    let mut tank = Tank::calm(64.0);
    tank.spawn(WaterModifier::whirlpool(16.0, 2.5));
    let floater = crate_at(&mut tank, 10.0);
    let track = tank.watch(40.0, |tank| tank.position(floater));
    let turned: f32 = track.array_windows().map(|[a, b]| b.xz().angle_to(a.xz())).sum();
    let end = track[track.len() - 1];
    assert!(turned > 12.0 && end.xz().length() < 3.0 && end.y < -1.5, "{turned} radians to {end}");
}
