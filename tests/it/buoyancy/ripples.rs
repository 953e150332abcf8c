//! Rings and wakes.

use std::f32::consts::TAU;

use avian3d::prelude::*;
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_swell::prelude::*;

use super::{Tank, at, flat, peak, wigley};
use crate::{
    headless::FRAME,
    rig::{self, Rig},
};

pub fn pool(x: f32, z: f32) -> Water {
    Water { shape: WaterShape::rectangle(x, z), depth: 2.0, ..default() }
}

fn energy(tank: &Tank) -> f64 {
    tank.app.world().get::<Ripples>(tank.water).unwrap().energy(1000.0)
}

pub fn fields(tank: &Tank) -> usize {
    tank.app.world().get::<Ripples>(tank.water).unwrap().fields()
}

pub fn splash(tank: &mut Tank, x: f32, z: f32, radius: f32) {
    tank.app.world_mut().trigger(Splash::new(Vec3::new(x, 0.0, z), radius));
}

/// Tows a Wigley hull along `x` at a Froude number of 0.3, until its wake is steady.
fn tow(tank: &mut Tank, length: f32) -> (Entity, f32) {
    let (vertices, triangles) = wigley(length, length / 10.0, length / 16.0);
    let speed = 0.3 * (9.81 * length).sqrt();
    let hull = Hull::new(&vertices, &triangles).unwrap();
    let ship = tank.app.spawn((RigidBody::Kinematic, hull, Wake, LinearVelocity(Vec3::X * speed)));
    tank.run(f64::from(18.0 * length / speed));
    (ship, speed)
}

#[test]
fn a_wake_has_kelvins_angle_and_wavelength() {
    for (length, hertz) in [(1.0, 64.0), (8.0, 240.0), (60.0, 30.0)] {
        let mut tank = Tank::calm(hertz);
        let (ship, speed) = tow(&mut tank, length);
        let ship = tank.position(ship).x;
        let mut along = |degrees: f32| -> Vec<f32> {
            let astern = (0..=300).map(|i| length * (3.0 + i as f32 / 100.0));
            astern.map(|x| tank.height(ship - x, x * degrees.to_radians().tan())).collect()
        };
        let amplitudes: Vec<_> =
            (0..=80).map(|half| crate::ocean::rms(along(half as f32 / 2.0))).collect();
        let greatest = (0..=80).max_by(|a, b| amplitudes[*a].total_cmp(&amplitudes[*b])).unwrap();
        let track = along(0.0);
        let rises = track.array_windows().zip(0_u16..).filter(|([a, b], _)| *a < 0.0 && *b >= 0.0);
        let rises: Vec<_> = rises.map(|(_, i)| f32::from(i) / 100.0 * length).collect();
        let wavelength = (rises[rises.len() - 1] - rises[0]) / (rises.len() - 1) as f32;
        let (angle, expected) = (greatest as f32 / 2.0, TAU * speed * speed / 9.81);
        println!(
            "{length} m: {angle} degrees, and {wavelength} m for {expected}; {} m RMS",
            amplitudes[greatest]
        );
        assert!((angle - 19.47).abs() < 3.0, "{amplitudes:?}");
        assert!((wavelength / expected - 1.0).abs() < 0.1);
        assert!(amplitudes[70] < 0.1 * amplitudes[greatest]);
        let ahead = peak((15..40).map(|i| tank.height(ship + i as f32 / 10.0 * length, 0.0)));
        assert!(ahead < 0.3 * amplitudes[greatest], "{ahead} m ahead");
    }
}

