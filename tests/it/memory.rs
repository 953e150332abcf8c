//! What the heap does over many frames.

use std::{alloc::System, process::Command, time::Duration};

use bevy::{
    prelude::*,
    render::{RenderApp, mesh::allocator::MeshAllocator},
    time::TimeUpdateStrategy,
};
use bevy_swell::{
    prelude::*,
    stream::{BatchStyle, Batches},
};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

use crate::{
    coast::{beach, point},
    grid::grid,
    rig::{self, Rig},
};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

pub fn heap_bytes() -> usize {
    let stats = HEAP.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

/// Those that were freed again count too.
pub fn bytes_allocated_by<R>(work: impl FnOnce() -> R) -> (R, usize) {
    let region = Region::new(HEAP);
    (work(), region.change().bytes_allocated)
}

/// Runs the calling test's body in a process of its own, where no other test allocates.
pub fn alone(body: impl FnOnce()) {
    const CHILD: &str = "BEVY_SWELL_TEST_ALONE";
    if std::env::var_os(CHILD).is_some() {
        return body();
    }
    let thread = std::thread::current();
    let arguments =
        ["--exact", thread.name().expect("a test's thread has its name"), "--nocapture"];
    // With backtraces on, a debug build of wgpu allocates one for every lock that it takes.
    let output = Command::new(std::env::current_exe().unwrap())
        .args(arguments)
        .envs([(CHILD, "1"), ("RUST_LIB_BACKTRACE", "0")])
        .output()
        .unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && out.contains("1 passed"), "{out}{err}");
    print!("{out}");
}

#[test]
fn a_steady_frame_allocates_no_more_for_more_vertices_waves_or_queries() {
    alone(|| {
        let mut app = rig::noop();
        app.camera(Vec3::new(0.0, 9.0, 9.0), 16);
        let body = app.spawn(Water::default());
        let mut frame = |side: u32, waves: usize, queries: usize| {
            let wave = Wave { steepness: 1.0, ..default() };
            *app.get_mut(body) =
                Water { resolution: UVec2::splat(side), waves: vec![wave; waves], ..default() };
            app.updates(40);
            let region = Region::new(HEAP);
            for _ in 0..50 {
                app.update();
                app.water(|water| {
                    (0..queries).for_each(|_| assert!(water.sample(Vec3::ZERO).is_some()))
                });
            }
            (region.change().allocations / 50, region.change().bytes_allocated / 50)
        };
        let (small, large) = (frame(16, 1, 1), frame(256, 64, 500));
        // Bevy's own count wanders a little, and the large mesh hands tasks to the pool.
        assert!(
            large.0 < small.0 + 60 && large.1 < small.1 + 20_000,
            "{small:?} against {large:?}"
        );
    });
}

#[test]
fn a_batch_among_many_bodies_allocates_nothing() {
    alone(|| {
        let mut app = rig::server();
        (0..9)
            .for_each(|x| _ = app.spawn((Water::pond(), Transform::from_xyz(x as f32, 0.0, 0.0))));
        app.update();
        let mut heights = [None; 2000];
        let [_, again] = app.water(|water| {
            [(); 2]
                .map(|()| bytes_allocated_by(|| water.heights(&[Vec2::ZERO; 2000], &mut heights)).1)
        });
        assert_eq!((again, heights.iter().flatten().count()), (0, 2000));
    });
}

#[test]
fn a_long_voyage_through_changing_weather_leaves_memory_flat() {
    alone(|| {
        let mut app = rig::noop();
        let (camera, _) = app.camera(Vec3::new(0.0, 9.0, 30.0), 16);
        let body = app.spawn(Water::storm());
        // The least, since the number of spare fields comes and goes.
        let mut after = |frames: u32| {
            let heap = |frame| {
                app.get_mut::<Transform>(camera).translation.x += 3.0;
                let eye = app.get_mut::<Transform>(camera).translation;
                if frame % 100 == 0 {
                    app.get_mut::<Water>(body)
                        .change_weather(Sea::wind(15.0 + f64::from(frame) / 30.0), 3.0);
                    app.world_mut().entity_mut(body).insert(Ripples::default());
                    app.world_mut().trigger(Splash::new(eye.with_z(0.0), 0.5));
                }
                app.update();
                app.water(|water| assert!(water.sample(Vec3::NEG_Y).is_some()));
                heap_bytes()
            };
            (0..frames).map(heap).min().unwrap()
        };
        let [_, early, _, late] = [300; 4].map(&mut after);
        println!("heap bytes: {early}, then {late}");
        // A field of the sea takes a quarter of a megabyte.
        assert!(late < early + (1 << 20), "{early}, then {late}");
    });
}

