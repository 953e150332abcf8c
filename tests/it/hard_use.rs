//! Random settings, spawns, hulls, cameras, clock jumps and device losses, thrown at a running app.
//!
//! `BEVY_SWELL_ROUNDS=200 cargo test hard_use` runs it for longer, and `BEVY_SWELL_SEED` is the first round.

use std::ops::RangeInclusive;

use bevy::{
    camera::{RenderTarget, Viewport, visibility::NoFrustumCulling},
    math::DVec2,
    prelude::*,
    render::render_resource::Extent3d,
};
use bevy_swell::{WaterDebugView, limits, prelude::*};
use rand_pcg::{
    Pcg32,
    rand_core::{Rng, SeedableRng},
};

use crate::{
    memory::{alone, heap_bytes},
    rig::{self, Rig},
};

const ACTS_A_ROUND: usize = 60;

struct Dice(Pcg32);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    fn pick<T: Clone>(&mut self, from: &[T]) -> T {
        from[self.below(from.len())].clone()
    }

    fn within(&mut self, reach: f32) -> f32 {
        reach * (self.0.next_u32() as f32 / (1_u32 << 31) as f32 - 1.0)
    }

    fn point(&mut self, reach: f32) -> Vec3 {
        vec3(self.within(reach), self.within(reach / 10.0), self.within(reach))
    }

    /// Mostly near what is usual, and sometimes an end of the range.
    fn setting<T: Copy + Into<f64>>(&mut self, usual: f64, range: RangeInclusive<T>) -> f64 {
        let (least, most) = ((*range.start()).into(), (*range.end()).into());
        let near = (usual * f64::from(self.within(2.5)).exp2()).clamp(least, most);
        self.pick(&[least, most, near, near, near, near, near, near, near, near])
    }

    fn shape(&mut self) -> WaterShape {
        let size = self.setting(40.0, limits::SIZE) as f32;
        let corners = 3 + self.below(9);
        match self.below(6) {
            0 => {
                WaterShape::Rectangle { size: vec2(size, self.setting(40.0, limits::SIZE) as f32) }
            }
            1 => WaterShape::circle(size / 2.0),
            2 => WaterShape::polygon((0..corners).map(|corner| {
                let turn = std::f32::consts::TAU * corner as f32 / corners as f32;
                Vec2::from_angle(turn) * size * (0.3 + self.within(0.2))
            })),
            3 => WaterShape::river((0..corners).map(|i| RiverPoint {
                position: vec3(i as f32 - 2.0, -0.01 * i as f32, self.within(0.5))
                    * size.min(300.0),
                width: self.setting(5.0, 0.1..=40.0) as f32,
                depth: self.setting(1.0, limits::RIVER_DEPTH) as f32,
                speed: self.setting(1.0, limits::RIVER_SPEED) as f32,
            })),
            _ => WaterShape::Endless,
        }
    }

    fn sea(&mut self) -> Option<Sea> {
        let height = self.setting(1.5, limits::SIGNIFICANT_HEIGHT);
        let period = self.setting(7.0, limits::PEAK_PERIOD);
        let swell = Swell { significant_height: height, peak_period: period, ..default() };
        let seas = [Sea::peak(height, period), Sea::wind(self.setting(8.0, limits::WIND_SPEED))];
        let sea = Sea {
            direction: Vec2::from_angle(self.within(3.2)),
            spread: self.setting(0.4, limits::SPREAD),
            choppiness: self.setting(0.8, limits::CHOPPINESS),
            swell: self.pick(&[None, None, Some(swell)]),
            ..self.pick(&seas)
        };
        (self.below(4) > 0).then_some(sea)
    }

    fn bed(&mut self) -> Bed {
        let (size, top) = (self.setting(150.0, limits::SIZE) as f32, self.within(8.0));
        let points = uvec2(2 + self.below(40) as u32, 2 + self.below(40) as u32);
        let hill =
            Heightmap::from_fn(Vec2::splat(size), points, |at| top - 40.0 * at.length() / size);
        self.pick(&[Bed::Flat, Bed::Terrain, Bed::Heights(hill.unwrap())])
    }

    fn waves(&mut self) -> Vec<Wave> {
        let count = self.pick(&[0, 0, 1, 3, 11]);
        let wave = |_| Wave {
            direction: Vec2::from_angle(self.within(3.2)),
            wavelength: self.setting(15.0, limits::WAVELENGTH),
            amplitude: self.setting(0.2, limits::AMPLITUDE),
            steepness: self.setting(0.4, limits::STEEPNESS),
            ..default()
        };
        (0..count).map(wave).collect()
    }

    fn edit(&mut self, water: &mut Water) {
        let headroom = self.setting(2.0, limits::HEADROOM) as f32;
        match self.below(12) {
            0 | 1 => water.shape = self.shape(),
            2 | 3 => water.change_weather(self.sea(), self.pick(&[0.0, 0.1, 30.0])),
            4 | 5 => water.bed = self.bed(),
            6 => water.waves = self.waves(),
            7 => water.depth = self.setting(15.0, limits::DEPTH),
            8 => (water.tide, water.current) = (self.within(3.0).into(), self.point(4.0).xz()),
            9 => water.resolution = uvec2(2 + self.below(90) as u32, 2 + self.below(90) as u32),
            10 => water.look.lit ^= true,
            _ => {
                let (dry, own) = (Overlap::Dry { headroom }, Overlap::Displace { headroom });
                water.overlap = self.pick(&[Overlap::Shared, own, dry]);
            }
        }
    }
}