#[test]
fn a_wake_rocks_others_and_never_its_maker() {
    for water in [flat(), pool(40.0, 20.0)] {
        let [with, without] = [true, false].map(|has_wake| {
            let mut tank = Tank::new(water.clone(), 64.0);
            let boat = tank.launch(Collider::cuboid(3.0, 0.6, 1.2), 300.0, at(-15.0, 0.3, 0.0));
            tank.add(boat, LinearVelocity(Vec3::X * 4.0));
            if has_wake {
                tank.add(boat, Wake);
            }
            let duck = tank.launch(Collider::cuboid(0.3, 0.1, 0.3), 500.0, at(-12.0, 0.0, 3.0));
            let track = tank.watch(12.0, |tank| (tank.position(boat), tank.position(duck).y));
            (
                track.iter().map(|(boat, _)| *boat).collect::<Vec<_>>(),
                peak(track.iter().map(|(_, duck)| *duck)),
            )
        });
        assert!(with.0 == without.0);
        assert!(with.1 > 0.005 && without.1 < 1e-4, "{} and {}", with.1, without.1);
    }
}

/// By stationary phase, the waves that pass `r` at the time `t` have the frequency `g t / 2 r`.
#[test]
fn rings_spread_with_the_long_waves_first_and_leave_open_water_still() {
    let mut tank = Tank::calm(64.0);
    splash(&mut tank, 1e4, -1e4, 0.2);
    let start = energy(&tank);
    tank.run(3.0);
    let gauge = tank.watch(4.0, |tank| {
        let around = [Vec2::X, Vec2::new(-0.6, 0.8)]
            .map(|side| tank.height(1e4 + 3.0 * side.x, -1e4 + 3.0 * side.y));
        assert!((around[0] - around[1]).abs() < 1e-3);
        around[0]
    });
    let crossings = gauge.array_windows().filter(|[a, b]| a * b < 0.0).count() as f32;
    let expected = 9.81 * (7.0 * 7.0 - 3.0 * 3.0) / (4.0 * 3.0) / (TAU / 2.0);
    assert!(
        peak(gauge) > 0.003 && (crossings - expected).abs() < 1.0,
        "{crossings} for {expected}"
    );

    tank.run(15.0);
    let echoes = tank.watch(2.0, |tank| tank.height(1e4, -1e4));
    assert!(peak(echoes) < 1e-3 && energy(&tank) < 0.02 * start);
    tank.run(20.0);
    assert_eq!((fields(&tank), tank.height(1e4, -1e4)), (0, 0.0));
}

#[test]
fn a_wall_reflects_as_a_mirror_image_would() {
    let gauge = |size: Vec2, splashes: &[f32]| {
        let mut tank = Tank::new(pool(size.x, size.y), 64.0);
        *tank.app.get_mut(tank.water) = at(size.x / 2.0 - 6.0, 0.0, 0.0);
        tank.app.update();
        splashes.iter().for_each(|x| splash(&mut tank, *x, 1.0, 0.4));
        tank.watch(6.0, |tank| tank.height(-1.7, 0.0))
    };
    let walled = gauge(Vec2::new(6.0, 12.0), &[-1.0]);
    let gap =
        |other: Vec<f32>| peak(walled.iter().zip(other).map(|(a, b)| a - b)) / peak(walled.clone());
    assert!(gap(gauge(Vec2::splat(12.0), &[-1.0, 1.0])) < 0.05);
    assert!(gap(gauge(Vec2::splat(12.0), &[-1.0])) > 0.25);
}

#[test]
fn unforced_ripples_never_gain_energy_in_an_hour() {
    let settings = [
        (pool(64.0, 0.01), 11_000.0, 0.0, 100.0),
        (pool(64.0, 12.0), 0.01, 0.0, 1.0),
        (pool(0.01, 0.01), 11_000.0, 0.0, 0.01),
        (pool(8.0, 5.0), 2.0, 1.0, 100.0),
        (flat(), 11_000.0, 0.0, 100.0),
        (flat(), 0.01, 1.0, 0.01),
    ];
    for (water, depth, ripple_damping, radius) in settings {
        let mut app = rig::server();
        app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
            .insert_resource(Time::<Fixed>::from_hz(4.0));
        let body = app.spawn(Water { depth, ripple_damping, ..water });
        app.updates(2);
        app.clock().set_speed(2.0);
        app.world_mut().trigger(Splash { point: Vec3::ZERO, radius, strength: 2.0 });
        let mut last = app.get_mut::<Ripples>(body).energy(1000.0);
        assert!(last > 0.0);
        for _ in 0..2 * 3600 {
            app.update();
            let energy = app.get_mut::<Ripples>(body).energy(1000.0);
            assert!(
                energy <= std::mem::replace(&mut last, energy),
                "{depth} m deep, damped by {ripple_damping}"
            );
            if energy == 0.0 {
                break;
            }
        }
    }
}