#[test]
fn settings_past_a_limit_are_refused_before_allocating() {
    alone(|| {
        let mut app = rig::noop();
        app.updates(20);
        let oversized = vec![b' '; 2 * bevy_swell::limits::MAX_PRESET_BYTES];
        let region = Region::new(HEAP);
        app.spawn(Water { resolution: UVec2::splat(4096), ..default() });
        app.updates(2);
        assert!(Water::from_preset(&oversized).is_err());
        assert!(region.change().bytes_allocated < 2 << 20, "{:?}", region.change());
    });
}

#[test]
fn ten_thousand_cycles_of_spawn_edit_and_despawn_leave_memory_flat() {
    alone(|| {
        let mut app = rig::noop();
        let material = app.add(StandardMaterial::default());
        let mut living = std::collections::VecDeque::new();
        let mut after = |cycles: usize| {
            for cycle in 0..cycles {
                let streaming = Streaming::default().occasional(Mesh::ATTRIBUTE_POSITION);
                let streaming = [
                    streaming.clone(),
                    streaming.clone().per_frame(Mesh::ATTRIBUTE_NORMAL),
                    streaming.interleaved(),
                ][cycle % 3]
                    .clone();
                let mesh =
                    app.streams(|streams| streams.add(grid(4 + cycle % 25), streaming)).unwrap();
                living.push_back((
                    app.spawn((Mesh3d(mesh.clone()), MeshMaterial3d(material.clone()))),
                    mesh,
                ));
                if living.len() > 6 {
                    app.world_mut().despawn(living.pop_front().unwrap().0);
                }
                app.streams(|streams| {
                    living.iter().for_each(|(_, mesh)| {
                        streams.edit(mesh, Mesh::ATTRIBUTE_POSITION, 2..9).unwrap().fill(Vec3::ONE)
                    })
                });
                app.with::<Batches, _>(|mut batches| {
                    _ = batches
                        .writer(&BatchStyle::points(&material))
                        .push_unindexed(1 + cycle % 300)
                        .unwrap()
                });
                app.update();
            }
            let slabs = app.sub_app(RenderApp).world().resource::<MeshAllocator>().slabs_size();
            // This device's buffers are on the heap too.
            (heap_bytes(), app.stats().resident_bytes + app.stats().staging_bytes + slabs)
        };
        let (early, late) = (after(1200), after(10_200));
        println!("heap and GPU bytes: {early:?}, then {late:?}");
        assert!(late.0 < early.0 + 100_000 && late.1 <= early.1, "{early:?}, then {late:?}");
    });
}

#[test]
fn recomputing_normals_allocates_nothing() {
    alone(|| {
        let mut app = rig::noop();
        let streaming = Streaming::default()
            .occasional(Mesh::ATTRIBUTE_POSITION)
            .occasional(Mesh::ATTRIBUTE_NORMAL);
        let mesh = app.streams(|streams| streams.add(grid(200), streaming)).unwrap();
        app.updates(20);
        let allocations = [0, 5000, 9000].map(|shift| {
            app.update();
            app.streams(|streams| {
                streams
                    .edit::<Vec3>(&mesh, Mesh::ATTRIBUTE_POSITION, shift + 1050..shift + 1090)
                    .unwrap()[7]
                    .y = 1.0;
                let region = Region::new(HEAP);
                streams.recompute_normals(&mesh).unwrap();
                region.change().allocations + region.change().reallocations
            })
        });
        assert_eq!(allocations[1..], [0, 0]);
    });
}