/// Marks all that a round spawns.
#[derive(Component)]
struct Prop;

struct Monkey {
    app: App,
    dice: Dice,
    /// How many answers were about water, so that the test cannot pass by finding none.
    answers: usize,
}

impl Monkey {
    fn all<C: Component>(&mut self) -> Vec<Entity> {
        let world = self.app.world_mut();
        world.query_filtered::<Entity, (With<Prop>, With<C>)>().iter(world).collect()
    }

    fn any<C: Component>(&mut self) -> Option<Entity> {
        Some(self.all::<C>()).filter(|all| !all.is_empty()).map(|all| self.dice.pick(&all))
    }

    fn spawn(&mut self) {
        let has_room = [self.all::<Water>().len() < 5, self.all::<Camera>().len() < 2];
        let Self { app, dice, .. } = self;
        let place = Transform::from_translation(dice.point(25.0))
            .with_rotation(Quat::from_rotation_y(dice.within(3.2)));
        let entity = match dice.below(7) {
            0..3 if has_room[0] => {
                let mut water = Water { shape: dice.shape(), ..Water::pond() };
                (0..4).for_each(|_| dice.edit(&mut water));
                app.spawn((water, place))
            }
            3 | 4 if has_room[1] => app.camera(dice.point(50.0), 16).0,
            4 | 5 => {
                let size = [(); 3].map(|()| dice.setting(2.0, 0.01..=300.0) as f32);
                let hull = Hull::cuboid(size.into()).unwrap();
                let mass = hull.volume() * dice.setting(400.0, 0.1..=9000.0) as f32;
                let motion = HullMotion {
                    transform: place,
                    mass,
                    linear_velocity: dice.point(9.0),
                    ..default()
                };
                app.spawn((Wake, hull, motion, Bob::default(), place, Visibility::default()))
            }
            _ => {
                let mesh = app.add(Mesh::from(Cuboid::from_size(dice.point(40.0).abs() + 0.1)));
                app.spawn((Mesh3d(mesh), Seabed, place))
            }
        };
        app.world_mut().entity_mut(entity).insert(Prop);
    }

    fn resize(&mut self, camera: Entity) -> Option<()> {
        let size = uvec2(2 + self.dice.below(60) as u32, 1 + self.dice.below(60) as u32);
        let image = self.app.get_mut::<RenderTarget>(camera).as_image()?.id();
        let mut images = self.app.world_mut().resource_mut::<Assets<Image>>();
        images.get_mut(image)?.resize(Extent3d { width: size.x, height: size.y, ..default() });
        let half = Viewport { physical_size: size / uvec2(2, 1), ..default() };
        self.app.get_mut::<Camera>(camera).viewport = self.dice.pick(&[None, Some(half)]);
        *self.app.get_mut(camera) = self.dice.pick(&[Msaa::Off, Msaa::Sample4]);
        Some(())
    }