#[test]
fn ripples_outlast_a_turning_pool_and_fade_when_it_is_resized_or_made_shallow() {
    let mut tank = Tank::new(Water { depth: 10.0, tide: -5.0, ..pool(8.0, 5.0) }, 64.0);
    splash(&mut tank, 0.0, 0.0, 0.3);
    // Its crater is steep enough to break.
    tank.run(0.25);
    let start = energy(&tank);
    tank.watch(1.0, |tank| tank.app.get_mut::<Transform>(tank.water).rotate_y(0.013));
    assert!(energy(&tank) > 0.7 * start);

    *tank.app.get_mut(tank.water) = pool(9.0, 5.0);
    let water = tank.water;
    let waves = tank.watch(8.0, |tank| {
        let (across, along) = (tank.get::<Transform>(water).right().xz(), 0.6);
        tank.height(along * across.x, along * across.y)
            - tank.height(3.5 * across.x, 3.5 * across.y)
    });
    assert!(peak(waves[..4].to_vec()) > 1e-3 && peak(waves) < 0.1);
    tank.run(20.0);
    assert_eq!(fields(&tank), 0);
}

#[test]
fn a_boat_that_is_put_on_the_water_from_afar_raises_no_wave() {
    let mut tank = Tank::calm(64.0);
    let boat = tank.launch(Collider::cuboid(3.0, 0.6, 1.2), 500.0, at(0.0, 50.0, 0.0));
    tank.add(boat, Wake);
    tank.run(0.1);
    tank.add(boat, (at(40.0, 0.0, 0.0), LinearVelocity::ZERO));
    assert!(peak(tank.watch(1.0, |tank| tank.height(40.0, 0.0))) < 1e-3);
}

#[test]
fn only_marked_hulls_ripple_the_open_sea_and_any_impact_a_pool() {
    for (water, expected) in [(flat(), 0), (pool(8.0, 8.0), 1)] {
        let mut tank = Tank::new(water, 64.0);
        for x in [-2.0, 2.0] {
            tank.launch(Collider::sphere(0.2), 500.0, at(x, 2.0, 0.0));
        }
        let moored = tank.launch(Collider::cuboid(1.0, 0.4, 1.0), 500.0, at(0.0, 0.0, 3.0));
        tank.add(moored, Wake);
        tank.run(0.8);
        assert_eq!(fields(&tank), expected);
    }
}

#[test]
fn splashes_out_of_range_change_nothing() {
    let mut tank = Tank::calm(64.0);
    for radius in [f32::NAN, 0.0, 1e9] {
        splash(&mut tank, 0.0, 0.0, radius);
    }
    splash(&mut tank, f32::INFINITY, 0.0, 1.0);
    assert_eq!(fields(&tank), 0);
}