/// Megabytes on the heap for so many bodies, each of which is asked about: while in use, and a minute later.
fn megabytes_for(count: u32, body: impl Fn(u32) -> Water) -> [usize; 2] {
    let mut app = rig::server();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(200))).update();
    let (before, place) = (heap_bytes(), |index| Vec3::X * 3000.0 * index as f32);
    (0..count)
        .for_each(|index| _ = app.spawn((body(index), Transform::from_translation(place(index)))));
    for _ in 0..5 {
        app.update();
        app.water(|water| assert!((0..count).all(|index| water.sample(place(index)).is_some())));
    }
    let in_use = heap_bytes();
    app.updates(300);
    [in_use, heap_bytes()].map(|bytes| bytes.saturating_sub(before) / 1_000_000)
}

#[test]
fn a_server_keeps_little_of_the_water_that_it_has_visited() {
    alone(|| {
        let lake = |sea| Water {
            shape: WaterShape::circle(400.0),
            depth: 20.0,
            sea: Some(sea),
            ..default()
        };
        let course = [point(-300.0, 2.0, 0.0, 20.0, 2.0), point(300.0, 0.0, 0.0, 20.0, 2.0)];
        let shore = |index| Water {
            bed: beach(0.04, Vec2::splat(800.0)),
            tide: 1.0,
            ..lake(Sea::wind(8.0 + f64::from(index) / 50.0))
        };
        let alike = megabytes_for(50, |_| lake(Sea::wind(6.0)));
        let unlike = megabytes_for(100, |index| lake(Sea::wind(4.0 + f64::from(index) / 20.0)));
        let rivers = megabytes_for(100, |_| Water::river(WaterShape::river(course)));
        let shores = megabytes_for(50, shore);
        println!(
            "MB: {alike:?} for like lakes, {unlike:?} for unlike ones, {rivers:?} for rivers, {shores:?} for shores"
        );
        assert!(
            alike[0] < 100 && [alike, unlike, rivers, shores].iter().all(|[_, later]| *later < 50)
        );
    });
}

#[test]
fn an_edit_of_the_ground_allocates_for_what_it_touches() {
    alone(|| {
        let mut app = rig::server();
        let heights =
            Heightmap::from_fn(Vec2::splat(2048.0), UVec2::splat(1025), |at| at.x / 30.0).unwrap();
        let body = app.spawn(Water { bed: Bed::Heights(heights), ..Water::ocean() });
        app.updates(3);
        let region = Region::new(HEAP);
        let Bed::Heights(heights) = &mut app.get_mut::<Water>(body).into_inner().bed else {
            unreachable!()
        };
        heights.edit(Rect::new(500.0, 0.0, 504.0, 4.0), |_, height| height - 1.0).unwrap();
        app.update();
        // The heights take 4 MB.
        assert!(region.change().bytes_allocated < 200_000, "{:?}", region.change());
    });
}

#[test]
fn memory_levels_off_along_a_streamed_coast() {
    alone(|| {
        let mut app = rig::server();
        app.init_resource::<Assets<Mesh>>()
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(250)));
        app.spawn(Water::ocean());
        let beach = Mesh3d(app.add(
            Plane3d::new(vec3(0.0, 1.0, 0.05), vec2(64.0, 400.0)).mesh().subdivisions(31).build(),
        ));
        let mut chunks = std::collections::VecDeque::new();
        let mut peaks = [0; 3];
        for step in 0..156 {
            let x = 128.0 * step as f32;
            chunks.push_back(app.spawn((
                beach.clone(),
                Seabed,
                Transform::from_xyz(x + 1024.0, 0.0, 0.0),
            )));
            if chunks.len() > 16 {
                app.world_mut().despawn(chunks.pop_front().unwrap());
            }
            for _ in 0..4 {
                app.update();
                app.water(|water| water.height(vec2(x, 60.0)).unwrap());
            }
            peaks[step / 52] = heap_bytes().max(peaks[step / 52]);
        }
        println!("heap bytes over each third of 20 km: {peaks:?}");
        assert!(peaks[2] < peaks[1] + peaks[1] / 5 && peaks[2] < 100_000_000);
    });
}
