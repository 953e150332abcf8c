//! [`WaterSave`], with a boat under way.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use bevy_swell::prelude::*;

use super::{Tank, at, ripples::splash};
use crate::{
    ocean::{rms, scatter},
    rig::Rig,
    water::largest_difference,
};

type Motion = (Transform, Position, Rotation, LinearVelocity, AngularVelocity);

fn launch(tank: &mut Tank) -> Entity {
    let boat = tank.launch(Collider::cuboid(3.0, 0.6, 1.2), 300.0, at(0.0, 0.3, 0.0));
    tank.add(boat, (Wake, LinearVelocity(Vec3::X * 4.0)));
    boat
}

/// In changing weather, among rings and modifiers that come and go.
fn under_way() -> (Tank, Entity, Motion, WaterSave) {
    let mut tank = Tank::new(Water::ocean(), 64.0);
    let (boat, body) = (launch(&mut tank), tank.water);
    tank.get_mut::<Water>(body).change_weather(Sea::beaufort(6.0), 10.0);
    let leaving = tank.spawn(WaterModifier::mound(20.0, 1.0));
    splash(&mut tank, 3.0, 3.0, 0.8);
    tank.run(2.0);
    tank.app.world_mut().despawn(leaving);
    tank.spawn(WaterModifier { blend_time: 3.0, ..WaterModifier::whirlpool(20.0, 1.0) });
    tank.run(0.2);
    let motion = (tank.get(boat), tank.get(boat), tank.get(boat), tank.get(boat), tank.get(boat));
    let save = WaterSave::capture(tank.app.world_mut());
    (tank, boat, motion, save)
}

/// Heights around the boat, now and for two seconds.
fn carry_on(tank: &mut Tank, boat: Entity) -> Vec<f32> {
    let survey = |_| {
        let around = tank.position(boat);
        let heights: Vec<_> = scatter(100, 16.0)
            .iter()
            .map(|at| tank.height(around.x + at.x, around.z + at.y))
            .collect();
        tank.run(0.125);
        heights
    };
    (0..16).flat_map(survey).collect()
}

#[test]
fn restoring_it_replays_the_same_bits() {
    let (mut tank, boat, motion, save) = under_way();
    let first = carry_on(&mut tank, boat);
    tank.add(boat, motion);
    save.restore(tank.app.world_mut());
    assert!(carry_on(&mut tank, boat) == first);
}

#[test]
fn it_carries_on_in_another_world_with_other_entities() {
    let (mut tank, boat, motion, save) = under_way();
    let expected = carry_on(&mut tank, boat);
    let (bytes, text) = (postcard::to_vec(&save).unwrap(), ron::to_string(&save).unwrap());
    for save in [postcard::from_bytes::<WaterSave>(&bytes).unwrap(), ron::from_str(&text).unwrap()]
    {
        let mut other = Tank::calm(64.0);
        other.app.world_mut().despawn(other.water);
        (0..7).for_each(|_| _ = other.spawn(()));
        let copy = launch(&mut other);
        other.run(0.1);
        other.add(copy, motion);
        save.restore_mapped(other.app.world_mut(), &mut EntityHashMap::from([(boat, copy)]));
        let error = largest_difference(&carry_on(&mut other, copy), &expected);
        assert!(error < 1e-3, "{error} m");
    }
    let error =
        ron::from_str::<WaterSave>(&text.replacen("version:1", "version:2", 1)).unwrap_err();
    assert!(error.to_string().contains("`version` is 2"), "{error}");
}

#[test]
fn a_joiners_copy_of_four_wakes_is_small_and_close() {
    let mut tank = Tank::calm(64.0);
    for lane in 0..4_u8 {
        let boat = tank.launch(
            Collider::cuboid(5.0, 1.0, 2.0),
            300.0,
            at(0.0, 0.2, 9.0 * f32::from(lane)),
        );
        tank.add(boat, (Wake, LinearVelocity(Vec3::X * 7.0)));
    }
    tank.run(3.0);
    let exact = WaterSave::capture(tank.app.world_mut());
    let bytes = postcard::to_vec(&exact.clone().compact()).unwrap();
    let [true_heights, sent_heights] = [exact, postcard::from_bytes(&bytes).unwrap()].map(|save| {
        let mut joiner = Tank::calm(64.0);
        joiner.app.world_mut().despawn(joiner.water);
        save.restore_mapped(joiner.app.world_mut(), &mut EntityHashMap::new());
        let survey = |tank: &mut Tank| {
            scatter(200, 30.0)
                .iter()
                .map(|at| tank.height(at.x + 8.0, at.y + 13.0))
                .collect::<Vec<_>>()
        };
        joiner.watch(1.0, survey).concat()
    });
    let error = rms(true_heights.iter().zip(&sent_heights).map(|(a, b)| a - b)) / rms(true_heights);
    println!("{} bytes, and {error} off", bytes.len());
    assert!(bytes.len() < 100_000 && error < 0.1);

    let text = ron::to_string(&postcard::from_bytes::<WaterSave>(&bytes).unwrap()).unwrap();
    let error =
        ron::from_str::<WaterSave>(&text.replacen("scales:[", "scales:[1,", 1)).unwrap_err();
    assert!(error.to_string().contains("ripples.fields[0]"), "{error}");
}