    /// Gives nothing if there was nothing to act on.
    fn act(&mut self) -> Option<()> {
        let (body, camera, prop) = (self.any::<Water>(), self.any::<Camera>(), self.any::<Prop>());
        let Self { app, dice, .. } = self;
        let reach = dice.pick(&[10.0, 30.0, 30.0, 300.0, 1e5]);
        match dice.below(32) {
            0..8 => self.spawn(),
            8..10 => _ = app.world_mut().despawn(prop?),
            10..17 => dice.edit(&mut app.get_mut::<Water>(body?)),
            17 | 18 => app.get_mut::<Transform>(prop?).translation = dice.point(reach),
            19 => app.get_mut::<Transform>(camera?).look_at(dice.point(30.0), Vec3::Y),
            20 => *app.get_mut(prop?) = dice.pick(&[Visibility::Hidden, Visibility::Inherited]),
            21 | 22 => self.resize(camera?)?,
            23 if app.clock().is_paused() => app.clock().unpause(),
            23 => app.clock().pause(),
            24 => app.clock().set_seconds(dice.setting(100.0, limits::CLOCK_SECONDS)),
            25 => app.clock().set_speed(dice.setting(1.0, limits::CLOCK_SPEED)),
            26 | 27 => {
                let radius = dice.setting(0.5, limits::SPLASH_RADIUS) as f32;
                app.world_mut().trigger(Splash::new(dice.point(20.0), radius));
            }
            28 => _ = app.insert_resource(WaterOrigin(dice.point(reach).xz().as_dvec2())),
            29 => _ = app.insert_resource(dice.pick(&[WaterQuality::Low, WaterQuality::High])),
            30 => _ = app.insert_resource(dice.pick(&[WaterDebugView::Wireframe, default()])),
            _ if dice.below(4) == 0 => {
                app.lose_device();
                // Bevy 0.19 panics if a camera is despawned before it has recovered.
                app.updates(6);
            }
            _ => *app.get_mut(body?) = WaveState::default(),
        }
        Some(())
    }

    fn check(&mut self) {
        let points: Vec<_> = (0..40).map(|i| self.dice.point(2.0 * i as f32)).collect();
        self.answers += self.app.water(|water| {
            let ray = Ray3d::new(points[39] + Vec3::Y * 9.0, Dir3::new(points[1]).unwrap());
            assert!(water.cast_ray(ray, 500.0).is_none_or(|hit| hit.point.is_finite()));
            let samples = points.iter().filter_map(|point| water.sample(*point));
            let sound = samples.inspect(|it| {
                let sum = it.normal + it.velocity + it.height + it.depth + it.bed_depth;
                assert!(sum.is_finite(), "{it:?}");
            });
            sound.count()
        });
        self.app.with::<Query<&HullForces>, _>(|all| {
            all.iter().for_each(|it| assert!((it.force + it.torque).is_finite(), "{it:?}"));
        });
        for (_, mesh) in self.app.world().resource::<Assets<Mesh>>().iter() {
            let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok();
            let positions = positions.and_then(|it| it.as_float3()).unwrap_or_default();
            assert!(
                positions.as_flattened().iter().all(|it| it.is_finite()),
                "a vertex is not finite"
            );
        }
    }

    /// Gives the heap's size once it has cleared up.
    fn round(&mut self, seed: u64) -> usize {
        self.dice = Dice(Pcg32::seed_from_u64(seed));
        for _ in 0..ACTS_A_ROUND {
            self.act();
            self.app.updates(self.dice.pick(&[0, 1, 1, 2]));
            self.check();
        }
        for prop in self.all::<Prop>() {
            self.app.world_mut().despawn(prop);
        }
        self.app.insert_resource(WaterClock::default()).insert_resource(WaterOrigin(DVec2::ZERO));
        self.app.updates(12);
        heap_bytes()
    }
}

/// A physics engine, for hulls that do not turn.
fn drift(mut hulls: Query<(&mut HullMotion, &HullForces)>, time: Res<Time>) {
    for (hull, forces) in &mut hulls {
        let hull = hull.into_inner();
        hull.linear_velocity += (forces.force / hull.mass + hull.gravity) * time.delta_secs();
        hull.transform.translation += hull.linear_velocity * time.delta_secs();
    }
}

#[test]
fn nothing_panics_or_is_not_finite_and_memory_comes_back() {
    alone(|| {
        let number = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
        let (first, rounds) = (number("BEVY_SWELL_SEED", 0), number("BEVY_SWELL_ROUNDS", 8));
        let mut monkey =
            Monkey { app: rig::noop(), dice: Dice(Pcg32::seed_from_u64(0)), answers: 0 };
        // With no mesh to draw after a loss, Bevy 0.19 would use the lost device's bind groups.
        let mesh = Mesh3d(monkey.app.add(Mesh::from(Cuboid::default())));
        let material = MeshMaterial3d(monkey.app.add(StandardMaterial::default()));
        monkey.app.spawn((mesh, material, NoFrustumCulling));
        monkey.app.add_systems(FixedUpdate, drift);
        let heaps: Vec<_> = (first..first + rounds).map(|seed| monkey.round(seed) >> 20).collect();
        println!("{} answers; MiB of heap after each round: {heaps:?}", monkey.answers);
        assert!(monkey.answers > 300 * rounds as usize);
        // The least of the late ones, since Bevy's buffers and pipelines come and go with the device.
        let (early, late) = heaps.split_at(heaps.len() / 2);
        assert!(late.iter().min() <= early.iter().max().map(|most| most + 8).as_ref(), "{heaps:?}");
    });
}