#[test]
fn a_current_carries_rings_and_every_query_sees_them() {
    let [still, carried] = [0.0, 2.0].map(|speed| {
        let mut tank = Tank::new(Water { current: Vec2::X * speed, ..flat() }, 64.0);
        splash(&mut tank, 0.0, 0.0, 0.5);
        tank.run(1.0);
        let point = Vec3::new(0.9 + speed, 0.0, 0.3);
        let (sample, slope) = (
            tank.water(|water| water.sample(point).unwrap()),
            (tank.height(point.x + 0.005, 0.3) - tank.height(point.x - 0.005, 0.3)) / 0.01,
        );
        let hit = tank
            .water(|water| water.cast_ray(Ray3d::new(point + Vec3::Y, Dir3::NEG_Y), 9.0).unwrap());
        assert!(
            (hit.point.y - sample.height).abs() < 1e-3
                && (sample.normal.x / sample.normal.y + slope).abs() < 2e-3
        );
        sample.height
    });
    assert!(still.abs() > 0.005 && (still - carried).abs() < 1e-4, "{still} and {carried}");
}

/// The bits of a boat and of the water around it, after each fixed step.
fn voyage(tank: &mut Tank, boat: Entity, steps: usize) -> Vec<[u32; 4]> {
    #[derive(Resource, Default)]
    struct Log(Vec<[u32; 4]>);
    if tank.app.world_mut().remove_resource::<Log>().is_none() {
        let record = move |mut commands: Commands,
                           mut log: ResMut<Log>,
                           water: WaterQuery,
                           bodies: Query<&Position>| {
            let position = bodies.get(boat).unwrap().0;
            if log.0.len() % 50 == 20 {
                commands.trigger(Splash::new(position + Vec3::X * 2.0, 0.4));
            }
            log.0.push(
                position
                    .extend(water.height(position.xz() - Vec2::X * 2.0).unwrap())
                    .to_array()
                    .map(f32::to_bits),
            );
        };
        tank.app.add_systems(FixedUpdate, record);
    }
    tank.app.init_resource::<Log>();
    while tank.app.world().resource::<Log>().0.len() < steps {
        tank.app.update();
    }
    tank.app.world().resource::<Log>().0[..steps].into()
}

fn sail() -> (Tank, Entity) {
    let mut tank = Tank::new(Water::ocean(), 64.0);
    let boat = tank.launch(Collider::cuboid(3.0, 0.6, 1.2), 300.0, at(0.0, 0.3, 0.0));
    tank.add(boat, (Wake, LinearVelocity(Vec3::X * 4.0)));
    tank.app.update();
    (tank, boat)
}

#[test]
fn the_frame_rate_does_not_change_a_bit() {
    let [slow, fast] = [2.0, 0.42].map(|frames| {
        let (mut tank, boat) = sail();
        tank.app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME.mul_f32(frames)));
        voyage(&mut tank, boat, 200)
    });
    assert!(slow == fast);
}

#[test]
fn a_saved_voyage_replays_with_the_same_bits_and_a_damaged_one_is_refused() {
    type Boat = (Transform, Position, Rotation, LinearVelocity, AngularVelocity);
    let (mut tank, boat) = sail();
    voyage(&mut tank, boat, 100);
    let body: Boat =
        (tank.get(boat), tank.get(boat), tank.get(boat), tank.get(boat), tank.get(boat));
    let state =
        (tank.get::<Ripples>(tank.water), tank.get::<HullForces>(boat), tank.clock().clone());
    let saved = postcard::to_vec(&state).unwrap();
    let first = voyage(&mut tank, boat, 150);

    let (ripples, forces, clock): (Ripples, HullForces, WaterClock) =
        postcard::from_bytes(&saved).unwrap();
    let text = ron::to_string(&ripples).unwrap();
    tank.add(tank.water, ripples);
    tank.add(boat, (body, forces));
    tank.clock().set_seconds(clock.seconds());
    assert!(voyage(&mut tank, boat, 150) == first);

    assert_eq!(ron::from_str::<Ripples>(&text).unwrap().fields(), state.0.fields());
    for (from, to, cause) in [
        ("version:1", "version:2", "`version`"),
        ("state:[", "state:[(0,0),", "damaged"),
        ("Open(", "Open(-", "damaged"),
    ] {
        let error = ron::from_str::<Ripples>(&text.replacen(from, to, 1)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
